"""A plug-in's drawing as a board. A few walks from the start tell the ground from the pieces."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from math import dist, floor

from plywave.puzzles.model import scenes
from plywave.puzzles.model.gestures import Area, Gesture
from plywave.puzzles.model.scenes import Box, Look, Scene, Sprite
from plywave.puzzles.model.squares import Square
from plywave.puzzles.python.text_grid import MOST_MARKS, TextGrid

Lines = Sequence[str]
Marks = dict[Square, str]

_USUAL_PAINTS = {".": scenes.FLOOR, " ": scenes.FLOOR, "#": scenes.WALL, "~": scenes.WATER}
_THIN = 0.14


class TextBoard:
    """What the walks missed is still drawn right: whatever differs from the ground covers it."""

    def __init__(
        self, grid: TextGrid, walks: Sequence[Sequence[Lines]], colours: Mapping[str, str]
    ) -> None:
        self._grid = grid
        seen = [[grid.marks(lines) for lines in walk] for walk in walks]
        drawings = [marks for walk in seen for marks in walk]
        squares: dict[str, set[Square]] = defaultdict(set)
        for square, mark in {item for marks in drawings for item in marks.items()}:
            squares[mark].add(square)
        ground = _ground_of(drawings, squares)
        self._ground_marks = {*ground.values(), *_USUAL_PAINTS}
        # A square that is sometimes missing, as at a ragged row's end, is no part of the backdrop.
        lasting = set(drawings[0]).intersection(*drawings)
        self._ground = {square: ground.get(square, ".") for square in sorted(lasting)}

        # Lamps may come on wherever the board is like a square that was seen to switch.
        self._lamps = {mark for walk in seen for mark in _multiplying(walk)} - _USUAL_PAINTS.keys()
        switched = {square for mark in self._lamps for square in squares[mark]}
        self._switches = {at for own in squares.values() if own & switched for at in own}

        others = sorted(squares.keys() - _USUAL_PAINTS.keys() - colours.keys() - set("|-"))
        self._paints = {mark: scenes.colour(n) for n, mark in enumerate(others)}
        self._paints |= {**_USUAL_PAINTS, **colours}
        thin_walls_last = sorted(self._ground.items(), key=lambda one: grid.is_thin_wall(*one))
        self._backdrop = [self._tile(*item) for item in thin_walls_last]

    def scene(self, lines: Lines) -> Scene:
        marks = dict(islice(self._grid.marks(lines).items(), 2 * MOST_MARKS))
        tiles, pieces = [], []
        for square, mark in (dict.fromkeys(self._ground, " ") | marks).items():
            if self._ground.get(square) == mark and square not in self._switches:
                continue
            if mark in self._ground_marks or mark in self._lamps:
                tiles.append(self._tile(square, mark))
            else:
                pieces.append(self._piece(square, mark))
        captions = [
            scenes.bar(
                f"line {row}",
                0,
                self._grid.down.in_squares(row) + 0.1,
                0.4 + 0.26 * len(line),
                min(0.8, 1 / self._grid.down.pitch),
                scenes.FLOOR,
                line.strip(),
            )
            for row, line in enumerate(lines)
            if self._grid.is_caption(line)
        ]
        return Scene(self._backdrop, [*tiles, *pieces, *captions])

    def tap(self, move: str, before: Lines, after: Lines) -> Gesture | None:
        """For a move that switches squares: a tap on the one in their middle."""
        old, new = self._grid.marks(before), self._grid.marks(after)
        changed = sorted(square for square in old if new.get(square) != old[square])
        if not changed or not self._switches.issuperset(changed):
            return None
        middle = min(changed, key=lambda one: sum(dist(one, other) for other in changed))
        if not {old[middle], new.get(middle)} <= self._ground_marks | self._lamps:
            return None
        to = self._tile(middle, new[middle])
        return Gesture((move,), self._tile(middle, old[middle]), to, Area.of(to), tap=True)

    def _tile(self, square: Square, mark: str) -> Sprite:
        """It is named for its square, so that it never seems to move."""
        name, (x, y) = f"in row {square[0] + 1}, column {square[1] + 1}", self._place(square)
        if self._grid.is_thin_wall(square, mark):
            return self._thin_wall(name, square, mark)
        if mark == " " and self._grid.is_between(square):  # a thin wall has gone
            return self._thin_wall(name, square, mark, scenes.FLOOR)
        paint = self._paint(mark)
        is_plain = mark in _USUAL_PAINTS or paint in (scenes.FLOOR, scenes.WALL)
        return scenes.bar(name, x, y, 1, 1, paint, "" if is_plain else mark)

    def _piece(self, square: Square, mark: str) -> Sprite:
        if self._grid.is_thin_wall(square, mark):
            return self._tile(square, mark)
        return scenes.disc(mark, *self._place(square), 0.88, self._paint(mark), mark)

    def _thin_wall(self, name: str, square: Square, mark: str, paint: str = "") -> Sprite:
        x, y = self._place(square)
        paint = paint or self._paints.get(mark, scenes.WALL)
        if self._grid.across.is_between(square[1]):
            x, width, height = floor(x) + 1, _THIN, 1 + _THIN
        else:
            y, width, height = floor(y) + 1, 1 + _THIN, _THIN
        return Sprite(name, x, y, Look((Box(-_THIN / 2, -_THIN / 2, width, height, 0.05),), paint))

    def _place(self, square: Square) -> tuple[float, float]:
        return self._grid.across.in_squares(square[1]), self._grid.down.in_squares(square[0])

    def _paint(self, mark: str) -> str:
        return self._paints.get(mark) or scenes.colour(sum(map(ord, mark)))


def _ground_of(drawings: Sequence[Marks], squares: Mapping[str, set[Square]]) -> Marks:
    """A square has one ground. So of two marks that share a square, the rarer is a piece."""
    sightings = Counter(mark for marks in drawings for mark in marks.values())
    ground: Marks = {}
    for mark in sorted(squares, key=lambda one: (one not in _USUAL_PAINTS, -sightings[one], one)):
        own = squares[mark]
        wanders = len(own) > 1 and 2 * sightings[mark] <= len(own) * len(drawings)
        if mark in _USUAL_PAINTS or (not wanders and own.isdisjoint(ground)):
            ground = dict.fromkeys(own, mark) | ground
    return ground


def _multiplying(walk: Sequence[Marks]) -> Iterator[str]:
    """The marks of which one move makes several more. They are switched on, and do not travel."""
    for before, after in pairwise(Counter(marks.values()) for marks in walk):
        yield from (mark for mark, more in (after - before).items() if more > 1)
