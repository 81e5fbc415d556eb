"""Jobs whose time is mostly not the search: one small puzzle, and a batch of them."""

import csv
import json
import os
from unittest.mock import patch

from harness import ON_TWO_CORES, Bench, Section, check, explore
from results import Figures
from rush_boards import solvable_boards
from support.executable import PLYWAVE
from tables import facts, seconds, table, times
from time_and_memory import measure

_TEXT = """
$single

pancake:14 has partitions and pancake:15 is too large for any, so the last row shows what they cost
a short search.

A batch of 1,000 random Rush Hour boards, whose costs a plain search confirms:

$batch

A small job's time is spread thinly over Python: reading the board, a few calls for each level, and
its rows in SQL. JSON adds the levels, and the walk of a solution by the plain rules.
"""


def _single(bench: Bench) -> str:
    command, new = [PLYWAVE, "solve", "klotski", *ON_TWO_CORES], bench.folder / "first-run"
    with patch.dict(os.environ, NUMBA_CACHE_DIR=f"{new}/cache", PLYWAVE_HOME=f"{new}/home"):
        first = measure(command)
    check(any((new / "cache").iterdir()), "the first run compiled nothing")
    [warm] = bench.in_turns(command)
    for job in [json.loads(first.output), *warm.answers]:
        check(int(job["solution_count"]) == 274_176_000, "the count for Klotski")
    commands = ([*explore(f"pancake:{size}").command, "--budget", "5"] for size in (14, 15))
    smaller, larger = bench.in_turns(*commands)
    figures = {}
    for what, target, taken in (
        ("`solve klotski`, the first run ever, which compiles", 15, first.wall_seconds),
        ("`solve klotski`", 1, warm.wall),
    ):
        bench.at_most(what, target, taken, " s")
        figures[what] = seconds(taken)
    what = "Five levels of pancake:14: time beside pancake:15"
    bench.at_most(what, 1.1, smaller.wall / larger.wall)
    return facts(figures | {what: times(smaller.wall / larger.wall)})


def _batch(bench: Bench) -> str:
    file, costs = solvable_boards(bench.folder)
    options = ["--workers", "2", "--fresh", "--quiet"]
    as_table, as_json = bench.in_turns(
        *([PLYWAVE, "solve", file, *options, form] for form in ("--csv", "--json"))
    )
    tables = (csv.DictReader(output.splitlines()) for output in as_table.outputs)
    for jobs in [*tables, *as_json.answers]:
        check([int(job["cost"]) for job in jobs] == costs, "the costs in the batch")
    bench.at_most("1,000 solvable Rush Hour boards, as one batch", 30, as_json.wall, " s")
    timings = {"A table, `--csv`": as_table, "`--json`": as_json}
    rows = ([name, seconds(one.wall), seconds(one.cpu)] for name, one in timings.items())
    return table(["Output", "Time", "CPU"], rows)


def _measure(bench: Bench) -> Figures:
    return Figures({"single": _single(bench), "batch": _batch(bench)})


SECTION = Section("small_jobs", "Small jobs", 60, _TEXT, _measure)
