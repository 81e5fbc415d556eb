import time

import pytest

import plywave
from plywave.native.loader import first_use
from plywave.scheduler.run.work_clock import WorkClock
from plywave.worker.protocol.events import Alive, Compiling, Done, Failed, Report
from plywave.worker.protocol.messages import Seed
from plywave.worker.tasks import sorted_runs
from plywave.worker.tasks.execution import HANDLERS

from support.harness import InlineEngine, fake_redis, run_job

pytestmark = pytest.mark.quick


def seconds_after(*events):
    """Each is when it is heard, a task, its seconds so far, and whether it is done."""
    clock = WorkClock(100, now=0)
    for now, task, seconds, is_done in events:
        event = Done("job", task, Report(), 0, seconds) if is_done else Alive("job", task, seconds)
        clock.hear(event, now)
    return pytest.approx(clock.seconds - 100)


def test_the_wait_between_tasks_is_free():
    assert seconds_after((30, "a", 0.1, True), (60, "b", 0.2, True)) == 0.3


def test_a_long_task_counts_as_it_goes_and_tasks_side_by_side_count_once():
    beats = [(second, task, second, False) for second in range(1, 11) for task in "ab"]
    assert seconds_after(*beats) == 10
    assert seconds_after(*beats, (10.5, "a", 10.5, True)) == 10.5


def test_a_worker_that_was_frozen_costs_little():
    assert seconds_after((1, "a", 1, False), (500, "a", 500, True)) == 2.5


@pytest.mark.parametrize(("fault", "seconds"), [("task", 2), ("store", 0), ("full", 0)])
def test_a_task_that_a_server_lets_down_is_free(fault, seconds):
    clock = WorkClock(0, now=0)
    for event in (Alive("job", "a", 1), Alive("job", "a", 2), Failed("job", "a", "why", fault)):
        clock.hear(event, now=getattr(event, "seconds", 3))
    assert clock.seconds == seconds


def test_compiling_is_free_but_not_the_rest_of_its_task(monkeypatch):
    seed = sorted_runs.seed

    def compile_then_work(*arguments):
        with first_use("compiling the kernels"):
            time.sleep(2.5)
        time.sleep(1)
        return seed(*arguments)

    monkeypatch.setitem(HANDLERS, Seed, compile_then_work)
    job = plywave.solve("zurg", time_limit=0.5)
    assert (job.status, job.seconds < 2.5) == ("stopped", True)


def test_the_limit_holds_when_every_task_ends_within_a_turn():
    job = run_job("pancake:9", InlineEngine(fake_redis()), "explore", time_limit=0.001)
    assert (job.status, job.message) == ("stopped", "passed the time limit of 1 millisecond")


def test_tasks_side_by_side_do_not_make_up_for_the_time_of_compiling():
    clock = WorkClock(0, now=0)
    clock.hear(Compiling("job", "a"), now=0)
    clock.hear(Done("job", "a", Report(), 0, 5), now=5)
    for task in "bc":
        clock.hear(Done("job", task, Report(), 0, 0.5), now=5.5)
    assert clock.seconds == 0.5
