"""Draw lines, polygons and texts as SVG, PNG or PDF.

Coordinates are in points (1/72 inch) from the top left corner.
"""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Literal, Protocol
from xml.etree import ElementTree

import pydyf
from PIL import Image, ImageColor, ImageDraw, ImageFont

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

WIDTH, HEIGHT = 504, 245
INK, TEXT_SIZE = "#16202e", 10
# Pixels are drawn at 450 an inch. A PNG is then shrunk to 150, which smooths its edges.
_PIXELS_A_POINT, _SHRINKAGE = 450 / 72, 3
_SHARE_LEFT_OF_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}
# Fonts with many scripts, as Linux, macOS and Windows ship them. Pillow's own has little but ASCII.
_SYSTEM_FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf", "NotoSans-Regular.ttf")


class Canvas(Protocol):
    def line(self, points: Sequence[Point], colour: str, width: float) -> None: ...

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None: ...

    def text(self, text: str, at: Point, anchor: Anchor, size: float = TEXT_SIZE) -> None:
        """Write one line of text, whose baseline passes through `at`."""

    def to_bytes(self) -> bytes: ...


@cache
def font_of(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, pixels)
    return ImageFont.load_default(pixels)


class _SvgCanvas:
    def __init__(self) -> None:
        size = {"width": f"{WIDTH}pt", "height": f"{HEIGHT}pt"}
        self._root = ElementTree.Element("svg", size, xmlns="http://www.w3.org/2000/svg")
        self._root.set("viewBox", f"0 0 {WIDTH} {HEIGHT}")
        self._root.set("font-family", "'DejaVu Sans', Arial, sans-serif")
        self._add("rect", width=WIDTH, height=HEIGHT, fill="white")

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        self._add_path(
            points, fill="none", stroke=colour, stroke_width=width, stroke_linejoin="round"
        )

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None:
        self._add_path(points, fill=colour, fill_opacity=opacity)

    def text(self, text: str, at: Point, anchor: Anchor, size: float = TEXT_SIZE) -> None:
        x, y = at
        self._add("text", x=x, y=y, text_anchor=anchor, font_size=size, fill=INK).text = text

    def to_bytes(self) -> bytes:
        return ElementTree.tostring(self._root, "unicode").encode()

    def _add_path(self, points: Sequence[Point], **style: object) -> None:
        self._add("path", d="M" + " ".join(f"{x:g},{y:g}" for x, y in points), **style)

    def _add(self, tag: str, **attributes: object) -> ElementTree.Element:
        written = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return ElementTree.SubElement(self._root, tag, written)


class _PngCanvas:
    def __init__(self) -> None:
        self._image = Image.new("RGB", self._in_pixels((WIDTH, HEIGHT)), "white")
        self._pen = ImageDraw.Draw(self._image, "RGBA")

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        pixels = list(map(self._in_pixels, points))
        self._pen.line(pixels, colour, round(width * _PIXELS_A_POINT), joint="curve")

    def polygon(self, points: Sequence[Point], colour: str, opacity: float) -> None:
        fill = (*ImageColor.getrgb(colour), round(255 * opacity))
        self._pen.polygon(list(map(self._in_pixels, points)), fill)

    def text(self, text: str, at: Point, anchor: Anchor, size: float = TEXT_SIZE) -> None:
        font = font_of(max(1, int(size * _PIXELS_A_POINT)))
        on_baseline = {"start": "ls", "middle": "ms", "end": "rs"}[anchor]
        self._pen.text(self._in_pixels(at), text, INK, font, on_baseline)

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

    def text(self, text: str, at: Point, anchor: Anchor, size: float = TEXT_SIZE) -> None:
        self._set_paint(INK)
        try:
            encoded = text.encode("cp1252")
        except UnicodeEncodeError:
            self._text_as_image(text, at, anchor, size)
            return
        # Pillow's own font is about as wide as Helvetica.
        width = size * ImageFont.load_default(100).getlength(text) / 100
        self._stream.begin_text()
        self._stream.set_font_size("Text", size)
        self._stream.move_text_to(at[0] - width * _SHARE_LEFT_OF_ANCHOR[anchor], HEIGHT - at[1])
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
            "MediaBox": pydyf.Array([0, 0, WIDTH, HEIGHT]),
            "Resources": pydyf.Dictionary(resources),
            "Contents": self._stream.reference,
        }
        document.add_page(pydyf.Dictionary(page))
        document.write(out)
        return out.getvalue()

    def _text_as_image(self, text: str, at: Point, anchor: Anchor, size: float) -> None:
        """Draw text that Helvetica lacks the letters for, as it has only Western European ones."""
        pixels = max(1, int(size * _PIXELS_A_POINT))
        font, descent = font_of(pixels), pixels // 3
        image = Image.new("L", (int(font.getlength(text)) + 1, pixels + descent), "white")
        ImageDraw.Draw(image).text((0, pixels), text, INK, font, "ls")
        width, height = (side / _PIXELS_A_POINT for side in image.size)
        left = at[0] - width * _SHARE_LEFT_OF_ANCHOR[anchor]
        bottom = HEIGHT - at[1] - descent / _PIXELS_A_POINT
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
        self._stream.move_to(points[0][0], HEIGHT - points[0][1])
        for x, y in points[1:]:
            self._stream.line_to(x, HEIGHT - y)


CANVASES: dict[str, Callable[[], Canvas]] = {
    "svg": _SvgCanvas,
    "png": _PngCanvas,
    "pdf": _PdfCanvas,
}
