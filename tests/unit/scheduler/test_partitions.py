"""Levels of partitions hold exactly the states of a plain search."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.scheduler.plan.context import Tuning
from plywave.worker.protocol.messages import Sweep

from support import known, random_puzzles, reference
from support.harness import (
    InlineEngine,
    SlowFirstTasks,
    assert_matches_reference,
    fake_redis,
    finish_job,
    requeue,
    run_job,
    sizes,
)
from support.random_puzzles import PARTITIONS, WITH_COORDINATES
from support.reference import Blocks
from support.reference_families import Pegs, Permutation

_WITH_SEVERAL_PATHS = Blocks(["AABC", "D.EF", "..G."], ["....", "....", "..AA"], "move")


def sweeps_of(engine):
    return [task for task in engine.history if isinstance(task, Sweep)]


@pytest.mark.parametrize("kind", WITH_COORDINATES)
@settings(max_examples=20)
@given(
    data=st.data(),
    mode=st.sampled_from(["explore", "solve"]),
    budget=st.none() | st.integers(2, 9),
    size=st.sampled_from([24, 200, 2**22]),
    task_words=st.sampled_from([300, 10**6]),
    bands=st.sampled_from([1, 3, 2**13]),
    overlap=st.sampled_from([1, 1, 8]),
    random=st.randoms(use_true_random=True),
)
def test_sweeps_lost_doubled_late_and_out_of_order(
    kind, data, mode, budget, size, task_words, bands, overlap, random
):
    model = data.draw(WITH_COORDINATES[kind])
    budget = random_puzzles.affordable(model, budget)
    tuning = replace(PARTITIONS, partition_size=size, task_words=task_words, most_bands=bands)
    tuning = replace(tuning, overlap_workers=overlap)
    job = run_job(model.toml(), InlineEngine(fake_redis(), random), mode, budget, tuning=tuning)
    assert_matches_reference(job, model)


@pytest.mark.parametrize(("size", "bands"), [(30, 2), (30, 2**13), (2**22, 2**13)])
@pytest.mark.parametrize(
    "model", [*known.WITH_COORDINATES, _WITH_SEVERAL_PATHS], ids=lambda one: type(one).__name__
)
def test_every_family_with_coordinates_is_swept_and_counts_its_moves(model, size, bands):
    engine = InlineEngine(fake_redis())
    tuning = replace(PARTITIONS, partition_size=size, most_bands=bands)
    solved = run_job(model.toml(), engine, strategy="bfs", tuning=tuning)
    assert_matches_reference(solved, model)
    assert len(sweeps_of(engine)) >= solved.cost - 3 > 0
    assert max(one.number for task in sweeps_of(engine) for one in task.partitions) < bands

    positions, seen = [model.start], {model.key(model.start)}
    for position in positions:
        for _, _, after in model.moves(position):
            if model.key(after) not in seen:
                seen.add(model.key(after))
                positions.append(after)
    moves = [len(list(model.moves(position))) for position in positions]
    stats = run_job(model.toml(), engine, "explore", tuning=tuning).stats()
    assert (stats.states, stats.stuck) == (len(moves), moves.count(0))
    assert stats.branching == pytest.approx(sum(moves) / len(moves))


@pytest.mark.parametrize("bands", [5, 2**13])
@pytest.mark.parametrize("model", known.WITH_COORDINATES, ids=lambda one: type(one).__name__)
def test_a_level_begins_before_the_last_has_ended(caplog, model, bands):
    engine = SlowFirstTasks(fake_redis())
    tuning = replace(
        PARTITIONS, partition_size=24, most_bands=bands, overlap_workers=3, task_words=60
    )
    if not isinstance(model, Pegs):  # or each of a few large tasks would need all the others
        tuning = replace(tuning, task_words=8)
    for mode, budget in (("solve", None), ("explore", None), ("explore", 5)):
        job = run_job(model.toml(), engine, mode, budget, strategy="bfs", tuning=tuning)
        assert_matches_reference(job, model)
    assert "states were lost" not in caplog.text
    costs = [(task.job, task.cost) for task in sweeps_of(engine)]
    overlaps = [cost for (job, cost), then in pairwise(costs) if then == (job, cost - 1)]
    # The others have so few tasks that each needs all those of the level before.
    can_overlap = isinstance(model, Blocks | Pegs) if bands == 5 else type(model) is not Permutation
    assert overlaps or not can_overlap


def test_a_job_resumes_with_its_own_partitions_whatever_the_tuning():
    engine = InlineEngine(fake_redis())
    tuning = replace(PARTITIONS, partition_size=720)
    job = run_job("pancake:8", engine, "explore", tuning=tuning, max_states=1000)
    requeue(job.id, max_states=None)
    engine.history.clear()
    assert sizes(finish_job(job.id, engine)) == known.LEVELS["pancake:8"]
    assert {task.partitioning.partition_size for task in sweeps_of(engine)} == {720}
    assert sweeps_of(engine)[0].cost == len(job.levels)


def test_sparse_levels_stay_sorted_and_dense_ones_do_not():
    engine = InlineEngine(fake_redis())
    run_job("pancake:14", engine, "explore", 5, tuning=Tuning())
    assert not sweeps_of(engine)
    assert sizes(run_job("pancake:10", engine, "explore")) == known.LEVELS["pancake:10"]
    assert sweeps_of(engine)


def test_the_first_levels_of_a_large_puzzle_take_little_room():
    reports = []
    job = plywave.explore("pancake:14", budget=3, progress=reports.append)
    assert_matches_reference(job, reference.Pancakes(tuple(range(1, 15))))
    assert max(report.memory for report in reports) < 2**20


def test_a_small_memory_limit_makes_few_files_and_holds_on_disk(home):
    files = []

    def look(_):
        with suppress(FileNotFoundError):  # a task's draft
            files.append([path.stat().st_blocks * 512 for path in home.glob("running/*/*/*")])

    job = plywave.explore("pancake:14", memory="4M", workers=1, progress=look)
    assert "memory limit" in job.message
    assert 0 < max(map(len, files)) < 1000
    assert max(map(sum, files)) < 2 * 4 * 2**20
