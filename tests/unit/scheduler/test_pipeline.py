"""What the scheduler and the tasks do in Redis, watched through fakeredis."""

from collections import Counter
from dataclasses import replace

import pytest

import plywave
from plywave.formats import sources
from plywave.scheduler.plan import counting
from plywave.scheduler.plan.context import Tuning
from plywave.worker.protocol.messages import Expand, Merge, Trace

from support import known, reference
from support.harness import (
    InlineEngine,
    assert_matches_reference,
    assert_solutions_match,
    fake_redis,
    finish_job,
    requeue,
    run_job,
)
from support.reference_families import Hanoi

pytestmark = pytest.mark.quick

NO_RUNNING_AHEAD = Tuning(levels_ahead=0, chunk_size=100, narrow=10)
TOWER = Hanoi(((5, 4, 3, 2, 1), (), (), ()), ((), (), (), (5, 4, 3, 2, 1)))
SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))


@pytest.fixture
def client():
    return fake_redis()


def seen_set_size(client):
    return sum(map(client.scard, client.keys("*:data:seen*")))


def test_wide_levels_are_shared_out_and_narrow_ones_are_not(client):
    engine = InlineEngine(client)
    run_job("pancake:8", engine, "explore", seen="packed", tuning=Tuning(chunk_size=1000))
    expands = Counter(task.cost for task in engine.history if isinstance(task, Expand))
    assert expands[7] >= known.LEVELS["pancake:8"][7] // 2000
    assert expands[1] == expands[2] == 0

    engine = InlineEngine(client)
    assert run_job("klotski", engine, seen="packed").cost == 112
    assert len(engine.history) < 10


def test_a_merge_finds_exactly_the_committed_states_in_the_set(client):
    sizes = {}

    def look(task):
        if isinstance(task, Merge):
            sizes.setdefault(task.cost, set()).add(seen_set_size(client))
            assert task.seen.packed == []

    job = run_job(
        "pancake:6",
        InlineEngine(client, before_task=look),
        "explore",
        None,
        "set",
        NO_RUNNING_AHEAD,
    )
    assert job.seen == "set"
    levels = reference.search(SIX_PANCAKES, "explore").levels
    assert sizes == {cost + 1: {sum(levels[c] for c in range(cost + 1))} for cost in levels}


def test_auto_leaves_the_set_when_the_job_grows(client):
    sizes = []
    engine = InlineEngine(client, before_task=lambda _: sizes.append(seen_set_size(client)))
    job = run_job("pancake:8", engine, "explore", tuning=Tuning(set_states=2000, levels_ahead=1))
    assert [level.states for level in job.levels] == known.LEVELS["pancake:8"]
    assert job.seen == "packed"
    assert 0 < max(sizes) <= 2000
    assert sizes[-1] == 0


def test_auto_keeps_its_set_within_the_room_that_redis_has(client):
    sizes = []
    engine = InlineEngine(client, before_task=lambda _: sizes.append(seen_set_size(client)))
    engine.room = engine.room._replace(set_bytes=57 * 400)
    assert run_job("pancake:8", engine, "explore", tuning=Tuning(levels_ahead=1)).states == 40320
    assert 0 < max(sizes) <= 400


def test_exploring_frees_the_levels_behind_the_lookback(client):
    held = []
    engine = InlineEngine(client, before_task=lambda _: held.append(len(client.keys("*:data:*"))))
    job = run_job("tiles:3x2", engine, "explore", None, "packed", Tuning(levels_ahead=0))
    assert len(job.levels) > 20
    assert max(held) <= 3


@pytest.mark.parametrize("tuning", [Tuning(), NO_RUNNING_AHEAD])
def test_a_limit_stops_at_the_same_level_however_the_work_is_cut(client, tuning):
    job = run_job("pancake:8", InlineEngine(client), "explore", tuning=tuning, max_states=100)
    assert (job.status, job.solved) == ("stopped", None)
    assert [level.states for level in job.levels] == known.LEVELS["pancake:8"][:4]


def test_no_task_reads_more_runs_or_layers_as_the_level_grows(client):
    model = reference.Bridge({f"toy{n}": 1 for n in range(7)})
    engine = InlineEngine(client)
    tuning = Tuning(task_words=16, chunk_size=4, page_size=2, narrow=1, levels_ahead=0, fan_in=3)
    assert_matches_reference(run_job(model.toml(), engine, seen="packed", tuning=tuning), model)
    merges = [task for task in engine.history if isinstance(task, Merge)]
    assert max(Counter(t.cost for t in engine.history if isinstance(t, Expand)).values()) >= 9
    assert max(sum("expand" in piece.blob for piece in task.runs) for task in merges) == 3
    traces = [task for task in engine.history if isinstance(task, Trace)]
    assert max(len(chunks) for task in traces for chunks in task.large_layers.values()) > 3


def test_counts_outgrow_64_bits():
    model = reference.Bridge(known.ZURG.times)
    job = plywave.solve(model.toml(), all=True, budget=2500)
    assert job.solution_count > 2**192
    assert_matches_reference(job, model)


def test_a_goal_that_plans_could_circle_is_counted_once():
    model = reference.Tiles(2, (1, 2, 0, 3), (1, 2, 3, 0))
    assert_matches_reference(plywave.solve(model.toml(), all=True, budget=30), model)


def test_endless_plans_stop_at_the_stated_limit(monkeypatch):
    monkeypatch.setattr(counting, "MAX_GRAPH_LAYERS", 100)
    job = plywave.solve(reference.Bridge(known.ZURG.times).toml(), all=True, budget=10**15)
    assert (job.status, job.solved) == ("stopped", None)
    assert "lower the budget" in job.message


def test_the_memory_limit_holds_for_the_plans_too():
    model, tuning = reference.Pancakes((3, 1, 5, 2, 4)), Tuning(levels_ahead=0)
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "all", 60, tuning=tuning, memory=30_000)
    assert (job.status, job.solved) == ("stopped", None)
    assert "its plans passed the memory limit" in job.message
    requeue(job.id, memory=2**20)
    assert_matches_reference(finish_job(job.id, engine, tuning), model)


def test_a_huge_budget_costs_nothing_when_plans_are_finite():
    assert plywave.solve("zurg", all=True, budget=10**15).solution_count == 108
    stuck = reference.Tiles(2, (2, 1, 3, 0), (1, 2, 3, 0))
    assert plywave.solve(stuck.toml(), all=True, budget=10**15).solved is False


@pytest.mark.parametrize(
    ("model", "mode", "budget", "options", "dense_states"),
    [
        (reference.Pancakes((2, 4, 6, 1, 3, 5)), "all", 8, {}, 10**6),
        (TOWER, "solve", None, {}, 10**6),
        (TOWER, "solve", None, {"symmetry": True}, 10**6),
        (TOWER, "solve", None, {}, 0),
        (known.ZURG, "all", 90, {}, 10**6),
    ],
    ids=["plans", "sorted", "symmetry", "partitions", "costs"],
)
def test_a_large_layer_is_read_once_and_not_by_every_trace(
    model, mode, budget, options, dense_states
):
    tuning = Tuning(page_size=2, narrow=1, levels_ahead=0, whole_layer_tasks=1)
    tuning = replace(tuning, dense_states=dense_states, link_states=0)
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, mode, budget, "packed", tuning, strategy="bfs", **options)
    assert_solutions_match(job, model, reference.search(model, mode, budget))
    adding = [task for task in engine.history if isinstance(task, Trace) and task.shares]
    assert bool(adding) == sources.load(model.toml()).reversible
    assert any(task.partitioned_levels for task in adding) == (not dense_states)
    assert not any(task.layers or task.large_layers for task in adding)
