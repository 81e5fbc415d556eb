"""Ranked levels hold exactly the states of a plain search."""

from contextlib import suppress
from itertools import permutations
from math import factorial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.puzzles.input import sources
from plywave.puzzles.model.ranking import ranking_of
from plywave.scheduler.plan.context import Tuning
from plywave.store.codecs.bitmaps import Block, body_of
from plywave.worker.protocol.messages import Expand, Sweep
from plywave.worker.tasks import bitmaps

from support import known, reference
from support.harness import (
    InlineEngine,
    assert_matches_reference,
    fake_redis,
    finish_job,
    requeue,
    run_job,
    sizes,
)
from support.random_puzzles import pancakes, tiles


def page_of(offsets, words):
    block = Block(words)
    for offset in offsets:
        block.add_one(offset)
    return block.take()[1]


@pytest.mark.parametrize("free", [4, 5, 6])
@pytest.mark.parametrize("name", ["pancake:7", "tiles:4x2"])
def test_a_blocks_moves_are_the_plain_rules_moves_by_lexicographic_rank(name, free):
    puzzle = sources.load(name)
    ranking, pieces = ranking_of(puzzle, free), sorted(puzzle.start)
    orders = list(permutations(range(len(pieces))))
    ranks = {places: divmod(rank, factorial(free)) for rank, places in enumerate(orders)}
    assert ranking.start == ranks[tuple(map(puzzle.start.index, pieces))]
    for places in orders[:: len(orders) // 41]:
        position = tuple(pieces[places.index(place)] for place in range(len(pieces)))
        number, offset = ranks[places]
        beside = [ranks[tuple(map(m.position.index, pieces))] for m in puzzle.moves(position)]
        assert ranking.neighbours(number) == [block for block, _ in beside]
        for (_, theirs), shuffle in zip(beside, ranking.shuffles(number), strict=True):
            block = Block(ranking.words)
            block.add(body_of(page_of([theirs], ranking.words)), bitmaps._word_moves(shuffle))
            assert block.take()[1] == page_of([offset], ranking.words)


@settings(max_examples=100)
@given(
    model=pancakes(sizes=(5, 7)) | tiles(shapes=((3, 2), (2, 3), (1, 5))),
    budget=st.none() | st.integers(0, 9),
    free=st.integers(4, 6),
    task_words=st.sampled_from([100, 10**6]),
    random=st.randoms(use_true_random=True),
)
def test_sweeps_lost_doubled_late_and_out_of_order(model, budget, free, task_words, random):
    engine = InlineEngine(fake_redis(), random)
    tuning = Tuning(task_words, ranked_states=0, free_places=free)
    assert_matches_reference(run_job(model.toml(), engine, "explore", budget, tuning=tuning), model)
    assert not any(isinstance(task, Expand) for task in engine.history)


def test_a_ranked_job_resumes_with_its_own_blocks_whatever_the_tuning():
    engine = InlineEngine(fake_redis())
    tuning = Tuning(ranked_states=0, free_places=6)
    job = run_job("pancake:8", engine, "explore", tuning=tuning, max_states=1000)
    requeue(job.id, max_states=None)
    engine.history.clear()
    assert sizes(finish_job(job.id, engine)) == known.LEVELS["pancake:8"]
    assert {type(task) for task in engine.history} == {Sweep}
    assert engine.history[0].cost == len(job.levels)


def test_the_first_levels_of_the_largest_ranked_puzzle_take_little_room():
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
