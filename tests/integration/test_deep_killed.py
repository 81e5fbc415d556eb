"""`deep` on real processes, through kill -9."""

import subprocess

import pytest

import plywave

from support.executable import PLYWAVE
from support.harness import command_json
from support.servers import find, wait_for

# benchmarks/peers/deep_one_offs.cpp finds 151 solutions of 66 moves.
BOARD = "12 2 3 7 8 6 14 1 9 4 5 18 16 23 19 15 10 13 22 11 0 17 21 20 24"


@pytest.mark.parametrize("engine", ["local", "celery"])
def test_a_killed_search_goes_on_and_its_workers_share_one_table(engine, tmp_path, monkeypatch):
    if engine == "celery":
        find("redis-server")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert plywave.list_jobs() == []
    options = ["--goal", "hole-first", "--tables", "3M", "--engine", engine, "--workers", "2"]

    def is_diving():
        now = next((job.progress for job in plywave.list_jobs()), None)
        return now and now.stage in ("deep, within 62", "deep, within 64", "deep, within 66")

    with subprocess.Popen([PLYWAVE, "solve", BOARD, "--quiet", *options]) as process:
        wait_for(is_diving)
        process.kill()
    wait_for(lambda: plywave.get_job(1).status == "paused")
    [table] = tmp_path.glob("cache/*/*.patterns")
    built = table.stat().st_mtime_ns

    job = command_json("resume", 1, "--workers", 2)
    assert (job["strategy"], job["cost"], job["solution_count"]) == ("deep", 66, "151")
    assert table.stat().st_mtime_ns == built
