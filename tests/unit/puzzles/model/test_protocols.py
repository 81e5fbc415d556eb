"""The optional protocols. Some go by a method's name alone, so a renamed method must fail here."""

import subprocess
import sys

import pytest

from plywave.formats import sources
from plywave.puzzles.families import KINDS, family
from plywave.puzzles.model.bounds import bound_name_of, has_tight_bound
from plywave.puzzles.model.coordinates import HasCoordinates
from plywave.puzzles.model.goals import can_list_goals, goal_states
from plywave.puzzles.model.position_notation import MatchesPositions, ReadsDrawings
from plywave.puzzles.model.scenes import HasScene
from plywave.puzzles.model.symmetries import starts_symmetric, symmetries_of


@pytest.mark.parametrize(
    ("protocol", "kinds"),
    [
        (HasCoordinates, "blocks hanoi pancake peg permutation tiles"),
        (HasScene, "blocks bridge hanoi jugs pancake peg permutation river sokoban tiles"),
        (MatchesPositions, "blocks bridge gnome pancake peg permutation rush sokoban"),
        (ReadsDrawings, "bridge hanoi jugs pancake permutation river tiles"),
    ],
)
def test_families_keep_the_protocols_that_they_offer(protocol, kinds):
    assert {kind for kind in KINDS if issubclass(family(kind), protocol)} >= set(kinds.split())


def test_a_puzzle_without_a_protocol_gets_the_plain_answer():
    jugs, river = sources.load("jugs"), sources.load("missionaries")
    assert (bound_name_of(jugs), has_tight_bound(jugs)) == (None, False)
    assert (goal_states(jugs), can_list_goals(jugs, 10)) == (None, False)
    assert (symmetries_of(river), starts_symmetric(river)) == ([], False)


def test_a_puzzle_with_a_protocol_gets_its_own_answer():
    tiles, pegs = sources.load("tiles:3x3"), sources.load("peg:triangle")
    assert (bound_name_of(tiles), has_tight_bound(tiles)) == ("pattern databases", True)
    assert not has_tight_bound(sources.load("warehouse"))
    assert goal_states(tiles) == [tiles.encode(tiles.goal)]
    assert (can_list_goals(pegs, 15), can_list_goals(pegs, 14)) == (True, False)
    assert (len(symmetries_of(pegs)), starts_symmetric(pegs)) == (5, True)


def test_planning_and_reading_klotski_need_no_numpy():
    script = """
import sys
from plywave.formats import sources
from plywave.puzzles.model import bounds, coordinates, goals, symmetries
symmetries.starts_symmetric(sources.load("klotski"))
print("numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
