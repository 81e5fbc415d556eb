"""A job that waits for a worker or for the scheduler is neither stopped nor repeated."""

import signal
import time
from collections import Counter

import plywave

from rig import Rig
from servers import wait_for

SLOW = """
import os, time
start = 0
def moves(n):
    time.sleep(9 if os.environ["PLYWAVE_HOME"] == os.devnull else 0)  # only on a worker
    return [("up", 1)]
def is_goal(n):
    return n == 1
"""


def test_waiting_is_not_a_jobs_own_time_and_costs_no_lease(tmp_path, redis):
    (tmp_path / "slow.py").write_text(SLOW)
    with Rig(tmp_path, redis, workers=1, settings={"PLYWAVE_PUZZLE_PATH": str(tmp_path)}) as rig:
        slow = plywave.submit("slow.py", time_limit=2)
        wait_for(lambda: any("expand" in (w.task or "") for w in plywave.list_workers()))
        queued = [plywave.submit("klotski", fresh=True, time_limit=5) for _ in range(3)]
        assert "time limit" in plywave.watch(slow.id).message
        assert [plywave.watch(job.id).cost for job in queued] == [112] * 3
        done = Counter((event["job"], event["task"]) for event in rig.events(event="task done"))
        assert (set(done.values()), rig.events(level="warning")) == ({1}, [])

        [worker], [scheduler] = rig.workers, rig.schedulers
        worker.send_signal(signal.SIGSTOP)  # so that the job is sure to be under way
        job = plywave.submit("zurg", time_limit=3)
        wait_for(lambda: rig.events(job=job.id, event="job started"))
        scheduler.send_signal(signal.SIGSTOP)
        worker.send_signal(signal.SIGCONT)
        time.sleep(4)
        scheduler.send_signal(signal.SIGCONT)
        assert plywave.watch(job.id).cost == 60
