"""The chart of a job's levels, in each format."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from xml.etree import ElementTree

import matplotlib
import pytest
from PIL import Image, ImageOps

from plywave.drawing import chart

BLUE, RED, GREEN = (0x2F, 0x6F, 0xED), (0xE5, 0x58, 0x4F), (0x2A, 0x9D, 0x6F)
HILL = [(0, 1), (1, 1_400_000), (2, 30)]
MARKUP = "<b>&amp; $x$ $\\frac$ (a\\"


def draw(format, levels=HILL, title="Hill"):
    return chart.render(title, "step", [("from the start", levels)], format)


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_an_svg_has_round_ticks_and_keeps_markup_as_text():
    assert texts_of(draw("svg", title=f"{MARKUP} 华容道")) == [
        *("0", "1", "2", "Cost (step)"),
        *("0", "200 k", "400 k", "600 k", "800 k", "1 M", "1.2 M", "1.4 M", "Positions"),
        *("from the start", f"{MARKUP} 华容道"),
    ]


def test_decimal_costs_have_decimal_ticks():
    levels = [(Decimal(tenths) / 10, 1) for tenths in range(7)]
    assert {"0.1", "0.3", "0.6"} < set(texts_of(draw("svg", levels)))


def test_a_png_shows_every_series():
    series = [("start", HILL), ("partial", [(3, 50_000)]), ("goal", [(0, 9), (1, 700_000)])]
    with Image.open(io.BytesIO(chart.render("Hill", "step", series, "png"))) as image:
        assert image.size == (1050, 510)
        plot = image.convert("RGB").crop((0, 100, *image.size))  # below the legend
    assert {BLUE, RED, GREEN} < {colour for _, colour in plot.getcolors(2**20)}


def test_a_long_title_stays_within_the_picture():
    with Image.open(io.BytesIO(draw("png", title="W" * 200))) as image:
        left, _, right, _ = ImageOps.invert(image.convert("L")).crop((0, 0, 1050, 20)).getbbox()
    assert 0 < left < 100
    assert 950 < right < 1050


def test_a_pdf_brings_its_font():
    assert b"/FontFile2" in draw("pdf", title="Café Пятнашки")


def test_a_peak_of_one_level_in_100_000_is_drawn_in_a_small_file():
    levels = [(cost, 1000 if cost == 54_321 else 1) for cost in range(100_000)]
    svg = draw("svg", levels)
    paths = ElementTree.fromstring(svg).findall(".//{*}path[@clip-path]")
    [line] = (path for path in paths if "#2f6fed" in path.get("style"))
    heights = set(map(float, re.findall(r"[ML] \S+ (\S+)", line.get("d"))))
    assert max(heights) - min(heights) > 140
    assert len(svg) < 100_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", chart.FORMATS)
@pytest.mark.parametrize(
    ("levels", "title"),
    [([], ""), ([(0, 1)], "two\nlines\x00\ud800"), ([(0, 1), (10**12, 2**62)], "Ж华" * 100)],
    ids=["empty", "one level", "huge"],
)
def test_odd_charts_are_drawn(format, levels, title):
    picture = draw(format, levels, title)
    assert picture.startswith({"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF"}[format])
    if format == "svg":
        assert "Positions" in texts_of(picture)


def test_threads_draw_alike_and_neither_use_nor_change_the_users_settings():
    alone = draw("png", title=MARKUP)
    with matplotlib.rc_context({"text.usetex": True}), ThreadPoolExecutor(3) as threads:
        assert set(threads.map(lambda _: draw("png", title=MARKUP), range(3))) == {alone}
        assert matplotlib.rcParams["text.usetex"]
        assert matplotlib.rcParams["text.parse_math"]
