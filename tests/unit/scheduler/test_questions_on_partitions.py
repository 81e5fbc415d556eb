"""Tables of distances and searches from both ends give a plain search's answers on partitions."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import plywave
from plywave.worker.protocol.messages import Merge, Sweep, TabulatePartitions

from support import known, random_puzzles, reference
from support.harness import (
    InlineEngine,
    add_job,
    assert_solutions_match,
    fake_redis,
    finish_job,
    requeue,
    run_job,
)
from support.random_puzzles import PARTITIONS, WITH_COORDINATES
from support.reference import Blocks, Pancakes, Tiles
from support.reference_designs import arrangements, reachable, ways_to_the_goal
from support.reference_families import Hanoi, Pegs, Permutation
from support.tables import assert_table_matches

SMALL = replace(PARTITIONS, partition_size=30, page_size=5, task_words=400)
MODELS = [one for one in known.WITH_COORDINATES if not isinstance(one, Pegs)]
STORED = Path(__file__).parents[2] / "stored"
each_family = pytest.mark.parametrize("model", MODELS, ids=lambda one: type(one).__name__)
tunings = st.builds(
    replace,
    st.just(PARTITIONS),
    partition_size=st.sampled_from([24, 200, 2**22]),
    task_words=st.sampled_from([300, 10**6]),
    page_size=st.sampled_from([1, 8192]),
    narrow=st.sampled_from([1, 4]),
    most_bands=st.sampled_from([1, 3, 2**13]),
    overlap_workers=st.sampled_from([1, 8]),
)


def tasks_of(engine, kind):
    return [task for task in engine.history if isinstance(task, kind)]


@pytest.mark.parametrize("kind", sorted(WITH_COORDINATES.keys() - {"peg"}))
@settings(max_examples=8)
@given(data=st.data(), tuning=tunings, random=st.randoms(use_true_random=True))
def test_random_puzzles_with_tasks_lost_doubled_and_late(kind, data, tuning, random):
    model = data.draw(WITH_COORDINATES[kind])
    assume(random_puzzles.affordable(model, None) is None)
    engine = InlineEngine(fake_redis(), random)
    job = run_job(model.toml(), engine, "explore", tuning=tuning, keep=True)
    assert_table_matches(job, model)
    assert dict(job.levels) == reference.search(model, "explore").levels
    job = run_job(model.toml(), engine, tuning=tuning, strategy="bidirectional")
    assert_solutions_match(job, model, reference.search(model, "solve"))


@each_family
def test_a_table_is_filled_from_partitions_and_answers_every_query(model, tmp_path):
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "explore", tuning=SMALL, keep=True)
    assert {task.backwards for task in tasks_of(engine, Sweep)} == {False, True}
    assert tasks_of(engine, TabulatePartitions)
    job.export(tmp_path / "table")
    assert_table_matches(plywave.import_job(tmp_path / "table"), model)
    reached = reference.distances(model)
    assert job.stats().expanded == len(reached)
    edges = list(job.edges())
    assert len({source for source, *_ in edges} | {target for _, _, target, _ in edges}) == len(
        reached
    )


@each_family
def test_all_starts_are_found_on_partitions(model):
    starts = arrangements(model) if isinstance(model, Blocks) else reachable(model)
    expected, engine = ways_to_the_goal(model, starts), InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "explore", tuning=SMALL, all_starts=True)
    assert tasks_of(engine, TabulatePartitions)
    assert dict(job.levels) == Counter(far for far, _ in expected.values())
    assert job.count_positions(unique=True) == sum(ways == 1 for _, ways in expected.values())


def test_all_starts_include_patterns_that_the_start_cannot_reach():
    model = Blocks(["AA.B", "CC.D"], ["....", "..AA"], "step")
    expected, engine = ways_to_the_goal(model, arrangements(model)), InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "explore", tuning=SMALL, all_starts=True)
    assert tasks_of(engine, Sweep)
    assert dict(job.levels) == Counter(far for far, _ in expected.values())


@pytest.mark.parametrize("bands", [2, 2**13])
@each_family
def test_both_ends_meet_on_partitions_and_rank_as_one_end_does(model, bands):
    engine, tuning = InlineEngine(fake_redis()), replace(SMALL, most_bands=bands)
    job = run_job(model.toml(), engine, tuning=tuning, strategy="bidirectional")
    assert any(one.targets for task in tasks_of(engine, Sweep) for one in task.partitions)
    assert_solutions_match(job, model, reference.search(model, "solve"))
    plain = plywave.solve(model.toml(), strategy="bfs", fresh=True)
    assert list(job.solutions(limit=20)) == list(plain.solutions(limit=20))


@pytest.mark.parametrize(
    "options", [{"strategy": "bidirectional"}, {"mode": "explore", "keep": True}], ids=str
)
def test_a_job_goes_on_after_an_interruption_at_every_level(options):
    model, client = Pancakes((2, 4, 6, 1, 3, 5)), fake_redis()
    job, struck = add_job(model.toml(), seen="packed", **options), set()

    def strike(task):
        step = type(task), getattr(task, "cost", 0), getattr(task, "backwards", False)
        if isinstance(task, Sweep | Merge | TabulatePartitions) and step not in struck:
            struck.add(step)
            raise KeyboardInterrupt

    while True:
        try:
            done = finish_job(job, InlineEngine(client, before_task=strike), SMALL)
            break
        except KeyboardInterrupt:
            requeue(job)
    assert len(struck) > 4
    if "keep" in options:
        assert_table_matches(done, model)
    else:
        assert_solutions_match(done, model, reference.search(model, "solve"))


@pytest.mark.parametrize(
    ("model", "narrow"),
    [
        (Hanoi((tuple(range(8, 0, -1)), (), ()), ((), (), tuple(range(8, 0, -1)))), 100),
        (Tiles(3, (2, 1, 3, 4, 5, 0), (1, 2, 3, 4, 5, 0)), 1),
    ],
    ids=["distances of two digits", "no solution"],
)
def test_unusual_tables(model, narrow):
    engine, tuning = InlineEngine(fake_redis()), replace(PARTITIONS, narrow=narrow)
    job = run_job(model.toml(), engine, "explore", tuning=tuning, keep=True)
    assert tasks_of(engine, TabulatePartitions)
    assert_table_matches(job, model)


@each_family
def test_a_seed_draws_the_same_positions_from_a_table_in_either_format(model):
    draws, filled = [], []
    for tuning in (SMALL, None):
        engine = InlineEngine(fake_redis())
        job = run_job(model.toml(), engine, "explore", tuning=tuning, keep=True)
        draws.append([board.rows for board in job.positions(random=True, seed=1, limit=9)])
        filled.append(bool(tasks_of(engine, TabulatePartitions)))
    assert (draws[0], filled) == (draws[1], [True, False])


def test_a_position_with_other_pieces_is_not_taken_for_one_in_the_table():
    pieces = tuple((colour, 0) for colour in "abcdab")
    turns = {"P": [1, 2, 3, 0, 4, 5], "Q": [1, 0, 2, 3, 4, 5], "S": [0, 1, 2, 3, 5, 4]}
    model = Permutation({name: (turn, [0] * 6) for name, turn in turns.items()}, pieces, pieces)
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "explore", tuning=SMALL, keep=True)
    assert tasks_of(engine, TabulatePartitions)
    assert job.hint("b a c d a b").moves == ["Q"]
    assert {job.hint(one).status for one in ("a a c d b b", "b b c d a a")} == {"unreachable"}


def test_symmetry_that_finds_none_leaves_the_partitions_in_use():
    job = run_job(
        "pancake:6", engine := InlineEngine(fake_redis()), "explore", tuning=SMALL, symmetry=True
    )
    assert (job.states, bool(tasks_of(engine, Sweep))) == (720, True)


@pytest.mark.parametrize(
    ("splitter", "number"),
    [("singles", 0), ("orders", 2), ("discs", 3), ("twists", 5), ("factors", 7)],
)
def test_a_table_that_was_stored_by_each_splitter_opens_whole(splitter, number):
    job = plywave.import_job(STORED / f"table-by-{splitter}.plywave")
    assert_table_matches(job, known.WITH_COORDINATES[number])
