"""Puzzles that say `compiled = True`."""

import math
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import pytest

import plywave
from plywave.native.checked import kernel

from support import reference
from support.harness import assert_matches_reference, assert_solutions_match, command

pytestmark = pytest.mark.long

FLIPS = """
compiled = True
reversible = True
start = (2, 4, 1, 5, 3, 6)
GOAL = (1, 2, 3, 4, 5, 6)

def moves(stack):
    for top in range(2, 7):
        after = list(stack)
        after[:top] = after[:top][::-1]
        yield top, tuple(after)

def is_goal(stack): return stack == GOAL
def move_name(top): return f"f{top}"
def goal_states(): return [GOAL]

def lower_bound(stack):
    return sum([abs(stack[at] - stack[at + 1]) > 1 for at in range(5)])
"""
TOLLS = """
import math
import numpy as np

compiled = True
start = 1
TOLL = np.array([3, 1, 2], np.int64)

def toll(n): return TOLL[n % 3]

def moves(n):
    yield 0, (n + 1) % 400
    yield 1, n * 3 % 400, toll(n)
    for step in range(30 * (n == 399)):  # more than any state of the sample has
        yield 2 + step, step, 5

def is_goal(n): return n == 333
def lower_bound(n): return min(step for step in (n != 333, math.inf))
"""


def write(source):
    Path("mine.py").write_text(source)
    return "mine.py"


class Tolls(reference.Model):
    start = 1

    def is_goal(self, n):
        return n == 333

    def moves(self, n):
        yield "0", 1, (n + 1) % 400
        yield "1", (3, 1, 2)[n % 3], n * 3 % 400
        yield from ((str(2 + step), 5, step) for step in range(30 * (n == 399)))


def test_tuples_are_searched_by_every_strategy():
    model = reference.Pancakes((2, 4, 1, 5, 3, 6))
    expected = reference.search(model, "solve")
    assert_matches_reference(plywave.solve(write(FLIPS), strategy="bfs"), model, expected)
    for strategy in ("bounded", "bidirectional"):
        assert_solutions_match(plywave.solve("mine.py", strategy=strategy), model, expected)
    assert plywave.explore("mine.py").states == math.factorial(6)


def test_costs_count_and_a_bound_that_cannot_be_compiled_runs_as_python(cli):
    expected = reference.search(Tolls(), "solve")
    assert_matches_reference(plywave.explore(write(TOLLS)), Tolls())
    assert_solutions_match(plywave.solve("mine.py", strategy="bounded"), Tolls(), expected)
    status, out, _ = cli("check", "mine.py")
    assert (status, "lower_bound runs as plain Python" in out, "line 18" in out) == (0, True, True)


def ring(step, head=""):
    goal = "def is_goal(n): return n < 0"
    return f"{head}\nstart, compiled = 0, True\ndef moves(n):\n    {step}\n{goal}\n"


def test_a_named_tuple_keeps_its_names_and_a_goal_test_may_return_nothing():
    at = namedtuple("At", "x y")

    def moves(here):
        yield 0, at(min(here.x + 1, 3), here.y)
        yield 1, (here.x, min(here.y + 1, 2))

    def is_goal(here):
        if here.x == 3 and here.y == 2:
            return True
        return None

    job = plywave.solve(plywave.Puzzle(start=at(0, 0), moves=moves, is_goal=is_goal, compiled=True))
    assert (job.solution_count, job.solution().boards[-1].state.y) == (math.comb(5, 2), 2)


def test_compiled_code_is_cached_until_a_table_changes(monkeypatch):
    source = ring("yield 0, (n + STEP[0]) % 12", "import numpy; STEP = numpy.array([{}])")
    assert command("explore", write(source.format(3))).stdout.startswith("mine: 4 positions")
    with monkeypatch.context() as patched:
        patched.setattr(kernel.CheckedKernel, "_compilation", SimpleNamespace())  # not callable
        assert plywave.explore("mine.py").states == 4
    assert plywave.explore(write(source.format(2))).states == 6


def test_a_table_too_large_to_copy_is_not_cached_by_its_address():
    source = ring("yield 0, NEXT[n]", "import numpy; NEXT = (numpy.arange(200_000) + 1) % 7")
    assert command("explore", write(source)).stdout.startswith("mine: 7 positions")
    assert plywave.explore("mine.py").states == 7


@pytest.mark.parametrize(
    ("head", "step", "phrases"),
    [
        ("T = [1, 2]", "for k in T: yield k, (n + k) % 9", ["line 4", "a tuple or a NumPy array"]),
        ("T = {0: 1}", "yield 0, (n + T[0]) % 9", ["line 4", "a tuple or a NumPy array"]),
        ("", "yield 0, sum(k for k in range(n)) % 9", ["line 4", "write a `for` loop"]),
        ("def h(n): return len(str(bin(n)))", "yield 0, h(n)", ["line 1", "'bin'", "use whole"]),
        ("def h(n): return n and h(n - 1)", "yield 0, h(n)", ["line 1", "write a loop"]),
        ("def h(n): yield 0, 1", "yield from h(n)", ["line 4", "yield move"]),
        ("", "try: yield 0, 1\n    except Exception: pass", ["line 5", "test with `if`"]),
        ("", "yield 0, 1 if n < 5 else n / 2", ["line 4", "use //"]),
        ("", "yield 0, 2 + ~(n > 3)", ["line 4", "write `not`"]),
        ("", "yield 0, (n + 1) % 2**63", ["line 4", "mask it with &"]),
        ("T = (2**62, 2**62)", "yield 0, sum(T) % 7", ["line 4: a number overflows"]),
        ("", "yield 0, isinstance(n, int)", ["line 4", "test the value"]),
        ("", "yield 'up', 1", ["yield the move's number"]),
        ("", "yield 0, n - 1", ["-1 cannot be a state"]),
        ("", "yield 0, (n + 2) * 2**62 % 9", ["line 4", "overflows 64 bits", "the state 0"]),
        (
            "import numpy; T = numpy.array([8], 'i1')",
            "yield 0, int(1 << T[0])",
            ["line 4", "NumPy's int8", "int(...)"],
        ),
    ],
    ids=lambda value: str(value)[:25],
)
def test_what_cannot_be_compiled_or_differs_is_refused_with_advice(cli, head, step, phrases):
    status, _, err = cli("solve", write(ring(step, head)))
    assert (status, [phrase for phrase in phrases if phrase not in err]) == (2, []), err
    assert cli("check", "mine.py").status in (1, 2)


@pytest.mark.parametrize(
    ("step", "phrase"),
    [
        ("yield 0, NEXT[n]", "line 4: IndexError"),
        ("yield 0, n + 1 + 0 // (n - 999)", "line 4: ZeroDivisionError"),
        ("yield 0, n + 1 + (1 << n // 999 * 70) % 1", "line 4: a number overflows"),
        (
            "m = 0.5\n    if n: m = (n // 999 << 60) + n\n    yield 0, int(m) + 1",
            "line 4: a whole number past 2**53 becomes a float",
        ),
        ("if n < 999: m = n + 1\n    yield 0, m", "line 5: UnboundLocalError"),
        ("while n == 999: pass\n    yield 0, n + 1", "line 4: this loop has not ended"),
        ("while n == 999: yield 0, 1\n    yield 0, n + 1", "more than 100,000 moves"),
        ("yield 0, n + 1 if n < 999 else -5", "-5 cannot be a state"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_far_from_the_start_fails_the_job(cli, step, phrase):
    source = ring(step, "import numpy; NEXT = numpy.arange(1, 1000)")
    status, _, err = cli("explore", write(source), "--quiet", "--max-states", 2000)
    assert (status, "failed: mine.py" in err, phrase in err) == (3, True, True), err
