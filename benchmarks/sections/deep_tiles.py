"""The 24-puzzle by `deep`."""

import json
import subprocess

from harness import ON_TWO_CORES, Bench, Section, check
from results import Figures, Speed
from sections.deep_cube import no_tables
from support.executable import PLYWAVE
from tables import megabytes, seconds, table, times
from time_and_memory import measure

_TEXT = """
Every shortest solution of the ten easiest 24-puzzles of Korf and Felner (2002), which all have
their published costs. On two, `benchmarks/peers/deep_one_offs.cpp` confirms the count. Its time
is that of its search alone, with one thread. plywave's is the whole command's, with its tables
cached. Building those takes $building, and $memory of memory.

$boards
"""
_BY_HAND = (25, 40)


def _measure(bench: Bench) -> Figures:
    listed = json.loads((bench.given("collections") / "korf_felner_24.json").read_bytes())
    easiest = sorted(listed["instances"], key=lambda one: one["nodes_6666"])[:10]
    boards = {one["n"]: " ".join(map(str, one["tiles"])) for one in easiest}
    commands = {
        n: [PLYWAVE, "solve", board, "--goal", "hole-first", *ON_TWO_CORES]
        for n, board in boards.items()
    }
    with no_tables(bench):
        cold = measure(commands[_BY_HAND[0]])
        runs = {n: measure(command) for n, command in commands.items()}
    program = bench.compiled("deep_one_offs.cpp")
    lines = subprocess.check_output(
        [program, "tiles", *map(boards.__getitem__, _BY_HAND)]
    ).splitlines()
    by_hand, rows = dict(zip(_BY_HAND, map(json.loads, lines), strict=True)), []
    for one in easiest:
        n, run = one["n"], runs[one["n"]]
        job, beside = json.loads(run.output), ["", ""]
        check(job["cost"] == one["cost"], f"the cost of number {n}")
        if n in by_hand:
            _, count, taken = by_hand[n]
            check(job["solution_count"] == str(count), f"the count of number {n}")
            speed = taken / run.wall_seconds
            bench.at_least(f"24-puzzle {n}: speed beside the hand-written one", 4, speed)
            beside = [seconds(taken), times(speed)]
        rows.append(
            [n, job["cost"], int(job["solution_count"]), seconds(run.wall_seconds), *beside]
        )
    titles = ["Number", "Moves", "Solutions", "plywave", "Hand-written", "Speed beside it"]
    warm = runs[_BY_HAND[0]].wall_seconds
    blanks = {
        "boards": table(titles, rows),
        "building": seconds(cold.wall_seconds - warm),
        "memory": megabytes(cold.peak_bytes),
    }
    return Figures(blanks, {"24-puzzle": Speed(warm, None, by_hand[_BY_HAND[0]][2])})


SECTION = Section("deep_tiles", "The 24-puzzle", 700, _TEXT, _measure)
