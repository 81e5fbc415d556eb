"""The command as a process: what it starts, and what it leaves behind."""

import json
import os
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import plywave

from support import known
from support.executable import PLYWAVE, with_ctrl_c
from support.harness import alive, command, command_json
from support.servers import find, wait_for

pytestmark = pytest.mark.long


class Running:
    """An exploration that has reached its sixth level."""

    def __init__(self, process):
        self.process = process
        assert any(line.startswith("level 6:") for line in process.stderr)
        self.children = psutil.Process(process.pid).children(recursive=True)

    def named(self, word):
        return [child for child in self.children if word in " ".join(child.cmdline()[:5])]

    def finish(self):
        out, err = self.process.communicate(timeout=120)
        assert "Traceback" not in err
        return self.process.returncode, out, err


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(puzzle, engine):
            if engine == "celery":
                find("redis-server")
            process = subprocess.Popen(
                [PLYWAVE, "explore", puzzle, "--engine", engine, "--workers", "2", "--json", "-v"],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
                preexec_fn=with_ctrl_c,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return Running(process)

        yield start


def test_the_private_redis_is_closed_to_others_and_gone_afterwards(start, home):
    run = start("pancake:11", "celery")
    run.process.send_signal(signal.SIGSTOP)  # or it might end while we look
    [redis] = run.named("redis-server")
    assert len(run.named("plywave worker")) == 2
    assert [child.net_connections("inet") for child in run.children] == [[]] * len(run.children)
    [socket] = {connection.laddr for connection in redis.net_connections("unix")} - {""}
    folder = Path(socket).parent
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((folder / "redis.sock").stat().st_mode) == 0o600

    run.process.send_signal(signal.SIGCONT)
    status, out, _ = run.finish()
    assert (status, json.loads(out)["states"]) == (0, 39_916_800)
    assert not any(map(alive, run.children))
    assert not folder.exists()
    assert list((home / "running").iterdir()) == []


@pytest.mark.parametrize(
    ("engine", "number"), [("local", signal.SIGTERM), ("celery", signal.SIGINT)]
)
def test_an_interrupt_pauses_the_job_and_leaves_no_process(start, home, engine, number):
    run = start("pancake:13", engine)
    os.killpg(run.process.pid, number)
    status, out, err = run.finish()
    assert (status, out, err.splitlines()[-1]) == (130, "", "plywave: interrupted")
    assert "job 1 is paused; 'plywave resume 1' goes on" in err
    assert not any(map(alive, run.children))
    job = plywave.get_job(1).to_json()
    assert (job["status"], job["solved"]) == ("paused", None)
    assert len(job["levels"]) >= 7
    assert command_json("cancel", 1)["levels"] == job["levels"]
    assert list((home / "running").iterdir()) == []


@pytest.mark.parametrize("engine", ["local", "celery"])
def test_kill_9_leaves_no_process_and_no_job_that_claims_to_run(start, home, engine):
    run = start("pancake:13", engine)
    run.process.kill()
    run.finish()
    wait_for(lambda: not any(map(alive, run.children)))
    job = command_json("status", 1)
    assert (job["status"], job["message"]) == ("paused", "its process was killed")
    command_json("delete", 1)
    assert list((home / "running").iterdir()) == []


def test_another_terminal_can_pause_resume_and_cancel_a_command(start):
    run = start("pancake:13", "local")
    states = plywave.pause(1).states
    assert any("waiting: paused" in line for line in run.process.stderr)
    assert plywave.get_job(1).states == states
    assert plywave.resume(1).status in ("queued", "running")
    wait_for(lambda: plywave.get_job(1).states > states)
    plywave.cancel(1)
    status, out, _ = run.finish()
    assert (status, json.loads(out)["status"]) == (3, "cancelled")


@pytest.mark.parametrize("part", ["plywave worker", "redis-server"])
def test_killed_parts_are_replaced_and_the_answer_is_exact(start, part):
    run = start("pancake:11", "celery")
    for victim in run.named(part):
        victim.kill()
    status, out, err = run.finish()
    assert status == 0
    assert "recomputing" not in err
    assert [level["states"] for level in json.loads(out)["levels"]] == known.LEVELS["pancake:11"]


def test_losing_the_supervisor_fails_the_job(start):
    run = start("pancake:13", "celery")
    [victim] = run.named("supervisor")
    victim.kill()
    status, out, err = run.finish()
    assert (status, json.loads(out)["status"]) == (3, "failed")
    assert err.splitlines()[-1].startswith("plywave: job 1 failed: ")
    wait_for(lambda: not any(map(alive, run.children)))


def test_a_redis_server_that_cannot_start_is_quoted(tmp_path, monkeypatch):
    (tmp_path / "redis-server").write_text("#!/bin/sh\necho cannot load libssl\nexit 7\n")
    (tmp_path / "redis-server").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = command("solve", "zurg", "--engine", "celery")
    assert result.returncode == 3
    assert "status 7; cannot load libssl" in result.stderr
    assert command_json("jobs") == []


def test_celery_settings_of_other_programs_and_odd_temp_folders_do_no_harm(tmp_path, monkeypatch):
    find("redis-server")
    odd = tmp_path / ("a long name? " * 8)
    odd.mkdir()
    monkeypatch.setenv("TMPDIR", str(odd))
    for name in ("CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND"):
        monkeypatch.setenv(name, f"redis+socket://{tmp_path}/nobody.sock")
    job = command_json("solve", "zurg", "--engine", "celery")
    assert (job["engine"], job["seen"], job["cost"]) == ("celery", "set", 60)


def test_first_runs_at_once_share_a_new_database():
    arguments = [PLYWAVE, "solve", "zurg", "--json", "--quiet"]
    runs = [subprocess.Popen(arguments, stdout=subprocess.PIPE) for _ in range(4)]
    jobs = [json.loads(run.communicate()[0]) for run in runs]
    assert sorted((job["id"], job["cost"]) for job in jobs) == [(n, 60) for n in (1, 2, 3, 4)]


def test_an_interrupt_within_a_finaliser_is_not_lost():
    script = """
import signal, time
from plywave.cli import main
class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
main._invoke = lambda _: Garbage() is None or time.sleep(60)
main.main()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=30).returncode == 130
