"""Scenes one after another, with each piece followed from one to the next."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from plywave.common.pacing import take_a_step
from plywave.puzzles.model.scenes import Frame, Look, Scene, Sprite, follow

_MARGIN = 0.15


class Animation(NamedTuple):
    view: tuple[float, float, float, float]  # left, top, width and height
    backdrop: list[Sprite]
    frames: list[Frame]

    def to_json(self, ghosts: Iterable[Sprite] = ()) -> dict[str, Any]:
        """A sprite is [look, x, y], and a frame holds only the pieces that changed or went.

        The `ghosts` are in no frame: they show where pieces could go.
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
            "ghosts": list(map(compact, ghosts)),
            "looks": [look._asdict() for look in looks],
        }


def animate(scenes: Iterable[Scene]) -> Animation:
    frames: list[Frame] = []
    for scene in scenes:
        take_a_step()
        frames.append(follow(frames[-1] if frames else {}, scene.pieces))
    everything = {*scene.backdrop, *(sprite for frame in frames for sprite in frame.values())}
    xs, ys = zip(*(list(_corners(everything)) or [(0, 0)]), strict=True)
    left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
    view = left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top
    return Animation(view, scene.backdrop, frames)


def _corners(sprites: Iterable[Sprite]) -> Iterator[tuple[float, float]]:
    for _, x, y, look in sprites:
        for box in look.boxes:
            yield x + box.x, y + box.y
            yield x + box.x + box.width, y + box.y + box.height
