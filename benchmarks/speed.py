"""Run plywave beside its peers, check every answer, and print the figures as Markdown.

Exits with 1 if an answer is wrong or a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import commands
import families
import load
import outages
import queries
import scale
import searches
from bench import Bench, explore, print_table
from measure import measure
from support.executable import PLYWAVE
from support.servers import MissingError

SECTIONS = {
    section.__name__: section
    for section in (
        *(commands.c, commands.cayleypy, commands.blocks, commands.start, scale.latency),
        *(commands.cores, commands.growth, scale.parts, scale.archive),
        *(families.batch, families.answers, families.plugin),
        *(searches.cube, searches.pancakes, searches.pegs, queries.queries, load.load),
        *(load.slow_requests, outages.outages),
    )
}


def _warm_up(bench: Bench) -> None:
    """Fill the compile cache."""
    for entry in (explore("pancake:10"), explore("big-blocks"), bench.solve("pancake:11")):
        measure(entry.command, bench.environment)
    for puzzle in ("klotski", "eight", "jam", "rings", "peg:triangle"):
        measure([PLYWAVE, "solve", puzzle, "--quiet"], bench.environment)
    for options in (["breakfast", "--strategy", "bounded"], ["peg:triangle", "--symmetry"]):
        measure([PLYWAVE, "solve", *options, "--quiet"], bench.environment)


def _plot(bench: Bench, file: Path) -> None:
    import matplotlib.pyplot as plt

    shown = {
        f"{puzzle}  {solver}": run.states / run.wall
        for (puzzle, solver), run in sorted(bench.results.items(), key=lambda item: item[0][0])
        if puzzle != "pancake:8" and ", 1" not in solver
    }
    ours = ["local" in label or "celery" in label for label in shown]
    plt.rcParams |= {"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
    _, axes = plt.subplots(figsize=(8, 0.3 * len(shown) + 1), layout="constrained")
    colours = ["#1f6feb" if mine else "#9aa4b2" for mine in ours]
    axes.scatter(list(shown.values()), list(shown), c=colours, s=70, zorder=2)
    for label, rate in shown.items():
        axes.annotate(f"{rate / 1e6:.3g} M", (rate, label), (8, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="States a second, whole command (plywave in blue)")
    axes.margins(x=0.12)
    axes.grid(axis="y", color="#eee")
    axes.invert_yaxis()
    plt.savefig(file, metadata={"Date": None})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 21), metavar="N")
    parser.add_argument("--cayleypy", default=sys.executable, help="a Python that has CayleyPy")
    parser.add_argument("--plot", type=Path, help="an SVG file to write; needs matplotlib")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("PLYWAVE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.rounds, options.cayleypy)
        os.environ.update(bench.environment)
        _warm_up(bench)
        for name in options.only:
            try:
                SECTIONS[name](bench)
            except MissingError as error:
                bench.targets.append((name, "", "", str(error)))
            except (SystemExit, subprocess.CalledProcessError) as error:
                bench.targets.append((name, "", str(error), "MISSED"))
    print_table(
        ["Puzzle", "Solver", "States", "Wall", "CPU", "Memory"],
        *(
            [
                *key,
                f"{r.states:,}",
                f"{r.wall:.2f} s",
                f"{r.cpu:.1f} s",
                f"{r.memory / 1e6:,.0f} MB",
            ]
            for key, r in sorted(bench.results.items(), key=lambda item: item[0][0])
        ),
    )
    print_table(["What", "Target", "Measured", ""], *bench.targets)
    if options.plot:
        _plot(bench, options.plot)
    return any(verdict == "MISSED" for *_, verdict in bench.targets)


if __name__ == "__main__":
    sys.exit(main())
