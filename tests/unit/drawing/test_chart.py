"""The chart of a job's levels, in each format."""

import io
import re
import zlib
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from PIL import Image

from plywave.drawing import canvases, chart

BLUE, RED = (0x2F, 0x6F, 0xED), (0xE5, 0x58, 0x4F)
HILL = [(0, 1), (1, 1_400_000), (2, 30)]
MARKUP = "<b>&amp; $x$ (a\\"


def draw(format, levels=HILL, title="Hill"):
    return chart.render(title, "step", [("from the start", levels)], format)


def texts_of(svg):
    return list(ElementTree.fromstring(svg).itertext())


def commands_of(pdf):
    return zlib.decompress(re.search(rb"stream\n(.*)\nendstream", pdf, re.DOTALL)[1])


def test_an_svg_has_round_ticks_and_keeps_markup_as_text():
    assert texts_of(draw("svg", title=f"{MARKUP} 华容道")) == [
        *("0", "500 k", "1 M"),
        *("0", "1", "2"),
        *("Positions", f"{MARKUP} 华容道", "Cost (step)", "from the start"),
    ]


def test_decimal_costs_have_decimal_ticks():
    levels = [(Decimal(tenths) / 10, 1) for tenths in range(7)]
    assert {"0.1", "0.3", "0.6"} < set(texts_of(draw("svg", levels)))


def test_a_png_shows_both_series():
    series = [("from the start", HILL), ("to the goal", [(0, 9), (1, 700_000)])]
    with Image.open(io.BytesIO(chart.render("Hill", "step", series, "png"))) as image:
        assert image.size == (1050, 511)
        plot = image.crop((0, 100, *image.size))  # below the legend
    assert {BLUE, RED} < {colour for _, colour in plot.getcolors(2**20)}


def test_a_pdf_has_real_text_in_western_letters_and_a_picture_of_others():
    assert b"(Caf\xe9 \\(a\\\\) Tj" in commands_of(draw("pdf", title="Café (a\\"))
    assert b"\nBI " in commands_of(draw("pdf", title="Пятнашки"))


def test_a_peak_of_one_level_in_100_000_is_drawn_in_a_small_file():
    levels = [(cost, 1000 if cost == 54_321 else 1) for cost in range(100_000)]
    svg = draw("svg", levels)
    [line, _legend] = ElementTree.fromstring(svg).findall("*[@stroke='#2f6fed']")
    heights = set(map(float, re.findall(r",([\d.]+)", line.get("d"))))
    assert max(heights) - min(heights) > 140
    assert len(svg) < 100_000


@pytest.mark.parametrize("format", chart.FORMATS)
@pytest.mark.parametrize(
    ("levels", "title"),
    [([], ""), ([(0, 1)], "two\nlines\x00\ud800"), ([(0, 1), (10**12, 2**62)], "Ж" * 200)],
    ids=["empty", "one level", "huge"],
)
def test_odd_charts_are_drawn(format, levels, title):
    picture = draw(format, levels, title)
    assert picture.startswith({"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF"}[format])
    if format == "svg":
        assert "Positions" in texts_of(picture)


def test_a_machine_without_fonts_draws_with_pillows_own(monkeypatch):
    monkeypatch.setattr(canvases, "_SYSTEM_FONTS", ("absent.ttf",))
    cache_free = canvases.font_of.__wrapped__
    for module in (canvases, chart):
        monkeypatch.setattr(module, "font_of", cache_free)
    for format in chart.FORMATS:
        assert draw(format, title="Пятнашки")
