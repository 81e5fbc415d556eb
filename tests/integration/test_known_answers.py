"""The reference figures, on both engines and in both encodings."""

from collections import Counter
from contextlib import closing
from functools import partial
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plywave.scheduler.engines.local_engine import LocalEngine

from support import known, reference
from support.harness import assert_matches_reference, run_job
from support.random_puzzles import cases, tunings, wide_cases


@pytest.fixture(params=["local-packed", "celery-packed", "celery-set"])
def run(request, tmp_path):
    name, seen = request.param.split("-")
    with closing(LocalEngine(tmp_path, 2)) as local:
        engine = local if name == "local" else request.getfixturevalue("celery_engine")
        yield partial(run_job, engine=engine, seen=seen)


@pytest.mark.parametrize(("layout", "metric"), known.KLOTSKI_ANSWERS)
def test_klotski(run, layout, metric):
    model = reference.Blocks(known.BOARDS[layout], known.EXIT, metric)
    job = run(model.toml())
    figures = (job.cost, job.goal_positions, job.solution_count, job.states)
    assert figures == known.KLOTSKI_ANSWERS[layout, metric]
    for rank in (0, job.solution_count // 3, job.solution_count - 1):
        assert reference.replay(model, job.solution(rank).moves)[0] == job.cost
    assert run(model.toml(), mode="explore").states == known.KLOTSKI_REACHABLE


def test_zurg(run):
    def plans_by_time(puzzle, budget):
        return Counter(plan.cost for plan in run(puzzle, mode="all", budget=budget).solutions())

    for budget, plans in known.ZURG_PLANS_WITHIN.items():
        assert run("zurg", mode="all", budget=budget).solution_count == plans
    assert plans_by_time("zurg", 1000) == known.ZURG_PLANS_BY_TIME
    either = reference.Bridge(known.ZURG.times).toml()
    assert plans_by_time(either, 80) == known.ZURG_PLANS_IF_ONE_OR_TWO_CROSS


def test_the_catalogue(run):
    job = run("eight")
    assert (job.cost, job.goal_positions, job.solution_count) == (31, 1, 40)
    assert run("klotski-classic").cost == 81
    assert_matches_reference(run("breakfast"), reference.Pancakes((3, 7, 2, 8, 5, 1, 6, 4)))


@pytest.mark.parametrize("name", ["pancake:8", "tiles:3x3"])
def test_small_explorations(run, name):
    assert run(name, mode="explore").levels == list(enumerate(known.LEVELS[name]))


@pytest.mark.parametrize(
    ("run", "name"),
    [
        *product(["local-auto", "celery-auto"], ["pancake:11", "tiles:5x2"]),
        ("local-auto", "big-blocks"),
    ],
    indirect=["run"],
)
def test_large_explorations(run, name):
    job = run(name, mode="explore")
    assert job.levels == list(enumerate(known.LEVELS[name]))
    assert job.seen == "packed"


@settings(max_examples=100)
@given(case=cases() | wide_cases(), tuning=tunings, seen=st.sampled_from(["auto", "set", "packed"]))
def test_random_puzzles_on_real_workers(celery_engine, case, tuning, seen):
    model, mode, budget = case
    assert_matches_reference(
        run_job(model.toml(), celery_engine, mode, budget, seen, tuning), model
    )
