"""The fastest public programs for two families. They are built elsewhere, and given by path."""

import json
import re
import sys
import tomllib

from bench import PUZZLES, QUIETLY, Bench, Command, Entry, explore
from rush_boards import solvable_boards
from support.executable import PLYWAVE


def _as_tws(text: str) -> str:
    """A permutation puzzle in twsearch's notation, which counts places from 1."""
    puzzle = tomllib.loads(text)
    size = len(puzzle["goal"])

    def block(title: str, sources: list[int], twists: list[int]) -> str:
        rows = (" ".join(map(str, row)) for row in ([at + 1 for at in sources], twists))
        return "\n".join([title, "PIECE", *rows, "End\n"])

    blocks = [f"Name Puzzle\nSet PIECE {size} {puzzle['orientations']}\n"]
    blocks.append(block("Solved", list(range(size)), [0] * size))
    for name, move in puzzle["generators"].items():
        move = move if isinstance(move, dict) else {"permutation": move, "twist": [0] * size}
        sources = move["permutation"]
        # Its twists go by the place that a piece leaves, and ours by the one that it reaches.
        twists = [move["twist"][sources.index(at)] for at in range(size)]
        blocks.append(block(f"Move {name}", sources, twists))
    return "\n".join(blocks)


def _levels_of_twsearch(output: str) -> list[int]:
    return [int(size) for size in re.findall(r"^Dist \d+ cnt ([1-9]\d*)", output, re.MULTILINE)]


def twsearch(bench: Bench) -> None:
    file = bench.folder / "corners.tws"
    file.write_text(_as_tws((PUZZLES / "corners.toml").read_text(encoding="utf-8")))
    command: Command = [bench.given("twsearch"), "-g", "-t", "2", file]
    peer = Entry("corners.toml", "twsearch", command, read=_levels_of_twsearch)
    theirs, ours = bench.race(peer, explore("corners.toml"))
    bench.at_least("corners.toml: speed beside twsearch", 1, theirs.wall / ours.wall)


def rush(bench: Bench) -> None:
    """Its `solve` takes one board, so xargs starts it for each."""
    file, costs = solvable_boards(bench.folder)
    peer: Command = ["xargs", "-a", file, "-n", "1", bench.given("rush")]
    theirs, ours = bench.in_turns(peer, [PLYWAVE, "solve", file, *QUIETLY])
    answers = [[int(n) for n in re.findall(r"\] (\d+)", output)] for output in theirs.outputs]
    answers += ([job["cost"] for job in json.loads(output)] for output in ours.outputs)
    if any(answer != costs for answer in answers):
        sys.exit("WRONG costs in the batch")
    what = f"1,000 Rush Hour boards, in {ours.wall:.1f} s: CPU beside fogleman/rush"
    bench.at_most(what, 1.75, ours.cpu / theirs.cpu)
