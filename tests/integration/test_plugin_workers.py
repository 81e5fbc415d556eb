"""A plug-in on real workers."""

import signal
import subprocess

import psutil
import pytest

import plywave

from support.executable import PLYWAVE, with_ctrl_c
from support.harness import alive, command, command_json
from support.servers import find, wait_for
from support.service import Service

SOURCE = """
from steps import STEPS

start = frozenset()

def moves(state):
    for step in STEPS - state:
        yield step, state | {step}

def is_goal(state):
    return len(state) == 3
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "code").mkdir()
    (folder / "steps.py").write_text("STEPS = frozenset(['one', 'two', 'three', 'four'])")
    (folder / "mine.py").write_text(SOURCE)
    return folder


def test_a_private_cluster_runs_it_and_later_processes_rank_its_solutions_alike(folder):
    find("redis-server")
    job = command_json("solve", folder / "mine.py", "--engine", "celery")
    assert (job["engine"], job["solution_count"]) == ("celery", "24")
    assert job["solution"]["moves"] == ["four", "one", "three"]
    assert command_json("status", 1) == job


def test_a_services_worker_runs_only_what_its_operator_gave_it(
    folder, tmp_path, redis, monkeypatch
):
    def submitted(puzzle):
        return command("watch", command_json("submit", puzzle)["id"], "--quiet")

    with Service(tmp_path, redis, workers=1) as service:
        assert command_json("solve", folder / "mine.py")["engine"] == "local"
        assert "lacks the plug-in 'mine'" in submitted(folder / "mine.py").stderr

        (info := folder / "mine-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[plywave.puzzles]\nthree-of-four = mine\n")
        monkeypatch.setenv("PYTHONPATH", str(folder))
        monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", str(folder))
        service.kill(*service.workers)
        service.make_whole()
        for puzzle in (folder / "mine.py", "three-of-four"):
            assert "24 shortest solutions" in submitted(puzzle).stdout

        (tmp_path / "mine.py").write_text(SOURCE + "# changed\n")
        assert "of the plug-in 'mine', but the job needs" in submitted("mine.py").stderr
        assert [job.status for job in plywave.list_jobs()].count("failed") == 2


COMPILED_FAMILY = """
import plywave

def puzzle(lamps):
    def moves(lit):
        for lamp in range(lamps):
            yield lamp, lit ^ 1 << lamp, 1 + lamp

    is_goal = lambda lit: lit == 2**lamps - 1
    return plywave.Puzzle(start=0, moves=moves, is_goal=is_goal, compiled=True)
"""


def test_a_private_cluster_compiles_a_member_of_a_family(folder):
    find("redis-server")
    (folder / "lamps.py").write_text(COMPILED_FAMILY)
    job = command_json("solve", f"{folder}/lamps.py:6", "--engine", "celery")
    assert (job["engine"], job["cost"], job["solution_count"]) == ("celery", 21, "720")


STUCK = """
import os, pathlib, time

start = 0

def moves(n):
    while n == 3000 and not os.path.exists("free"):
        pathlib.Path("stuck").touch()
        time.sleep(0.01)
    if n < 3005:
        yield "on", n + 1

def is_goal(n):
    return n == 3005
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_worker_processes_end_with_the_command_and_its_job_goes_on(tmp_path, number):
    (tmp_path / "stuck.py").write_text(STUCK)
    solve = [PLYWAVE, "solve", "stuck.py", "--workers", "2", "-q"]
    with subprocess.Popen(solve, preexec_fn=with_ctrl_c) as process:
        wait_for((tmp_path / "stuck").exists)
        workers = psutil.Process(process.pid).children()
        process.send_signal(number)
    assert workers
    wait_for(lambda: not any(map(alive, workers)))
    (tmp_path / "free").touch()
    assert command_json("resume", 1)["cost"] == 3005
