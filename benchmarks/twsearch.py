"""Give a permutation puzzle to twsearch."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import plywave

_FOUND = re.compile(r"Found (\d+) solutions? max depth (\d+) .* in (\S+) rate")
_FILLED = re.compile(r"^Filling .* in (\S+) rate", re.MULTILINE)


def write_tws(source: str | Path, file: Path, moves: Sequence[str] = ()) -> Path:
    """The puzzle in twsearch's notation. Its pieces must be distinct, and in their goal.

    Each stretch of places with the same orientations is a set.
    """
    puzzle: Any = plywave.explore(source, budget=0).stored.puzzle.fields()
    places = range(len(puzzle["goal"]))
    sets = [
        (count, list(own)) for count, own in groupby(places, puzzle["orientations"].__getitem__)
    ]

    def block(title: str, sources: Sequence[int], twists: Sequence[int]) -> Iterable[str]:
        yield title
        for number, (count, own) in enumerate(sets):
            yield f"SET{number}"
            yield " ".join(str(sources[at] - own[0] + 1) for at in own)
            # Its twists go by the place that a piece leaves, and ours by the one that it reaches.
            yield " ".join(str(twists[sources.index(at)] % count) for at in own)
        yield "End"

    lines = ["Name Puzzle", *(f"Set SET{n} {len(own)} {k}" for n, (k, own) in enumerate(sets))]
    lines += block("Solved", places, [0] * len(places))
    for name in moves or puzzle["generators"]:
        move = puzzle["generators"][name]
        move = move if isinstance(move, dict) else {"permutation": move, "twist": [0] * len(places)}
        lines += block(f"Move {name}", move["permutation"], move["twist"])
    file.write_text("\n".join([*lines, ""]))
    return file


def own_cube(program: Path) -> Path:
    """The cube among twsearch's samples that has rotations, which make it far faster."""
    return program.parents[2] / "samples" / "symm" / "3x3x3.tws"


class Solved(NamedTuple):
    cost: int
    solutions: int  # with moves that commute in one order only
    seconds: float  # of the search alone


class Run(NamedTuple):
    tables_seconds: float
    solved: list[Solved]


def solve_all(
    program: Path, file: Path, scrambles: Sequence[str], *options: str, seconds: float | None = None
) -> Run:
    """Every shortest solution, with two threads and 2 GiB, by twsearch's own clock.

    It fills its table as a search needs it. That time is counted apart, but a search is slower
    while the table is small. So unless there is just one, the first is solved once beforehand.
    """
    command = [
        str(program),
        "--alloptimal",
        "--nowrite",
        "-M",
        "2048",
        "-t",
        "2",
        "-s",
        *options,
        str(file),
    ]
    warming = scrambles[:1] if scrambles[1:] else []
    lines = "".join(f"{one}\n" for one in [*warming, *scrambles])
    _, *searches = (
        output := subprocess.check_output(command, input=lines, text=True, timeout=seconds)
    ).split("Solving")
    solved = []
    for search in searches[len(warming) :]:
        [(count, cost, taken)] = _FOUND.findall(search)
        solved.append(Solved(int(cost), int(count), float(taken) - _filling(search)))
    return Run(_filling(output), solved)


def _filling(output: str) -> float:
    return sum(map(float, _FILLED.findall(output)))
