"""A job belongs to the rules that it began with, and a new one to the files as they are."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import plywave
from plywave.puzzles.python import loading

from support.harness import InlineEngine, add_job, command, fake_redis, finish_job

# A walk from 0 to 6,000, by a step that comes from somewhere else.
WALK = """
import importlib, os, sqlite3, sys
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
start = 0

{step}

def moves(n):
    if n < 6000:
        yield "on", n + {call}

def is_goal(n):
    return n == 6000
"""
LAZY = "@cache\ndef step(): return int((HERE / 'step.txt').read_text()[7:])"
DATABASE = """
def step():
    return sqlite3.connect(f"file:{HERE}/steps.db?mode=ro", uri=True).execute(QUERY).fetchone()[0]
QUERY = "pragma user_version"
"""
LATE = "step() if n >= 1200 else 1"  # beyond every sample
# The rules, how a move gets the step from them, and the file that has it.
SOURCES = {
    "module": ("from helper import STEP", "STEP", "helper.py"),
    "package": ("from parts import inner", "inner.STEP", "parts/inner.py"),
    "its own path": ("sys.path.append(str(HERE / 'lib'))\nimport deep", "deep.STEP", "lib/deep.py"),
    "import in a function": ("", "importlib.import_module('helper').STEP", "helper.py"),
    "data": ("STEP = int((HERE / 'step.txt').read_text()[7:])", "STEP", "step.txt"),
    "database": (DATABASE, "step()", "steps.db"),
    "lazy data": (LAZY, "step()", "step.txt"),
}


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def walk(step, call, file, size, folder="game"):
    path = put(f"{folder}/{file}", "" if file.endswith(".db") else f"STEP = {size}")
    if file.endswith(".db"):
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"pragma user_version = {size}")
    return put(f"{folder}/walk.py", WALK.format(step=step, call=call))


def as_in_a_new_process():
    loading._loaded.clear()


@pytest.mark.parametrize("source", SOURCES)
def test_old_jobs_keep_the_old_files_and_new_jobs_read_the_new(source):
    name = walk(*SOURCES[source], 20)
    stopped = plywave.solve(name, max_states=10, workers=1)
    table = plywave.explore(name, keep=True, workers=1)
    walk(*SOURCES[source], 30)  # of the same size, and within the same second
    assert plywave.verify(name, ["on"] * 200).best_cost is None
    assert plywave.solve(name, workers=1).cost == 200
    as_in_a_new_process()
    assert plywave.resume(stopped.id, max_states=10**6, workers=1).cost == 300
    assert plywave.get_job(table.id).hint(20).distance == 299
    assert plywave.verify(name, ["on"] * 200).excess == 0


def test_worker_processes_go_on_with_the_old_files_too():
    name = walk(*SOURCES["module"], 20)
    assert command("solve", name, "--max-states", 10).returncode == 3
    walk(*SOURCES["module"], 30)
    assert "walk: 300 moves" in command("resume", 1, "--max-states", 999, "--workers", 2).stdout


def test_two_folders_with_the_same_names_are_two_puzzles():
    source = SOURCES["import in a function"]
    names = [walk(*source, size, folder=f"by{size}") for size in (200, 300)]
    jobs = [result.job for result in plywave.solve_many(names, workers=1)]
    assert [len(job.solution().moves) for job in jobs] == [30, 20]


def test_without_a_copy_the_file_is_named_and_nothing_is_lost(cli, home, monkeypatch):
    name = walk(*SOURCES["data"], 20)
    plywave.solve(name, max_states=10, workers=1)
    plywave.explore(name, keep=True, workers=1)
    walk(*SOURCES["data"], 30)
    shutil.rmtree(home / "plugins")
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", "game")
    as_in_a_new_process()
    for arguments in (["resume", 1, "--max-states", 999], ["hint", 2]):
        status, _, err = cli(*arguments)
        assert (status, "step.txt has changed since the job began" in err) == (2, True), err
    walk(*SOURCES["data"], 20)
    assert plywave.resume(1, max_states=999, workers=1).cost == 300


def test_a_file_in_the_working_folder_is_checked_as_it_is_read(cli):
    rules = "try: STEP = int(open('step.txt').read())\nexcept Exception: STEP = 1"
    name = walk(rules, "STEP", "unused", 0)
    put("step.txt", "20")
    plywave.solve(name, max_states=10, workers=1)
    put("step.txt", "30")
    as_in_a_new_process()
    assert "step.txt has changed" in cli("resume", 1, "--max-states", 999).err


def test_a_file_that_is_first_read_far_into_the_search_joins_the_rules(cli):
    name = walk(LAZY, f"({LATE})", "step.txt", 20)
    plywave.solve(name, max_states=1220, workers=1)
    assert plywave.solve(name, workers=1).cost == 1440
    walk(LAZY, f"({LATE})", "step.txt", 30)
    as_in_a_new_process()
    assert "step.txt has changed" in cli("resume", 1, "--max-states", 9999).err
    assert plywave.verify(name, ["on"] * 1360).best_cost is None


def test_a_running_worker_reads_the_files_again_for_a_new_job(monkeypatch):
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", "game")
    engine, workers_own, costs = InlineEngine(fake_redis()), {}, []
    for size in (20, 30):
        job = add_job(walk(LAZY, f"({LATE})", "step.txt", size))
        with monkeypatch.context() as patched:
            patched.setattr(loading, "_loaded", workers_own)
            costs.append(finish_job(job, engine).cost)
    assert costs == [1440, 1360]


@pytest.mark.parametrize(
    ("rules", "outcome"),
    [
        ("def step(): return int((HERE / 'step.txt').read_text()[7:])", "step.txt has changed"),
        (
            "FILE = open(HERE / 'step.txt', 'rb', 0)\n"
            "def step():\n    FILE.seek(7)\n    return int(FILE.read())",
            "step.txt has changed",
        ),
        (LAZY, "600"),
    ],
    ids=["read again", "kept open", "in memory"],
)
def test_an_edit_during_the_search_changes_no_answer(rules, outcome):
    job = add_job(walk(rules, "step()", "step.txt", 10))

    def edit(task):
        if task.name.startswith("expand-256"):
            put("game/step.txt", "STEP = 20")

    job = finish_job(job, InlineEngine(fake_redis(), before_task=edit))
    assert outcome in str(job.message or job.cost)


def test_a_value_from_the_environment_is_named(cli, monkeypatch):
    name = walk("STEP = int(os.environ['STEP'])", "STEP", "unused", 0)
    monkeypatch.setenv("STEP", "20")
    plywave.solve(name, max_states=10, workers=1)
    monkeypatch.setenv("STEP", "30")
    assert plywave.solve(name, workers=1).cost == 200
    as_in_a_new_process()
    assert "the puzzle's STEP is not what it was" in cli("resume", 1, "--max-states", 999).err


OPTIONAL_FILE = """
def step():
    try: return int((HERE / "new.py").read_text()[7:])
    except FileNotFoundError: return 20
"""


@pytest.mark.parametrize(
    ("rules", "call", "outcome"),
    [
        (OPTIONAL_FILE, "step()", "walk: 300 moves"),
        (
            "try: import new\nexcept ImportError: new = None",
            "(30 if new else 20)",
            "puzzle's new is",
        ),
        ("", "(30 if (HERE / 'new.py').exists() else 20)", "moves or goals are not what they were"),
        (
            "",
            "(int(os.getenv('STEP', 20)) if n > 5000 else 20)",
            "environment variable STEP is not",
        ),
    ],
    ids=["opened", "imported", "looked for", "environment"],
)
def test_what_was_absent_is_a_part_of_the_rules_too(cli, monkeypatch, rules, call, outcome):
    plywave.solve(name := walk(rules, call, "unused", 0), max_states=10, workers=1)
    plywave.solve(name, workers=1)
    put("game/new.py", "STEP = 30")
    monkeypatch.setenv("STEP", "30")
    as_in_a_new_process()
    _, out, err = cli("resume", 1, "--max-states", 999, "--workers", 1)
    assert outcome in out + err
    assert plywave.verify(name, ["on"]).best_cost is None


def test_functions_and_methods_go_on_sharing_their_data():
    current, wall = {}, []

    class Board:
        edge = wall

        def load(self, lit):
            current["lit"] = lit

    def moves(lit):
        moves.calls += 1
        current.clear()
        Board().load(lit)
        return [(str(n), current.get("lit", 0) ^ 1 << n) for n in range(3) if Board.edge is wall]

    moves.calls = 0
    job = plywave.solve(plywave.Puzzle(start=0, moves=moves, is_goal=lambda lit: lit == 7))
    assert job.solution().moves == ["0", "1", "2"]


def test_a_job_whose_rules_have_changed_is_not_called_damaged():
    class Rules:
        step = 2

    moves = lambda n: [("on", n + Rules.step)] * (n < 60)  # noqa: E731
    job = plywave.solve(plywave.Puzzle(start=0, moves=moves, is_goal=lambda n: n == 60))
    Rules.step = 3
    with pytest.raises(plywave.InputError, match=r"the puzzle's Rules\.step is not what it was"):
        plywave.get_job(job.id).solution()


def test_values_are_the_same_in_every_process_and_folder():
    source = """
import dataclasses, enum, os, threading, numpy
NAMES, LOCK, PATH = {"a", "b", "c", ("d", "e")}, threading.Lock(), os.path.dirname(__file__) + "/x"
Side = enum.Enum("Side", "left right")
@dataclasses.dataclass(frozen=True)
class At:
    name: str
class Room:
    def __init__(self): self.doors, self.marks = [self], frozenset(map(At, "xyz"))
SIZES = {name: 1 for name in set('uvwxyz')}
ROOM, TABLE, start = Room(), numpy.eye(3), (At("a"), Side.left)
def moves(s): return [NAMES, SIZES, LOCK, PATH, ROOM, TABLE, s in {"p", "q", "r"}][:0]
def is_goal(s): return False
"""
    script = "import sys, plywave.formats.sources as s; print(s.load(sys.argv[1]).edition.values)"
    names = [put(f"{folder}/mine.py", source) for folder in ("one", "two")]
    first, second = (subprocess.check_output([sys.executable, "-c", script, n]) for n in names)
    assert first == second
    assert all(name in first for name in (b"NAMES", b"ROOM", b"TABLE"))


def test_functions_keep_their_lists_and_a_changed_object_is_named():
    class Rules:
        def __init__(self):
            self.end = 60

    steps, rules = [2], Rules()
    puzzle = plywave.Puzzle(
        start=0, moves=lambda n: [("on", n + steps[0])] * (n < 60), is_goal=lambda n: n == rules.end
    )
    first, second = (plywave.solve(puzzle, max_states=3, workers=1) for _ in range(2))
    steps[0] = 3
    assert plywave.resume(first.id, max_states=99, workers=1).solution().moves == ["on"] * 30
    rules.end = 30
    with pytest.raises(plywave.InputError, match="the puzzle's rules is not what it was"):
        plywave.resume(second.id, max_states=99, workers=1)


RING = """
start = 0
reversible = True
def moves(n): return [("up", (n + 1) % SIZE), ("down", (n - 1) % SIZE)]
def is_goal(n): return n == start
"""
LOCAL_CLASS = """
import dataclasses, plywave
def puzzle(size):
    At = dataclasses.make_dataclass("At", ["n"], frozen=True)
    start = At(0)
    moves = lambda at: [("up", At((at.n + 1) % size)), ("down", At((at.n - 1) % size))]
    return plywave.Puzzle(start=start, moves=moves, is_goal=lambda at: at == start)
"""


@pytest.mark.parametrize(
    ("source", "size"),
    [(RING + "SIZE = 14", ""), (RING + "from helper import SIZE", ""), (LOCAL_CLASS, ":14")],
    ids=["goal is start", "with a module", "family"],
)
def test_the_file_of_a_position_is_the_same_puzzle(cli, source, size):
    put("game/helper.py", "SIZE = 14")
    table = plywave.explore(put("game/ring.py", source) + size, keep=True, workers=1)
    put("pack/helper.py", "SIZE = 99")
    hardest = put("pack/hardest.py", cli("hardest", 1).out)
    assert plywave.solve(hardest, workers=1).cost == table.hint(hardest).distance == 7
    again = plywave.explore(hardest, keep=True, workers=1)
    near = put("near.py", next(again.positions(2)).to_puzzle())
    assert (plywave.solve(near, workers=1).cost, Path(near).read_text().count("plywave_")) == (2, 1)
