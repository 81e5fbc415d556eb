"""A large puzzle of each family with no hand-written program, and blocks beside a Python set."""

import sys
from collections.abc import Mapping
from importlib.resources import files
from string import ascii_letters
from typing import Any

import plywave

from harness import (
    PEERS,
    Bench,
    Command,
    Entry,
    Section,
    Timing,
    check,
    check_levels,
    explore,
    read_levels,
)
from results import Figures, Speed
from support.reference import search
from support.reference_families import Blocks, Gnome, Jugs, River, Rush, Sokoban
from tables import facts, megabytes, seconds, table, times

_TEXT = """
Counting positions, with `explore`. The boards that are not in the catalogue are in
`benchmarks/sections/families.py`, and a plain search confirms their first levels. The GNOME and
Rush Hour boards are explored within a budget. A position of the river has about 100 moves.

$counted

The Python set is `benchmarks/peers/set_of_blocks.py`. It holds tuples, and stops after 2 million
states.

$blocks
"""
_CHECKED_STATES = 30_000
_BLOCKS = ["ABBCK", "ABBCK", "LDDMM", "EFGHN", "E...."]
_CARS = [
    "BBoCoDDo",
    "EooCooFo",
    "EAAooGFo",
    "ooHHoGoo",
    "IooJoKKo",
    "IooJoooL",
    "oMMoNNoL",
    "ooOOooPP",
]
# Those with no one-off and no published levels.
_MODELS: Mapping[str, Any] = {
    "Blocks, by whole moves": Blocks(_BLOCKS, [*["....."] * 3, *["...BB"] * 2], "move"),
    "GNOME Klotski": Gnome(
        ["#######", "#a**ck#", "#a**ck#", "#lddmm#", "#efghn#", "#e    #", "####--#"]
        + ["    .. "] * 2
    ),
    "Rush Hour, 8x8": Rush(_CARS),
    "Sokoban, by moves": Sokoban(
        [
            "#########",
            "#       #",
            "# $ . $ #",
            "# .$#$. #",
            "#  .@.$ #",
            "# $.#$. #",
            "#       #",
            "#########",
        ],
        "move",
    ),
    "Four jugs": Jugs((101, 127, 149, 163), (0, 0, 0, 0), 1),
    "A river with 20 people": River([*ascii_letters[:20]], 2, [*ascii_letters[:20]]),
}
_BUDGETS = {"GNOME Klotski": 20, "Rush Hour, 8x8": 8}  # these would go on for hours


def _explore_model(bench: Bench, name: str) -> Timing:
    (file := bench.folder / "puzzle.json").write_text(_MODELS[name].toml())
    # The last level that the plain search came to may not be whole.
    *expected, _ = search(_MODELS[name], "explore", stop_after=_CHECKED_STATES).levels.values()
    budget = ["--budget", str(_BUDGETS[name])] if name in _BUDGETS else []
    [timing] = bench.in_turns([*explore(str(file)).command, *budget])
    for sizes in map(read_levels, timing.outputs):
        check(sizes[: len(expected)] == expected, f"the levels of {name}: {sizes}")
    check(all(job["status"] == "done" for job in timing.answers), f"{name} did not end")
    return timing._replace(states=sum(sizes))


def _bytes_a_state() -> float:
    reports: list[plywave.Progress] = []
    job = plywave.explore("big-blocks", engine="local", fresh=True, progress=reports.append)
    check_levels("big-blocks", [level.states for level in job.levels])
    # When a level is committed, the store holds it and the one before.
    levels = [report for report in reports if report.phase == "searching" and report.cost > 20]
    return sum(r.memory for r in levels) / sum(r.frontier + r.new_states for r in levels)


def _measure(bench: Bench) -> Figures:
    board = str(files("plywave.puzzles.catalogue") / "big-blocks.toml")
    peer: Command = [sys.executable, PEERS / "set_of_blocks.py", board, "2000000"]
    theirs, ours = bench.race(Entry("big-blocks", peer, whole=False), explore("big-blocks"))
    lead, size = (ours.states / ours.wall) / (theirs.states / theirs.wall), _bytes_a_state()
    bench.at_least("big-blocks: states a second beside a Python set", 40, lead)
    bench.at_most("big-blocks: a stored state", 4, size, " bytes")
    blocks = {
        "big-blocks: states a second beside a Python set": times(lead),
        "big-blocks: a stored state": f"{size:.2f} bytes",
    }
    timings = {"big-blocks": ours}
    timings |= {puzzle: bench.race(explore(puzzle))[0] for puzzle in ("burnt:8", "cube2")}
    timings |= {name: _explore_model(bench, name) for name in _MODELS}
    counted = table(
        ["Puzzle", "Positions", "Time", "CPU", "Memory"],
        (
            [name, one.states, seconds(one.wall), seconds(one.cpu), megabytes(one.memory)]
            for name, one in timings.items()
        ),
    )
    speeds = {name: Speed(one.wall, one.states) for name, one in timings.items()}
    return Figures({"counted": counted, "blocks": facts(blocks)}, speeds)


SECTION = Section("families", "Other families", 100, _TEXT, _measure)
