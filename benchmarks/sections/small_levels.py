"""A folder of small levels under a rules file: by the command, in Python and on a service."""

import csv
import json
import sys
from pathlib import Path
from random import Random

from harness import PEERS, PUZZLES, Bench, Command, Section, check
from results import Figures
from services import running_service
from support.executable import PLYWAVE
from tables import seconds, table
from time_and_memory import measure

_TEXT = """
Solving 40 random levels of `benchmarks/puzzles/barrels.py` as one batch. The peer is
`benchmarks/peers/set_of_levels.py`: a `set` search over the same rules, which also confirms each
cost and count.

$batch

About half a second of each is plywave's start. A [small level](own-puzzles.md#levels) never
reaches a worker, and so takes as long with a service as without.
"""
_RULES, _LEVELS, _SIDE, _ROUNDS = PUZZLES / "barrels.py", 40, 8, 3
_IN_PYTHON = """
import sys, plywave
print("cost,solutions")
for result in plywave.solve_many(sys.argv[2], rules=sys.argv[1]):
    print(result.job.cost, result.job.solution_count, sep=",")
"""


def _write_levels(folder: Path) -> None:
    """Walls stay off the top row and the last column, so that each level has a solution."""
    random, last = Random(1), _SIDE - 1
    inside = [(y, x) for y in range(1, _SIDE) for x in range(last)]
    for number in range(_LEVELS):
        marks = dict(zip(random.sample(inside, 16), "#" * 6 + "o" * 10, strict=True))
        marks |= {(0, 0): "@", (last, last): "X"}
        rows = ("".join(marks.get((y, x), ".") for x in range(_SIDE)) for y in range(_SIDE))
        (folder / f"{number:02}.txt").write_text("\n".join(rows) + "\n")


def _quickest(command: Command) -> tuple[float, float, str]:
    runs = [measure(command) for _ in range(_ROUNDS)]
    best = min(runs, key=lambda run: run.wall_seconds)
    return best.wall_seconds, best.cpu_seconds, best.output


def _measure(bench: Bench) -> Figures:
    (folder := bench.folder / "small-levels").mkdir()
    _write_levels(folder)
    plain, plain_cpu, output = _quickest(
        [sys.executable, PEERS / "set_of_levels.py", _RULES, folder]
    )
    arguments: Command = [folder, "--rules", _RULES, "--quiet", "--csv"]
    timings = {
        "`solve`": _quickest([PLYWAVE, "solve", *arguments]),
        "`solve_many`": _quickest([sys.executable, "-c", _IN_PYTHON, _RULES, folder]),
    }
    with running_service(settings={"PLYWAVE_PUZZLE_PATH": str(_RULES)}):
        timings["`submit`, to a service"] = _quickest([PLYWAVE, "submit", *arguments])
    rows = [["The peer", seconds(plain), seconds(plain_cpu)]]
    for way, (wall, cpu, printed) in timings.items():
        jobs = csv.DictReader(printed.splitlines())
        found = [[int(job["cost"]), int(job["solutions"])] for job in jobs]
        check(found == json.loads(output), f"the costs and counts of the levels, by {way}")
        what = f"{_LEVELS} small levels, by {way}: time beside 1.5 Python sets and a second"
        bench.at_most(what, 1, wall / (1.5 * plain + 1))
        rows.append([way, seconds(wall), seconds(cpu)])
    return Figures({"batch": table(["Way", "Time", "CPU"], rows)})


SECTION = Section("small_levels", "Small levels", 25, _TEXT, _measure)
