"""A plug-in on real workers."""

import pytest

import plywave

from support.harness import command, command_json
from support.servers import find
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
