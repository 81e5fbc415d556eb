"""Each family beside a program in C or C++ that was written for it alone."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from harness import (
    ON_TWO_CORES,
    PUZZLES,
    Bench,
    Command,
    Entry,
    Section,
    Timing,
    check,
    explore,
    version_of,
)
from results import Figures, Speed
from support.executable import PLYWAVE
from tables import table, times

_TEXT = """
Each hand-written program has one thread. For tiles and pancakes it is
`benchmarks/peers/baseline.c`, with one open-addressing hash set. For the others it is in
`benchmarks/peers/one_offs.cpp`, with bitboards and the obvious set. They are built with
`-O3 -march=native`, by $compiler. The boards are in `benchmarks/puzzles/`.

Counting every position, with `explore`:

$counted

Finding the cheapest plans and their number, with `solve`:

$solved

A *Celery* row starts a private Redis and two workers. The others use two threads.
"""
_SPARE_MEGABYTES = 200  # that plywave may take beyond a one-off
Match = tuple[str, Timing, Timing]  # a row's name, the hand-written program's timing, and ours


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads((PUZZLES / name).read_text(encoding="utf-8"))


def _walls(name: str) -> list[str]:
    lines = (PUZZLES / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.startswith("#")]


def _score(bench: Bench, puzzle: str, target: float, theirs: Timing, ours: Timing) -> None:
    bench.at_least(f"{puzzle}: speed beside the one-off", target, theirs.wall / ours.wall)
    beyond = (ours.memory - theirs.memory) / 1e6
    bench.at_most(f"{puzzle}: memory beyond the one-off's", _SPARE_MEGABYTES, beyond, " MB")


def _beside_c(bench: Bench) -> Iterator[Match]:
    for puzzle in ("tiles:4x3", "pancake:11"):
        peer = Entry(puzzle, [bench.compiled("baseline.c"), *re.split("[:x]", puzzle)])
        theirs, local, celery = bench.race(peer, explore(puzzle), explore(puzzle, "celery"))
        bench.at_least(f"{puzzle}: speed beside C", 4, theirs.wall / local.wall)
        bench.at_most(f"{puzzle}: memory beside C", 0.25, local.memory / theirs.memory)
        bench.at_least(f"{puzzle}, Celery: speed beside C", 2, theirs.wall / celery.wall)
        yield puzzle, theirs, local
        yield f"{puzzle}, Celery", theirs, celery


def _beside_one_offs(bench: Bench) -> Iterator[Match]:
    """Most families have a second board, which shows whether a gain holds for the family.

    The one-off for Sokoban holds a level, with one of its side walls, in 64 bits, unchecked.
    """
    for puzzle, arguments, target in (
        ("wide-blocks.toml", ["blocks", *_toml("wide-blocks.toml")["board"].split()], 2.5),
        ("tall-blocks.toml", ["blocks", *_toml("tall-blocks.toml")["board"].split()], 2.5),
        ("peg:english", ["pegs"], 2.5),
        ("storeroom.sok", ["sokoban", *_walls("storeroom.sok")], 4),
        ("cellar.sok", ["sokoban", *_walls("cellar.sok")], 4),
        ("hanoi:4x14", ["hanoi", "14"], 4),
        ("hanoi:4x15", ["hanoi", "15"], 4),
        ("corners.toml", ["corners"], 3),
    ):
        peer = Entry(puzzle, [bench.compiled("one_offs.cpp"), *arguments])
        theirs, ours = bench.race(peer, explore(puzzle))
        _score(bench, puzzle, target, theirs, ours)
        yield puzzle, theirs, ours


def _bridges(bench: Bench) -> Iterator[Match]:
    for puzzle in ("bridge-22.toml", "bridge-close.toml"):
        toys = map(str, _toml(puzzle)["times"].values())
        peer: Command = [bench.compiled("one_offs.cpp"), "bridge", *toys]
        theirs, ours = bench.in_turns(peer, [PLYWAVE, "solve", PUZZLES / puzzle, *ON_TWO_CORES])
        answers = {(job["cost"], int(job["solution_count"])) for job in ours.answers}
        answers.update(map(tuple, theirs.answers))
        check(len(answers) == 1, f"the plans for {puzzle}: {answers}")
        _score(bench, puzzle, 1, theirs, ours)
        yield puzzle, theirs, ours


def _measure(bench: Bench) -> Figures:
    counted, solved = [*_beside_c(bench), *_beside_one_offs(bench)], [*_bridges(bench)]
    titles = ["Hand-written", "plywave", "Speed beside it"]
    blanks = {
        "compiler": version_of("c++", "--version"),
        "counted": table(
            ["Puzzle", "Positions", *titles],
            ([name, b.states, a, b, times(a.wall / b.wall)] for name, a, b in counted),
        ),
        "solved": table(
            ["Puzzle", *titles], ([name, a, b, times(a.wall / b.wall)] for name, a, b in solved)
        ),
    }
    speeds = {
        name: Speed(ours.wall, ours.states or None, theirs.wall)
        for name, theirs, ours in counted + solved
        if "Celery" not in name
    }
    return Figures(blanks, speeds)


SECTION = Section("hand_written", "Beside a hand-written program", 300, _TEXT, _measure)
