"""Whatever is lost, and whenever, the answer is a plain search's."""

import itertools
import json
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text

import plywave
from plywave.db.database import Database
from plywave.db.errors import DatabaseUnavailableError
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run import embedded, recovery
from plywave.worker.protocol.messages import Expand, Merge, Trace
from plywave.worker.protocol.sealing import seal

from support import known, reference
from support.harness import (
    InlineEngine,
    add_job,
    assert_matches_reference,
    database,
    execute,
    fake_redis,
    finish_job,
    requeue,
    run_job,
)
from support.random_puzzles import cases, tunings

STEP_BY_STEP = Tuning(levels_ahead=0, chunk_size=100, narrow=10)
SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))
encodings = st.sampled_from(["auto", "set", "packed"])


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(recovery, "_LONGEST_BACK_OFF_SECONDS", 0)
    monkeypatch.setattr(embedded, "RETRY_SECONDS", 0)


def damage(client, key, random):
    if client.type(key) == b"string" and random.random() < 0.7:
        data = client.get(key)
        at = random.randrange(len(data))
        client.set(
            key, random.choice([data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]])
        )
    elif client.type(key) == b"set" and random.random() < 0.7:
        way = random.choice(["remove", "add", "swap"])
        gone = b"junk" if way == "add" else client.spop(key)
        if way != "remove":
            client.sadd(key, random.randbytes(len(gone)))
    else:
        client.delete(key)
        if random.random() < 0.3:
            client.rpush(key, b"junk")


@pytest.mark.parametrize("cost", [2, 4, 6])
def test_a_member_of_the_seen_set_that_is_swapped_for_another_is_noticed(cost):
    client, model, swapped = fake_redis(), reference.Pancakes((1, 2, 3, 4, 5, 6)), []

    def swap(task):
        if isinstance(task, Merge) and task.cost == cost and not swapped:
            [key] = client.keys("*:data:seen*")
            swapped.append(client.srem(key, *sorted(client.smembers(key))[::2]))
            client.sadd(key, *(b"%8d" % number for number in range(swapped[0])))

    engine = InlineEngine(client, before_task=swap)
    job = run_job(model.toml(), engine, "explore", tuning=Tuning(levels_ahead=0))
    assert swapped
    assert_matches_reference(job, model)


@settings(max_examples=100)
@given(cases(), tunings, encodings, st.randoms(use_true_random=True))
def test_keys_evicted_damaged_flushed_or_rolled_back(case, tuning, seen, random):
    model, mode, budget = case
    client, snapshot, turns = fake_redis(), {}, itertools.count()
    moments = {int(30 ** random.random()) for _ in range(4)}

    def strike(task):
        if (turn := next(turns)) > max(moments):
            return
        keys = sorted(client.keys())
        if random.random() < 0.2:
            snapshot.clear()
            snapshot.update({key: client.dump(key) for key in keys})
        if turn not in moments or not keys:
            return
        if random.random() < 0.7:
            damage(client, random.choice(keys), random)
            return
        client.flushall()
        for key, value in snapshot.items() if random.random() < 0.7 else ():
            client.restore(key, 0, value)

    engine = InlineEngine(client, before_task=strike)
    assert_matches_reference(run_job(model.toml(), engine, mode, budget, seen, tuning), model)


@settings(max_examples=100)
@given(cases(), st.lists(tunings, min_size=4, max_size=4), encodings, st.data())
def test_resumed_at_any_task_with_work_cut_another_way(case, tunings, seen, data):
    model, mode, budget = case
    client, job_id = fake_redis(), add_job(model.toml(), mode, budget, seen=seen)
    for tuning in tunings[1:]:
        finished = [level.cost for level in plywave.get_job(job_id).levels]
        left = iter(range(data.draw(st.integers(0, 12))))

        def interrupt(task, left=left, finished=finished):
            assert not isinstance(task, Merge) or task.cost not in finished
            if next(left, None) is None:
                raise KeyboardInterrupt

        try:
            job = finish_job(job_id, InlineEngine(client, before_task=interrupt), tuning)
            break
        except KeyboardInterrupt:
            requeue(job_id)
    else:
        job = finish_job(job_id, InlineEngine(client), tunings[0])
    assert_matches_reference(job, model)
    assert client.keys() == []


@settings(max_examples=100)
@given(cases(), tunings, encodings, st.integers(1, 20))
def test_stopped_and_resumed_with_ever_higher_limits(case, tuning, seen, limit):
    model, mode, budget = case
    expected = reference.search(model, mode, budget)
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, mode, budget, seen, tuning, max_states=limit)
    while job.status == "stopped":
        assert job.solved is None
        assert job.levels == list(expected.levels.items())[: len(job.levels)]
        assert job.states - job.levels[-1].states <= limit < job.states
        requeue(job.id, max_states=(limit := 4 * job.states))
        job = finish_job(job.id, engine, tuning)
    assert_matches_reference(job, model, expected)


def test_an_interrupt_in_the_backward_pass_redoes_no_level_and_one_layer():
    client, job_id = fake_redis(), add_job(SIX_PANCAKES.toml())

    def interrupt(task):
        if isinstance(task, Trace) and task.steps[0].remaining == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finish_job(job_id, InlineEngine(client, before_task=interrupt), STEP_BY_STEP)
    requeue(job_id)
    job = finish_job(job_id, engine := InlineEngine(client), STEP_BY_STEP)
    assert_matches_reference(job, SIX_PANCAKES)
    assert {task.steps[0].remaining for task in engine.history} == set(range(3, job.cost + 1))


def test_losing_a_run_of_successors_costs_one_level():
    client, lost = fake_redis(), []

    def lose(task):
        if isinstance(task, Merge) and task.cost == 4 and not lost:
            lost.append(client.delete(*client.keys("*:data:expand-3-0-*")))

    engine = InlineEngine(client, before_task=lose)
    job = run_job(SIX_PANCAKES.toml(), engine, seen="packed", tuning=STEP_BY_STEP)
    assert_matches_reference(job, SIX_PANCAKES)
    attempts = {(t.cost, t.name.split(".")[1]) for t in engine.history if isinstance(t, Expand)}
    assert sorted(cost for cost, _ in attempts) == sorted([*range(job.cost), 3])


def test_a_layer_damaged_on_its_way_to_sql_is_made_again():
    engine = InlineEngine(client := fake_redis())
    receive, struck = engine.receive, []

    def receive_then_damage(timeout):
        events = receive(timeout)
        for key in client.keys("*:data:trace-2-*") if not struck else ():
            struck.append(client.setrange(key, 20, b"junk"))
        return events

    engine.receive = receive_then_damage
    job = run_job(SIX_PANCAKES.toml(), engine, tuning=STEP_BY_STEP)
    assert struck
    assert_matches_reference(job, SIX_PANCAKES)


def test_a_redis_that_never_stops_losing_keys_fails_the_job_and_gives_no_answer():
    client = fake_redis()
    engine = InlineEngine(client, before_task=lambda t: isinstance(t, Trace) and client.flushall())
    job = run_job(SIX_PANCAKES.toml(), engine)
    assert (job.status, job.solved, job.cost) == ("failed", None, None)
    assert "without progress" in job.message
    assert client.keys() == []


def test_every_write_may_fail_unseen_or_unmade(either_database, monkeypatch):
    session, fates = Database.session, itertools.cycle(["unmade", "unseen", "fine"])

    @contextmanager
    def flaky(self, writes=False):
        fate = next(fates) if writes else "fine"
        with session(self, writes) as opened:
            yield opened
            if fate == "unmade":
                raise DatabaseUnavailableError("the connection broke before the commit")
        if fate == "unseen":
            raise DatabaseUnavailableError("the connection broke after the commit")

    job_id = add_job("zurg", "all", 70)
    monkeypatch.setattr(Database, "session", flaky)
    job = finish_job(job_id, InlineEngine(fake_redis()), Tuning(levels_ahead=2))
    assert_matches_reference(job, known.ZURG)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE checkpoints SET data = substr(data, 1, 20) WHERE part = 2",
        "DELETE FROM checkpoints WHERE part = 1",
        "DELETE FROM checkpoints WHERE part < 0",
    ],
)
def test_a_damaged_checkpoint_starts_the_job_over(either_database, damage):
    engine = InlineEngine(fake_redis())
    job = run_job(SIX_PANCAKES.toml(), engine, max_states=100)
    with database().session(writes=True) as session:
        assert session.execute(text(damage)).rowcount == 1
    requeue(job.id, max_states=None)
    assert_matches_reference(finish_job(job.id, engine), SIX_PANCAKES)


def test_a_checkpoint_of_another_format_starts_the_job_over():
    engine = InlineEngine(fake_redis())
    job = run_job(SIX_PANCAKES.toml(), engine, max_states=100)
    [(head,)] = execute("SELECT data FROM checkpoints WHERE part < 0")
    level_count, fields = json.loads(head[8:])
    older = seal((level_count, fields | {"type": "format-2"}))
    execute(f"UPDATE checkpoints SET data = x'{older.hex()}' WHERE part < 0")
    requeue(job.id, max_states=None)
    reports = []
    assert_matches_reference(finish_job(job.id, engine, on_progress=reports.append), SIX_PANCAKES)
    assert next(one.cost for one in reports if one.phase == "searching") == 0


def test_a_database_that_forgets_its_last_commits_leaves_no_gap(home):
    file, saved = home / "plywave.db", []

    def go_back_in_time(task):
        if isinstance(task, Merge) and task.cost == 2 and not saved:
            saved.append(file.read_bytes())
        if isinstance(task, Merge) and task.cost == 5 and len(saved) == 1:
            saved.append(file.write_bytes(saved[0]))

    engine = InlineEngine(fake_redis(), before_task=go_back_in_time)
    job = run_job(SIX_PANCAKES.toml(), engine, tuning=STEP_BY_STEP)
    assert len(saved) == 2
    assert_matches_reference(job, SIX_PANCAKES)
