"""Scenes one after another, with each piece followed from one to the next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from plywave.common.pacing import take_a_step
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.routes import route_of
from plywave.puzzles.model.rules import Move, Position
from plywave.puzzles.model.scenes import Frame, Look, Scene, Sprite, follow, scene_of

_MARGIN = 0.15
_TIME_A_STOP = 0.25  # of a straight move's


class Passage(NamedTuple):
    """A route as it is animated: the piece's number, and the piece at each of its stops."""

    piece: int
    stops: list[Sprite]

    @property
    def time(self) -> float:
        """How long the move takes, as a multiple of a straight move's time."""
        return 1 + _TIME_A_STOP * len(self.stops)

    def to_json(self) -> dict[str, Any]:
        stops = [[round(stop.x, 3), round(stop.y, 3)] for stop in self.stops]
        return {"piece": self.piece, "stops": stops, "time": self.time}


class Animation(NamedTuple):
    backdrop: list[Sprite]
    frames: list[Frame]
    passages: Mapping[int, Passage]  # by the index of the frame that each leads to

    @property
    def view(self) -> tuple[float, float, float, float]:
        """The left, top, width and height of all that is ever shown."""
        sprites = {*self.backdrop, *(one for frame in self.frames for one in frame.values())}
        sprites.update(stop for passage in self.passages.values() for stop in passage.stops)
        xs, ys = zip(*(list(_corners(sprites)) or [(0, 0)]), strict=True)
        left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
        return left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top

    def on_the_way_to(self, index: int) -> list[Frame]:
        """The pieces at each stop between a frame and the one before it."""
        if index not in self.passages:
            return []
        piece, stops = self.passages[index]
        return [self.frames[index - 1] | {piece: stop} for stop in stops]

    def to_json(self, ghosts: Iterable[Sprite] = ()) -> dict[str, Any]:
        """The animation as a film, which the dashboard's scripts draw.

        A sprite is [look, x, y], and a frame holds only the pieces that changed or went. The
        `ghosts` are in no frame: they show where pieces could go.
        """
        looks: dict[Look, int] = {}

        def compact(sprite: Sprite) -> list[float]:
            return [looks.setdefault(sprite.look, len(looks)), *(round(n, 3) for n in sprite[1:3])]

        def changes(before: Frame, frame: Frame) -> dict[int, list[float] | None]:
            moved = {n: compact(one) for n, one in frame.items() if one != before.get(n)}
            return dict.fromkeys(before.keys() - frame.keys()) | moved

        return {
            "view": self.view,
            "backdrop": list(map(compact, self.backdrop)),
            "frames": list(map(changes, [{}, *self.frames], self.frames)),
            "passages": {index: one.to_json() for index, one in self.passages.items()},
            "ghosts": list(map(compact, ghosts)),
            "looks": [look._asdict() | {"is_dark": look.is_dark} for look in looks],
        }


def animate(scenes: Iterable[Scene]) -> Animation:
    frames: list[Frame] = []
    for scene in scenes:
        take_a_step()
        frames.append(follow(frames[-1] if frames else {}, scene.pieces))
    return Animation(scene.backdrop, frames, {})


def animate_moves(
    puzzle: Puzzle[Position], start: Position, moves: Sequence[Move[Position]]
) -> Animation:
    """The start and the position after each move, with the pieces on their routes."""
    positions = [start, *(move.position for move in moves)]
    backdrop, frames, _ = animate(scene_of(puzzle, position) for position in positions)
    passages = {}
    for index, move in enumerate(moves):
        take_a_step()
        if route := route_of(puzzle, positions[index], move):
            number, piece = next(one for one in frames[index].items() if one[1].name == route.name)
            stops = [piece._replace(x=piece.x + x, y=piece.y + y) for x, y in route.stops]
            passages[index + 1] = Passage(number, stops)
    return Animation(backdrop, frames, passages)


def _corners(sprites: Iterable[Sprite]) -> Iterator[tuple[float, float]]:
    for _, x, y, look in sprites:
        for box in look.boxes:
            yield x + box.x, y + box.y
            yield x + box.x + box.width, y + box.y + box.height
