"""A position as shapes, for pictures and animations. Lengths are in squares of a board."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import dist
from typing import Any, NamedTuple, Protocol, runtime_checkable

from plywave.puzzles.model.puzzle import Picture, Puzzle
from plywave.puzzles.model.rules import Position
from plywave.puzzles.model.squares import Square

# Paints that follow the light or dark theme. Any other paint is a colour like "#f4777f".
FLOOR, WALL, TARGET, WATER = "floor", "wall", "target", "water"
RED = "#f4777f"
_COLOURS = (
    *("#7cb7f2", "#f7c35f", "#7fd1a1", "#b9a2f0", "#f5a16c", "#68d0d6"),
    *("#f0a3cf", "#b7d46a", "#9daef5", "#e3b98f", "#8fcfbf", "#d9a6e8"),
)
_BURNT = "#7a4a2b"
_GAP = 0.05


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    radius: float


class Look(NamedTuple):
    boxes: tuple[Box, ...]
    paint: str
    text: str = ""  # in the middle of the first box

    @property
    def is_dark(self) -> bool:
        """Whether text on it must be light."""
        if not self.paint.startswith("#"):
            return False
        red, green, blue = bytes.fromhex(self.paint[1:])
        return 0.3 * red + 0.59 * green + 0.11 * blue < 120


class Sprite(NamedTuple):
    name: str  # follows a piece from one position to the next; alike pieces share one
    x: float
    y: float
    look: Look


Frame = dict[int, Sprite]  # a scene's pieces, by a number that each has throughout an animation


class Scene(NamedTuple):
    backdrop: list[Sprite]  # the same in every position
    pieces: list[Sprite]


@runtime_checkable
class HasScene(Protocol):
    def scene(self, position: Any) -> Scene:
        """Optional: a better drawing than the grid of the puzzle's cells."""


def scene_of(puzzle: Puzzle[Position], position: Position) -> Scene:
    if isinstance(puzzle, HasScene):
        return puzzle.scene(position)
    return grid_scene(puzzle.draw(position))


def grid_scene(picture: Picture) -> Scene:
    pieces = []
    for y, row in enumerate(picture):
        x = 0.0
        for cell in row:
            width = max(1, 0.4 + 0.26 * len(cell.text))
            if cell.text.strip():
                paint = FLOOR if cell.colour is None else colour(cell.colour)
                pieces.append(bar(cell.text, x, y, width, 1, paint, cell.text))
            x += width
    return Scene([], pieces)


def follow(before: Frame, pieces: list[Sprite]) -> Frame:
    """The frame after `before`, in which `pieces` have the numbers of the pieces that they were.

    A piece that has not moved has the same number. One that has takes the number of the nearest
    piece of its name that is gone, or else a new one.
    """
    stood = {sprite[:3]: number for number, sprite in before.items()}
    frame, moved = {}, []
    for piece in pieces:
        if (number := stood.pop(piece[:3], None)) is None:
            moved.append(piece)
        else:
            frame[number] = piece
    left = defaultdict(list)
    for number in before.keys() - frame.keys():
        left[before[number].name].append(number)
    fresh = max(before, default=-1)
    for piece in moved:
        if choices := left[piece.name]:
            # If two pieces are gone and one has come, one jumped the other: the jumper is the
            # farther.
            pick = max if len(choices) == 2 and len(moved) == 1 else min
            number = pick(sorted(choices), key=lambda n: dist(before[n][1:3], piece[1:3]))
            choices.remove(number)
        else:
            number = fresh = fresh + 1
        frame[number] = piece
    return frame


def colour(which: int | str) -> str:
    return which if isinstance(which, str) else _COLOURS[which % len(_COLOURS)]


def bar(
    name: str, x: float, y: float, width: float, height: float, paint: str, text: str = ""
) -> Sprite:
    box = Box(_GAP, _GAP, width - 2 * _GAP, height - 2 * _GAP, min(0.14, width / 4, height / 4))
    return Sprite(name, x, y, Look((box,), paint, text))


def disc(name: str, x: float, y: float, size: float, paint: str, text: str = "") -> Sprite:
    """A disc in the middle of the square at x, y."""
    edge = (1 - size) / 2
    return Sprite(name, x, y, Look((Box(edge, edge, size, size, size / 2),), paint, text))


def block(name: str, squares: Collection[Square], paint: str, text: str = "") -> Sprite:
    top, left = map(min, zip(*squares, strict=True))
    bottom, right = map(max, zip(*squares, strict=True))
    height, width = bottom - top + 1, right - left + 1
    if height * width == len(squares):
        return bar(name, left, top, width, height, paint, text)
    boxes = [
        Box(c - left + _GAP, r - top + _GAP, across + 1 - 2 * _GAP, down + 1 - 2 * _GAP, 0.14)
        for r, c in sorted(squares)
        for down, across in ((0, 0), (0, 1), (1, 0), (1, 1))
        if all(at in squares for at in ((r + down, c), (r, c + across), (r + down, c + across)))
    ]
    return Sprite(name, left, top, Look(tuple(boxes), paint, text))


def tiled(squares: Iterable[Square], paint: str) -> list[Sprite]:
    return [bar("", column, row, 1, 1, paint) for row, column in sorted(squares)]


def target(squares: Collection[Square], text: str = "") -> list[Sprite]:
    """A goal's squares, with a rim that shows in the gaps around any pieces on them."""
    _, x, y, look = block("", squares, TARGET)

    def grown(by: float, paint: str, text: str = "") -> Sprite:
        boxes = (
            Box(b.x - by, b.y - by, b.width + 2 * by, b.height + 2 * by, b.radius + by)
            for b in look.boxes
        )
        return Sprite("", x, y, Look(tuple(boxes), paint, text))

    return [grown(0.075, RED), grown(0.03, TARGET, text)]


def pile(slices: Sequence[tuple[int, bool | None]]) -> Scene:
    """Pancakes on a plate, top first: each one's size from 1, and whether a burnt side is up."""
    width, height = 2 + 0.5 * min(len(slices), 24), 0.6

    def pancakes() -> Iterator[Sprite]:
        for place, (size, is_burnt_up) in enumerate(slices):
            own = 1.2 + (width - 1.6) * size / len(slices)
            x, y, text = (width - own) / 2, height * place, str(-size if is_burnt_up else size)
            yield bar(str(size), x, y, own, height, colour(size), text)
            if is_burnt_up is not None:
                yield bar(f"{size} burnt", x, y if is_burnt_up else y + 0.42, own, 0.18, _BURNT)

    return Scene([bar("", 0, height * len(slices), width, 0.3, WALL)], list(pancakes()))
