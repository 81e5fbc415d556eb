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
}


def make_jobs():
    text = {job_id: model.toml() for job_id, model in MODELS.items()}
    Path("flips.py").write_text(FLIPS)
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


def _interrupt(progress):
    raise KeyboardInterrupt


def save(home, release):
    for folder in ("running", "plugins"):
        shutil.copytree(
            home / folder, release / "home" / folder, ignore=shutil.ignore_patterns("*.lock")
        )
    for note in release.glob("home/plugins/*/*.origin"):  # it holds a path on this machine
        note.write_text(Path(note.read_text()).name)
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        (release / "home.sql").write_text("\n".join(connection.iterdump()) + "\n")


def restore(release, home):
    shutil.copytree(release / "home", home)
    with closing(sqlite3.connect(home / "plywave.db")) as connection:
        connection.executescript((release / "home.sql").read_text())
