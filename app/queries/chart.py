"""The sizes of a job's levels, as a chart."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from plywave.common.costs import Cost

FORMATS = ("svg", "png", "pdf")
Series = tuple[str, Sequence[tuple[Cost, int]]]  # its label, and each cost's states


def render(title: str, unit: str, series: Sequence[Series], format: str) -> bytes:
    style: Any = {"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
    with rc_context(style | {"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name may be in any script
        axes = (figure := Figure((7, 3.4), 150, layout="constrained")).subplots()
        for (label, levels), colour in zip(series, ("#2f6fed", "#e5584f"), strict=False):
            costs, states = [float(cost) for cost, _ in levels], [n for _, n in levels]
            axes.plot(
                costs,
                states,
                "o-" if len(levels) < 40 else "-",
                color=colour,
                label=label,
                markersize=3,
            )
            axes.fill_between(costs, states, color=colour, alpha=0.12, linewidth=0)
        axes.set(title=title, xlabel=f"Cost ({unit})", ylabel="Positions", ylim=(0, None))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(EngFormatter())
        axes.legend(frameon=False)
        figure.savefig(out := io.BytesIO(), format=format)
    return out.getvalue()
