"""Puzzles that a user writes in Python: plain, compiled, and as a batch kernel."""

import re
import sys

from harness import HERE, ON_TWO_CORES, PEERS, PUZZLES, Bench, Command, Entry, Section, explore
from results import Figures, Speed
from support.executable import PLYWAVE
from tables import table, times
from time_and_memory import measure

_TEXT = """
Counting positions, with `explore`. The peer of a plain puzzle is
`benchmarks/peers/set_of_states.py`: a `set` search over the same `moves`. That of the compiled one
is hand-written C++. plywave has two worker processes, and its memory counts what they share once
for each.

$counted

plywave adds a little work to each move, so where `moves` itself is very quick, a second core may
not make up for it. The compiled robots' speed needs the
[screen](architecture.md#what-changes-in-a-larger-job), which only the `local` engine has.

The manual's [batch kernel](own-puzzles.md#a-batch-kernel) solves 11 pancakes in $kernel the time of
the built-in family, both on sorted runs. Most of the difference is the check of its `reversible`,
for which each task reads the last levels once more.
"""
_STATES = {
    "robots.py": "A frozenset of pairs",
    "pieces_classes.py": "A dataclass of others",
    "flips_tuple.py": "A tuple",
    "tiles_text.py": "Text",
}
_COMPILED = "robots_compiled.py"


def _batch_kernel(bench: Bench) -> float:
    """The time of the manual's pancakes, beside that of the built-in ones."""
    page = (HERE.parent / "docs" / "own-puzzles.md").read_text(encoding="utf-8")
    source = "".join(re.findall(r"```python\n# flips\.py.*?\n(.*?)```", page, re.DOTALL))
    source = re.sub(r"start = .*", "start = (0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9)", source, count=1)
    (file := bench.folder / "flips.py").write_text(source)
    entry = bench.solve_sorted("pancake:11")
    command: Command = [PLYWAVE, "solve", file, "--strategy", "bfs", *ON_TWO_CORES]
    built_in, plug_in = bench.race(entry, entry._replace(command=command))
    ratio = plug_in.wall / built_in.wall
    bench.at_most("pancake:11: a plug-in's time beside the built-in's", 1.5, ratio)
    return ratio


def _measure(bench: Bench) -> Figures:
    measure([PLYWAVE, "check", PUZZLES / _COMPILED])  # compiles it
    peers: dict[str, Command] = {_COMPILED: [bench.compiled("one_offs.cpp"), "robots", "8", "6"]}
    peers |= {one: [sys.executable, PEERS / "set_of_states.py", PUZZLES / one] for one in _STATES}
    races = {name: bench.race(Entry(name, peer), explore(name)) for name, peer in peers.items()}
    rows = (
        [name, _STATES.get(name, "A number"), ours.states, peer, ours, times(peer.wall / ours.wall)]
        for name, (peer, ours) in races.items()
    )
    titles = ["Puzzle", "A state is", "Positions", "Peer", "plywave", "Speed beside it"]
    counted = table(titles, rows, text_columns=2)

    for name in _STATES:
        theirs, ours = races[name]
        bench.at_least(f"{name}: speed beside a Python set", 1.3, theirs.wall / ours.wall)
    theirs, ours = races["robots.py"]
    bench.at_most("robots.py: memory beside a Python set", 1, ours.memory / theirs.memory)
    theirs, ours = races[_COMPILED]
    bench.at_least(f"{_COMPILED}: speed beside the one-off", 2, theirs.wall / ours.wall)
    return Figures(
        {"counted": counted, "kernel": times(_batch_kernel(bench))},
        {_COMPILED: Speed(ours.wall, ours.states, theirs.wall)},
    )


SECTION = Section("own_puzzles", "Your own puzzle", 140, _TEXT, _measure)
