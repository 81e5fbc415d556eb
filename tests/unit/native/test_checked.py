"""A user's code gives Python's result once compiled, or an error."""

import enum
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from plywave.native.checked.errors import RAISED
from plywave.native.checked.kernel import CheckedKernel
from plywave.native.references import digest

SMALL = [0, 1, 2, 3, 31, 62, 63, 64, 65, 200]
NUMBERS = [sign * n for sign in (1, -1) for n in (*SMALL, 2**31, 2**32 + 1, 2**62, 2**63 - 1)]
TABLE = np.array([[1, 2, 250], [4, 5, 6]], np.uint8)
MASKS = np.array([2**62 + 1], np.uint64)
EXPRESSIONS = [
    *("a + b", "a - b", "a * b", "a << b", "a >> b", "a ** b", "a // b", "a % b"),
    *("a & b", "a | b", "a ^ b", "-a", "~a", "(a > 0) + (b > 0)", "a.bit_count()"),
    *(
        "a * b >> 1",
        "a * b // 3",
        "(a + b) - b",
        "(a * b) & (a * b)",
        "(a * b) & ~1",
        "int(a * b * 0.0)",
    ),
    *("sum((a, b))", "pow(a, b % 70)", "int(a < 2**63)", "int(a * b >= b)", "a % 2**63"),
    *("int(TABLE[a, b]) - 300", "int(a == MASKS[0] - 1)"),
]
# An overflow does not matter to these.
MASKED = ["(a << 8 | b * a) & 0xFFFFFF", "0xFF & ~(a * b)", "a * 0x9E3779B97F4A7C15 & 2**40 - 1"]


def test_each_operator_agrees_with_python_or_raises():
    expressions = EXPRESSIONS + MASKED
    lines = [f"    if which == {n}: out[0] = {text}" for n, text in enumerate(expressions)]
    scope = {"TABLE": TABLE, "MASKS": MASKS, "__name__": "mine"}
    exec("\n".join(["def apply(which, a, b, out):", *lines, "    return 0"]), scope)
    kernel, out = CheckedKernel("i8, i8, i8, i8[:]", scope["apply"], 0), np.zeros(1, np.int64)
    for (which, text), a, b in itertools.product(enumerate(expressions), NUMBERS, NUMBERS):
        if text in ("a << b", "a ** b") and b > 200:
            continue  # Python would run out of memory
        try:
            exact = eval(text, scope, {"a": a, "b": b})
        except (ArithmeticError, IndexError, ValueError):
            exact = None
        if kernel(which, a, b, out) != RAISED:
            assert int(out[0]) == exact, (text, a, b)
        elif isinstance(exact, int):  # it may refuse only what leaves 64 bits on the way
            assert text not in MASKED, (text, a, b)
            passing = [exact, a * b if "a * b" in text else 0, a + b if "a + b" in text else 0]
            passing.append(2**63 * (text == "a % 2**63"))
            assert not all(-(2**63) <= number < 2**63 for number in passing), (text, a, b)


def made(source):
    scope = {"np": np, "enum": enum, "__name__": "mine"}
    exec(source + "\ndef moves(n): return helper(n)", scope)
    return scope["moves"]


@pytest.mark.parametrize(
    "source",
    [
        "def helper(n): return n + {}",
        "def helper(n, step={}): return n + step",
        "T = np.arange(5000); T[2500] = {}\ndef helper(n): return T[n]",
        "T = dict(a=[frozenset([({}, 'x')])])\ndef helper(n): return T",
        "class E(enum.IntEnum): A = {}\ndef helper(n): return E.A",
        "class C:\n    def step(self): return {}\nc = C()\ndef helper(n): return c.step()",
        "p = type(np)('p'); p.m = type(np)('m'); p.m.T = {}\ndef helper(n): return p.m.T",
        "helper = (lambda step: lambda n: n + step)({})",
        "import functools\n@functools.cache\ndef helper(n): return {}",
    ],
)
def test_a_checksum_follows_all_that_a_function_uses(source):
    first, again, other = (digest(made(source.format(number))) for number in (1, 1, 2))
    assert first == again != other


def test_what_cannot_be_looked_into_never_has_the_same_checksum():
    moves = made("ticks = iter(range(9))\ndef helper(n): return next(ticks)")
    assert digest(moves) != digest(moves)


CLASSES = """
import abc, enum, sys, typing
from dataclasses import dataclass, field

T, Cells = typing.TypeVar("T"), tuple[int, ...] | None

class At(typing.NamedTuple):
    x: int = {0}
class Way(enum.Enum):
    note: str
    UP = {0}
@dataclass(frozen=True)
class Plain:
    at: At
    letters: frozenset = field(default=frozenset("abcdef"))
@dataclass(frozen=True, slots=True)
class Slots:
    x: int
@dataclass(frozen=True)
class Derived(Plain, typing.Generic[T], abc.ABC):
    more: T | None = None

def hinted(n):
    def inner(cells: Cells, one: typing.Optional[T]) -> typing.Any: return n in {{"x", "y", {0}}}
    return inner

values = [Way.UP, Plain(At()), At, Slots({0}), Derived(At()), hinted]
if sys.version_info >= (3, 12):
    exec(compile("@dataclass(frozen=True)\\nclass Box[U]: item: U", "cell", "exec"))
    values.append(Box({0}))
from plywave.native.references import digest
print(*map(digest, values))
"""


def checksums(number):
    Path("classes.py").write_text(CLASSES.format(number))
    return subprocess.check_output([sys.executable, "classes.py"], text=True).split()


def test_a_checksum_of_each_kind_of_class_is_the_same_in_every_process_and_release():
    first, again, other = map(checksums, (1, 1, 2))
    assert first == again
    assert not set(first) & set(other)
    # Stored jobs have these, from f94d2fe. They hold no bytecode, which each Python changes.
    assert first[:3] == ["663940e9bc70b413", "9fd21b3a9cfd3b69", "cae591a08c2a92ff"]
