"""A limit that no strategy has heard of holds for them all."""

import pytest

import plywave
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run.embedded import run_job
from plywave.worker.protocol.messages import Expand, Sweep

from support import known, reference
from support.harness import (
    InlineEngine,
    add_job,
    assert_solutions_match,
    database,
    fake_redis,
    finish_job,
    requeue,
    sizes,
)
from support.new_limit import add_max_levels

PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 7, 4))
LEVELS = known.LEVELS["pancake:8"]
AHEAD, STEP_BY_STEP = Tuning(), Tuning(levels_ahead=0, chunk_size=100, narrow=10)
either_pace = pytest.mark.parametrize("tuning", [AHEAD, STEP_BY_STEP], ids=["ahead", "steps"])


@pytest.fixture(autouse=True)
def max_levels(monkeypatch):
    add_max_levels(monkeypatch)


@pytest.fixture
def engine():
    return InlineEngine(fake_redis())


def assert_stopped(job, most):
    assert (job.status, job.record.stopped_by) == ("stopped", "levels")
    assert job.message == f"passed the limit of {most} levels"


@either_pace
@pytest.mark.parametrize("strategy", ["auto", "bfs", "bidirectional", "bounded"])
def test_it_stops_each_strategy_and_a_higher_one_lets_it_go_on(engine, strategy, tuning):
    job = finish_job(add_job(PANCAKES.toml(), strategy=strategy, max_levels=3), engine, tuning)
    assert_stopped(job, 3)
    if strategy == "bidirectional":  # two levels from each end
        assert (sizes(job), job.states) == ([1, 6], 14)
    else:
        assert len(job.levels) == 4
    requeue(job.id, max_levels=99)
    job = finish_job(job.id, engine, tuning)
    assert_solutions_match(job, PANCAKES, reference.search(PANCAKES, "solve"))


@either_pace
@pytest.mark.parametrize("options", [{}, {"keep": True}, {"all_starts": True}], ids=str)
def test_it_stops_an_exploration_at_the_very_level(engine, options, tuning):
    job_id = add_job("pancake:8", "explore", max_levels=2, **options)
    for most in (2, 4):
        assert_stopped(job := finish_job(job_id, engine, tuning), most)
        assert sizes(job) == LEVELS[: most + 1]
        requeue(job_id, max_levels=4 if most == 2 else len(LEVELS))
    ran_ahead = any(isinstance(task, Expand) and task.ahead for task in engine.history)
    assert ran_ahead == (tuning is AHEAD)
    job = finish_job(job_id, engine)
    assert (job.status, sizes(job)) == ("done", LEVELS)


def test_it_stops_levels_of_partitions(engine):
    dense = Tuning(levels_ahead=0, narrow=1, dense_states=0, link_states=0, partition_size=1000)
    job = finish_job(add_job("pancake:8", "explore", max_levels=5), engine, dense)
    assert_stopped(job, 5)
    assert sizes(job) == LEVELS[:6]
    assert any(isinstance(task, Sweep) for task in engine.history)


def test_the_level_that_passes_it_may_still_hold_the_goal():
    expected = reference.search(PANCAKES, "solve")
    [cost] = expected.counts
    assert plywave.solve(PANCAKES.toml(), max_levels=cost).cost == cost
    assert_stopped(plywave.solve(PANCAKES.toml(), max_levels=cost - 1), cost - 1)


def test_it_holds_in_a_batch():
    near, far = plywave.solve_many(
        [reference.Pancakes((2, 1, 3)).toml(), PANCAKES.toml()], max_levels=3
    )
    assert near.job.cost == 1
    assert_stopped(far.job, 3)


@pytest.mark.parametrize(
    ("option", "low", "high"),
    [("max_levels", 3, 99), ("max_states", 100, 10**6), ("memory", 2000, 2**30)],
)
def test_a_service_does_not_resume_a_job_that_would_stop_again(engine, option, low, high):
    job = plywave.submit("pancake:8", explore=True, **{option: low})
    run_job(job.id, engine, database(), tuning=STEP_BY_STEP)
    complaint = f"would stop again at once; give a higher --{option.replace('_', '-')}$"
    for given in ({}, {option: low}, {"time_limit": "1h"}):
        with pytest.raises(plywave.InputError, match=complaint):
            plywave.resume(job.id, **given)
    assert plywave.resume(job.id, **{option: high}).status == "queued"
    assert sizes(finish_job(job.id, engine)) == LEVELS
