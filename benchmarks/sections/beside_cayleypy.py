"""Pancakes beside CayleyPy, a library for searching Cayley graphs."""

from harness import PEERS, Bench, Entry, Section, explore, version_of
from results import Figures
from tables import megabytes, seconds, table, times

_TEXT = """
CayleyPy $version counts the positions of pancake:11 with each of its three methods, on the CPU.

$methods
"""
_METHODS = ("bfs", "bfs_bitmask", "bfs_numpy")
_VERSION = "from importlib.metadata import version; print(version('cayleypy'))"


def _measure(bench: Bench) -> Figures:
    python, script = bench.given("cayleypy"), PEERS / "cayleypy_pancakes.py"
    version = version_of(python, "-c", _VERSION)
    peers = (Entry("pancake:11", [python, script, method, "11"]) for method in _METHODS)
    ours, *theirs = bench.race(explore("pancake:11"), *peers)
    lead = min(one.wall for one in theirs) / ours.wall
    bench.at_least("pancake:11: speed beside CayleyPy's fastest", 30, lead)
    rows = (
        [
            f"`{name}`",
            seconds(one.wall),
            seconds(one.cpu),
            megabytes(one.memory),
            times(one.wall / ours.wall),
        ]
        for name, one in zip(_METHODS, theirs, strict=True)
    )
    titles = ["Method", "Time", "CPU", "Memory", "plywave's speed beside it"]
    return Figures({"version": version, "methods": table(titles, rows)})


SECTION = Section("beside_cayleypy", "Beside CayleyPy", 250, _TEXT, _measure)
