"""A job that waits for a worker or for the scheduler is neither stopped nor repeated."""

import signal
import time
from collections import Counter

import plywave

from support.harness import command
from support.servers import wait_for
from support.service import Service

# The check before a job starts does not get this far.
ENDLESS = """
start = 0
def moves(n):
    while n == 3000:
        __import__("time").sleep(0.05)
    return [("up", n + 1)]
def is_goal(n):
    return False
"""


def test_a_command_ends_at_its_limit_though_its_puzzle_never_returns(tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    ended = command("solve", "endless.py", "--time-limit", "3s", "--quiet", timeout=90)
    assert (ended.returncode, "time limit" in ended.stdout) == (3, True)


def test_waiting_is_not_a_jobs_own_time_and_costs_no_lease(tmp_path, redis):
    def is_stuck():
        before = plywave.list_workers()[0].task
        time.sleep(1.5)
        return (
            plywave.get_job(endless.id).states > 2700 and plywave.list_workers()[0].task == before
        )

    (tmp_path / "endless.py").write_text(ENDLESS)
    with Service(
        tmp_path, redis, workers=1, settings={"PLYWAVE_PUZZLE_PATH": str(tmp_path)}
    ) as service:
        endless = plywave.submit("endless.py")
        wait_for(is_stuck)
        queued = [plywave.submit("klotski", fresh=True, time_limit=5) for _ in range(3)]
        time.sleep(7)  # past both their limit and a lease
        plywave.cancel(endless.id)
        assert [plywave.watch(job.id).cost for job in queued] == [112] * 3
        done = Counter((event["job"], event["task"]) for event in service.events(event="task done"))
        assert (set(done.values()), service.events(level="warning")) == ({1}, [])

        [worker], [scheduler] = service.workers, service.schedulers
        worker.send_signal(signal.SIGSTOP)  # so that the job is sure to be under way
        job = plywave.submit("zurg", time_limit=3)
        wait_for(lambda: service.events(job=job.id, event="job started"))
        scheduler.send_signal(signal.SIGSTOP)
        worker.send_signal(signal.SIGCONT)
        time.sleep(4)
        scheduler.send_signal(signal.SIGCONT)
        assert plywave.watch(job.id).cost == 60
