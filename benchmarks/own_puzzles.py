"""Puzzles that a user writes in Python, and the estimates of those whose size is known."""

import json
import sys

from bench import HERE, PUZZLES, Bench, Entry, explore
from hand_written import build
from support.executable import PLYWAVE

_OTHER_STATES = ("flips_tuple.py", "tiles_text.py", "pieces_classes.py")
_OF_KNOWN_SIZE = (
    *("cube2", "burnt:8", "corners.toml", "pancake:11", "pancake:12", "pancake:13"),
    *("tiles:4x3", "hanoi:4x14", "hanoi:4x15"),
)


def plain_python(bench: Bench) -> None:
    """Only the robots have a target. The others show what states of other types gain."""
    for puzzle in ("robots.py", *_OTHER_STATES):
        peer = Entry(
            puzzle, "Python set", [sys.executable, HERE / "peer_moves.py", PUZZLES / puzzle]
        )
        theirs, ours = bench.race(peer, explore(puzzle))
        if puzzle == "robots.py":
            bench.at_least(f"{puzzle}: speed beside a Python set", 1, theirs.wall / ours.wall)
            bench.at_most(f"{puzzle}: memory beside a Python set", 1, ours.memory / theirs.memory)


def compiled_python(bench: Bench) -> None:
    puzzle = "robots_compiled.py"
    bench.in_turns([PLYWAVE, "check", PUZZLES / puzzle], rounds=1)  # compiles it
    peer = Entry(puzzle, "one-off", [build(bench), "robots", "8", "6"])
    theirs, ours = bench.race(peer, explore(puzzle), rounds=2 * bench.rounds)
    bench.at_least(f"{puzzle}: speed beside the one-off", 1, theirs.wall / ours.wall)


def estimates(bench: Bench) -> None:
    slowest, time_errors, memory_errors = 0.0, [], []
    for puzzle in _OF_KNOWN_SIZE:
        real = explore(puzzle).command
        said, found = bench.in_turns(
            [PLYWAVE, "estimate", real[2], "--workers", "2", "--json"], real
        )
        slowest = max(slowest, said.wall)
        for estimate, job in zip(
            map(json.loads, said.outputs), map(json.loads, found.outputs), strict=True
        ):
            if not estimate["exact"] or int(estimate["states"]) != job["states"]:
                sys.exit(f"WRONG estimate for {puzzle}: {estimate}")
            time_errors.append(_factor(estimate["seconds"], found.wall))
            memory_errors.append(_factor(estimate["memory"], found.memory))
    bench.at_most("The slowest estimate", 5, slowest, " s")
    bench.at_most("Estimated time beside the real one, at worst", 3, max(time_errors))
    bench.at_most("Estimated memory beside the real one, at worst", 3, max(memory_errors))


def _factor(one: float, other: float) -> float:
    return max(one / other, other / one)
