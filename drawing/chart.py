"""The sizes of a job's levels, as a chart."""

import io
import warnings
from collections.abc import Sequence

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from plywave.common.costs import Cost
from plywave.common.locks import fork_safe_lock
from plywave.common.wording import on_one_line

Series = tuple[str, Sequence[tuple[Cost, int]]]  # its label, and each cost's states

FORMATS = ("svg", "png", "pdf")
_INCHES, _DOTS_AN_INCH = (7, 3.4), 150
_TITLE_SIZE = 13
_MOST_DOTS = 39  # a longer series is only a line
_STYLE = {
    "text.parse_math": False,  # a $ in a puzzle's name is only a $
    "svg.fonttype": "none",  # text stays text, so the viewer's fonts give it any script
    "pdf.fonttype": "truetype",
    "axes.prop_cycle": "cycler(color=['#2f6fed', '#e5584f', '#2a9d6f'])",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#dfe4ec",
    "legend.frameon": False,
}
_one_at_a_time = fork_safe_lock()  # Matplotlib's style belongs to the whole process


def render(
    title: str, unit: str, series: Sequence[Series], format: str, counted: str = "Positions"
) -> bytes:
    picture = io.BytesIO()
    # The reset sets a user's own matplotlibrc aside, which may send all text through TeX.
    with _one_at_a_time, style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(_INCHES, _DOTS_AN_INCH, layout="constrained")
        _add_title(figure, title)
        _add_plot(figure, unit, series, counted)
        figure.savefig(picture, format=format)
    return picture.getvalue()


def _add_title(figure: Figure, title: str) -> None:
    """Write the title on one line, in smaller type if it is too wide."""
    text = figure.suptitle(on_one_line(title), fontsize=_TITLE_SIZE)
    room = 0.95 * figure.bbox.width
    text.set_fontsize(_TITLE_SIZE * room / max(room, text.get_window_extent().width))


def _add_plot(figure: Figure, unit: str, series: Sequence[Series], counted: str) -> None:
    axes = figure.add_subplot(xlabel=on_one_line(f"Cost ({unit})"), ylabel=counted)
    for label, levels in series:
        costs, sizes = [float(cost) for cost, _ in levels], [float(size) for _, size in levels]
        axes.plot(costs, sizes, ".-" if len(levels) <= _MOST_DOTS else "-", label=label)
    are_whole = all(cost == int(cost) for _, levels in series for cost, _ in levels)
    for axis, integer in ((axes.xaxis, are_whole), (axes.yaxis, True)):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=integer, min_n_ticks=1))
    axes.yaxis.set_major_formatter(EngFormatter())
    axes.set_ylim(bottom=0)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=len(series), borderaxespad=0)
