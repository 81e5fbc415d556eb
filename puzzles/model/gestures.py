"""How a person makes moves by hand: which piece to take, and where to put it or which key to press.

A gesture means its moves and no others, so a drop or a key that matches none does nothing.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from math import isclose
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Position
from plywave.puzzles.model.scenes import Sprite, follow, scene_of

MOST_MOVES = 300  # the moves of one position that become gestures; each has to be drawn
_MOST_GESTURES = 10_000
_SLACK = 0.1  # squares by which a drop may miss its place


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, sprite: Sprite) -> Self:
        boxes = sprite.look.boxes
        return cls(
            sprite.x + min(box.x for box in boxes),
            sprite.y + min(box.y for box in boxes),
            sprite.x + max(box.x + box.width for box in boxes),
            sprite.y + max(box.y + box.height for box in boxes),
        )

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, across: float, down: float) -> "Area":
        return Area(self.left - across, self.top - down, self.right + across, self.bottom + down)


class Gesture(NamedTuple):
    """One thing that a player can do to a piece, and the moves that it makes."""

    moves: tuple[str, ...]  # as they are written
    piece: Sprite  # the piece to take, which is one of the scene's
    to: Sprite  # the piece at its destination, drawn to show where it can go
    area: Area  # where the piece's middle must be let go
    arrow: str | None = None  # u, d, l or r: the key that does the same
    tap: bool = False  # a tap is enough, if the piece can do nothing else
    along: tuple[str, ...] = ()  # the names of the pieces that must be picked to go with it
    steers: bool = False  # its key works whichever piece has the keyboard
    grip: Area | None = None  # where else the piece can be taken hold of
    by_pointer: bool = False  # it is the pointer that must be in `area`, not the piece's middle
    is_pull: bool = False  # the drag must also go some way in the direction of `arrow`


@runtime_checkable
class HasGestures(Protocol):
    def gestures(self, position: Any) -> Iterator[Gesture]:
        """Optional: the family's own gestures, in place of those of `gestures_to_places`."""


@runtime_checkable
class HasMoveKeys(Protocol):
    def move_keys(self) -> Mapping[str, str]:
        """Optional: by a move's name, the key that makes it whichever piece is chosen."""


def gestures_of(puzzle: Puzzle[Position], position: Position) -> Iterator[Gesture]:
    if isinstance(puzzle, HasGestures):
        return islice(puzzle.gestures(position), _MOST_GESTURES)
    return gestures_to_places(puzzle, position)


def gestures_to_places(puzzle: Puzzle[Position], position: Position) -> Iterator[Gesture]:
    """The default gestures: each piece that a move shifts may be dragged to where it lands."""
    before = dict(enumerate(scene_of(puzzle, position).pieces))
    for move in islice(puzzle.moves(position), MOST_MOVES):
        moved = moved_pieces(before, scene_of(puzzle, move.position).pieces)
        for number, to in moved.items():
            piece, area = before[number], Area.of(to).grown(_SLACK, _SLACK)
            across, down = to.x - piece.x, to.y - piece.y
            is_one_step = len(moved) == 1 and isclose(abs(across) + abs(down), 1)
            yield Gesture((move.name,), piece, to, area, arrow_of(across, down), tap=is_one_step)


def moved_pieces(before: dict[int, Sprite], pieces: list[Sprite]) -> dict[int, Sprite]:
    """The pieces of `before` that stand elsewhere among `pieces`, each as it is after the move."""
    after = follow(before, pieces)
    return {n: to for n, to in after.items() if n in before and to[1:3] != before[n][1:3]}


def on_squares(moves: tuple[str, ...], piece: Sprite, down: int, across: int) -> Gesture:
    """The gesture that drags a piece by whole squares. A drop counts for the nearest square."""
    to = piece._replace(x=piece.x + across, y=piece.y + down)
    x, y = Area.of(to).middle
    arrow = arrow_of(across, down) if len(moves) == 1 else None
    return Gesture(moves, piece, to, Area(x, y, x, y).grown(0.5, 0.5), arrow)


def arrow_of(across: float, down: float) -> str | None:
    """The main direction of a shift, if it has one."""
    if isclose(abs(across), abs(down)):
        return None
    if abs(across) > abs(down):
        return "r" if across > 0 else "l"
    return "d" if down > 0 else "u"
