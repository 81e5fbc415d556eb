"""Puzzles that are solved without visiting all of their positions."""

import json
import sys
from itertools import pairwise
from random import Random
from typing import Any

import plywave

from bench import QUIETLY, Bench
from measure import measure
from support.executable import PLYWAVE
from support.published import PEG_SOLUTIONS

Stack = tuple[int, ...]


def _solve(bench: Bench, *arguments: str) -> tuple[Any, float]:
    run = measure([PLYWAVE, "solve", *arguments, *QUIETLY], bench.environment)
    return json.loads(run.output), run.wall_seconds


def cube(bench: Bench) -> None:
    """Ten of the positions that are farthest from solved, and ten random ones."""
    table, random, file = plywave.explore("cube2", keep=True), Random(1), bench.folder / "cube.toml"
    texts = [board.to_puzzle() for board in random.sample(list(table.hardest()), 10)]
    turns = [face + how for face in "URF" for how in ("", "2", "'")]
    scrambles = (" ".join(random.choices(turns, k=50)) for _ in range(10))
    texts += (plywave.solve("cube2", scramble=one).start.to_puzzle() for one in scrambles)
    slowest = 0.0
    for number, text in enumerate(texts):
        file.write_text(text)
        job, seconds = _solve(bench, str(file))
        if job["cost"] != (11 if number < 10 else table.hint(text).distance):
            sys.exit(f"WRONG cost for a cube: {job['cost']}")
        slowest = max(slowest, seconds)
    bench.at_most("The slowest of 20 2x2x2 cubes", 2, slowest, " s")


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


def pancakes(bench: Bench) -> None:
    random, file, slowest = Random(1), bench.folder / "stack.toml", 0.0
    for _ in range(10):
        stack = tuple(random.sample(range(1, 31), 30))
        file.write_text(f'kind = "pancake"\nstack = {list(stack)}\n')
        job, seconds = _solve(bench, str(file))
        gaps = _gaps(stack)
        counts = [_ways(stack, gaps, flips) for flips in range(gaps, job["cost"] + 1)]
        if any(counts[:-1]) or counts[-1:] != [int(job["solution_count"])]:
            sys.exit(f"WRONG answer for {stack}")
        slowest = max(slowest, seconds)
    bench.at_most("The slowest of 10 random stacks of 30 pancakes", 10, slowest, " s")


def pegs(bench: Bench) -> None:
    job, seconds = _solve(bench, "peg:english", "--symmetry")
    if int(job["solution_count"]) != PEG_SOLUTIONS:
        sys.exit(f"WRONG count for peg:english: {job['solution_count']}")
    what = f"peg:english with symmetry, in {seconds:.0f} s: stored positions"
    bench.at_most(what, 23_475_688, job["states"], "")
