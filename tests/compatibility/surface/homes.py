"""The jobs of a recorded PLYWAVE_HOME, and how it is saved and restored."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import plywave

from support import known
from support.reference import Bridge, Pancakes, Tiles

FLIPS = """\
start = (3, 1, 4, 2)


def moves(stack):
    for top in range(2, len(stack) + 1):
        yield f"f{top}", stack[:top][::-1] + stack[top:]


def is_goal(stack):
    return list(stack) == sorted(stack)
"""
# Its states are of classes, and its moves differ in cost.
TORCH = """\
from dataclasses import dataclass
from enum import Enum
from itertools import combinations

TIMES = {"a": 1, "b": 2, "c": 5}
Bank = Enum("Bank", "NEAR FAR")


@dataclass(frozen=True)
class State:
    waiting: frozenset
    torch: Bank


start = State(frozenset(TIMES), Bank.NEAR)


def moves(state):
    is_near = state.torch is Bank.NEAR
    able = [one for one in TIMES if (one in state.waiting) == is_near]
    for group in [*combinations(able, 1), *combinations(able, 2)] if state.waiting else []:
        name = "+".join(group) + ">" if is_near else "<" + "+".join(group)
        after = State(state.waiting ^ set(group), Bank.FAR if is_near else Bank.NEAR)
        yield name, after, max(TIMES[one] for one in group)


def is_goal(state):
    return not state.waiting
"""
# Four pancakes in two bits each, the top one lowest.
PACKED = """\
compiled = reversible = True
start = 0b01_11_00_10


def moves(stack):
    flipped = stack & 3
    for top in range(2, 5):
        flipped = flipped << 2 | stack >> 2 * (top - 1) & 3
        yield top, stack >> 2 * top << 2 * top | flipped


def move_name(number):
    return f"f{number}"


def is_goal(stack):
    return stack == 0b11_10_01_00
"""
FAMILY = """\
import plywave


def puzzle(count):
    return plywave.Puzzle(
        start=(*range(2, count + 1), 1),
        moves=lambda s: [(f"f{n}", s[:n][::-1] + s[n:]) for n in range(2, count + 1)],
        is_goal=lambda s: list(s) == sorted(s),
    )
"""

# The plain model of each job, by id. Add new jobs at the end: older homes keep these ids.
MODELS = {
    (SOLVED := 1): Pancakes((3, 1, 5, 2, 4)),
    (ALL := 2): known.ZURG,
    (KEPT := 3): Tiles(3, (4, 1, 3, 0, 2, 5), (1, 2, 3, 4, 5, 0)),
    (ANSWERED := 4): Pancakes((3, 1, 5, 2, 4)),
    (PYTHON := 5): Pancakes((3, 1, 4, 2)),
    (UNSOLVABLE := 6): known.ZURG,
    (DECIMAL := 7): Bridge({"a": 1.5, "b": 2, "c": 4}),
    (STOPPED := 8): Pancakes((3, 6, 1, 5, 2, 4)),
    (PAUSED := 9): Tiles(3, (4, 5, 0, 1, 2, 3), (1, 2, 3, 4, 5, 0)),
    # From f94d2fe on:
    (PYTHON_CLASSES := 10): Bridge({"a": 1, "b": 2, "c": 5}),
    (PYTHON_COMPILED := 11): Pancakes((3, 1, 4, 2)),
    (PYTHON_FAMILY := 12): Pancakes((2, 3, 4, 5, 1)),
    (PYTHON_KEPT := 13): Pancakes((3, 1, 4, 2)),
    (BOUNDED := 14): Pancakes((3, 6, 1, 5, 2, 4)),
    (BIDIRECTIONAL := 15): Tiles(3, (4, 5, 0, 1, 2, 3), (1, 2, 3, 4, 5, 0)),
    (ALL_STARTS := 16): Pancakes((3, 1, 4, 2)),
}


def make_jobs():
    text = {job_id: model.toml() for job_id, model in MODELS.items()}
    sources = {"flips": FLIPS, "torch": TORCH, "packed": PACKED, "family": FAMILY}
    for name, source in sources.items():
        Path(f"{name}.py").write_text(source)
    plywave.solve(text[SOLVED], name="first", tags=["old", "small"])
    plywave.solve(text[ALL], all=True, budget=70)
    plywave.explore(text[KEPT], keep=True)
    plywave.solve(text[ANSWERED], name="again")
    plywave.solve("flips.py")
    plywave.solve(text[UNSOLVABLE], budget=59)
    plywave.solve(text[DECIMAL])
    plywave.solve(text[STOPPED], strategy="bfs", max_states=50)
    # One task would make all of so small a search, so a limit first holds it half way.
    plywave.solve(text[PAUSED], strategy="bfs", max_states=50)
    with suppress(KeyboardInterrupt):
        plywave.resume(PAUSED, max_states=10**6, progress=_interrupt)
    plywave.solve("torch.py", all=True, budget=12)
    plywave.solve("packed.py")
    plywave.solve("family.py:5")
    plywave.explore("flips.py", keep=True)
    plywave.solve(text[BOUNDED], strategy="bounded")
    plywave.solve(text[BIDIRECTIONAL], strategy="bidirectional")
    plywave.explore(text[ALL_STARTS], all_starts=True)


def _interrupt(progress):
    raise KeyboardInterrupt


def save(home, release):
    for folder in ("running", "plugins"):
        shutil.copytree(
            home / folder,
            release / "home" / folder,
            ignore=shutil.ignore_patterns("*.lock", "*.pyc"),
        )
    for note in release.glob("home/plugins/*/*.origin"):  # it holds a path on this machine
        note.write_text(Path(note.read_text()).name)
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        (release / "home.sql").write_text("\n".join(connection.iterdump()) + "\n")


def restore(release, home):
    shutil.copytree(release / "home", home)
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        connection.executescript((release / "home.sql").read_text())
