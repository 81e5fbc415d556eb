"""Where plain Python has other types than Numba, compiled code gives its result, or raises."""

import itertools
import warnings

import numpy as np
import pytest

from plywave.native.checked.errors import RAISED
from plywave.native.checked.kernel import CheckedKernel

pytestmark = pytest.mark.long

HEAD = """
import collections, enum, math, operator
import numba
import numpy as np

I8, U8 = np.array([1, -1, 100, -128], "i1"), np.array([1, 2, 200, 0], "u1")
I32, U32 = np.array([1, -1, 2**30, -(2**31)], "i4"), np.array([1, 2, 2**31, 0], "u4")
I64, U64 = np.array([1, -1, 2**62, 0]), np.array([1, 2, 2**62 + 1, 0], "u8")
TOP, FLAGS = np.array([1, 2, 2**63 + 1, 0], "u8"), np.array([True, False, True, False])
F32 = np.array([0.5, 0.1, 2**24, 3], "f4")
PAIRS, SCALARS = np.array([[1, 0], [0, 1], [100, 100], [-1, 0]], "i1"), tuple(I8)
ROWS = np.array([(1,), (2,), (100,), (3,)], [("step", "i1")])
At = collections.namedtuple("At", "x y")
class Step(enum.IntEnum): FAR = 4

def times(x, by=100): return x * by
def both(x, y): return x + I8[0], y
def least(x): return math.inf if x == 3 else x
def put(items, x): items.append(x)
def each(x): yield x + I8[0]; yield x
def cell(row, column): return row * 8 + column
@numba.njit
def wide(i): return I8[i] * 100
@numba.njit
def gap(i): return U8[i] - U8[1]
"""
SMALL = [0, 1, 2, 3]
LARGE = [100, 127, 255, 300, 2**24 + 1, 2**31, 2**53, 2**53 + 1, 2**62 + 1, 2**63 - 1]
NUMBERS = [*SMALL, *LARGE, -1, -128, -(2**53) - 1, -(2**63)]
# The last line of each is its result. `a` and `b` are any numbers, and `i` and `j` are 0 to 3.
FLOATS = [
    "best = math.inf\nfor k in (1, 2): best = min(best, a + k)\nint(best)",
    "int(max(-math.inf, a) + b)",
    "int(least(a) * b) if a != 3 else 0",
    "int(least(a) % 7 + least(b) // 2) if a != 3 != b else 0",
    "found = [math.inf, 0.5]\nfound[0] = a\nint(found[0])",
    "found = [0, 0]\nfound[0] = a / 1\nint(found[0] * 2)",
    "pair = (a, 1) if i else (0.5, 1)\nint(pair[0])",
    "(a == b * 1.0) + 2 * (a < b / 1) + 4 * (a in (0.5, b * 1.0)) + 8 * (a * 1.0 in [b, 1])",
    "((a, 1) > (b * 1.0, 2)) + int(min((0.5, a)))",
    "int(a / (i + 1)) + round(b) % 7",
    "math.floor(a * 1.5) ^ round(b * 2.5) ^ int(math.sqrt(a))",
    "x = a\nfor k in range(j): x = abs(x - 1) / 2\nint(x)",
    "int(np.maximum(a, TOP[i])) ^ int(np.add(b, TOP[j]))",
    "best = math.inf\nbest = min(best, I8[i])\nint(best * 2)",
    "int((F32[i] * 3 + a) * 16) + (F32[j] == 0.1)",
]
NARROW = [
    "x = a\nfor k in range(2): x += I8[i]\nx",
    "times(a + I8[i], 3)",
    "x, y = both(a, b)\nx * 2 + 0 * y",
    "at = At(y=b, x=a + I8[i])\nat.x * 2",
    "items = [0]\nsame = items\nput(same, U8[i])\nitems[1] * 2",
    "total = 0\nfor x in each(a): total = x * 2\ntotal",
    "total = 0\nfor down, right in PAIRS[: i + 1]: total += down * 2 + right\ntotal",
    "sum([I8[i], I8[j], a]) + SCALARS[i]",
    "ROWS[i]['step'] * 2",
    "abs(I8[i]) + 0 * np.abs(I8[j] + 0)",
    "divmod(a, I8[i])[0]",
    "I32[i] * 2 + U32[j] * 2",
    "(U8[i] << 2) & 0xFF | (U8[j] << 1) & I64[1]",
    "a & ~U8[i]",
    "(a & ~U64[i]) + U64[j]",
    "U64[i] + I64[j]",
    "int(a in TOP) + (a < TOP[i])",
    "list(map(lambda x: x * 2, I8[i : i + 1]))[0]",
    "(I8[: i + 1] * 2).sum()",
    "out = np.zeros(2, np.int8)\nout[0] = a\nout[0]",
    "np.array([a], np.uint8)[0] + np.full(1, b, np.int16)[0]",
    "items = list(I8)\nitems[0] = a\nint(items[0])",
    "wide(i) + gap(j + (j == 0)) % 7",
]
OTHERS = [
    "abs(a) ^ divmod(a, b + (b == 0))[0] ^ a.bit_length()",
    "math.gcd(a, b) ^ int(round(a, -1))",
    "x = None\nif i < 9: x = a\nx * b",
    "Step.FAR * a + operator.mul(a, b)",
]
# These go wrong even for small numbers.
AMISS = [
    "int((I64[i] > 0) + (I64[j] > 0))",
    "int(FLAGS[i] + FLAGS[j]) + ((FLAGS[i] + FLAGS[j]) & 1)",
    "(I64[i] > 0) - (I64[j] > 0)",
    "U8[i] - U8[j]",
    "~U64[i] >> 60",
    "U64[i] >> I64[3]",
    "int(math.inf if i else 0.5) + round(math.log(a))",
    "seen = [False, False]\nseen[0] = a\nint(seen[0])",
    "gap(i) % 7",
    "I64[i].bit_length()",
    "int(round(FLAGS[i]))",
]
# No number makes these go wrong.
SOUND = [
    "(a < math.inf) + int(math.log2(a | 1 if a > 0 else 1))",
    "keep = ~U64[i]\n(a & 2**63 - 1) & keep",
    "x, y = both(i, a)\ny | 1000",
    "total = 0\nfor at, x in enumerate(I8): total += at * 1000 + int(x)\ntotal",
    "cell(i, I8[0]) + (1 << cell(7, j) & 1)",
    "int(I8[i]) * 1000 + I8[j] * I64[0] * 1000",
    "sum([I64[k] > 0 for k in range(4)]) + (i > 0) + (j > 0)",
    "best = 1000\nif i: best = min(best, U8[0])\nbest + 1",
    "int((0.5, a) < (0.5, b))",
]


def compiled(bodies):
    """The bodies as one function, in plain Python and as a kernel."""
    lines = [HEAD, "def apply(which, a, b, i, j, results):"]
    for which, body in enumerate(bodies):
        *steps, result = body.splitlines()
        lines.append(f"    if which == {which}:")
        lines += [f"        {step}" for step in (*steps, f"results[0] = {result}")]
    scope = {"__name__": "mine"}
    exec("\n".join([*lines, "    return 0"]), scope)
    return scope["apply"], CheckedKernel("i8, i8, i8, i8, i8, i8[:]", scope["apply"], 0)


def plain_result(function, *arguments):
    try:
        with warnings.catch_warnings(action="ignore"):
            function(*arguments, results := [None])
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return None
    return int(results[0])


@pytest.mark.parametrize(
    "bodies", [FLOATS, NARROW, OTHERS + AMISS + SOUND], ids=["floats", "narrow", "others"]
)
def test_compiled_code_agrees_with_python_or_raises(bodies):
    (function, kernel), results = compiled(bodies), np.zeros(1, np.int64)
    for which, body in enumerate(bodies):
        for a, b, i, j in itertools.product(NUMBERS, NUMBERS[::3], SMALL, SMALL):
            expected = plain_result(function, which, a, b, i, j)
            if kernel(which, a, b, i, j, results) != RAISED:
                assert int(results[0]) == expected, (body, a, b, i, j)
            elif expected is not None and body not in AMISS:
                assert body not in SOUND, (body, a, b, i, j)
                assert not (a in SMALL and b in SMALL and i < 2 and j < 2), (body, a, b, i, j)
