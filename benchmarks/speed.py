"""Run plywave beside its peers, check every answer, and print the figures as Markdown.

Exits with 1 if an answer is wrong or a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import designs

import commands
import families
import hand_written
import load
import outages
import own_puzzles
import peers
import queries
import release
import scale
import scale_out
import searches
from bench import HERE, Bench, print_table
from measure import measure
from support.executable import PLYWAVE
from support.servers import MissingError

SECTIONS = {
    section.__name__: section
    for section in (
        *(hand_written.one_offs, hand_written.bridge, hand_written.solving, hand_written.sparse),
        *(peers.twsearch, peers.rush, release.release, release.small_jobs),
        *(commands.c, commands.cayleypy, commands.blocks, commands.start, scale.latency),
        *(commands.cores, commands.growth, scale.parts, scale.archive),
        *(families.batch, families.answers, families.plugin),
        *(own_puzzles.plain_python, own_puzzles.compiled_python, own_puzzles.estimates),
        *(searches.cube, searches.pancakes, searches.pegs, queries.queries, load.load),
        *(load.slow_requests, outages.outages, designs.designing),
        *(scale_out.engines, scale_out.pancakes_14, scale_out.hanoi_16, scale_out.simulated),
    )
}
_PATHS = {
    "cayleypy": "a Python that has CayleyPy, if this one has not",
    "twsearch": "the C++ build of cubing/twsearch",
    "rush": "cmd/solve of fogleman/rush, built",
    "release": "a Python that has release 06579b3 of plywave",
    "collections": "the folder that published_puzzles.py takes",
}


def _warm_up(bench: Bench) -> None:
    """Fill the compile cache, and make the database."""
    subprocess.run(
        [sys.executable, "-m", "support.kernels"], cwd=HERE, check=True, stdout=sys.stderr
    )
    measure([PLYWAVE, "solve", "klotski", "--quiet"], bench.environment)


def _plot(bench: Bench, file: Path) -> None:
    import matplotlib.pyplot as plt

    shown = {
        f"{puzzle}  {solver}": run.states / run.wall
        for (puzzle, solver), run in sorted(bench.results.items(), key=lambda item: item[0][0])
        if run.states and puzzle != "pancake:8" and ", 1" not in solver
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
    for option, meaning in _PATHS.items():
        parser.add_argument(f"--{option}", type=Path, help=meaning)
    parser.add_argument("--plot", type=Path, help="an SVG file to write; needs matplotlib")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("PLYWAVE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.rounds, {name: vars(options)[name] for name in _PATHS})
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
                f"{r.states:,}" if r.states else "",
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
