"""A scheduler and workers as separate processes that share only the two URLs."""

import json
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import plywave
from plywave.worker.cluster.broker import queue_name

from support import known, reference
from support.executable import PLYWAVE, with_ctrl_c
from support.harness import sizes
from support.servers import wait_for
from support.service import Service

pytestmark = pytest.mark.long

on_both = pytest.mark.parametrize("service", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def service(request, tmp_path, redis):
    wanted = getattr(request, "param", "sqlite") == "postgresql"
    postgresql = request.getfixturevalue("postgresql") if wanted else None
    with Service(tmp_path, redis, postgresql, forks=True) as service:
        yield service


def in_a_wide_level(job_id):
    def progress():
        now = plywave.get_job(job_id).progress
        return now and 0 < now.chunks_done < now.chunks - 2 and now

    return wait_for(progress)


@on_both
def test_small_jobs_pass_a_huge_one_which_can_be_watched_paused_and_cancelled(service, cli):
    def command(*arguments):
        """In this process, since the huge job takes the cores for as long as the test lasts."""
        status, out, _ = cli(*arguments)
        assert status == 0
        return out

    def command_json(*arguments):
        return json.loads(command(*arguments, "--json"))

    huge = command_json("submit", "pancake:13", "--explore", "--priority", 5)["id"]
    progress = in_a_wide_level(huge)
    assert (progress.workers, progress.total) == (2, 6_227_020_800)
    assert 0 < progress.memory < progress.memory_limit
    small = command_json("solve", "klotski")
    assert (small["service"], small["solution_count"]) == (True, "274176000")
    assert command_json("watch", command_json("submit", "zurg", "--all")["id"])["cost"] == 60

    # Between two levels there are no chunks to show, so one look may not be enough.
    under_way = (
        r"level \d+, .* of \d+ chunks, [\d,]+ states/s\n"
        r".*memory .* of .*, 2 workers, .*% of 6,227,020,800 states, about .* left"
    )
    wait_for(lambda: re.search(under_way, command("status", huge)))
    workers = wait_for(
        lambda: [w for w in command_json("workers") if w["job"] == huge and w["rate"]]
    )
    assert workers[0]["name"] in command("workers")

    assert command_json("pause", huge)["status"] == "paused"
    states = plywave.get_job(huge).states
    wait_for(lambda: not any(worker.task for worker in plywave.list_workers()))
    assert (plywave.get_job(huge).states, bool(service.job_keys())) == (states, True)
    assert command_json("resume", huge)["status"] in ("queued", "running")
    in_a_wide_level(huge)
    assert command_json("cancel", huge)["status"] == "cancelled"
    wait_for(lambda: not service.job_keys())

    assert service.events(job=huge, event="task done")[0]["task"].startswith("seed")
    assert not service.events(event="states were lost")
    assert all(json.loads(line)["time"] for line in service.log_file.read_text().splitlines())


@pytest.mark.parametrize(
    ("service", "count"), [("sqlite", 500), ("postgresql", 70)], indirect=["service"]
)
def test_hundreds_of_queued_jobs_and_20_submitters_lose_none(service, count):
    stacks = [reference.Pancakes(tuple((n * k) % 5 + 1 for k in range(5))) for n in range(1, 5)]
    expected = [reference.search(stack, "solve") for stack in stacks]

    def submit(number):
        return plywave.submit(stacks[number % 4].toml(), fresh=True)

    [scheduler] = service.schedulers
    scheduler.terminate()
    assert scheduler.wait() == 0
    with ThreadPoolExecutor(20) as pool:
        jobs = list(pool.map(submit, range(count)))
    assert sorted(job.id for job in jobs) == list(range(1, count + 1))

    service.start_scheduler()
    wait_for(lambda: time.sleep(1) or not plywave.list_jobs(status="queued,running", limit=1), 200)
    wait_for(lambda: len(service.events(event="job done")) == count)
    done = {job.id: job for job in plywave.list_jobs()}
    for number, job in enumerate(jobs):
        answer, found = expected[number % 4], done[job.id]
        assert (dict(found.levels), {found.cost: found.solution_count}) == (
            answer.levels,
            answer.counts,
        )
    steps = [e["event"] for e in service.events() if e["event"] in ("job started", "job done")]
    assert steps.index("job done") >= 20
    assert Counter(steps)["job started"] == count
    wait_for(lambda: not service.job_keys())


def test_workers_leave_and_join_in_mid_level(service, cli):
    job = plywave.submit("pancake:12", explore=True)
    wait_for(lambda: service.events(job=job.id, cost=7))
    for worker in (leaving := service.workers):
        worker.terminate()
    assert [worker.wait() for worker in leaving] == [0, 0]
    wait_for(lambda: "no worker is alive" in (plywave.get_job(job.id).message or ""))
    assert cli("worker", "--check").status == 3

    pair = service.start("worker", "--concurrency", "2")
    assert sizes(plywave.watch(job.id)) == known.LEVELS["pancake:12"]
    wait_for(lambda: len(plywave.list_workers()) == 2)
    assert not service.events(event="states were lost")
    pair.terminate()
    assert (pair.wait(), plywave.list_workers()) == (0, [])


def test_a_service_starts_on_keys_that_all_have_another_type(service):
    client, queue = service.redis.client, queue_name(plywave.list_workers()[0].version)
    plywave.solve("klotski")
    service.kill(*service.workers, *service.schedulers)
    job = plywave.submit("zurg")
    for key in [*client.keys(), f"plywave:{queue}"]:
        was_text = client.type(key) == b"string"
        client.delete(key)
        client.rpush(key, b"junk") if was_text else client.set(key, b"junk")
    service.make_whole()
    wait_for(lambda: plywave.get_job(job.id).finished_at)
    assert plywave.get_job(job.id).cost == 60


def test_a_worker_of_another_version_is_refused_by_name(service, cli):
    service.kill(*service.workers)
    script = "import plywave.common.version as v; v.VERSION = '9.9'; import plywave.__main__"
    arguments = [sys.executable, "-c", script, "worker", "--concurrency", "1"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as stranger:
        try:
            job = plywave.submit("zurg")
            refusal = f":{stranger.pid} is refused: it is 9.9"
            assert any(refusal in line for line in stranger.stderr)
            wait_for(lambda: refusal in (plywave.get_job(job.id).message or ""))
            assert refusal in service.log_file.read_text()
            assert re.search(rf":{stranger.pid} +9\.9.* refused", cli("workers").out)
            service.start_worker()
            assert plywave.watch(job.id).cost == 60
            assert [w.tasks_done for w in plywave.list_workers() if w.refused] == [0]
        finally:
            stranger.kill()


def test_a_full_redis_holds_jobs_back_after_freeing_what_it_can(service, cli):
    stopped = plywave.explore("pancake:9", max_states=100_000)
    assert (stopped.status, bool(service.job_keys())) == ("stopped", True)
    client = service.redis.client
    client.set("someone else's", bytes(40 * 2**20))
    client.config_set("maxmemory", "42mb")
    job = plywave.submit("klotski")
    wait_for(lambda: "Redis is full" in (plywave.get_job(job.id).message or ""))
    wait_for(lambda: service.events(job=stopped.id, level="warning"))
    assert "raise its maxmemory" in cli("status", job.id).out
    assert plywave.get_job(stopped.id).levels == stopped.levels

    assert client.unlink("someone else's") == 1
    assert plywave.watch(job.id).solution_count == 274176000
    assert "give a higher --max-states" in cli("resume", stopped.id).err
    plywave.resume(stopped.id, max_states=10**6)
    assert sizes(plywave.watch(stopped.id)) == known.LEVELS["pancake:9"]
    assert len(service.workers) == 2

    # With no limit of its own, a job that outgrows Redis stops before it is full.
    assert "default memory limit of 28 MiB" in plywave.explore("pancake:12").message


def test_ctrl_c_pauses_a_search_but_not_a_watched_job(service):
    for arguments, status in [
        (["explore", "pancake:13"], "paused"),
        (["watch", "2"], "running"),
    ]:
        if arguments[0] == "watch":
            plywave.submit("pancake:13", explore=True)
        options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": with_ctrl_c}
        with subprocess.Popen([PLYWAVE, *arguments, "--verbose"], **options) as process:
            assert any(line.startswith("level 5:") for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        assert plywave.list_jobs()[0].status == status
