"""In every family, each gesture is legal and means one thing, and each move has a gesture."""

from itertools import combinations
from random import Random

import pytest

from plywave.formats import listing, sources
from plywave.puzzles.model.gestures import gestures_of
from plywave.puzzles.model.replay import replay
from plywave.puzzles.model.scenes import scene_of

pytestmark = pytest.mark.quick

# In these, several moves may put a piece in one place, and the page then asks which is meant.
MAY_ASK = ("bridge", "river", "pancake", "permutation")


@pytest.mark.parametrize("name", [entry.name for entry in listing.entries()])
def test_gestures_and_moves_agree(name):
    puzzle, random = sources.load(name), Random(1)
    position = puzzle.start
    for _ in range(6):
        moves, pieces = list(puzzle.moves(position)), scene_of(puzzle, position).pieces
        gestures, reached = list(gestures_of(puzzle, position)), set()
        for gesture in gestures:
            played = replay(puzzle.starting_at(position), gesture.moves)
            assert (played.problem, gesture.piece in pieces) == (None, True)
            reached.add(played.end)
        assert {move.position for move in moves} <= reached
        if puzzle.kind not in MAY_ASK:
            for one, other in combinations(gestures, 2):
                pull_apart = one.is_pull and other.is_pull and one.arrow != other.arrow
                assert one.piece != other.piece or pull_apart or not overlap(one.area, other.area)
        position = random.choice(moves).position if moves else position


def overlap(one, other):
    across = min(one.right, other.right) - max(one.left, other.left)
    return min(across, min(one.bottom, other.bottom) - max(one.top, other.top)) > 1e-9
