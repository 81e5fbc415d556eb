"""The sizes of a job's levels, as a chart in SVG, PNG or PDF.

`render` lays the chart out as lines, polygons and texts, and each format has a canvas that draws
those. Coordinates are in points (1/72 inch) from the top left corner.
"""

import io
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import Literal, Protocol
from xml.etree import ElementTree

import pydyf
from PIL import Image, ImageColor, ImageDraw, ImageFont

from plywave.common.costs import Cost

Series = tuple[str, Sequence[tuple[Cost, int]]]  # its label, and each cost's states
Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

_WIDTH, _HEIGHT = 504, 245
_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 486, 50, 207  # the edges of the plot inside the chart
_TITLE_SIZE, _TEXT_SIZE = 13, 10
_INK, _GRID, _SERIES_COLOURS = "#16202e", "#dfe4ec", ("#2f6fed", "#e5584f")
_MOST_DOTS = 39  # a longer series is only a line
_SHARE_LEFT_OF_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}
# Pixels are drawn at 450 an inch. A PNG is then shrunk to 150, which smooths its edges.
_PIXELS_A_POINT, _SHRINKAGE = 450 / 72, 3
# Fonts with many scripts, as Linux, macOS and Windows ship them. Pillow's own has little but ASCII.
_SYSTEM_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf", "NotoSans-Regular.ttf")


class _Canvas(Protocol):
    def line(self, points: Sequence[Point], colour: str, width: float) -> None: ...

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None: ...

    def text(self, text: str, at: Point, anchor: Anchor, size: float = _TEXT_SIZE) -> None:
        """Write one line of text, whose baseline passes through `at`."""

    def to_bytes(self) -> bytes: ...


def render(title: str, unit: str, series: Sequence[Series], format: str) -> bytes:
    canvas = _CANVASES[format]()
    levels = [level for _, its_levels in series for level in its_levels]
    last_cost = float(max((cost for cost, _ in levels), default=0)) or 1
    top = 1.05 * max((states for _, states in levels), default=1)

    def place(cost: float, states: float) -> Point:
        x = _LEFT + (_RIGHT - _LEFT) * cost / last_cost
        return round(x, 2), round(_BOTTOM - (_BOTTOM - _TOP) * states / top, 2)

    for states in _ticks(top, most=6, are_whole=True):
        _, y = place(0, states)
        canvas.line([(_LEFT, y), (_RIGHT, y)], _GRID, width=0.6)
        canvas.text(_tick_label(states), (_LEFT - 6, y + 3.5), "end")
    for cost in _ticks(last_cost, most=8, are_whole=all(c == int(c) for c, _ in levels)):
        x, _ = place(cost, 0)
        canvas.line([(x, _BOTTOM), (x, _BOTTOM + 3.5)], _INK, width=0.8)
        canvas.text(_tick_label(cost), (x, _BOTTOM + 15), "middle")
    canvas.line([(_LEFT, _BOTTOM), (_RIGHT, _BOTTOM)], _INK, width=0.8)
    canvas.text("Positions", (10, _TOP - 9), "start")
    _draw_centred(canvas, title, y=20, size=_TITLE_SIZE)
    _draw_centred(canvas, f"Cost ({unit})", y=_HEIGHT - 8, size=_TEXT_SIZE)

    legend_x = _RIGHT - 100 * len(series)
    for (label, its_levels), colour in zip(series, _SERIES_COLOURS, strict=False):
        _draw_series(canvas, [place(float(cost), states) for cost, states in its_levels], colour)
        canvas.line([(legend_x + 12, _TOP - 12), (legend_x + 28, _TOP - 12)], colour, width=1.5)
        canvas.text(label, (legend_x + 33, _TOP - 9), "start")
        legend_x += 100
    return canvas.to_bytes()


def _draw_series(canvas: _Canvas, points: list[Point], colour: str) -> None:
    if len(points) > 1:
        outline = _thinned(points)
        base = [(points[-1][0], _BOTTOM), (points[0][0], _BOTTOM)]
        canvas.polygon(outline + base, colour, opacity=0.12)
        canvas.line(outline, colour, width=1.5)
    if len(points) <= _MOST_DOTS:
        angles = [math.radians(degrees) for degrees in range(0, 360, 20)]
        for x, y in points:
            dot = [(x + 2 * math.cos(angle), y + 2 * math.sin(angle)) for angle in angles]
            canvas.polygon(dot, colour, opacity=1)


def _draw_centred(canvas: _Canvas, text: str, y: float, size: float) -> None:
    """Write a user's text on one line, in smaller type if it is too wide for the chart."""
    text = re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)  # XML cannot hold these
    width = size * _font(100).getlength(text) / 100
    room = _WIDTH - 20
    canvas.text(text, (_WIDTH / 2, y), "middle", size * room / max(room, width))


def _thinned(points: list[Point]) -> list[Point]:
    """The highest and lowest of the points in each half point of width, which look like all."""
    kept = []
    for _, column in groupby(points, key=lambda point: int(2 * point[0])):
        by_height = sorted(column, key=lambda point: point[1])
        kept += sorted({by_height[0], by_height[-1]})
    return kept


def _ticks(end: float, most: int, are_whole: bool) -> list[float]:
    """Round numbers from 0 to `end`, with at most `most` steps between them."""
    least_step = max(end / most, 1) if are_whole else end / most
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_step)
    return [number * step for number in range(int(round(end / step, 6)) + 1)]


def _tick_label(value: float) -> str:
    for suffix in ("", " k", " M", " G", " T", " P"):
        if value < 1000:
            return f"{value:g}{suffix}"
        value /= 1000
    return f"{value:g} E"


@cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, pixels)
    return ImageFont.load_default(pixels)


class _SvgCanvas:
    def __init__(self) -> None:
        size = {"width": f"{_WIDTH}pt", "height": f"{_HEIGHT}pt"}
        self._root = ElementTree.Element("svg", size, xmlns="http://www.w3.org/2000/svg")
        self._root.set("viewBox", f"0 0 {_WIDTH} {_HEIGHT}")
        self._root.set("font-family", "'DejaVu Sans', Arial, sans-serif")
        self._add("rect", width=_WIDTH, height=_HEIGHT, fill="white")

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        self._add_path(
            points, fill="none", stroke=colour, stroke_width=width, stroke_linejoin="round"
        )

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None:
        self._add_path(points, fill=colour, fill_opacity=opacity)

    def text(self, text: str, at: Point, anchor: Anchor, size: float = _TEXT_SIZE) -> None:
        x, y = at
        self._add("text", x=x, y=y, text_anchor=anchor, font_size=size, fill=_INK).text = text

    def to_bytes(self) -> bytes:
        return ElementTree.tostring(self._root, "unicode").encode()

    def _add_path(self, points: Sequence[Point], **style: object) -> None:
        self._add("path", d="M" + " ".join(f"{x:g},{y:g}" for x, y in points), **style)

    def _add(self, tag: str, **attributes: object) -> ElementTree.Element:
        written = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return ElementTree.SubElement(self._root, tag, written)


class _PngCanvas:
    def __init__(self) -> None:
        self._image = Image.new("RGB", self._in_pixels((_WIDTH, _HEIGHT)), "white")
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        pixels = list(map(self._in_pixels, points))
        self._pen.line(pixels, colour, round(width * _PIXELS_A_POINT), joint="curve")

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None:
        fill = (*ImageColor.getrgb(colour), round(255 * opacity))
        self._pen.polygon(list(map(self._in_pixels, points)), fill)

    def text(self, text: str, at: Point, anchor: Anchor, size: float = _TEXT_SIZE) -> None:
        font = _font(max(1, int(size * _PIXELS_A_POINT)))
        on_baseline = {"start": "ls", "middle": "ms", "end": "rs"}[anchor]
        self._pen.text(self._in_pixels(at), text, _INK, font, on_baseline)

    def to_bytes(self) -> bytes:
        out = io.BytesIO()
        self._image.reduce(_SHRINKAGE).save(out, "PNG", dpi=(150, 150))
        return out.getvalue()

    @staticmethod
    def _in_pixels(point: Point) -> tuple[int, int]:
        return round(point[0] * _PIXELS_A_POINT), round(point[1] * _PIXELS_A_POINT)


class _PdfCanvas:
    """A PDF's y axis points up. Its text is in Helvetica, which every viewer has."""

    def __init__(self) -> None:
        self._stream = pydyf.Stream(compress=True)
        self._stream.set_line_join(1)  # round
        self._opacities = pydyf.Dictionary()

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        self._set_paint(colour)
        self._stream.set_line_width(width)
        self._add_path(points)
        self._stream.stroke()

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None:
        self._set_paint(colour, opacity)
        self._add_path(points)
        self._stream.fill()

    def text(self, text: str, at: Point, anchor: Anchor, size: float = _TEXT_SIZE) -> None:
        self._set_paint(_INK)
        try:
            encoded = text.encode("cp1252")
        except UnicodeEncodeError:
            self._text_as_image(text, at, anchor, size)
            return
        # Pillow's own font is about as wide as Helvetica.
        width = size * ImageFont.load_default(100).getlength(text) / 100
        self._stream.begin_text()
        self._stream.set_font_size("Text", size)
        self._stream.move_text_to(at[0] - width * _SHARE_LEFT_OF_ANCHOR[anchor], _HEIGHT - at[1])
        self._stream.show_text_string(encoded)
        self._stream.end_text()

    def to_bytes(self) -> bytes:
        document, out = pydyf.PDF(), io.BytesIO()
        font = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}
        fonts = {"Text": pydyf.Dictionary(font | {"Encoding": "/WinAnsiEncoding"})}
        resources = {"Font": pydyf.Dictionary(fonts), "ExtGState": self._opacities}
        document.add_object(self._stream)
        page = {
            "Type": "/Page",
            "Parent": document.pages.reference,
            "MediaBox": pydyf.Array([0, 0, _WIDTH, _HEIGHT]),
            "Resources": pydyf.Dictionary(resources),
            "Contents": self._stream.reference,
        }
        document.add_page(pydyf.Dictionary(page))
        document.write(out)
        return out.getvalue()

    def _text_as_image(self, text: str, at: Point, anchor: Anchor, size: float) -> None:
        """Draw text that Helvetica lacks the letters for, as it has only Western European ones."""
        pixels = max(1, int(size * _PIXELS_A_POINT))
        font, descent = _font(pixels), pixels // 3
        image = Image.new("L", (int(font.getlength(text)) + 1, pixels + descent), "white")
        ImageDraw.Draw(image).text((0, pixels), text, _INK, font, "ls")
        width, height = (side / _PIXELS_A_POINT for side in image.size)
        left = at[0] - width * _SHARE_LEFT_OF_ANCHOR[anchor]
        bottom = _HEIGHT - at[1] - descent / _PIXELS_A_POINT
        self._stream.push_state()
        self._stream.set_matrix(width, 0, 0, height, left, bottom)
        self._stream.inline_image(*image.size, "Gray", bpc=8, raw_data=image.tobytes())
        self._stream.pop_state()

    def _set_paint(self, colour: str, opacity: float = 1) -> None:
        name = f"Opacity{round(100 * opacity)}"
        self._opacities[name] = pydyf.Dictionary({"ca": opacity})
        self._stream.set_state(name)
        rgb = [channel / 255 for channel in ImageColor.getrgb(colour)]
        self._stream.set_color_rgb(*rgb)
        self._stream.set_color_rgb(*rgb, stroke=True)

    def _add_path(self, points: Sequence[Point]) -> None:
        self._stream.move_to(points[0][0], _HEIGHT - points[0][1])
        for x, y in points[1:]:
            self._stream.line_to(x, _HEIGHT - y)


_CANVASES: dict[str, Callable[[], _Canvas]] = {
    "svg": _SvgCanvas,
    "png": _PngCanvas,
    "pdf": _PdfCanvas,
}
FORMATS = tuple(_CANVASES)
