"""Steering jobs and their limits, with no service running."""

import json
import math

import pytest

import plywave
from plywave.common import machine

from support import known
from support.harness import execute, sizes

pytestmark = [pytest.mark.usefixtures("either_database"), pytest.mark.quick]


def test_submit_with_nothing_running_queues_and_says_how_to_start(cli):
    status, out, err = cli("submit", "zurg", "--all", "--priority", 3, "--json")
    job = json.loads(out)
    assert (status, job["id"], job["status"], job["solved"]) == (0, 1, "queued", None)
    assert (job["mode"], job["engine"], job["priority"]) == ("all", "celery", 3)
    assert "plywave up" in err
    assert "plywave up" in cli("status", 1).out
    assert "plywave up" in cli("workers").out
    assert cli("workers", "--json").out == "[]\n"
    assert cli("solutions", 1).status == 3


def test_the_life_of_a_queued_job(cli):
    cli("submit", "klotski", "--explore")
    for command, status, after in [
        ("resume", 0, "queued"),
        ("pause", 0, "paused"),
        ("pause", 0, "paused"),
        ("resume", 0, "queued"),
        ("cancel", 0, "cancelled"),
        ("cancel", 0, "cancelled"),
        ("watch", 3, "cancelled"),
        ("pause", 2, "cancelled"),
        ("resume", 2, "cancelled"),
    ]:
        assert (command, cli(command, 1).status, plywave.get_job(1).status) == (
            command,
            status,
            after,
        )
    assert cli("delete", 1).status == 0
    for command in ("watch", "pause", "resume", "cancel", "delete"):
        assert "there is no job 1" in cli(command, 1).err
    assert plywave.submit("zurg").id == 2


def test_a_finished_job_can_only_be_watched_or_deleted(cli):
    cli("solve", "zurg", "--budget", 59)
    solved = json.loads(cli("solve", "klotski", "--json").out)
    assert cli("watch", 1).status == 1
    assert json.loads(cli("watch", 2, "--json").out) == solved
    for command in ("pause", "resume", "cancel"):
        assert "job 2 is done" in cli(command, 2).err
    cli("delete", 2)
    assert execute("SELECT count(*) FROM graph_pages") == [(0,)]


@pytest.mark.parametrize(
    ("flag", "low", "high", "phrase"),
    [
        ("--max-states", "1,000", "400,000", "limit of 1,000 states"),
        ("--memory", "100K", "1g", "memory limit of 100 KiB"),
        ("--time-limit", "0.001", "1h30m", "time limit of 1 millisecond"),
    ],
)
def test_a_limit_stops_a_job_and_a_higher_one_lets_it_finish(cli, home, flag, low, high, phrase):
    expected = known.LEVELS["pancake:9"]
    status, out, _ = cli("explore", "pancake:9", flag, low)
    stopped = plywave.get_job(1)
    assert (status, stopped.status, stopped.solved) == (3, "stopped", None)
    assert phrase in out
    assert "plywave resume 1" in out
    assert sizes(stopped) == expected[: len(stopped.levels)]
    assert cli("resume", 1).status == 3

    stopped = plywave.get_job(1)
    status, _, err = cli("resume", 1, flag, high, "--verbose")
    assert (status, sizes(plywave.get_job(1))) == (0, expected)
    assert err.count("frontier") == len(expected) - len(stopped.levels)
    assert list((home / "running").iterdir()) == []


def test_the_default_limit_follows_the_machine(monkeypatch, home):
    monkeypatch.setattr(machine, "memory", lambda: 4 * 2**20)
    job = plywave.explore("tiles:5x5")
    assert (job.status, job.message) == ("stopped", "passed the default memory limit of 2 MiB")
    assert sizes(job)[:4] == [1, 2, 4, 10]
    assert sum(file.stat().st_size for file in home.glob("running/**/*") if file.is_file()) < 2**21


def test_progress_tells_of_chunks_memory_workers_and_what_is_left():
    reports = []
    plywave.explore("pancake:11", workers=2, memory="200M", progress=reports.append)
    levels = [report for report in reports if report.phase == "searching"]
    assert [report.new_states for report in levels] == known.LEVELS["pancake:11"]
    assert {(r.workers, r.memory_limit, r.total) for r in reports} == {
        (2, 200 * 2**20, math.factorial(11))
    }
    widest = [r for r in reports if (r.cost, r.phase) == (10, "expanding")]
    assert [r.chunks_done for r in widest] == list(range(1, widest[0].chunks + 1))
    assert widest[0].memory < widest[-1].memory
    assert levels[3].seconds_left is None
    assert levels[9].seconds_left > levels[12].seconds_left >= 0

    reports.clear()
    plywave.solve("eight", progress=reports.append)
    assert {(report.total, report.seconds_left) for report in reports} == {(None, None)}


def test_an_error_in_a_listener_is_the_callers_and_the_job_can_go_on():
    with pytest.raises(ZeroDivisionError):
        plywave.solve("klotski", progress=lambda report: 1 / (report.cost - 50))
    assert plywave.get_job(1).status == "paused"
    assert plywave.resume(1).solution_count == 274176000


def test_a_job_that_its_memory_limit_stopped_needs_a_higher_one_whatever_its_message():
    job = plywave.explore("pancake:9", memory=1000)
    execute("UPDATE jobs SET service = true, message = 'in other words'")
    with pytest.raises(plywave.InputError, match="give a higher --memory"):
        plywave.resume(job.id)
    assert plywave.resume(job.id, memory="1G").status == "queued"
