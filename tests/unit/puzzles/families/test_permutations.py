"""Permutation puzzles with several goals, and with pieces that twist in different ways."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import pytest

import plywave
from plywave.formats import sources
from plywave.worker.protocol.messages import Sweep

from support import reference
from support.harness import InlineEngine, assert_solutions_match, fake_redis, run_job
from support.random_families import wander
from support.random_puzzles import PARTITIONS
from support.reference_designs import reachable, ways_to_the_goal
from support.reference_families import Permutation
from support.tables import assert_table_matches

pytestmark = pytest.mark.quick

STORED = Path(__file__).parents[3] / "stored"
SMALL = replace(PARTITIONS, partition_size=30, page_size=5, task_words=400)


@dataclass
class WithGoals(Permutation):
    others: tuple = ()

    def toml(self):
        keys = json.loads(super().toml())
        others = ([f"{colour}+{twist}" for colour, twist in goal] for goal in self.others)
        keys["goals"] = [keys.pop("goal"), *others]
        return json.dumps(keys)

    def is_goal(self, position):
        return position == self.goal or position in self.others


def with_goals(colours, orientations, seed):
    """The last place never moves."""
    size, solved = len(colours) - 1, tuple((colour, 0) for colour in colours)
    moves = {
        "a": ([*range(1, size), 0, size], [0] * (size + 1)),
        "b": ([1, 0, *range(2, size + 1)], [orientations - 1] + [0] * size),
    }
    model, random = WithGoals(moves, solved, solved, orientations), Random(seed)
    model.others = tuple(wander(random, model, 12) for _ in range(3))
    model.start = wander(random, model, 30)
    return model


MODELS = {"orders": with_goals("12345x", 1, 1), "factors": with_goals("rrggx", 2, 2)}


@pytest.mark.parametrize("strategy", ["bfs", "bidirectional"])
@pytest.mark.parametrize("tuning", [None, SMALL], ids=["sorted", "partitions"])
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_any_of_the_goals_will_do(model, tuning, strategy):
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, tuning=tuning, strategy=strategy)
    assert_solutions_match(job, model, reference.search(model, "solve"))
    assert any(isinstance(task, Sweep) for task in engine.history) == bool(tuning)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_plans_and_tables_have_every_goal(model):
    job = plywave.solve(model.toml(), all=True, budget=9)
    assert_solutions_match(job, model, reference.search(model, "all", 9))
    assert job.goal_positions > 1
    engine = InlineEngine(fake_redis())
    assert_table_matches(run_job(model.toml(), engine, "explore", tuning=SMALL, keep=True), model)
    job = run_job(model.toml(), engine, "explore", tuning=SMALL, all_starts=True)
    ways = ways_to_the_goal(model, reachable(model))
    assert dict(job.levels) == Counter(far for far, _ in ways.values())


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_goal_out_of_reach_spoils_no_other(model):
    foreign = model.goal[::-1]
    mixed, engine = replace(model, goal=foreign), InlineEngine(fake_redis())
    job = run_job(mixed.toml(), engine, tuning=SMALL, strategy="bidirectional")
    assert_solutions_match(job, mixed, reference.search(mixed, "solve"))
    assert_table_matches(run_job(mixed.toml(), engine, "explore", tuning=SMALL, keep=True), mixed)
    lost = replace(mixed, others=(foreign[1::-1] + foreign[2:],))
    assert "one of the goals" in plywave.solve(lost.toml()).message


def test_wide_states_and_the_pictures_of_a_cube_with_several_goals():
    keys = sources.load("cube3").definition()
    del keys["goal"], keys["start"]
    turns = ("U", "U2", "U'", "")
    keys["goals"] = [list(map(str, sources.load("cube3", scramble=one).start)) for one in turns]
    job = plywave.solve(keys, scramble="U R F")
    assert job.solution().moves == ["F'", "R'"]
    assert job.start.to_svg() == plywave.solve("cube3", scramble="U2 R F").start.to_svg()
    assert len(job.stored.puzzle.briefing().goals) == 4


@pytest.mark.parametrize(
    ("lines", "phrase"),
    [
        ("goal = [1, 2]\ngoals = [[1, 2]]", "line 3: give either goal or goals"),
        ("goals = [1, 2]", "goals must list"),
        ('goals = ["1", "2"]', "each of the goals must list its pieces"),
        ("goals = []", "a list of 1 to 1,000 items"),
        ("goals = [[1, 2], [1, 3]]", "line 2: goal 2 has other pieces"),
        ("goals = [[1, 2], [1, -2]]", "needs orientations = 2"),
    ],
)
def test_bad_goals_are_refused(lines, phrase):
    with pytest.raises(plywave.InputError, match=phrase):
        sources.load(f'kind = "permutation"\n{lines}\n[generators]\na = [1, 0]\n')


# Two pieces flip as they swap, and a third turns by thirds: a has the order 2, and b the order 3.
MIXED = {
    "kind": "permutation",
    "orientations": [2, 2, 3],
    "goal": ["p", "q", "r"],
    "scramble": "a b",
    "generators": {
        "a": {"permutation": [1, 0, 2], "twist": [1, 1, 0]},
        "b": {"permutation": [0, 1, 2], "twist": [0, 0, 1]},
    },
}


@pytest.mark.parametrize("metric", ["half", "quarter"])
def test_a_move_has_the_order_that_its_pieces_show(metric):
    job = plywave.solve(MIXED, metric=metric, all=True, budget=3)
    assert list(job.stored.puzzle.turns) == ["a", "b", "b'"]
    found = [" ".join(solution.moves) for solution in job.solutions()]
    assert found == ["a b'", "b' a", "a b b", "b a b", "b b a"]


def test_a_job_that_was_stored_with_moves_to_spare_keeps_its_solutions():
    """The export is of MIXED in the half metric, within 3 moves. Never regenerate it."""
    old = plywave.import_job(STORED / "spare-twists.plywave")
    recorded = (STORED / "spare-twists.txt").read_text().splitlines()
    assert [" ".join(solution.moves) for solution in old.solutions()] == recorded
    assert plywave.solve(MIXED, metric="half", all=True, budget=3).solution_count == 5
