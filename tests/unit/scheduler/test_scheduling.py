"""Several jobs and several schedulers, a turn at a time."""

from collections import Counter

import pytest

import plywave
from plywave.db import lease
from plywave.db.errors import SupersededError
from plywave.db.leadership import Leadership
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run import driver as driver_module
from plywave.scheduler.run import memory_pressure
from plywave.scheduler.run.driver import Driver
from plywave.scheduler.run.garbage import GarbageCollector
from plywave.scheduler.run.sql_recorder import SqlRecorder
from plywave.worker.protocol.messages import Merge
from plywave.worker.tasks import sorted_runs
from plywave.worker.tasks.execution import HANDLERS

from support import known, reference
from support.harness import InlineEngine, assert_matches_reference, database, fake_redis

pytestmark = pytest.mark.usefixtures("either_database")

STEP_BY_STEP = Tuning(levels_ahead=0, chunk_size=100, narrow=10)
SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))


@pytest.fixture
def client():
    return fake_redis()


@pytest.fixture(autouse=True)
def always_look(monkeypatch):
    monkeypatch.setattr(driver_module, "_LOOK_SECONDS", 0)
    monkeypatch.setattr(driver_module, "_LISTEN_SECONDS", 0)


@pytest.fixture(autouse=True)
def long_lease(monkeypatch):
    """Tasks run on the scheduler's thread here, where compiling can outlast a lease."""
    monkeypatch.setattr(lease, "LEASE_SECONDS", 600)


class Scheduler:
    def __init__(self, client, name="first"):
        self.engine, self.lead = InlineEngine(client), Leadership(database(), name)
        self.driver = Driver(self.engine)
        assert self.lead.take()
        for ownership in self.lead.acquire(self.lead.first_in_line(64)):
            self.start(ownership)

    def start(self, ownership):
        self.driver.start(SqlRecorder(ownership, self.engine, STEP_BY_STEP))

    def work(self, until=lambda: False, turns=5000):
        for _ in range(turns):
            if until() or not self.driver.job_ids:
                break
            self.driver.turn()


def stored(job_id):
    return plywave.get_job(job_id).to_json()


@pytest.mark.parametrize("turns", [2, 7, 13, 14, 15, 17])  # counting begins at 14
def test_a_scheduler_that_wakes_after_a_takeover_changes_nothing(client, monkeypatch, turns):
    plywave.submit(SIX_PANCAKES.toml(), seen="packed")
    frozen = Scheduler(client)
    frozen.work(turns=turns)
    assert not Leadership(database(), "second").take()
    with monkeypatch.context() as later:
        later.setattr(lease, "LEASE_SECONDS", 0)
        successor = Scheduler(client, "second")
    successor.work(turns=3)
    before, keys = stored(1), set(client.keys())
    assert before["status"] == "running"

    frozen.work()
    assert not frozen.driver.job_ids
    with pytest.raises(SupersededError):
        frozen.lead.acquire([1])
    assert stored(1) == before
    assert keys <= set(client.keys())
    successor.work()
    assert_matches_reference(plywave.get_job(1), SIX_PANCAKES)
    assert client.keys() == []


def test_a_scheduler_that_stops_hands_over_at_once(client):
    plywave.submit("zurg")
    first = Scheduler(client)
    assert (database().leader(), stored(1)["status"]) == ("first", "running")
    first.lead.give_up()
    assert (database().leader(), stored(1)["status"]) == (None, "queued")
    Scheduler(client, "second").work()
    assert stored(1)["cost"] == 60


def test_running_jobs_keep_their_place_and_the_queue_goes_by_priority_then_age(client):
    plywave.submit("zurg", priority=-5)
    lead = Scheduler(client).lead
    for priority in (0, 3, 0, 3):
        plywave.submit("zurg", priority=priority, fresh=True)
    assert list(lead.first_in_line(4).items()) == [(1, "first"), (3, None), (5, None), (2, None)]


def test_a_task_that_always_raises_fails_its_own_job_and_no_other(client, monkeypatch):
    merge, tries = sorted_runs.merge, Counter()

    def merge_no_bridges(task, context, blob):
        if context.puzzle.kind == "bridge":
            tries[task.name] += 1
            raise ValueError("the torch\x00 is out")
        return merge(task, context, blob)

    monkeypatch.setitem(HANDLERS, Merge, merge_no_bridges)
    bad, good = plywave.submit("zurg"), plywave.submit(SIX_PANCAKES.toml())
    Scheduler(client).work()
    failed = plywave.get_job(bad.id)
    assert (failed.status, failed.solved) == ("failed", None)
    assert failed.message.startswith("ValueError: the torch  is out")
    assert list(tries.values()) == [3]
    assert_matches_reference(plywave.get_job(good.id), SIX_PANCAKES)
    assert client.keys() == []

    monkeypatch.setitem(HANDLERS, Merge, merge)
    plywave.resume(bad.id)
    Scheduler(client).work()
    assert_matches_reference(plywave.get_job(bad.id), known.ZURG)


def test_long_tasks_leave_the_queue_free_for_another_job(client):
    for puzzle in ("pancake:8", "zurg"):
        plywave.submit(puzzle, explore=True, seen="packed")
    scheduler = Scheduler(client)
    slow, quick = scheduler.driver._jobs.values()
    quick.advance = lambda _: False  # it has nothing to send just now
    scheduler.work(until=lambda: slow.recorder.progress.chunks > 10)
    scheduler.engine.receive = lambda _: []
    slow.ledger.expire(float("inf"))
    slow.account.task_seconds = 1
    scheduler.work(turns=3)
    assert slow.ledger.in_flight == scheduler.engine.room.workers


def test_jobs_that_fill_redis_together_take_turns(client):
    for priority in (0, 1):
        plywave.submit(SIX_PANCAKES.toml(), seen="packed", priority=priority, fresh=True)
    scheduler = Scheduler(client)
    scheduler.work(turns=8)
    engine, roomy = scheduler.engine, scheduler.engine.room
    engine.room = roomy._replace(obstacle="Redis is full", is_full=True, free_bytes=-(10**9))
    scheduler.work(turns=10)
    scheduler.driver.make_room()  # others' keys fill it, so this would not help
    scheduler.work(turns=3)
    assert stored(1)["states"] > 0

    engine.room = engine.room._replace(free_bytes=-100)
    scheduler.work(turns=1)
    scheduler.driver.make_room()
    engine.room = roomy
    scheduler.work(turns=10)
    assert (stored(1)["states"], stored(1)["message"]) == (0, "Redis is full; job 2 goes first")
    scheduler.work()
    for job in plywave.list_jobs():
        assert_matches_reference(job, SIX_PANCAKES)


def test_garbage_collection_frees_ended_jobs_and_nothing_else(client):
    for _ in range(4):
        plywave.submit(SIX_PANCAKES.toml(), fresh=True)
    Scheduler(client).work(turns=12)
    plywave.pause(2)
    plywave.cancel(3)
    plywave.delete(4)
    strangers = {b"mine", b"plywave:job:00000000-of-another-database:description"}
    client.mset(dict.fromkeys(strangers, 1))
    before = set(client.keys())
    GarbageCollector(InlineEngine(client).stores, database()).step()
    tokens = [plywave.get_job(number).record.token.encode() for number in (1, 2)]
    kept = {key for key in before if any(token in key for token in tokens)}
    assert set(client.keys()) == kept | strangers != before


@pytest.mark.parametrize(
    ("full", "jobs", "status"),
    [
        ({"free_bytes": -(10**9)}, 2, "running"),  # others' keys alone fill it
        ({"refuses_all": True, "free_bytes": None}, 2, "running"),  # and INFO is forbidden
        ({"free_bytes": -1}, 1, "running"),  # they came later, and may go
        ({"free_bytes": -1}, 2, "stopped"),
        ({"free_bytes": None}, 1, "stopped"),
    ],
)
def test_a_job_is_stopped_for_a_full_redis_only_if_that_helps(
    client, monkeypatch, full, jobs, status
):
    monkeypatch.setattr(memory_pressure, "PATIENCE_SECONDS", 0)
    plywave.submit(SIX_PANCAKES.toml(), seen="packed")
    scheduler = Scheduler(client)
    engine = scheduler.engine
    engine.room = engine.room._replace(free_bytes=10**9)
    scheduler.work(turns=16)
    engine.room = engine.room._replace(obstacle="Redis is full", is_full=True, **full)
    for ownership in scheduler.lead.acquire([plywave.submit("zurg").id] if jobs > 1 else []):
        scheduler.start(ownership)
    scheduler.work(turns=5)
    scheduler.driver.make_room()
    scheduler.work(turns=3)
    assert stored(1)["status"] == status
