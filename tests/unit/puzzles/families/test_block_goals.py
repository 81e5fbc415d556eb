"""Goals by shape, of several grids and anywhere; and a bridge's capacity."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import plywave
from plywave.formats import sources
from plywave.scheduler.plan.context import Tuning

from support import random_puzzles, reference
from support.harness import (
    InlineEngine,
    assert_matches_reference,
    assert_solutions_match,
    fake_redis,
    run_job,
)
from support.reference_designs import Outlined

QUZZLE = {"kind": "blocks", "metric": "move", "board": ["AABB", "AACD", "..CD", "EFFG", "EHHI"]}
MIRRORED = ["BBAA", "DCAA", "DC..", "GFFE", "IHHE"]
SMALL = {"kind": "blocks", "board": ["AAB", "C.."]}


@settings(max_examples=100)
@given(model=random_puzzles.outlined_blocks(), way=st.integers(0, 4))
def test_every_way_to_search_agrees_with_a_plain_solver(model, way):
    assume(random_puzzles.affordable(model, None, 400) is None)
    tuning, options = [
        (Tuning(task_words=100, page_size=3, narrow=2), {"strategy": "bfs"}),
        (replace(random_puzzles.PARTITIONS, partition_size=120), {"strategy": "bfs"}),
        (None, {"strategy": "bidirectional"}),
        (None, {"symmetry": True}),
        (None, {"symmetry": True, "strategy": "bidirectional"}),
    ][way]
    job = run_job(model.toml(), InlineEngine(fake_redis()), tuning=tuning, **options)
    if way < 2:
        assert_matches_reference(job, model)
    else:
        assert_solutions_match(job, model, reference.search(model, "solve"))
    if job.solved:
        assert plywave.verify(job.start.to_puzzle(), job.solution().moves).solved


def test_partitions_find_a_goal_that_places_some_of_the_singles():
    model = Outlined(["AABC", "DEF.", "G..."], [["....", ".X.Y", "..ZZ"]], match="shape")
    tuning = replace(random_puzzles.PARTITIONS, partition_size=120)
    job = run_job(model.toml(), engine := InlineEngine(fake_redis()), tuning=tuning, strategy="bfs")
    assert_matches_reference(job, model)
    assert any(task.name.startswith("sweep") for task in engine.history)


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"match": "shape", "goal": ["X..", "...", "..Y"]}, 4),
        ({"match": "shape", "anywhere": True, "goal": ["XY"]}, 4),
        ({"match": "shape", "anywhere": True, "goals": [["XY"], ["X", "Y"]]}, 8),
        ({"goals": [["A..", "...", "..."], ["..A", "...", "..."]]}, 2),
        ({"anywhere": True, "goal": ["AB"]}, 2),
    ],
)
def test_a_symmetry_is_used_if_it_keeps_the_set_of_goals(keys, count):
    puzzle = {"kind": "blocks", "board": ["A..", "...", ".B."], **keys}
    assert plywave.solve(puzzle, symmetry=True).symmetries == count


def test_the_published_figures():
    """Jim Lewis's Quzzle and J. H. Conway's Century and a Half."""
    quzzle = plywave.solve(QUZZLE | {"goal": MIRRORED, "match": "shape"})
    assert (quzzle.cost, quzzle.goal_positions, quzzle.note) == (84, 1, None)
    board = ["ABBC", "DBBE", "DF.E", "GF.H", "IIJJ"]
    century = QUZZLE | {"board": board, "goal": board[::-1], "match": "shape"}
    assert plywave.solve(century).cost == 149


def test_a_goal_that_tells_twins_apart_says_so():
    assert 'match = "shape"' in plywave.solve(SMALL | {"goal": ["...", "..B"]}).note
    assert plywave.solve(SMALL | {"goal": ["...", ".AA"]}).note is None
    in_other_lanes = {"kind": "blocks", "rails": True, "board": ["AA.", "BB."]}
    assert plywave.solve(in_other_lanes | {"goal": [".AA", "..."]}).note is None


def test_goals_that_differ_are_other_puzzles_but_other_letters_are_not():
    goal = {"goal": ["...", "..B"]}
    variants = [goal, goal | {"match": "shape"}, goal | {"anywhere": True}]
    variants += [
        {"goals": [["...", "..B"], ["B..", "..."]]},
        {"match": "shape", "goal": ["...", ".B."]},
    ]
    assert len({sources.load(SMALL | keys).fingerprint() for keys in variants}) == len(variants)
    relettered = SMALL | {"match": "shape", "goal": ["...", "..7"]}
    assert sources.load(relettered).fingerprint() == sources.load(SMALL | variants[1]).fingerprint()


def test_a_hint_takes_any_letters_and_the_hardest_keeps_the_goal():
    model = Outlined(["AAB", "C.D", "E.."], [["XY.", "...", ".ZZ"]], match="shape")
    job, far = plywave.explore(model.toml(), keep=True), reference.distances(model)
    other = Outlined([".pq", "rr.", "s.t"], model.goal, match="shape")
    assert job.hint("\n".join(other.board)).distance == far[other.key(other.start)]
    assert plywave.solve(next(job.hardest()).to_puzzle()).cost == max(far.values())


def test_a_picture_shows_each_goal_beside_the_board():
    plain = plywave.solve(SMALL | {"goal": ["...", "..B"]}).start.to_svg()
    several = plywave.solve(
        SMALL | {"goals": [["BC"], ["B", "C"]], "anywhere": True}
    ).start.to_svg()
    assert ("goal" in plain, ">goal, anywhere<" in several, ">or<" in several) == (
        False,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('match = "shapes"\ngoal = ["...", "..B"]', "line 3: unknown match 'shapes'"),
        (
            'match = "shape"\ngoal = ["XYZ", "..."]',
            "3 blocks of the shape of 'X', but the board has 2",
        ),
        ('match = "shape"\ngoal = ["X..", "X.."]', "but the board has none"),
        ('goal = ["...", "..Z"]', 'not on the board; with match = "shape"'),
        ('goal = ["...", "..B"]\ngoals = [["...", "..B"]]', "line 4: give either"),
        ("goals = []", "line 3: goals must be a list of 1 to 64"),
        ('goals = [\n"""\n...\n..B\n""", """\n...\n.B\n"""]', "line 9"),
        ('anywhere = true\ngoal = ["B..C"]', "does not fit anywhere"),
        ('anywhere = "yes"\ngoal = ["B"]', "line 3: anywhere must be true or false"),
    ],
)
def test_a_bad_goal_is_refused_with_its_cause(keys, complaint):
    with pytest.raises(plywave.InputError) as refusal:
        plywave.solve(f'kind = "blocks"\nboard = ["AAB", "C.."]\n{keys}\n')
    assert complaint in str(refusal.value)


def test_a_capacity_means_up_to_that_many_and_a_lone_size_says_that_it_does_not():
    times = {f"t{n}": time for n, time in enumerate(Random(1).sample(range(1, 30), 6))}
    bridge = {"kind": "bridge", "times": times}
    job = plywave.solve(bridge | {"capacity": 3}, strategy="bfs")
    assert_matches_reference(job, reference.Bridge(times, [1, 2, 3], [1, 2, 3]))
    one_back = plywave.solve(bridge | {"capacity": 3, "back": 1}, strategy="bfs")
    assert_matches_reference(one_back, reference.Bridge(times, [1, 2, 3], [1]))
    assert (job.note, plywave.solve("zurg").note) == (None, None)
    assert "exactly 3" in (note := plywave.solve(bridge | {"forward": 3}).note)
    assert "capacity = 3" in note
    with pytest.raises(plywave.InputError, match="a group of 4, but the capacity is 3"):
        plywave.solve(bridge | {"capacity": 3, "forward": 4})
