"""What a puzzle in Python declares is checked, or else not relied on."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.home import plugin_copies
from plywave.scheduler.plan import reversal
from plywave.scheduler.plan.context import Tuning
from plywave.worker.protocol.messages import Recount

from support import reference
from support.harness import (
    InlineEngine,
    add_job,
    assert_matches_reference,
    assert_solutions_match,
    fake_redis,
    finish_job,
)

ONE_WAY = re.compile(r"not reversible: a move leads from (\d+) to (\d+), but none leads back")


class Graph(reference.Model):
    start = 0

    def __init__(self, edges, goals, weighted=False):
        self.edges, self.goals, self.weighted = edges, goals, weighted

    def moves(self, n):
        for number, (a, b) in enumerate(self.edges):
            if a == n:
                yield f"m{number}", 1 + self.weighted * ((a + b) % 3), b

    def is_goal(self, n):
        return n in self.goals

    def puzzle(self, **more):
        def moves(n):
            return [(name, after, cost)[: 2 + self.weighted] for name, cost, after in self.moves(n)]

        return plywave.Puzzle(start=0, moves=moves, is_goal=self.is_goal, reversible=True, **more)


def both_ways(pairs):
    return [edge for a, b in pairs for edge in ((a, b), (b, a))]


@pytest.fixture
def far_from_the_start(monkeypatch):
    """As if every fault lay beyond the sample that is tried before a search."""
    monkeypatch.setattr(plugin_copies, "_STATES_CHECKED", 0)
    monkeypatch.setattr("plywave.puzzles.model.checking.sample", lambda *_: iter(()))
    monkeypatch.setattr("plywave.puzzles.model.checking.Checks.check_kernel", lambda *_: None)
    monkeypatch.setattr(
        "plywave.puzzles.python.checks.PluginChecks._check_against_goals", lambda *_: 0
    )


def searched(puzzle, mode="solve", budget=None, tuning=None, **options):
    engine = InlineEngine(fake_redis())
    return finish_job(add_job(puzzle, mode, budget, engine="local", **options), engine, tuning)


NODES = st.integers(0, 11)
QUESTIONS = [
    ("explore", None, {}),
    ("explore", 3, {}),
    ("explore", None, {"keep": True}),
    ("solve", None, {}),
    ("solve", 3, {}),
    ("solve", None, {"strategy": "bounded"}),
    ("all", 4, {}),
]


@settings(max_examples=150)
@given(
    pairs=st.lists(st.tuples(NODES, NODES), min_size=4, max_size=12),
    one_way=st.lists(st.tuples(NODES, NODES), max_size=3),
    goals=st.sets(NODES, max_size=2),
    weighted=st.sampled_from([False, False, False, True]),
    question=st.sampled_from(QUESTIONS),
    chunk_size=st.sampled_from([1, 2, None]),
    levels_ahead=st.sampled_from([0, 2, 256]),
)
def test_a_false_reversible_gives_the_right_answer_or_names_a_move(
    far_from_the_start,
    monkeypatch,
    pairs,
    one_way,
    goals,
    weighted,
    question,
    chunk_size,
    levels_ahead,
):
    monkeypatch.setattr(reversal, "_FEW_STATES", 20)
    model = Graph(both_ways([(0, pairs[0][0]), *pairs]) + one_way, goals, weighted)
    (mode, budget, options), puzzle = question, model.puzzle(lower_bound=lambda _: 0)
    tuning = Tuning(chunk_size=chunk_size, page_size=1, levels_ahead=levels_ahead)
    job = searched(puzzle, mode, budget, tuning, **options)
    if job.status == "failed":
        a, b = map(int, ONE_WAY.search(job.message).groups())
        assert ((a, b) in model.edges, (b, a) in model.edges) == (True, False)
    elif "strategy" in options:
        assert_solutions_match(job, model, reference.search(model, mode, budget))
    else:
        assert_matches_reference(job, model)


@pytest.mark.parametrize("levels_ahead", [0, 256])
@pytest.mark.parametrize(
    ("one_way", "mode"),
    [
        ([(6, 0)], "explore"),  # the search would go round for ever
        ([(2, 20), (20, 21), (21, 2)], "explore"),  # as many moves enter each state as leave it
        ([(21, 7)], "solve"),  # a second way into the goal
        ([(6, 1)], "solve"),  # the last level would have an old state
    ],
)
def test_each_kind_of_one_way_move_is_named(far_from_the_start, one_way, mode, levels_ahead):
    sideways = [(5, 21)] if mode == "solve" else []
    model = Graph(both_ways([*pairwise(range(8)), *sideways]) + one_way, {7})
    tuning = Tuning(levels_ahead=levels_ahead)
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(reversal, "_FEW_STATES", 50)
        job = searched(model.puzzle(), mode, tuning=tuning)
    assert tuple(map(int, ONE_WAY.search(job.message).groups())) in one_way


def test_a_true_reversible_costs_no_second_expansion():
    asked = []

    def moves(lit):
        asked.append(lit)
        return [(str(lamp), lit ^ 1 << lamp) for lamp in range(12)]

    puzzle = plywave.Puzzle(start=0, moves=moves, is_goal=lambda lit: lit == 31, reversible=True)
    engine = InlineEngine(fake_redis(), before_task=lambda task: asked.append(task))
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("plywave.puzzles.python.snapshot._MOST_ITEMS", -1)
        job = finish_job(add_job(puzzle, engine="local"), engine, Tuning(levels_ahead=0))
    in_recounts, task = [], None
    for one in asked:
        task = task if isinstance(one, int) else one
        in_recounts += [one] if isinstance(task, Recount) and isinstance(one, int) else []
    goal_and_those_before = [31 ^ 1 << lamp for lamp in range(5)] + [31]
    assert (job.solution_count, sorted(in_recounts)) == (120, sorted(goal_and_those_before))


SHORT_CUT = Graph([*pairwise(range(40)), (20, 100), (100, 39)], {39})


def misleading(**more):
    def moves(n):
        return [(name, after) for name, _, after in SHORT_CUT.moves(n)]

    bounds = {"lower_bound": lambda n: 500 if n == 100 else 0} | more
    return plywave.Puzzle(start=0, moves=moves, is_goal=SHORT_CUT.is_goal, **bounds)


def test_auto_trusts_no_bound_and_says_what_may_be_quicker(far_from_the_start):
    job = searched(misleading(), tuning=Tuning(small_states=5))
    assert (job.cost, job.strategy) == (22, "bfs")
    assert "the strategy 'bounded' may be quicker" in job.reason


def test_a_puzzle_may_ask_for_a_strategy_and_the_user_overrules_it():
    puzzle = misleading(lower_bound=lambda n: 0, strategy="bounded")
    assert plywave.solve(puzzle, workers=1).strategy == "bounded"
    assert plywave.solve(puzzle, workers=1, strategy="bfs").strategy == "bfs"
    assert plywave.explore(puzzle, workers=1).states == 41
    with pytest.raises(plywave.InputError, match="did you mean 'bounded'"):
        plywave.solve(misleading(strategy="bonded"))


@pytest.mark.parametrize(
    ("bound", "problem"),
    [
        (lambda n: 90 * (n == 39), "says 90 or more for the state 39, but it is a goal"),
        (lambda n: 30 * (n == 5), "says 30 or more for the state 5, but a goal is within 17 of it"),
    ],
)
def test_a_bound_that_the_search_contradicts_is_an_error(far_from_the_start, bound, problem):
    assert problem in searched(misleading(lower_bound=bound), strategy="bounded").message


@pytest.mark.parametrize(
    ("one_way", "goals", "problem"),
    [
        ([], {9, 3}, "goal_states lacks the goal 3"),
        ([], {9, 8}, "goal_states lacks the goal 8"),
        ([(1, 30)], {9}, "a move leads from 1 to 30, but none"),
        ([(9, 5)], {9}, "a move leads from 9 to 5, but none"),
    ],
)
def test_a_search_from_both_ends_names_what_contradicts_it(
    far_from_the_start, one_way, goals, problem
):
    model = Graph(both_ways([*pairwise(range(10)), (0, 20), (0, 21), (9, 22)]) + one_way, goals)
    puzzle = model.puzzle(goal_states=lambda: [9])
    assert problem in searched(puzzle, strategy="bidirectional").message


@pytest.mark.parametrize(
    ("one_way", "goals", "problem"),
    [([], {9, 3}, "lacks the goal 3"), ([(2, 30)], {9}, "a move leads from 2 to 30")],
)
def test_all_starts_names_what_contradicts_it(far_from_the_start, one_way, goals, problem):
    puzzle = Graph(both_ways(pairwise(range(10))) + one_way, goals).puzzle(goal_states=lambda: [9])
    assert problem in searched(puzzle, "explore", all_starts=True).message


def test_an_encode_that_loses_a_state_far_from_the_start_is_an_error():
    puzzle = plywave.Puzzle(
        start=0,
        moves=lambda n: [("on", n + 1)] * (n < 5000),
        is_goal=lambda n: n == 5000,
        encode=lambda n: n % 4096,
        decode=int,
    )
    with pytest.raises(plywave.JobError, match="0 comes back, for the state 4096"):
        plywave.solve(puzzle, workers=1)
