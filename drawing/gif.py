"""An animation as an animated GIF."""

import io
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from plywave.common.pacing import take_a_step
from plywave.drawing import paints
from plywave.drawing.animation import Animation
from plywave.puzzles.model.scenes import Frame, Sprite

_SMOOTH_FRAMES = 300  # a longer animation shows no pieces on their way
_MOST_STOPS = 1500  # nor does one whose routes have more stops than this
_FINER = 2  # drawn this many times as large, then shrunk, to smooth the edges
_SECONDS_ON_THE_WAY = 0.05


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
    shots, seconds = zip(*_shots(animation), strict=True)
    images = (
        drawn(backdrop, shot.values()).reduce(_FINER).quantize(64, Image.Quantize.FASTOCTREE)
        for shot in shots
    )
    durations = [round(1000 * time) for time in seconds]
    first, out = next(images), io.BytesIO()
    first.save(out, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    return out.getvalue()


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's font, since Pillow's own has neither accents nor Cyrillic."""
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)


def _shots(animation: Animation) -> Iterator[tuple[Frame, float]]:
    """The GIF's pictures, each as its pieces and the seconds for which it is shown."""
    frames = animation.frames
    stops = sum(len(passage.stops) for passage in animation.passages.values())
    is_smooth = len(frames) <= _SMOOTH_FRAMES and stops <= _MOST_STOPS
    rest = paints.SECONDS_A_MOVE - (2 * _SECONDS_ON_THE_WAY if is_smooth else 0)
    yield frames[0], 1.2
    for index, frame in enumerate(frames[1:], 1):
        if is_smooth:
            straight = (_between(frames[index - 1], frame, part) for part in (1 / 3, 2 / 3))
            for shot in animation.on_the_way_to(index) or straight:
                yield shot, _SECONDS_ON_THE_WAY
        yield frame, 2 if frame is frames[-1] else rest


def _between(before: Frame, after: Frame, part: float) -> Frame:
    def moved(start: Sprite, end: Sprite) -> Sprite:
        x, y = start.x + (end.x - start.x) * part, start.y + (end.y - start.y) * part
        return end._replace(x=x, y=y)

    return {number: moved(before.get(number, end), end) for number, end in after.items()}
