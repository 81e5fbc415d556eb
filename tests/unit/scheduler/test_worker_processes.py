"""A puzzle in Python on a command's own processes, or in the user's if it cannot leave that."""

import math
import os
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import plywave

from support.harness import command, command_json

LAMPS = """
import os
from pathlib import Path

start, HERE = 0, Path(__file__).parent
def is_goal(lit): return lit == 2**12 - 1

def moves(lit):
    if lit.bit_count() == 6 and not lit % 11:
        (HERE / f"{os.getpid()}.pid").touch()
    return [(str(lamp), flipped(lit, lamp)) for lamp in range(12)]
"""
HELPERS = {
    "an open file": """
TABLE = (HERE / "table").open("rb")
def flipped(lit, lamp):
    TABLE.seek(lamp)
    return lit ^ 1 << TABLE.read(1)[0]
""",
    "a pool of threads": """
from concurrent.futures import ThreadPoolExecutor
POOL = ThreadPoolExecutor(1)
def flipped(lit, lamp): return lit ^ (POOL.submit(pow, 2, lamp).result() if lit < 9 else 1 << lamp)
""",
    "a connection": """
import sqlite3
DB = sqlite3.connect(":memory:")
def flipped(lit, lamp): return lit ^ DB.execute("select 1 << ?", [lamp]).fetchone()[0]
""",
}
PARALLEL_KERNEL = """
import numba, numpy as np

start, encode, decode = 0, int, int
def moves(lit): return [(str(lamp), lit ^ 1 << lamp) for lamp in range(18)]
def is_goal(lit): return False

@numba.njit(parallel=True, nogil=True)
def flips(codes, out):
    for i in numba.prange(len(out)):
        out[i] = codes[i // 18] ^ np.uint64(1 << i % 18)

def expand(codes):
    flips(codes, out := np.empty(18 * len(codes), np.uint64))
    return out, np.arange(len(codes)).repeat(18)
"""


def processes_at_work():
    return {int(file.stem) for file in Path().glob("*.pid")}


def test_each_process_loads_the_puzzle_for_itself():
    Path("table").write_bytes(bytes(range(12)))
    for number, helper in enumerate(HELPERS.values()):
        Path(f"lamps{number}.py").write_text(LAMPS + helper)
        job = plywave.solve(f"lamps{number}.py", workers=2)
        assert (job.cost, job.solution_count) == (12, math.factorial(12))
    assert len(processes_at_work() - {os.getpid()}) in (1, 2)  # the same served all three jobs


@pytest.mark.parametrize(
    "helper",
    [
        "import random\nORDER = random.sample(range(12), 12)\n"
        "def flipped(lit, lamp): return lit ^ 1 << ORDER[lamp]",
        "(HERE / 'table').write_bytes(bytes(range(12)))" + HELPERS["an open file"],
        f"assert os.getpid() == {os.getpid()}\ndef flipped(lit, lamp): return lit ^ 1 << lamp",
    ],
    ids=["random", "rewrites its table", "loads only here"],
)
def test_a_file_that_would_differ_elsewhere_runs_here(helper):
    Path("lamps.py").write_text(LAMPS + helper)
    assert plywave.solve("lamps.py", workers=2).solution_count == math.factorial(12)
    assert processes_at_work() == {os.getpid()}


@pytest.mark.parametrize("make", [threading.Lock, lambda: sqlite3.connect(":memory:")])
def test_functions_that_cannot_be_sent_run_here_one_at_a_time(make):
    resource, inside, asked = make(), [], set()

    def moves(lit):
        with resource:
            asked.add((os.getpid(), lit))
        inside.append(lit)
        time.sleep(0)  # it gives any other thread a turn
        assert (inside.pop(), inside) == (lit, [])
        return [(str(lamp), lit ^ 1 << lamp) for lamp in range(12)]

    job = plywave.explore(plywave.Puzzle(start=0, moves=moves, is_goal=bool), workers=2)
    assert job.states == 2**12
    assert asked == {(os.getpid(), lit) for lit in range(2**12)}


def test_a_script_needs_no_guard_and_its_changed_module_counts():
    Path("sizes.py").write_text("END = 3000")
    Path("script.py").write_text("""
import functools, os, plywave, sizes

@functools.cache
def after(n): return n + 1 if n < sizes.END else n

def is_goal(n): return after(n) == n and os.getpid() != HERE

HERE = os.getpid()
puzzle = plywave.Puzzle(start=0, moves=lambda n: [("on", after(n))], is_goal=is_goal)
print(plywave.explore(puzzle, keep=True, workers=2).stats().dead_ends)
sizes.END = 4000
after.cache_clear()
print(plywave.explore(puzzle, workers=2).states)
""")
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("0\n4001\n", "")


def test_what_only_the_users_process_has_still_counts():
    Path("settings.py").write_text("STEP = 1")
    Path("script.py").write_text("""
import decimal, sys, plywave, settings

class Move: pass
class Jump(Move): step = 2
def two(): return 2
def deep(n): return n and deep(n - 1)
def step_of(module): return getattr(module, "STEP")

settings.STEP, decimal.getcontext().prec = 2, 1
sys.setrecursionlimit(5000)
for step in (
    lambda n: step_of(settings) if n > 4000 else 2,
    lambda n: sum(move.step for move in Move.__subclasses__()),
    lambda n: int(decimal.Decimal(3) / 2),
    lambda n: sys.modules["__main__"].two() if n > 4000 else 2,
    lambda n: 2 + deep(3000 * (n == 4000)),
):
    moves = lambda n: [("on", n + step(n))] * (n < 4400)
    puzzle = plywave.Puzzle(start=0, moves=moves, is_goal=lambda n: n == 4400)
    print(plywave.solve(puzzle, workers=2).cost)
""")
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (ran.stdout.split(), ran.stderr) == (["2200"] * 5, "")


def test_a_file_may_use_a_pool_of_its_own():
    pool = """
import multiprocessing, signal
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(signal.getsignal, [signal.SIGTERM]) == signal.SIG_DFL
def flipped(lit, lamp): return lit ^ 1 << lamp
"""
    Path("lamps.py").write_text(LAMPS + pool)
    assert command_json("explore", "lamps.py", "--workers", 2)["states"] == 2**12
    assert len(processes_at_work()) > 1


def test_what_a_file_prints_as_it_loads_shows_once_whatever_is_beside_it():
    for name in ("queue", "signal", "loky"):
        Path(f"{name}.py").write_text("raise SystemExit('hidden')")
    Path("lamps.py").write_text(
        LAMPS + "print('hello')\nflipped = lambda lit, lamp: lit ^ 1 << lamp"
    )
    ran = command("explore", "lamps.py", "--workers", 2, "-q")
    assert (ran.stdout.count("hello"), ran.stderr, len(processes_at_work()) > 1) == (1, "", True)


def test_a_parallel_batch_kernel_works_on_numbas_plainest_threads(monkeypatch):
    monkeypatch.setenv("NUMBA_THREADING_LAYER", "workqueue")
    Path("lamps.py").write_text(PARALLEL_KERNEL)
    assert command_json("explore", "lamps.py", "--workers", 2)["states"] == 2**18
