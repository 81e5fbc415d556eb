"""The chart at the top of docs/benchmarks.md: how fast each puzzle's positions are counted."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from results import Speed


@matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "the same ids in every run"})
def draw(speeds: Mapping[str, Speed], file: Path) -> None:
    ours = {name: one.states / one.seconds for name, one in speeds.items() if one.states}
    ours = dict(sorted(ours.items(), key=lambda item: item[1]))
    theirs = {
        name: one.states / one.hand_written_seconds
        for name, one in speeds.items()
        if one.states and one.hand_written_seconds
    }
    figure = Figure(figsize=(8, 0.3 * len(ours) + 1.2), layout="constrained")
    axes = figure.subplots()
    for label, rates, colour, layer in (
        ("plywave, on two cores", ours, "#1f6feb", 3),
        ("Hand-written C or C++, one thread", theirs, "#9aa4b2", 2),
    ):
        axes.scatter(list(rates.values()), list(rates), s=70, c=colour, label=label, zorder=layer)
    axes.set(xscale="log", xlabel="Positions counted in a second, by the whole command")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#eee")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(file, metadata={"Date": None, "Creator": None})
