"""Every strategy gives a plain search's cost, goals and count, and bfs's solutions in its order."""

import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import sources
from plywave.puzzles.families.permutation.bound import projections
from plywave.puzzles.model.bounds import NEVER, Allowance, bound_of
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.plan.strategies import strategy_named
from plywave.worker.tasks.levels import explore

from support import known, random_puzzles, reference
from support.harness import (
    InlineEngine,
    add_job,
    assert_solutions_match,
    assert_unmarked_levels_are_whole,
    fake_redis,
    finish_job,
    requeue,
    run_job,
    sizes,
)
from support.reference_families import Hanoi, Jugs, Pegs, Permutation, Rush, Sokoban

SYMMETRIC = [
    (reference.Blocks(["A.B", "CD.", "..."], ["...", "...", ".A."], "step"), 2),
    (reference.Blocks(["AA.", "BC.", "B.."], ["...", "...", "..C"], "move"), 2),
    (reference.Blocks(["AA.", "BC.", "..."], ["...", "...", "..C"], "move"), 1),
    (reference.Blocks(["AAE", "BC.", "B.."], ["...", "...", "..C"], "slide"), 2),
    (reference.Blocks(["A.B", "...", ".C."], ["...", "...", "B.A"], "slide"), 2),
    (reference.Blocks(["A..", "...", "..B"], ["...", ".A.", "..."], "step"), 8),
    (reference.Tiles(3, (4, 1, 3, 7, 2, 6, 5, 8, 0), (1, 2, 3, 4, 5, 6, 7, 8, 0)), 2),
    (reference.Tiles(3, (1, 2, 3, 6, 4, 5, 0, 7, 8), (1, 2, 3, 4, 0, 5, 6, 7, 8)), 8),
    (reference.Bridge({"a": 1, "b": 1, "c": 3, "d": 3, "e": 4}), 4),
    (Hanoi(((3, 1), (2,), (), ()), ((), (), (), (3, 2, 1))), 6),
    (Jugs((3, 3, 5), (1, 0, 0), 4), 2),
    (Pegs(["o###", ".o##", "ooo#", "oooo"], lattice="triangle"), 6),
    (Pegs([".ooo", "oooo", "oooo"]), 4),
    (Sokoban(["#######", "#@    #", "# $ $ #", "#     #", "# . . #", "#######"]), 2),
    (Sokoban(["#######", "#@    #", "# $$  #", "# . . #", "#######"], "move"), 2),
]
MODELS = {
    "blocks": random_puzzles.blocks(sides=(2, 3), holes=(2, 4)),
    "tiles": random_puzzles.tiles()
    | random_puzzles.tiles(shapes=((3, 2), (3, 3), (9, 9)), shuffle=5),
    "bridge": random_puzzles.bridges(),
    "pancake": random_puzzles.pancakes((1, 5)) | random_puzzles.pancakes((17, 17), shuffle=2),
    **{
        kind: random_puzzles.models(kind)
        for kind in ("hanoi", "peg", "permutation", "river", "rush", "sokoban")
    },
}
TUNINGS = [
    Tuning(),
    Tuning(task_words=400, page_size=4, narrow=6, levels_ahead=3, fan_in=3),
    Tuning(task_words=2000, page_size=8, levels_ahead=0),
]


def assert_same_as_bfs(job, model):
    assert_solutions_match(job, model, reference.search(model, job.mode, job.budget))
    options = {"all": job.mode == "all", "budget": job.budget, "strategy": "bfs"}
    [plain] = plywave.solve_many(model.toml(), **options)
    ranks = {0, (job.solution_count - 1) // 2, job.solution_count - 1} if job.solved else ()
    assert [job.solution(k) for k in ranks] == [plain.job.solution(k) for k in ranks]


@pytest.mark.usefixtures("groups_in_this_process")
@pytest.mark.parametrize("kind", MODELS)
@settings(max_examples=12)
@given(data=st.data(), tuning=st.sampled_from(TUNINGS), small=st.sampled_from([0, 8]))
def test_random_puzzles_with_tasks_lost_doubled_and_late(kind, data, tuning, small):
    model = data.draw(MODELS[kind])
    mode = data.draw(st.sampled_from(["solve", "solve", "all"]))
    budget = random_puzzles.affordable(model, 6 if mode == "all" else None)
    puzzle = sources.load(model.toml())
    for strategy in ("auto", "bidirectional", "bounded", "deep"):
        if strategy == "auto" or not strategy_named(strategy).why_not(puzzle, mode):
            engine = InlineEngine(
                fake_redis(), data.draw(st.none() | st.randoms(use_true_random=True))
            )
            options = {"strategy": strategy, "symmetry": data.draw(st.booleans())}
            options["tables"] = 2**16
            quick = replace(tuning, small_states=small, least_frontier=small, work_a_root=20)
            job = run_job(model.toml(), engine, mode, budget, tuning=quick, **options)
            assert_same_as_bfs(job, model)
            if not options["symmetry"]:
                assert_unmarked_levels_are_whole(job, model)


@pytest.mark.parametrize(("model", "symmetries"), SYMMETRIC, ids=lambda one: type(one).__name__)
def test_symmetry_from_a_start_that_has_none(model, symmetries):
    cheapest = min(reference.search(model, "solve").counts)
    for mode, budget, tuning in (("solve", None, TUNINGS[1]), ("all", cheapest + 2, None)):
        engine = InlineEngine(fake_redis())
        job = run_job(model.toml(), engine, mode, budget, "packed", tuning, symmetry=True)
        assert job.symmetries == symmetries
        assert_same_as_bfs(job, model)
        ends = {reference.replay(model, one.moves)[1][-1] for one in job.solutions_by_goal()}
        assert len(ends) == job.goal_positions


def test_symmetry_gives_the_published_classes_and_the_full_counts():
    classes = plywave.explore("peg:english", symmetry=True, budget=8)
    assert sizes(classes) == [1, 1, 2, 8, 39, 171, 719, 2757, 9751]  # OEIS A112737
    assert plywave.explore("klotski", symmetry=True).states == 13011
    job = plywave.solve("klotski", symmetry=True)
    assert (job.cost, job.goal_positions, job.solution_count) == (112, 2, 274176000)
    assert reference.replay(known.KLOTSKI, job.solution(200_000_000).moves)[0] == 112


@pytest.mark.parametrize(
    "model",
    [
        reference.Tiles(3, (1, 2, 3, 4, 5, 0), (1, 2, 3, 4, 5, 0)),
        reference.Tiles(2, (3, 1, 0, 2), (3, 1, 0, 2)),
        reference.Pancakes((1, 2, 3, 4, 5, 6)),
        Sokoban(["#######", "#@    #", "# $$$ #", "#  #  #", "# ... #", "#######"]),
        reference.Bridge({"a": 2, "b": 3, "c": 5, "d": 8, "e": 13, "f": 21, "g": 22}),
    ],
    ids=["tiles", "square tiles", "pancakes", "sokoban", "bridge"],
)
def test_no_bound_is_over_the_true_distance_and_most_are_useful(model):
    bounds, true = bounds_and_distances(model)
    assert (bounds <= true).all()
    assert bounds[true < NEVER].sum() > 0.6 * true[true < NEVER].sum()
    assert (bounds == NEVER).sum() >= (true == NEVER).sum() // 3


@pytest.mark.parametrize("factor_states", [210, 2**18])
@pytest.mark.parametrize("has_inverse", [True, False])
def test_a_table_of_all_pieces_is_exact_but_for_the_levels_that_share_an_entry(
    factor_states, has_inverse, monkeypatch
):
    monkeypatch.setattr(projections, "_FACTOR_STATES", factor_states)
    monkeypatch.setattr(projections, "_LEAST_RELATIVE_SLOTS", 4)
    goal, still = tuple((f"{factor_states}{n}", 0) for n in range(7)), [0] * 7
    turns = {"L": ([1, 2, 3, 4, 5, 6, 0], still), "X": ([1, 0, 2, 3, 4, 5, 6], still)}
    turns |= {"R": ([6, 0, 1, 2, 3, 4, 5], still)} if has_inverse else {}
    bounds, true = bounds_and_distances(Permutation(turns, goal, goal))
    levels = np.unique(bounds)
    assert len(levels) > 10
    assert (bounds == levels[levels.searchsorted(true, side="right") - 1]).all()


@settings(max_examples=200)
@given(
    times=st.lists(st.integers(1, 4) | st.integers(1, 60), min_size=1, max_size=6),
    forward=st.sets(st.integers(1, 5), min_size=1).map(sorted),
    back=st.sets(st.integers(1, 3), min_size=1).map(sorted),
)
def test_the_bridges_bound_holds_for_any_times_and_groups(times, forward, back):
    toys = {f"t{n}": time for n, time in enumerate(times)}
    bounds, true = bounds_and_distances(reference.Bridge(toys, forward, back))
    assert (bounds <= true).all()


def bounds_and_distances(model):
    puzzle = sources.load(model.toml())
    found = reference.distances(model)
    states = {model.key(model.start): puzzle.start}
    for theirs, ours in (queue := [(model.start, puzzle.start)]):
        for move in puzzle.moves(ours):
            if model.key(after := model.play(theirs, move.name)[1]) not in states:
                states[model.key(after)] = move.position
                queue.append((after, move.position))
    rows = np.array(list(map(puzzle.encode, states.values())), np.uint64)
    bounds = bound_of(puzzle, Allowance(partial(explore, puzzle), 2**20, 2**20))(rows)
    return bounds, np.array([NEVER if found[key] is None else found[key] for key in states])


@pytest.mark.parametrize(
    ("strategy", "name", "figures"),
    [("bounded", "eight", (31, 40)), ("bidirectional", "hanoi:4x8", (33, 11698))],
)
def test_stopped_and_resumed_again_and_again(strategy, name, figures):
    engine = InlineEngine(fake_redis())
    whole = run_job(name, engine, strategy=strategy)
    job = finish_job(add_job(name, strategy=strategy, max_states=3), engine, TUNINGS[2])
    stops = 0
    while job.status == "stopped":
        stops += 1
        requeue(job.id, max_states=3**stops)
        job = finish_job(job.id, engine, Tuning(levels_ahead=stops % 4))
    assert stops > 4
    assert (job.cost, job.solution_count, job.levels) == (*figures, whole.levels)
    assert job.states == whole.states < plywave.solve(name, strategy="bfs").states


def test_auto_says_which_and_why(cli):
    stack = random.Random(1).sample(range(1, 31), 30)
    job = plywave.solve(reference.Pancakes(stack).toml())
    assert (job.strategy, "gaps" in job.reason) == ("bounded", True)
    assert reference.replay(reference.Pancakes(tuple(stack)), job.solution().moves)[0] == job.cost
    out = cli("solve", "cube2", "--scramble", "F U' F2 R F U2 R2 F' U R' U2 F R2").out
    assert "Strategy: bidirectional (the search grew large" in out
    small = json.loads(cli("solve", "eight", "--json").out)
    assert (small["strategy"], small["states"]) == ("bfs", 181440)
    pegs = run_job("peg:triangle", InlineEngine(fake_redis()), tuning=Tuning(small_states=50))
    assert (pegs.symmetries, pegs.goal_positions, pegs.solution_count) == (6, 4, 29760)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("solve zurg --strategy bidirectional", "differ in cost"),
        ("solve jugs --strategy bidirectional", "cannot be undone"),
        ("solve big-blocks --strategy bidirectional", "cannot be listed"),
        ("solve klotski --strategy bounded", "no lower bound"),
        ("solve klotski --strategy deep", "no lower bound"),
        ("solve eight --tables lots", "tables must be a size"),
        ("solve eight --all --budget 9 --strategy bidirectional", "only the shortest"),
        ("explore eight --strategy bounded", "every position"),
        ("solve eight --strategy bounded --seen set", "only for --strategy bfs"),
    ],
)
def test_a_strategy_that_does_not_fit_is_refused_with_the_cause(cli, arguments, phrase):
    status, _, err = cli(*arguments.split())
    assert (status, phrase in err, plywave.list_jobs()) == (2, True, [])


def test_a_goal_that_no_position_meets_has_no_solution():
    model = Rush(["AAoB", "oooB"])
    assert plywave.solve(model.toml(), strategy="bidirectional").solved is False


GRID = """
import math
start, reversible = (0, 0), True
def moves(at):
    for name, x, y in (("e", 1, 0), ("w", -1, 0), ("n", 0, 1), ("s", 0, -1)):
        yield name, (at[0] + x, at[1] + y)
def is_goal(at):
    return at == (9, 7)
def goal_states():
    yield 9, 7
def lower_bound(at):
    return abs(at[0] - 9) + abs(at[1] - 7)
"""


def test_a_plugin_may_give_a_bound_and_its_goals_and_check_tests_them(cli, tmp_path):
    (tmp_path / "grid.py").write_text(GRID)
    bounded, met = (plywave.solve("grid.py", strategy=s) for s in ("bounded", "bidirectional"))
    assert (bounded.solution_count, met.solution_count, bounded.states) == (11440, 11440, 80)
    assert bounded.solution(5000) == met.solution(5000)
    assert "lower_bound held on" in cli("check", "grid.py").out
    for old, new, phrase in [
        ("return abs(at[0] - 9)", "return 2 * abs(at[0] - 9)", "lower_bound says 2, but a goal is"),
        ("return abs(at[0] - 9)", "return -1 + abs(at[0] - 9)", "lower_bound gave -1"),
        ("yield 9, 7", "yield 9, 6", "which is no goal"),
        ("at == (9, 7)", "at in ((9, 7), (1, 1))", "goal_states lacks a goal"),
    ]:
        (tmp_path / "wrong.py").write_text(GRID.replace(old, new))
        assert phrase in cli("check", "wrong.py").out
        assert cli("solve", "wrong.py").status == 2


MANY_GOALS = """
start, reversible = 0, True
def moves(n):
    return [("up", n + 1), ("down", n - 1)]
def is_goal(n):
    return 60 <= n <= 200_000 or n == -60
def goal_states():
    return [*range(60, 200_001), -60]
"""


def test_a_plugin_with_too_many_goals_to_search_from(tmp_path):
    (tmp_path / "line.py").write_text(MANY_GOALS)
    job = run_job("line.py", InlineEngine(fake_redis()), tuning=Tuning(small_states=50))
    assert (job.cost, job.solution_count, job.strategy) == (60, 2, "bfs")
    assert "the strategy 'bidirectional' may be quicker" in job.reason
    with pytest.raises(plywave.InputError, match="the limit is 100,000"):
        plywave.solve("line.py", strategy="bidirectional")
