"""Puzzles that are solved without visiting all of their positions."""

import json
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import plywave

from harness import ON_TWO_CORES, Bench, Section, check, check_levels, explore, read_levels
from results import Figures
from support.executable import PLYWAVE
from support.published import PEG_SOLUTIONS
from tables import facts, megabytes, seconds, table, times
from time_and_memory import measure

_TEXT = """
Solving with the [strategy](strategies.md) that `auto` chooses. The cubes' costs are held against a
table of all their positions, and the pancakes' costs and counts against a plain depth-first search.

$slowest

English peg solitaire is solved with the published count of its solutions, $solutions. That keeps
every level, and then counts backwards from sorted layers. Symmetry, which `auto` uses here, stores
fewer positions but cannot use partitions.

$pegs
"""
Stack = tuple[int, ...]


def _solve_once(file: Path) -> tuple[Any, float]:
    run = measure([PLYWAVE, "solve", file, *ON_TWO_CORES])
    return json.loads(run.output), run.wall_seconds


def _slowest_cube(bench: Bench) -> float:
    """Ten of the positions that are farthest from solved, and ten random ones."""
    kept, random, file = plywave.explore("cube2", keep=True), Random(1), bench.folder / "cube.toml"
    texts = [board.to_puzzle() for board in random.sample(list(kept.hardest()), 10)]
    turns = [face + how for face in "URF" for how in ("", "2", "'")]
    scrambles = (" ".join(random.choices(turns, k=50)) for _ in range(10))
    texts += (plywave.solve("cube2", scramble=one).start.to_puzzle() for one in scrambles)
    slowest = 0.0
    for number, text in enumerate(texts):
        file.write_text(text)
        job, taken = _solve_once(file)
        check(job["cost"] == (11 if number < 10 else kept.hint(text).distance), f"the cube {text}")
        slowest = max(slowest, taken)
    return slowest


def _gaps(stack: Stack) -> int:
    return sum(abs(a - b) > 1 for a, b in pairwise((*stack, len(stack) + 1)))


def _ways(stack: Stack, gaps: int, flips: int, last: int = 0) -> int:
    """A plain depth-first count of the solutions with that many flips."""
    if not flips:
        return 1
    found, plate = 0, (*stack, len(stack) + 1)
    for top in range(2, len(stack) + 1):
        after = gaps - (abs(plate[top - 1] - plate[top]) > 1) + (abs(plate[0] - plate[top]) > 1)
        if after < flips and top != last:
            found += _ways(stack[:top][::-1] + stack[top:], after, flips - 1, top)
    return found


def _slowest_stack(bench: Bench) -> float:
    random, file, slowest = Random(1), bench.folder / "stack.toml", 0.0
    for _ in range(10):
        stack = tuple(random.sample(range(1, 31), 30))
        file.write_text(f'kind = "pancake"\nstack = {list(stack)}\n')
        job, taken = _solve_once(file)
        gaps = _gaps(stack)
        counts = [_ways(stack, gaps, flips) for flips in range(gaps, job["cost"] + 1)]
        is_right = not any(counts[:-1]) and counts[-1:] == [int(job["solution_count"])]
        check(is_right, f"the stack {stack}")
        slowest = max(slowest, taken)
    return slowest


def _pegs(bench: Bench) -> str:
    ways = ("solve", "solve --symmetry", "solve --strategy bfs")
    commands = ([PLYWAVE, *way.split(), "peg:english", *ON_TWO_CORES] for way in ways)
    explored, *timings = bench.in_turns(explore("peg:english").command, *commands)
    by_auto, by_symmetry, by_bfs = timings
    for output in explored.outputs + by_bfs.outputs:  # with symmetry, levels count classes
        check_levels("peg:english", read_levels(output))
    rows = []
    for way, one in zip(ways, timings, strict=True):
        for job in one.answers:
            check((job["cost"], int(job["solution_count"])) == (31, PEG_SOLUTIONS), f"pegs: {way}")
        beside = times(one.wall / explored.wall)
        rows.append([f"`{way}`", job["states"], seconds(one.wall), beside, megabytes(one.memory)])
    bench.at_most("peg:english: solving beside exploring", 1.3, by_auto.wall / explored.wall)
    stored = by_symmetry.answers[0]["states"]
    bench.at_most("peg:english with symmetry: stored positions", 23_475_688, stored, "")
    return table(["peg:english", "Stored positions", "Time", "Beside `explore`", "Memory"], rows)


def _measure(bench: Bench) -> Figures:
    slowest = {}
    for what, target, taken in (
        (
            "The slowest of 20 2x2x2 cubes, ten of them 11 moves from solved",
            2,
            _slowest_cube(bench),
        ),
        ("The slowest of 10 random stacks of 30 pancakes", 10, _slowest_stack(bench)),
    ):
        bench.at_most(what, target, taken, " s")
        slowest[what] = seconds(taken)
    solutions = f"{PEG_SOLUTIONS:,}"
    return Figures({"slowest": facts(slowest), "solutions": solutions, "pegs": _pegs(bench)})


SECTION = Section("searching_less", "Searching less", 80, _TEXT, _measure)
