"""A cube unfolded, as stickers: for pictures and for text."""

from collections.abc import Iterator
from typing import NamedTuple

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import Piece, Pieces
from plywave.puzzles.families.permutation.solids import PLACES
from plywave.puzzles.model import scenes
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.scenes import Scene

PAINTS = {
    "U": "#f4f4f5",
    "L": "#fb923c",
    "F": "#4ade80",
    "R": "#f05252",
    "B": "#60a5fa",
    "D": "#fde047",
}
LETTERS = dict(zip(PAINTS, "WOGRBY", strict=True))  # white on top, and green in front
_SIZES = {"cube2": 2, "cube3": 3}
_FIXED = {"cube2": ("DBL",), "cube3": tuple(PAINTS)}  # the pieces that no generator moves


class _Face(NamedTuple):
    across: int  # its place in the net, in faces
    down: int
    sides: str  # the faces to its left, to its right, above it and below it


_FACES = {
    "U": _Face(1, 0, "LRBF"),
    "L": _Face(0, 1, "BFUD"),
    "F": _Face(1, 1, "LRUD"),
    "R": _Face(2, 1, "FBUD"),
    "B": _Face(3, 1, "RLUD"),
    "D": _Face(1, 2, "LRFB"),
}


class _Sticker(NamedTuple):
    piece: str
    colour: str  # the face where it belongs
    face: _Face
    column: int  # within that face
    row: int


def can_draw(solid: str, position: Pieces) -> bool:
    """Whether it is a cube with its usual pieces, and corners where corners go."""
    colours = [piece.colour for piece in position]
    is_usual = sorted(colours) == sorted(PLACES[solid])
    return solid in _SIZES and is_usual and list(map(len, colours)) == [*map(len, PLACES[solid])]


def scene(cube: str, position: Pieces) -> Scene:
    size = _SIZES[cube]
    pitch = size + 0.2
    sides = [
        scenes.bar("", pitch * face.across, pitch * face.down, size + 0.1, size + 0.1, scenes.WALL)
        for face in _FACES.values()
    ]
    stickers = []
    for piece, colour, face, column, row in _stickers(cube, position):
        at = pitch * face.across + 0.05 + column, pitch * face.down + 0.05 + row
        stickers.append(scenes.bar(piece + colour, *at, 1, 1, PAINTS[colour]))
    return Scene(sides, stickers)


def picture(cube: str, position: Pieces) -> Picture:
    cells = {
        _in_net(cube, one): Cell(LETTERS[one.colour], PAINTS[one.colour])
        for one in _stickers(cube, position)
    }
    ends = dict(sorted(cells))  # the last column of each row
    return [[cells.get((y, x), Cell(" ")) for x in range(end + 1)] for y, end in ends.items()]


def pieces_in(cube: str, text: str) -> list[str] | None:
    """The pieces of a net as `picture` gives it, or None if the text is no such net."""
    letters, face_of = "".join(text.split()), {letter: face for face, letter in LETTERS.items()}
    if cube not in _SIZES or len(letters) != 6 * _SIZES[cube] ** 2 or {*letters} != face_of.keys():
        return None
    homes = list(_stickers(cube, tuple(map(Piece, PLACES[cube]))))
    shown = dict(zip(sorted(_in_net(cube, one) for one in homes), letters, strict=True))
    faces: dict[str, str] = {}  # for each place, those of its stickers, clockwise
    for one in homes:
        faces[one.piece] = faces.get(one.piece, "") + face_of[shown[_in_net(cube, one)]]
    pieces = {
        home[len(home) - twist :] + home[: len(home) - twist]: str(Piece(home, twist))
        for home in faces
        for twist in range(len(home))
    }
    for place, own in faces.items():
        if own not in pieces or (place in _FIXED[cube] and own != place):
            colours = "".join(LETTERS[face] for face in own)
            raise PuzzleError(f"the place {place} cannot have the stickers {colours}")
    return [pieces[faces[place]] for place in PLACES[cube]]


def _in_net(cube: str, sticker: _Sticker) -> tuple[int, int]:
    """A sticker's row and column."""
    size, face = _SIZES[cube], sticker.face
    return size * face.down + sticker.row, size * face.across + sticker.column


def _stickers(cube: str, position: Pieces) -> Iterator[_Sticker]:
    fixed = ((place, Piece(place)) for place in _FIXED[cube])
    for place, (piece, twist) in [*zip(PLACES[cube], position, strict=True), *fixed]:
        for side, colour in enumerate(piece):
            face = _FACES[place[(side + twist) % len(place)]]
            yield _Sticker(piece, colour, face, *_within(face, place, _SIZES[cube]))


def _within(face: _Face, place: str, size: int) -> tuple[int, int]:
    """The column and the row that a place has on a face."""
    left, right, above, below = (side in place for side in face.sides)
    return 0 if left else size - 1 if right else 1, 0 if above else size - 1 if below else 1
