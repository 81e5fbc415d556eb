"""Each family beside a program that was written for it alone: `one_offs.cpp`."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from bench import (
    HERE,
    PUZZLES,
    QUIETLY,
    Bench,
    Command,
    Entry,
    Result,
    check_levels,
    explore,
    read_levels,
)
from support.executable import PLYWAVE
from support.published import PEG_SOLUTIONS

_SPARE_MEGABYTES = 200  # that plywave may take beyond the one-off


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads((PUZZLES / name).read_text(encoding="utf-8"))


def _walls(name: str) -> list[str]:
    lines = (PUZZLES / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.startswith("#")]


def build(bench: Bench) -> Path:
    if not (program := bench.folder / "one_offs").exists():
        source = HERE / "one_offs.cpp"
        subprocess.run(["c++", "-O3", "-march=native", "-o", program, source], check=True)
    return program


def _score(bench: Bench, puzzle: str, target: float, theirs: Result, ours: Result) -> None:
    bench.at_least(f"{puzzle}: speed beside the one-off", target, theirs.wall / ours.wall)
    beyond = (ours.memory - theirs.memory) / 1e6
    bench.at_most(f"{puzzle}: memory beyond the one-off's", _SPARE_MEGABYTES, beyond, " MB")


def one_offs(bench: Bench) -> None:
    """Most families have a second board, which shows whether a gain holds for the family.

    The one-off for Sokoban holds a level, with one of its side walls, in 64 bits, unchecked.
    """
    program = build(bench)
    for puzzle, arguments, target in (
        ("wide-blocks.toml", ["blocks", *_toml("wide-blocks.toml")["board"].split()], 2.5),
        ("tall-blocks.toml", ["blocks", *_toml("tall-blocks.toml")["board"].split()], 2.5),
        ("peg:english", ["pegs"], 2.5),
        ("storeroom.sok", ["sokoban", *_walls("storeroom.sok")], 2),
        ("cellar.sok", ["sokoban", *_walls("cellar.sok")], 2),
        ("hanoi:4x14", ["hanoi", "14"], 2),
        ("hanoi:4x15", ["hanoi", "15"], 2),
        ("corners.toml", ["corners"], 3),
    ):
        peer = Entry(puzzle, "one-off", [program, *arguments])
        _score(bench, puzzle, target, *bench.race(peer, explore(puzzle)))


def bridge(bench: Bench) -> None:
    for puzzle in ("bridge-22.toml", "bridge-close.toml"):
        peer: Command = [build(bench), "bridge", *map(str, _toml(puzzle)["times"].values())]
        theirs, ours = bench.in_turns(peer, [PLYWAVE, "solve", PUZZLES / puzzle, *QUIETLY])
        answers = {tuple(json.loads(output)) for output in theirs.outputs}
        answers |= {(j["cost"], int(j["solution_count"])) for j in map(json.loads, ours.outputs)}
        if len(answers) != 1:
            sys.exit(f"WRONG answer for {puzzle}: {answers}")
        bench.results |= {(puzzle, "one-off"): theirs, (puzzle, "local, 2, solved"): ours}
        _score(bench, puzzle, 1, theirs, ours)


def solving(bench: Bench) -> None:
    """Solving keeps every level, and then counts the solutions backwards."""
    command = [PLYWAVE, "solve", "peg:english", *QUIETLY]
    explored, solved, plainly = bench.in_turns(
        explore("peg:english").command, command, [*command, "--strategy", "bfs"]
    )
    for output in explored.outputs + plainly.outputs:  # the levels of `auto` count classes
        check_levels("peg:english", read_levels(output))
    for job in map(json.loads, solved.outputs + plainly.outputs):
        if (job["cost"], int(job["solution_count"])) != (31, PEG_SOLUTIONS):
            sys.exit(f"WRONG count for peg:english: {job['solution_count']}")
    bench.results["peg:english", "local, 2, solved"] = solved
    bench.results["peg:english", "local, 2, solved by bfs"] = plainly
    bench.at_most("peg:english: solving beside exploring", 1.3, solved.wall / explored.wall)


def sparse(bench: Bench) -> None:
    """A few levels of a puzzle that has partitions, beside those of one too large for any."""
    commands = ([*explore(f"pancake:{size}").command, "--budget", "5"] for size in (14, 15))
    smaller, larger = bench.in_turns(*commands, rounds=5 * bench.rounds)
    what = "Five levels of pancake:14: time beside pancake:15"
    bench.at_most(what, 1.1, smaller.wall / larger.wall)
