"""Two public solvers, each for one family. They are built elsewhere, and given by path."""

import re

from harness import ON_TWO_CORES, PUZZLES, Bench, Command, Entry, Section, Timing, check, explore
from results import Figures
from rush_boards import solvable_boards
from support.executable import PLYWAVE
from tables import seconds, table, times
from twsearch import write_tws

_TEXT = """
These are two public solvers, each made for one family. twsearch is given two threads, and its CPU
time shows how many it used. The `solve` of fogleman/rush takes one board, so it is started once for
each.

$programs
"""


def _levels_of_twsearch(output: str) -> list[int]:
    return [int(size) for size in re.findall(r"^Dist \d+ cnt ([1-9]\d*)", output, re.MULTILINE)]


def _twsearch(bench: Bench) -> list[Timing]:
    file = write_tws(PUZZLES / "corners.toml", bench.folder / "corners.tws")
    command: Command = [bench.given("twsearch"), "-g", "-t", "2", file]
    peer = Entry("corners.toml", command, read=_levels_of_twsearch)
    theirs, ours = bench.race(peer, explore("corners.toml"))
    bench.at_least("corners.toml: speed beside twsearch", 1, theirs.wall / ours.wall)
    return [theirs, ours]


def _rush(bench: Bench) -> list[Timing]:
    program = bench.given("rush")
    file, costs = solvable_boards(bench.folder)
    peer: Command = ["xargs", "-a", file, "-n", "1", program]
    theirs, ours = bench.in_turns(peer, [PLYWAVE, "solve", file, *ON_TWO_CORES])
    answers = [[int(n) for n in re.findall(r"\] (\d+)", output)] for output in theirs.outputs]
    answers += ([job["cost"] for job in jobs] for jobs in ours.answers)
    check(all(answer == costs for answer in answers), "the costs in the batch")
    bench.at_most("1,000 Rush Hour boards: CPU beside fogleman/rush", 1.75, ours.cpu / theirs.cpu)
    return [theirs, ours]


def _measure(bench: Bench) -> Figures:
    matches = {
        ("twsearch", "Count the positions of corners.toml"): _twsearch(bench),
        ("fogleman/rush", "Solve 1,000 Rush Hour boards"): _rush(bench),
    }
    rows = (
        [*names, peer, seconds(peer.cpu), times(peer.wall / ours.wall), times(ours.cpu / peer.cpu)]
        for names, (peer, ours) in matches.items()
    )
    titles = [
        "Program",
        "Task",
        "It takes",
        "Its CPU",
        "plywave's speed beside it",
        "plywave's CPU beside it",
    ]
    return Figures({"programs": table(titles, rows, text_columns=2)})


SECTION = Section("other_programs", "Beside twsearch and fogleman/rush", 30, _TEXT, _measure)
