"""Pieces go round what is in their way, in SVG and GIF."""

import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

import plywave
from plywave.drawing import svg
from plywave.puzzles.model import scenes

SVG = "{http://www.w3.org/2000/svg}"
BLOCKS = {"kind": "blocks", "board": ["A#.", ".#.", "..."], "goal": ["..A", "...", "..."]}
BEND = "#######\n#@#   #\n# # #$#\n#   #.#\n#######"


def corners_of(group, times):
    """The left, top, right and bottom of a group's first shape at each time, from 0 to 1."""
    x, y, width, height = (
        float(group.find(f"{SVG}rect").get(n)) for n in ("x", "y", "width", "height")
    )
    keys, places = [0], [group.get("transform")[len("translate(") : -1]]
    if (motion := group.find(f"{SVG}animateTransform")) is not None:
        keys, places = (motion.get(name).split(";") for name in ("keyTimes", "values"))
    axes = np.array([place.split() for place in places], float).T
    left, top = (np.interp(times, np.array(keys, float), axis) for axis in axes)
    return left + x, top + y, left + x + width, top + y + height


@pytest.mark.parametrize(
    ("puzzle", "metric"),
    [
        *((BLOCKS, metric) for metric in ("step", "slide", "move")),
        *((level, metric) for level in (BEND, "warehouse") for metric in ("push", "move")),
        ("gatehouse", "move"),
        ("jam", "slide"),
        ("hanoi:3x4", None),
    ],
)
def test_no_piece_of_an_svg_ever_overlaps_a_wall_or_another_piece(puzzle, metric):
    picture = ElementTree.fromstring(plywave.solve(puzzle, metric=metric).solution().to_svg())
    solid = [
        group
        for group in picture.iter(f"{SVG}g")
        if group.get("opacity") or group.find(f"{SVG}rect").get("fill") == "#56637a"
    ]
    times = np.linspace(0, 1, 3000)
    for one, other in combinations([corners_of(group, times) for group in solid], 2):
        if not np.array_equal(one, other):  # two looks of one piece
            across = np.minimum(one[2], other[2]) - np.maximum(one[0], other[0])
            down = np.minimum(one[3], other[3]) - np.maximum(one[1], other[1])
            assert np.minimum(across, down).max() <= 0


def test_an_svg_rests_at_each_position_of_a_long_solution():
    animation = plywave.solve("hanoi:3x11").solution().animation()
    smallest = next(number for number, disc in animation.frames[0].items() if disc.name == "1")
    groups = ElementTree.fromstring(svg.render(animation)).iter(f"{SVG}g")
    group = next(one for one in groups if one.findtext(f"{SVG}text") == "1")
    seconds = float(group.find(f"{SVG}animateTransform").get("dur")[:-1])
    left, top, _, _ = corners_of(group, np.array(svg.moments(animation)) / seconds)
    wanted = np.array([frame[smallest][1:3] for frame in animation.frames]) + 0.05
    assert np.allclose(np.transpose([left, top]), wanted, atol=1e-3)


@pytest.mark.parametrize(
    ("puzzle", "metric", "paint", "width", "squares"),
    [
        (BLOCKS, "move", scenes.RED, 3, "00 10 20 21 22 12 02"),
        (BEND, "push", scenes.colour(0), 7, "11 21 31 32 33 23 13 14 15 25"),
    ],
)
def test_a_gif_shows_each_square_of_a_path(puzzle, metric, paint, width, squares):
    solution = plywave.solve(puzzle, metric=metric).solution()
    gif, seen = Image.open(io.BytesIO(solution.to_gif())), []
    for number in range(gif.n_frames):
        gif.seek(number)
        is_painted = (
            np.abs(np.array(gif.convert("RGB"), int) - ImageColor.getrgb(paint)).max(2) < 20
        )
        middle = np.median(np.argwhere(is_painted), axis=0) * (width + 0.3) / gif.width - 0.15
        seen.append("".join(str(int(n)) for n in middle))
    assert seen == squares.split()


def test_a_gif_has_accented_and_cyrillic_letters():
    """A font that lacks letters draws the same box for each."""

    def gif_with(name):
        return plywave.solve({"kind": "bridge", "times": {name: 1, "b": 2}}).solution().to_gif()

    assert len({gif_with(name) for name in "éőЖя"}) == 4
