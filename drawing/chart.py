"""The sizes of a job's levels, as a chart."""

import math
import re
from collections.abc import Sequence
from itertools import groupby

from plywave.common.costs import Cost
from plywave.drawing.canvases import CANVASES, HEIGHT, INK, TEXT_SIZE, WIDTH, Canvas, Point, font_of

Series = tuple[str, Sequence[tuple[Cost, int]]]  # its label, and each cost's states

_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 486, 50, 207  # the edges of the plot inside the chart
_TITLE_SIZE = 13
_GRID, _SERIES_COLOURS = "#dfe4ec", ("#2f6fed", "#e5584f")
_MOST_DOTS = 39  # a longer series is only a line


def render(
    title: str, unit: str, series: Sequence[Series], format: str, counted: str = "Positions"
) -> bytes:
    canvas = CANVASES[format]()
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
        canvas.line([(x, _BOTTOM), (x, _BOTTOM + 3.5)], INK, width=0.8)
        canvas.text(_tick_label(cost), (x, _BOTTOM + 15), "middle")
    canvas.line([(_LEFT, _BOTTOM), (_RIGHT, _BOTTOM)], INK, width=0.8)
    canvas.text(counted, (10, _TOP - 9), "start")
    _draw_centred(canvas, title, y=20, size=_TITLE_SIZE)
    _draw_centred(canvas, f"Cost ({unit})", y=HEIGHT - 8, size=TEXT_SIZE)

    legend_x = _RIGHT - 100 * len(series)
    for (label, its_levels), colour in zip(series, _SERIES_COLOURS, strict=False):
        _draw_series(canvas, [place(float(cost), states) for cost, states in its_levels], colour)
        canvas.line([(legend_x + 12, _TOP - 12), (legend_x + 28, _TOP - 12)], colour, width=1.5)
        canvas.text(label, (legend_x + 33, _TOP - 9), "start")
        legend_x += 100
    return canvas.to_bytes()


def _draw_series(canvas: Canvas, points: list[Point], colour: str) -> None:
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


def _draw_centred(canvas: Canvas, text: str, y: float, size: float) -> None:
    """Write a user's text on one line, in smaller type if it is too wide for the chart."""
    text = re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)  # XML cannot hold these
    width = size * font_of(100).getlength(text) / 100
    room = WIDTH - 20
    canvas.text(text, (WIDTH / 2, y), "middle", size * room / max(room, width))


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


FORMATS = tuple(CANVASES)
