"""A position as shapes, for pictures and animations. Lengths are in squares of a board."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from plywave.puzzles.grids import Square

# Paints that follow a light or dark theme. Any other is a colour that suits dark text.
FLOOR, WALL, TARGET, WATER = "floor", "wall", "target", "water"
RED = "#f4777f"
_COLOURS = (
    *("#7cb7f2", "#f7c35f", "#7fd1a1", "#b9a2f0", "#f5a16c", "#68d0d6"),
    *("#f0a3cf", "#b7d46a", "#9daef5", "#e3b98f", "#8fcfbf", "#d9a6e8"),
)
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


class Sprite(NamedTuple):
    name: str  # follows a piece from one position to the next; alike pieces share one
    x: float
    y: float
    look: Look


class Scene(NamedTuple):
    backdrop: list[Sprite]  # the same in every position
    pieces: list[Sprite]


def colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def bar(
    name: str, x: float, y: float, width: float, height: float, paint: str, text: str = ""
) -> Sprite:
    box = Box(_GAP, _GAP, width - 2 * _GAP, height - 2 * _GAP, min(0.14, width / 4, height / 4))
    return Sprite(name, x, y, Look((box,), paint, text))


def disc(name: str, x: float, y: float, size: float, paint: str, text: str = "") -> Sprite:
    """In the middle of the square at x, y."""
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


def halo(squares: Iterable[Square]) -> list[Sprite]:
    """Marks them in the gaps around any piece that covers them."""
    look = Look((Box(-0.01, -0.01, 1.02, 1.02, 0.18),), RED)
    return [Sprite("", column, row, look) for row, column in sorted(squares)]


def pile(slices: Sequence[tuple[int, str]]) -> Scene:
    """Pancakes on a plate: each one's size from 1, and its text, top first."""
    width, height = 2 + 0.5 * min(len(slices), 24), 0.6

    def pancake(place: int, size: int, text: str) -> Sprite:
        own = 1.2 + (width - 1.6) * size / len(slices)
        return bar(str(size), (width - own) / 2, height * place, own, height, colour(size), text)

    plate = bar("", 0, height * len(slices), width, 0.3, WALL)
    return Scene([plate], [pancake(place, *one) for place, one in enumerate(slices)])


def crossing(people: Sequence[tuple[str, int, bool]], carrier: str, is_across: bool) -> Scene:
    """Two banks. Each person has a text, a colour's number, and whether they are across."""
    width = max(2, 0.6 + 0.24 * max(len(text) for text, _, _ in people))
    height, far = max(3, 0.8 * len(people) + 0.4), width + 3.4

    def pieces() -> Iterator[Sprite]:
        for row, (text, number, across) in enumerate(people):
            x = 0.2 + across * far
            yield bar(text, x, 0.2 + 0.8 * row, width, 0.8, colour(number), text)
        yield bar("<>", width + 0.5 + 1.3 * is_across, height / 2 - 0.35, 1.5, 0.7, RED, carrier)

    banks = [bar("", x, 0, width + 0.4, height, FLOOR) for x in (0, far)]
    return Scene([*banks, bar("", width + 0.4, 0, 3, height, WATER)], list(pieces()))
