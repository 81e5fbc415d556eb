"""An animation as an animated GIF."""

import io
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from plywave.common.pacing import take_a_step
from plywave.drawing import paints
from plywave.drawing.animation import Animation
from plywave.puzzles.model.scenes import Frame, Sprite

_SMOOTH_FRAMES = 300  # a longer animation shows no pieces on their way
_FINER = 2  # drawn this many times as large, then shrunk, to smooth the edges
_font = cache(ImageFont.load_default)


def render(animation: Animation) -> bytes:
    left, top, width, height = animation.view
    scale = _FINER * paints.scale(width, height) * (1 if len(animation.frames) <= 1000 else 0.5)

    def drawn(on: Image.Image, sprites: Iterable[Sprite]) -> Image.Image:
        take_a_step()
        pen = ImageDraw.Draw(image := on.copy())
        for _, x, y, look in sprites:
            corners = [(scale * (x + b.x - left), scale * (y + b.y - top)) for b in look.boxes]
            for (x0, y0), box in zip(corners, look.boxes, strict=True):
                outline = x0, y0, x0 + scale * box.width, y0 + scale * box.height
                pen.rounded_rectangle(outline, int(scale * box.radius), paints.fill(look))
            (x0, y0), box = corners[0], look.boxes[0]
            middle = x0 + scale * box.width / 2, y0 + scale * box.height / 2
            font = _font(max(1, round(scale * paints.text_size(look))))
            pen.text(middle, look.text, paints.ink(look), font, "mm")
        return image

    size = (max(_FINER, round(side * scale)) for side in (width, height))
    backdrop = drawn(
        Image.new("RGB", (next(size), next(size)), paints.BACKGROUND), animation.backdrop
    )
    shots, seconds = zip(*_shots(animation.frames), strict=True)
    images = (
        drawn(backdrop, shot).reduce(_FINER).quantize(64, Image.Quantize.FASTOCTREE)
        for shot in shots
    )
    durations = [round(1000 * time) for time in seconds]
    first, out = next(images), io.BytesIO()
    first.save(out, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    return out.getvalue()


def _shots(frames: list[Frame]) -> Iterator[tuple[list[Sprite], float]]:
    parts = (1 / 3, 2 / 3) if len(frames) <= _SMOOTH_FRAMES else ()
    yield list(frames[0].values()), 1.2
    for before, frame in pairwise(frames):
        for part in parts:
            yield [_between(before.get(n, end), end, part) for n, end in frame.items()], 0.05
        rest = 2 if frame is frames[-1] else paints.SECONDS_A_MOVE - 0.05 * len(parts)
        yield list(frame.values()), rest


def _between(start: Sprite, end: Sprite, part: float) -> Sprite:
    return end._replace(x=start.x + (end.x - start.x) * part, y=start.y + (end.y - start.y) * part)
