"""Other permutation puzzles by `deep`, beside twsearch."""

import json
from random import Random
from statistics import mean
from subprocess import TimeoutExpired
from typing import NamedTuple

from harness import ON_TWO_CORES, Bench, Command, Section, check
from results import Figures
from sections.deep_cube import no_tables
from support.executable import PLYWAVE
from tables import seconds, table, times
from time_and_memory import measure
from twsearch import own_cube, solve_all, write_tws

_TEXT = """
Every shortest solution of random positions, whose costs twsearch confirms if it ends in three
minutes. Both have two threads and 2 GiB.
twsearch's times are by its own clock, and leave out its start. plywave's are the whole
command's, with its tables cached; that includes about half a second to start. The tables are as
large as each program finds worth building for these positions.

$puzzles
"""
_PATIENCE = 180  # seconds, for all of twsearch's work on one puzzle


class _Puzzle(NamedTuple):
    source: str
    generators: str  # those that twsearch is given; it adds their inverses
    positions: int
    ours: tuple[str, ...] = ()
    theirs: tuple[str, ...] = ()


_THREE_FACES = "--moves", "U,R,F"
_PUZZLES = {
    "TopSpin of 16": _Puzzle("topspin:16x4", "LX", 5, theirs=("-q",)),
    "TopSpin of 18": _Puzzle("topspin:18x4", "LX", 1, theirs=("-q",)),
    "The cube by U, R and F": _Puzzle(
        "cube3", "URF", 3, ("--moves", "U,R,F"), ("--moves", "U,R,F")
    ),
}


def _row(bench: Bench, name: str, puzzle: _Puzzle) -> list[object]:
    random = Random(1)
    scrambles = [
        " ".join(random.choices(puzzle.generators, k=999)) for _ in range(puzzle.positions)
    ]
    commands: list[Command] = [
        [PLYWAVE, "solve", puzzle.source, "--scramble", one, *puzzle.ours, *ON_TWO_CORES]
        for one in scrambles
    ]
    with no_tables(bench) as cache:
        cold, warm = ([measure(command) for command in commands] for _ in range(2))
        file = own_cube(bench.given("twsearch"))
        if puzzle.source != "cube3":
            file = write_tws(puzzle.source, cache / "puzzle.tws", puzzle.generators)
        try:
            program = bench.given("twsearch")
            peer = solve_all(program, file, scrambles, *puzzle.theirs, seconds=_PATIENCE)
        except TimeoutExpired:
            peer = None
    costs = [json.loads(run.output)["cost"] for run in warm]
    ours, first = mean(run.wall_seconds for run in warm), sum(run.wall_seconds for run in cold)
    row: list[object] = [name, ", ".join(map(str, costs))]
    with_tables = f"{name}: speed beside twsearch, with the building of tables"
    if not peer:
        bench.at_least(with_tables, 2, _PATIENCE / first)
        over = f"over {seconds(_PATIENCE)}", seconds(first), f"over {times(_PATIENCE / first)}"
        return [*row, "not known", seconds(ours), "", *over]
    check(costs == [one.cost for one in peer.solved], f"the costs of {name}")
    theirs = mean(one.seconds for one in peer.solved)
    whole = peer.tables_seconds + theirs * len(costs)
    bench.at_least(f"{name}: speed beside twsearch's search", 2, theirs / ours)
    bench.at_least(with_tables, 2, whole / first)
    row += [seconds(theirs), seconds(ours), times(theirs / ours)]
    return [*row, seconds(whole), seconds(first), times(whole / first)]


def _measure(bench: Bench) -> Figures:
    titles = ["Puzzle", "Moves", "One search: twsearch", "plywave", "Speed beside it"]
    titles += ["All, from no tables: twsearch", "plywave", "Speed beside it"]
    rows = [_row(bench, name, puzzle) for name, puzzle in _PUZZLES.items()]
    return Figures({"puzzles": table(titles, rows, text_columns=2)})


SECTION = Section("deep_permutations", "Other permutation puzzles", 400, _TEXT, _measure)
