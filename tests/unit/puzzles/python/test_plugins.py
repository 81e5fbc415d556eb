"""Puzzles that users write in Python."""

import hashlib
import json
import sys
import zipfile
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum
from fractions import Fraction
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plywave
from plywave.puzzles.python import loading
from plywave.puzzles.python.array_codec import ArrayCodec
from plywave.puzzles.python.codec import Codec, UnfitError

from support import known
from support.harness import assert_matches_reference

ZURG = """
from dataclasses import dataclass
from itertools import combinations

TIMES = {"buzz": 5, "woody": 10, "rex": 20, "hamm": 25}

@dataclass(frozen=True)
class Banks:
    waiting: frozenset
    torch_is_here: bool

start = Banks(frozenset(TIMES), 1)

def moves(state):
    here = state.torch_is_here
    able = [toy for toy in TIMES if (toy in state.waiting) == here]
    for group in combinations(able, 2 if here else 1) if state.waiting else ():
        name = "+".join(group) + ">" if here else "<" + group[0]
        yield name, Banks(state.waiting ^ set(group), not here), max(map(TIMES.get, group))

def is_goal(state):
    return not state.waiting
"""
RING = """
start = 0
reversible = True

def moves(n):
    yield "up", (n + 1) % 10
    yield "down", (n - 1) % 10

def is_goal(n):
    return n == 5
"""
MIXED = """
from collections import namedtuple
P = namedtuple("P", "x y")
start = P(0, 0)
def moves(s): return [("a", (s[0] + 1, s[1])), ("b", P(s[0], s[1] + 1))] if max(s) < 2 else []
def is_goal(s): return False
"""
KERNEL = """
import numpy as np

def encode(n): return n
def decode(code): return code
def are_goals(codes): return codes == 5

def expand(codes):
    return np.concatenate([(codes + 1) % 10, (codes + 9) % 10]), np.tile(np.arange(len(codes)), 2)
"""


@pytest.fixture(autouse=True)
def nothing_loaded(monkeypatch):
    monkeypatch.setattr(loading, "_loaded", {})
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def write(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return "mine.py"

    return write


class Point(NamedTuple):
    x: object
    y: object


@dataclass(frozen=True, slots=True)
class Box:
    inside: object


Size = IntEnum("Size", "one two")
Colour, Sides = Enum("Colour", "red green"), Flag("Sides", "left right")
ATOMS = st.none() | st.booleans() | st.integers() | st.text(max_size=3) | st.binary(max_size=2)
ATOMS |= st.sampled_from([*Colour, Sides(3), Sides(1), 0.1, 2.0, Fraction(1, 3), 239, 240])
VALUES = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner, max_size=4).map(tuple)
        | st.frozensets(inner, max_size=3)
        | st.builds(Box, inner)
        | st.builds(Point, inner, st.just("y"))
    ),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_values_round_trip_and_only_equal_ones_share_their_bytes(first, second):
    codec = Codec(globals())
    assert codec.decode(codec.encode(first) + bytes(9)) == first
    assert (codec.encode(first) == codec.encode(second)) == (first == second)
    assert codec.encode(frozenset([9, 1, True])) == codec.encode(frozenset([1.0, 9]))


@settings(max_examples=40)
@given(st.lists(VALUES, min_size=1, max_size=30), st.randoms(use_true_random=True))
def test_a_batch_is_packed_to_the_same_bytes_and_comes_back_with_the_same_types(values, random):
    def fresh(kind):
        text = "".join(random.choices("ab", k=random.choice([0, 3, 300])))
        number = random.choice([-1, 1]) * 2 ** random.randrange(kind) - random.randrange(2)
        equals = [(1, 2), Point(1, 2), 1, Size.one]  # each two are equal, but not alike
        parts = random.choices(
            [*values, *equals, text, text.encode(), number, text + "\xe9" * (kind > 64)], k=3
        )
        return random.choice(
            [tuple(parts), frozenset(parts), Box(parts[0]), Point(*parts[1:]), number]
        )

    codec, kind = Codec(globals()), random.choice([64, 70])
    batch = [fresh(kind) for _ in range(600)]
    pieces = list(map(codec.encode, batch))
    words = max(map(len, pieces)) // 8 + 1
    states = ArrayCodec(codec).encode(batch, words)
    assert states.astype(">u8").tobytes() == b"".join(one.ljust(8 * words, b"\0") for one in pieces)
    assert list(map(codec.encode, ArrayCodec(codec).decode(states))) == pieces
    if words > 2:
        with pytest.raises(UnfitError):
            ArrayCodec(codec).encode(batch, words - 2)


@pytest.mark.parametrize("odd", [True, 239, 240, 256, -1, 2.0, "a", Size.one])
def test_tuples_of_small_numbers_are_packed_together_as_they_are_alone(odd):
    codec = Codec(globals() if odd is Size.one else {})
    batch = [tuple(range(length % 5)) for length in range(50)] + [(7, odd)]
    states = ArrayCodec(codec).encode(batch, 2)
    assert [row.tobytes() for row in states.astype(">u8")] == [
        codec.encode(one).ljust(16, b"\0") for one in batch
    ]


def test_plain_python_gives_counts_and_stored_solutions_even_after_the_file_changes(write):
    job = plywave.solve(write(ZURG), all=True, budget=80)
    write("raise SystemExit")
    loading._loaded.clear()
    assert_matches_reference(plywave.get_job(job.id), known.ZURG)


@pytest.mark.parametrize("kernel", ["", KERNEL], ids=["plain", "kernel"])
def test_a_kernel_changes_no_answer(cli, write, kernel):
    job = plywave.solve(write(RING + kernel))
    assert [solution.moves for solution in job.solutions()] == [["down"] * 5, ["up"] * 5]
    assert cli("check", "mine.py") == (
        0,
        "mine: deterministic, round-trips, reversible, and its kernel agrees, on 10 states.\n",
        "",
    )


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        (RING.replace("(n - 1) % 10", "max(n - 1, 0)"), "no move undoes 'up', for the state 9"),
        (
            RING.replace('"up"', "str(next(ticks))") + "ticks = iter(range(9**9))",
            "not deterministic",
        ),
        (
            RING + KERNEL.replace("return code\n", "return code % 7\n"),
            "2 comes back, for the state 9",
        ),
        (RING + KERNEL.replace("+ 1) % 10", "+ 1) % 9"), "lacks the move 'up', for the state 9"),
        (RING + KERNEL.replace("== 5", ">= 9"), "is_goal disagree, for the state 9"),
        (RING + KERNEL.replace(", 2)", ", 3)"), "expand must return"),
    ],
    ids=["reversible", "deterministic", "round trip", "moves", "goals", "shape"],
)
def test_check_names_the_state_that_breaks_a_definition_and_solve_refuses_it(
    cli, write, source, phrase
):
    status, out, _ = cli("check", write(source), "--json")
    assert (status, phrase in json.loads(out)["problem"]) == (1, True), out
    assert (cli("solve", "mine.py").status, plywave.list_jobs()) == (2, [])


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        (RING.replace("(n + 1) % 10", "n + 1 + 0 // (n - 3)"), "line 6: ZeroDivisionError"),
        (RING.replace("def is_goal(n):", "def is_goal(n)"), "line 9: expected ':'"),
        ("import absent_module", "line 1: ModuleNotFoundError"),
        ("import sys\nsys.exit(0)", "line 2: SystemExit"),
        (RING.replace("return n == 5", "yield n == 5"), "not yield"),
        (
            RING.replace(
                "def moves(n):",
                "def moves(n, seen=set()):\n    if n in seen: return\n    seen.add(n)",
            ),
            "not deterministic",
        ),
        (MIXED, "the equal state P(x=1, y=1) has another type"),
        (RING.replace("is_goal", "done"), "'is_goal' is missing"),
        (RING.replace("start = 0", "start = ([],)"), "holds a list; use a tuple"),
        (RING.replace('"up", ', ""), "yield a name"),
        (RING.replace("+ 1) % 10", "+ 1) % 10, 0"), "a cost is a whole number"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_shows_the_users_own_line(cli, write, source, phrase):
    status, _, err = cli("solve", write(source))
    assert (status, err.count("\n"), err.startswith("plywave: mine.py")) == (2, 1, True)
    assert phrase in err


@pytest.mark.parametrize(
    ("step", "phrase"),
    [
        ("n + 1 + 0 // (n - 1500)", "line 3: ZeroDivisionError"),
        ("n + 1 if n < 1500 else 9**99", "add state_bytes"),
        ("n + 1, *[2] * (n > 1500)", "add weighted = True"),
        ("n + 1 if n < 1500 else [n]", "holds a list"),
        ("n + 1, *[2, 3] * (n > 1500)", "yield a name"),
    ],
)
def test_a_mistake_far_from_the_start_fails_the_job(cli, write, step, phrase):
    source = f'start = 0\ndef moves(n):\n    yield "on", {step}\ndef is_goal(n): return False\n'
    status, _, err = cli("solve", write(source), "--quiet")
    assert (status, err.startswith("plywave: job 1 failed: mine.py")) == (3, True)
    assert phrase in err


def test_no_code_is_run_from_text_or_from_a_job(cli, write, tmp_path, home, monkeypatch):
    source = RING + "open('ran', 'w').close()\n"
    (tmp_path / "mine.txt").write_text(source)
    assert (cli("solve", "mine.txt").status, cli("solve", source).status) == (2, 2)
    assert not (tmp_path / "ran").exists()

    assert str(tmp_path) not in json.dumps(
        plywave.solve(write(source)).record.spec.puzzle.definition
    )
    (tmp_path / "ran").unlink()
    loading._loaded.clear()
    monkeypatch.setenv("PLYWAVE_HOME", str(tmp_path / "someone else"))
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", f"sqlite:///{home}/plywave.db")
    [job] = json.loads(cli("jobs", "--json").out)
    assert (job["cost"], job["solution"]) == (5, None)
    assert "lacks the plug-in 'mine'" in job["note"]
    assert job["note"] in cli("status", 1).out
    assert "lacks the plug-in 'mine'" in cli("show", 1).err
    monkeypatch.setenv("PLYWAVE_PUZZLE_PATH", str(tmp_path))
    write(source + "# changed\n")
    assert "has version" in cli("show", 1).err
    assert not (tmp_path / "ran").exists()
    write(source)
    assert cli("show", 1).status == 0


def test_an_encode_that_gives_two_states_one_code_is_refused(tmp_path):
    lossy = "def encode(n): return min(n, 1)\ndef decode(code): return code\n"
    (tmp_path / "lossy.py").write_text(RING.replace("reversible = True", "") + lossy)
    with pytest.raises(plywave.InputError, match="does not round-trip"):
        plywave.solve("lossy.py")


FAMILY = """
import plywave

def puzzle(size, step=1):
    def moves(n):
        yield "up", (n + step) % size

    return plywave.Puzzle(start=0, moves=moves, is_goal=lambda n: n == size - 1)
"""


def test_a_family_is_made_again_for_each_stored_size(cli, write):
    jobs = json.loads(cli("solve", write(FAMILY) + ":4..6x3", "--json").out)
    assert [(job["name"], job["cost"]) for job in jobs] == [
        ("mine:4x3", 1),
        ("mine:5x3", 3),
        ("mine:6x3", None),
    ]
    table = plywave.explore("mine.py:7", keep=True)
    write("raise SystemExit")
    loading._loaded.clear()
    assert plywave.get_job(2).solution().moves == ["up"] * 3
    assert (
        plywave.solve(
            write(next(table.hardest()).to_puzzle().replace("'state': '0'", "'state': '2'"))
        ).cost
        == 4
    )


@pytest.mark.parametrize(
    ("source", "name", "phrase"),
    [
        (FAMILY, "mine.py", "it has puzzle(size, step); write mine.py:4x4"),
        (FAMILY, "mine.py:1x2x3", "it has puzzle(size, step)"),
        (FAMILY, "mine.py:0", "line 6: ZeroDivisionError"),
        (FAMILY, "mine.py:five", "'five' is not a size"),
        (FAMILY, "mine.py:6..4", "a range goes upwards"),
        (FAMILY, "mine.py:1..5000", "at most 1,000 sizes"),
        (FAMILY, "mine.py:1..2x1..2", "only one number may be a range"),
        (FAMILY, "mime.py:4", "did you mean 'mine.py'"),
        (RING, "mine.py:4", "it takes no size"),
        ("def puzzle(n): pass", "mine.py:4", "its puzzle is None"),
        ("def puzzle(n): return {'kind': 'hanoi', 'pegs': {n}}", "mine.py:4", "a set cannot be"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_in_a_family_or_its_size_is_named(cli, write, source, name, phrase):
    write(source)
    status, _, err = cli("solve", name)
    assert (status, phrase in err) == (2, True), err


def test_an_export_names_plywave_and_the_plug_in(write):
    plywave.solve(write(RING)).export("ring.plywave")
    manifest = json.loads(zipfile.ZipFile("ring.plywave").read("job.json"))
    checksum = hashlib.sha256(RING.encode()).hexdigest()[:16]
    assert manifest["plugin"] == {"file": "mine.py", "checksum": checksum}
    assert manifest["plywave"] == plywave.__version__
    assert plywave.import_job("ring.plywave").solution_count == 2


def test_canonical_stores_half_and_counts_every_solution(write):
    job = plywave.solve(write(RING + "def canonical(n): return min(n, -n % 10)"), symmetry=True)
    assert (job.states, [s.moves for s in job.solutions()]) == (6, [["down"] * 5, ["up"] * 5])


@pytest.mark.parametrize(
    ("form", "phrase"),
    [
        ("-n % 10", "but for that"),
        ("1 if n == 2 else n", "other canonical forms"),
        ("None", "return a state"),
        ("5", "only one of the two is a goal"),
    ],
)
def test_a_wrong_canonical_is_refused_only_where_it_would_be_used(cli, write, form, phrase):
    status, out, _ = cli("check", write(f"{RING}def canonical(n): return {form}"))
    assert (status, phrase in out) == (1, True), out
    assert cli("explore", "mine.py", "--symmetry").status == 2
    assert plywave.explore("mine.py").states == 10
