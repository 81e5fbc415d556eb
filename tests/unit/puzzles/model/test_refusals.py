"""Each family names the rule that a motion breaks."""

from itertools import product

import pytest

from plywave.formats import listing, sources
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.refusals import ExplainsRefusals, Motion, why_refused
from plywave.puzzles.model.replay import replay
from plywave.puzzles.model.scenes import scene_of

pytestmark = pytest.mark.quick

TAP, LEFT, RIGHT, UP, DOWN = (0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)
WALLED = {"kind": "blocks", "board": "A#.\n.#.\n", "goal": ".#.\nA#.\n"}
GATED = {"kind": "gnome", "board": "#####\n#*a #\n##-##\n##.##\n#####\n"}
BOXES = {"kind": "sokoban", "board": "########\n#@$$ ..#\n#      #\n########\n"}


@pytest.mark.parametrize(
    ("puzzle", "moves", "names", "shift", "reason"),
    [
        ("jam", "", "A", (9, 0.2), "F is in the way."),
        ("jam", "", "H", LEFT, "H moves only along its length."),
        ("jam", "", "H", UP, "H cannot leave the board there."),
        ("jam", "", "A", TAP, "A has no room to move."),
        (WALLED, "", "A", RIGHT, "A wall is in the way."),
        (WALLED, "", "A", (2, 1), "A has no free path to that place."),
        (WALLED, "Ad", "A", DOWN, "A has already reached its goal."),
        (GATED, "", "a", DOWN, "a may not pass a gate."),
        (BOXES, "", "player", UP, "A wall is in the way."),
        (BOXES, "", "player", RIGHT, "A box cannot be pushed into another."),
        (BOXES, "", "box", UP, "A box cannot be pushed into a wall."),
        (BOXES, "", "box", DOWN, "You cannot get behind that box, and cannot pull it."),
        ("hanoi:3x3", "", "3", RIGHT, "Only the top disc of a peg moves, and that is 1."),
        ("hanoi:3x3", "A-B", "2", RIGHT, "Disc 2 may not lie on the smaller disc 1."),
        ("hanoi:3x3", "A-B A-C", "3", TAP, "Every other peg has a smaller disc."),
        ("decant", "A-B", "A", RIGHT, "Jug B is full."),
        ("decant", "", "B", LEFT, "Jug B is empty."),
        ("decant", "", "A", DOWN, "There is no tap or drain"),
        ("jugs", "fill-A", "A", UP, "Jug A is full."),
        ("tiles:3x3", "", "8", LEFT, "Tile 8 is not beside the gap."),
        ("tiles:3x3", "", "1", DOWN, "Tile 1 can only slide into the gap."),
        ("peg:english", "", "peg", DOWN, "Hole c3 is not empty."),
        ("peg:english", "d2-d4 b3-d3 c1-c3", "peg", DOWN, "Hole d3 is not empty."),
        ("wolf-goat-cabbage", "", "goat", RIGHT, "Only farmer can row."),
        ("wolf-goat-cabbage", "", "<>", RIGHT, "The boat cannot cross by itself."),
        ("wolf-goat-cabbage", "", "farmer,goat,wolf", RIGHT, "The boat holds only 2."),
        ("wolf-goat-cabbage", "", "farmer,goat", LEFT, "A crossing ends on the other bank."),
        ("wolf-goat-cabbage", "", "farmer,wolf", TAP, "goat and cabbage would be without farmer."),
        ("wolf-goat-cabbage", "farmer+goat>", "wolf", RIGHT, "boat is not on the bank of wolf."),
        ("missionaries", "", "missionary", RIGHT, "left bank, cannibal would outnumber missionary"),
        ("zurg", "", "rex 20", RIGHT, "They cross 2 at a time, not 1."),
        ("zurg", "buzz+rex>", "rex 20,buzz 5", LEFT, "They come back 1 at a time, not 2."),
        ("rings", "", "B", DOWN, "No one move by L or R takes that piece there."),
    ],
)
def test_a_refusal_names_its_rule(puzzle, moves, names, shift, reason):
    puzzle = sources.load(puzzle) if isinstance(puzzle, str) else from_definition(puzzle)
    played = replay(puzzle, [moves])
    assert played.problem is None
    pieces = scene_of(puzzle, played.end).pieces
    piece, *along = (next(one for one in pieces if one.name == name) for name in names.split(","))
    assert reason in why_refused(puzzle, played.end, Motion(piece, *shift, along=tuple(along)))


@pytest.mark.parametrize("name", [entry.name for entry in listing.entries()])
def test_every_family_has_a_sentence_for_any_motion_on_any_piece(name):
    puzzle = sources.load(name)
    assert isinstance(puzzle, ExplainsRefusals)
    shifts = (-1e6, -1, 0, 0.3, 1, 1e6)
    for piece, across, down in product(scene_of(puzzle, puzzle.start).pieces, shifts, shifts):
        for pointer_x in (None, piece.x + across):
            motion = Motion(piece, across, down, pointer_x)
            assert why_refused(puzzle, puzzle.start, motion).endswith(".")
