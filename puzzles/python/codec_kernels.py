"""Compiled loops over the codec's bytes. A *span* is where a value's bytes start and stop."""

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_length
from plywave.native.kernel import helper, kernel
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.python.codec import FRACTION, FROZENSET, INT, NONE, SMALL

Bytes = NDArray[np.uint8]
Table = NDArray[np.int32]  # for hashing: 2**n zeros, at least twice as many as it will hold

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
LONGEST_HEAD = 11  # a tag and a size, or a whole number of 64 bits


@helper
def _place_of(key: np.uint64, table: Table) -> np.int64:
    return np.int64(key * _GOLDEN_RATIO >> np.uint64(65 - bit_length(len(table))))


@helper
def _write_integer(number: int, out: Bytes, at: int) -> int:
    if 0 <= number < SMALL:
        out[at] = number
        return at + 1
    length = bit_length(np.uint64(abs(number))) // 8 + 1
    out[at], out[at + 1] = INT, length
    for byte in range(length):
        out[at + 1 + length - byte] = number >> min(8 * byte, 63)
    return at + 2 + length


@helper
def _comes_before(data: Bytes, spans: Numbers, first: int, second: int) -> bool:
    """Whether the first span's bytes sort first. No value's bytes begin with all of another's."""
    if first == second:
        return False
    for at in range(spans[first, 1] - spans[first, 0]):
        mine, theirs = data[spans[first, 0] + at], data[spans[second, 0] + at]
        if mine != theirs:
            return bool(mine < theirs)
    return False


@helper
def _read_head(data: Bytes, at: int) -> tuple[int, int, int]:
    """A value's tag, its number of bytes or parts, and where those start."""
    tag = np.int64(data[at])
    if tag <= NONE:
        return tag, 0, at + 1  # type: ignore[return-value]
    size, length = np.int64(data[at + 1]), 0
    if size == INT:
        size, length = np.int64(0), data[at + 2] + 1
        for byte in range(1, length):
            size = size << 8 | data[at + 2 + byte]
    return tag, size, at + 2 + length  # type: ignore[return-value]


@helper
def _stop_of(data: Bytes, at: int) -> int:
    left = 1
    while left:
        tag, size, at = _read_head(data, at)
        if tag < FRACTION:
            at, size = at + size, 0
        left += size - 1
    return at


@kernel("i8[:], u1[:], i8[:, :]")
def write_integers(numbers: Numbers, out: Bytes, spans: Numbers) -> None:
    at = 0
    for i in range(len(numbers)):
        spans[i, 0] = at
        spans[i, 1] = at = _write_integer(numbers[i], out, at)


@kernel("i8, i8[:], i8[:], u1[:], i8[:, :], u1[:], i8[:, :]")
def join(
    tag: int,
    sizes: Numbers,
    picks: Numbers,
    data: Bytes,
    parts: Numbers,
    out: Bytes,
    spans: Numbers,
) -> int:
    """Write values, each of the next `size` picks among the spans `parts` of `data`.

    Returns the bytes written, or -1 if they do not fit. A frozenset's picks are sorted in place.
    """
    at = first = 0
    for i in range(len(sizes)):
        own = picks[first : first + sizes[i]]
        first += len(own)
        for placed in range(1, len(own) if tag == FROZENSET else 0):
            pick, to = own[placed], placed
            while to and _comes_before(data, parts, pick, own[to - 1]):
                own[to], to = own[to - 1], to - 1
            own[to] = pick
        if at + LONGEST_HEAD > len(out):
            return -1
        spans[i, 0], out[at] = at, tag
        at = _write_integer(len(own), out, at + 1)
        for pick in own:
            start, stop = parts[pick, 0], parts[pick, 1]
            if at + stop - start > len(out):
                return -1
            while start < stop:
                out[np.uint64(at)] = data[np.uint64(start)]
                at, start = at + 1, start + 1
        spans[i, 1] = at
    return at


@kernel("u1[:], i8[:, :], u8[:, :]")
def fill_rows(data: Bytes, spans: Numbers, rows: Words) -> None:
    """Put each span's bytes into a row of zeros, from the highest byte of its first word on."""
    for i in range(len(spans)):
        start, stop = spans[i, 0], spans[i, 1]
        for column in range((stop - start + 7) >> 3):
            word, first = np.uint64(0), start + 8 * column
            for at in range(first, min(first + 8, stop)):
                word |= np.uint64(data[np.uint64(at)]) << np.uint64(56 - 8 * (at - first))
            rows[i, column] = word


@kernel("u8[:], i4[:], i8[:], i8[:]")
def number_words(words: NDArray[np.uintp], table: Table, firsts: Numbers, numbers: Numbers) -> int:
    """Number the distinct words as they come, note where each first is, and count them."""
    count = 0
    for i in range(len(words)):
        place = _place_of(words[i], table)
        while table[place] and words[firsts[table[place] - 1]] != words[i]:
            place = place + 1 & len(table) - 1
        if not table[place]:
            firsts[count] = i
            table[place] = count = count + 1
        numbers[i] = table[place] - 1
    return count


@kernel("u1[:], i8[:], i8[:, :]")
def read_heads(data: Bytes, starts: Numbers, heads: Numbers) -> None:
    for i in range(len(starts)):
        heads[i, 0], heads[i, 1], heads[i, 2] = _read_head(data, starts[i])


@helper
def _repeats(data: Bytes, earlier: int, start: int, stop: int) -> bool:
    for at in range(start, stop):  # noqa: SIM110 - Numba has no generator expressions
        if data[at] != data[earlier + at - start]:
            return False
    return True


@kernel("u1[:], i8[:, :], i4[:], i8[:], i8[:]")
def number_parts(
    data: Bytes, heads: Numbers, table: Table, firsts: Numbers, numbers: Numbers
) -> int:
    """Like `number_words`, for all the parts of these values. `firsts` gets places in `data`."""
    count = done = 0
    for i in range(len(heads)):
        stop = heads[i, 2]
        for _ in range(heads[i, 1]):
            start, stop, key = stop, _stop_of(data, stop), np.uint64(0)
            for at in range(start, stop):
                key = key * np.uint64(257) + data[at]
            place = _place_of(key, table)
            while table[place] and not _repeats(data, firsts[table[place] - 1], start, stop):
                place = place + 1 & len(table) - 1
            if not table[place]:
                firsts[count] = start
                table[place] = count = count + 1
            numbers[done], done = table[place] - 1, done + 1
    return count
