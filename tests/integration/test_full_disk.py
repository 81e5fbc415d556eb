"""On a full disk, the commands that make room work."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

import plywave

from support import known
from support.executable import PLYWAVE
from support.harness import assert_matches_reference, database, execute, sizes
from support.servers import filled, find, small_disk, wait_for

MIB = 2**20


@pytest.fixture
def disk(home):
    home.mkdir()
    with small_disk(home, 96):
        yield home
        database().close()


def free(disk):
    return shutil.disk_usage(disk).free


def large_job():
    """Its deletion needs a journal of many times the reserve."""
    job = plywave.solve("jugs", fresh=True)
    numbers = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
    execute(
        f"INSERT INTO graph_pages {numbers} SELECT {job.id}, i, i, x'00', randomblob(7000) FROM n"
    )
    return job


@pytest.mark.parametrize("command", ["cancel", "delete"])
@pytest.mark.parametrize("has_reserve", [True, False])
def test_ending_a_job_frees_its_states(cli, disk, command, has_reserve):
    doomed, other = (plywave.explore(f"pancake:{n}", max_states=20_000) for n in (9, 8))
    held = sum(path.stat().st_size for path in disk.glob(f"running/{doomed.record.token}/*"))
    if not has_reserve:
        (disk / ".plywave-reserve").unlink()
    with filled(disk):
        status, _, error = cli("solve", "zurg")
        assert (status, "'gc' make room" in error) == (3, True)
        assert cli(command, doomed.id).status == 0
        assert not (disk / "running" / doomed.record.token).exists()
        assert free(disk) >= held > 0 or not has_reserve
        left = {job.status for job in plywave.list_jobs()}
        assert left == ({"stopped", "cancelled"} if command == "cancel" else {"stopped"})
    assert sizes(plywave.resume(other.id, max_states=10**6)) == known.LEVELS["pancake:8"]


def test_jobs_that_hold_nothing_can_be_steered_again_and_again(cli, disk):
    jobs = [plywave.submit(f"pancake:{n}") for n in (4, 5, 6)]
    for job, command in zip(jobs, ("pause", "cancel", "delete"), strict=True):
        with filled(disk):
            assert cli(command, job.id).status == 0
            assert (disk / ".plywave-reserve").stat().st_size > MIB / 2
    assert [job.status for job in plywave.list_jobs(sort="id")] == ["paused", "cancelled"]


def test_deleting_a_large_result_gives_its_room_back(cli, disk):
    doomed, kept = large_job(), plywave.solve("zurg")
    with filled(disk):
        assert cli("delete", doomed.id).status == 0
        assert free(disk) > 19 * MIB
    assert_matches_reference(plywave.get_job(kept.id), known.ZURG)
    assert execute("PRAGMA integrity_check") == [("ok",)]


def test_gc_needs_no_room_for_a_copy_of_what_stays(cli, disk):
    doomed, _ = large_job(), large_job()
    plywave.delete(doomed.id)
    with filled(disk):
        assert plywave.gc().database > 19 * MIB
        assert free(disk) > 19 * MIB
    assert execute("SELECT count(*) FROM graph_pages WHERE number >= 100") == [(2901,)]
    assert execute("PRAGMA integrity_check") == [("ok",)]


def test_gc_in_a_file_that_cannot_shrink_in_steps(cli, disk):
    """Released versions made such files. They learn it when there is room to rewrite them."""
    plywave.solve("zurg")
    with closing(sqlite3.connect(disk / "plywave.db")) as connection:
        connection.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    database().close()
    doomed = large_job()
    with filled(disk):
        assert cli("delete", doomed.id).status == cli("gc").status == 0
        assert free(disk) > 19 * MIB
    assert execute("PRAGMA auto_vacuum") == [(2,)]


def test_a_job_that_waits_for_room_can_be_cancelled(cli, disk):
    database()
    command = [PLYWAVE, "explore", "pancake:13", "--memory", "1G", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as search:
        try:
            wait_for(lambda: any(job.states > 10**4 for job in plywave.list_jobs()))
            with filled(disk):
                assert any(b"full" in line for line in search.stderr)
                assert cli("cancel", 1).status == 0
                assert search.wait(60) == 3
                assert list(disk.glob("running/*")) == []
        finally:
            search.kill()


@pytest.mark.parametrize("redis_has_noticed", [True, False])
def test_cancelling_a_job_of_up_shrinks_the_log_of_its_redis(
    cli, disk, tmp_path, redis_has_noticed
):
    def logged():
        return sum(path.stat().st_size for path in disk.glob("service/redis/**/*.aof"))

    find("redis-server")
    command = [PLYWAVE, "up", "--workers", "1", "--port", "0"]
    with (
        (log := tmp_path / "log").open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as service,
    ):
        try:
            service.stdout.readline()
            other = plywave.explore("pancake:8", max_states=1000)
            doomed = plywave.submit("pancake:13", explore=True)
            wait_for(lambda: plywave.get_job(doomed.id).states > 10**6)
            if not redis_has_noticed:  # an idle one's few writes fit in its log's last block
                plywave.pause(doomed.id)
                wait_for(lambda: not any(worker.task for worker in plywave.list_workers()))
            with filled(disk):
                wait_for(lambda: not redis_has_noticed or "MISCONF" in log.read_text())
                before = logged()
                assert cli("cancel", doomed.id).status == 0
                assert free(disk) > before / 2 > MIB
                parts = psutil.Process(service.pid).children(recursive=True)
                [server] = [part for part in parts if part.name() == "redis-server"]
                server.kill()  # it starts again, from the new log
                plywave.resume(other.id, max_states=10**6)
                assert sizes(plywave.watch(other.id)) == known.LEVELS["pancake:8"]
            # The scheduler may miss the cancelled job's states before it learns that it has ended.
            lost = [line for line in log.read_text().splitlines() if "states were lost" in line]
            assert {json.loads(line)["job"] for line in lost} <= {doomed.id}
        finally:
            service.terminate()
