"""The page format for partitions whose states move 24 at a time: about a bit for each state.

A row is a sequence of *words* of 24 slots each, and 64 words make a *group*. A row's entries are
bytes: its number of states, and a bit for each group that is not empty. Each such group follows: a
bit for each of its words that is not 0, then those words, in three bytes each. So a page's size,
and the time to read it, depend on how many states it holds.

A move table has an entry for each word of a row: 32 times the word that it goes to, plus its
*turn*, which says how the word's bits are rearranged. It is padded to whole groups.
"""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_count, load_word, store_word, trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.store.codecs.pages import Format
from plywave.store.codecs.partitions import Indexes, Link, Partition, RowPage, wrong_shape
from plywave.store.rows import Bytes, Numbers, Rows

Words = NDArray[np.uint32]

_PADDING = 8
_ONE = np.uint64(1)
_BITS = (1 << np.arange(24)).astype(np.uint32)
# For each byte: a word whose eight bytes are that byte's bits.
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


def _turned_bytes() -> Words:
    """A table of where a word's bits go, by turn, byte of the word, and value of that byte.

    A word has a bit for each of the 24 orders of four places. A *turn* permutes those places.
    """
    orders = {order: bit for bit, order in enumerate(permutations(range(4)))}
    moved = [[1 << orders[tuple(turn[at] for at in order)] for order in orders] for turn in orders]
    has_bit = np.arange(256) >> np.arange(8)[:, np.newaxis] & 1
    return np.array(np.reshape(moved, (24, 3, 8)) @ has_bit, np.uint32).reshape(-1)


_TURNED = _turned_bytes()


class BitmapPartition(Partition):
    page_format, entry = Format.BITMAP, np.uint8

    def __init__(self, rows: int, slots: int) -> None:
        groups = -(-slots // (24 * 64))
        super().__init__(rows, slots, rows * (16 + 256 * groups) + _PADDING)
        self._words = np.zeros((rows, 64 * groups), np.uint32)

    def add(self, page: RowPage, link: Link) -> int:
        return _checked(_add(*page, *link[:3], _TURNED, self._words, self._is_used))

    def count_moves(self, page: RowPage, link: Link) -> int:
        starts, edges, tables, stops = link
        return self.add(page, (starts, edges, tables[:0], stops))

    def remove(self, page: RowPage) -> None:
        _checked(_remove(*page, self._words, self._is_used))

    def meets(self, page: RowPage) -> bool:
        return _checked(_meets(*page, self._words, self._is_used)) > 0

    def fill(self, page: RowPage, grid: Bytes, bits: int) -> None:
        _checked(_fill(*page, grid, _SPREAD * np.uint64(bits)))

    def take(self, origins: Numbers | None) -> tuple[int, bytes]:
        rows = np.empty(1, np.int64)
        states = _take(*self._out, self._words, self._is_used, rows)
        return self._taken(states, int(rows[0]), _PADDING)

    def page_of(self, rows: Numbers, slots: Numbers) -> bytes:
        words, bits = np.divmod(slots, 24)
        np.add.at(self._words.reshape(-1), rows * self._words.shape[1] + words, _BITS[bits])
        self._is_used[rows] = 1
        return self.take(None)[1]

    def members(self, page: RowPage, rows: Numbers) -> tuple[Numbers, Numbers]:
        if not len(page.places_of(rows)):
            return rows[:0], rows[:0]
        words = self._unpacked(page, rows)[rows]
        row, word = words.nonzero()
        which, bit = np.nonzero(words[row, word, np.newaxis] & _BITS)
        return rows[row[which]], 24 * word[which] + bit

    def holds(self, page: RowPage, rows: Numbers, slots: Numbers) -> NDArray[np.bool_]:
        words, bits = np.divmod(slots, 24)
        return np.asarray(self._unpacked(page, rows)[rows, words] & _BITS[bits] != 0)

    def _unpacked(self, page: RowPage, rows: Numbers) -> Words:
        """A page as a whole partition's words, of which only `rows` are filled in."""
        left, is_wanted = np.full_like(self._words, 2**24 - 1), np.zeros_like(self._is_used)
        is_wanted[rows] = 1
        _checked(_remove(*page, left, is_wanted))
        return left ^ np.uint32(2**24 - 1)


def _checked(count: int) -> int:
    if count < 0:
        raise wrong_shape()
    return count


@helper
def _walk(body: Bytes, words: int, visit: Callable[..., int], arrays: Any) -> int:
    """Call `visit(index, word, arrays)` for each word of a stored row, which has room for `words`.

    Returns the bitwise or of the results, or -1 if the row's `body` has the wrong shape.
    """
    summary, result = (words + 4095) >> 12, 0
    at = 8 + 8 * summary
    if at + _PADDING > len(body):
        return -1
    for high in range(summary):
        groups = load_word(body, 8 + 8 * high)
        while groups:
            first = np.uint64(high << 12 | trailing_zeros(groups) << 6)
            groups &= groups - _ONE
            present = load_word(body, at)
            at += 8
            if np.int64(first) >= words or at + 3 * bit_count(present) + _PADDING > len(body):
                return -1
            while present:
                index = first + np.uint64(trailing_zeros(present))
                present &= present - _ONE
                result |= visit(index, np.int64(load_word(body, at) & np.uint64(0xFFFFFF)), arrays)
                at += 3
    return result


@helper
def _add_word(index: Any, word: int, arrays: tuple[Words, Words, Words]) -> int:
    moves, turned, row = arrays
    move = moves[index]
    turn = (move & 31) * 768
    row[move >> 5] |= (
        turned[turn + (word & 255)]
        | turned[turn + 256 + (word >> 8 & 255)]
        | turned[turn + 512 + (word >> 16)]
    )
    return 0


@helper
def _remove_word(index: Any, word: int, row: Words) -> int:
    row[index] &= ~word
    return 0


@helper
def _meet_word(index: Any, word: int, row: Words) -> int:
    return int(row[index] & word)


@helper
def _fill_word(index: Any, word: int, arrays: tuple[Bytes, Rows]) -> int:
    line, spread = arrays
    at: Any = 24 * np.int64(index)
    if at >= len(line):
        return -1
    for byte in range(3):
        bits = spread[np.uint64(word >> 8 * byte & 255)]
        store_word(line, at + 8 * byte, load_word(line, at + 8 * byte) | bits)
    return 0


@kernel("u4[:], u4[:], u1[:], u4[:], u4[:, :], u4[:, :], u4[:], u4[:, :], u1[:]")
def _add(
    rows: Indexes,
    starts: Indexes,
    entries: Bytes,
    first_edges: Indexes,
    edges: Indexes,
    tables: Words,
    turned: Words,
    words: Words,
    is_used: Bytes,
) -> int:
    """Mark in `words` the states that a link's moves make of a page's, and count those moves.

    With no tables it only counts. It returns -1 if the page has the wrong shape.
    """
    moves = 0
    for i in range(len(rows)):
        body, own = entries[starts[i] :], first_edges[rows[i] :]
        if len(body) < 8:
            return -1
        for edge in range(own[0], own[1]):
            moves += np.int64(load_word(body, 0))  # type: ignore[assignment]
            if len(tables):
                is_used[edges[edge, 0]] = 1
                arrays = tables[edges[edge, 1]], turned, words[edges[edge, 0]]
                if _walk(body, words.shape[1], _add_word, arrays) < 0:
                    return -1
    return moves


@kernel("u4[:], u4[:], u1[:], u4[:, :], u1[:]")
def _remove(rows: Indexes, starts: Indexes, entries: Bytes, words: Words, is_used: Bytes) -> int:
    for i in range(len(rows)):
        body, row = entries[starts[i] :], words[rows[i]]
        if is_used[rows[i]] and _walk(body, len(row), _remove_word, row) < 0:
            return -1
    return 0


@kernel("u4[:], u4[:], u1[:], u4[:, :], u1[:]")
def _meets(rows: Indexes, starts: Indexes, entries: Bytes, words: Words, is_used: Bytes) -> int:
    met = 0
    for i in range(len(rows)):
        if is_used[rows[i]]:
            met |= _walk(entries[starts[i] :], words.shape[1], _meet_word, words[rows[i]])
    return met


@kernel("u4[:], u4[:], u1[:], u1[:, :], u8[:]")
def _fill(rows: Indexes, starts: Indexes, entries: Bytes, grid: Bytes, spread: Rows) -> int:
    for i in range(len(rows)):
        if (
            _walk(entries[starts[i] :], grid.shape[1] // 24, _fill_word, (grid[rows[i]], spread))
            < 0
        ):
            return -1
    return 0


@kernel("u4[:], u4[:], u1[:], u4[:, :], u1[:], i8[:]")
def _take(
    rows: Indexes, starts: Indexes, entries: Bytes, words: Words, is_used: Bytes, count: Numbers
) -> int:
    """Empty `words` into a page, and return its number of states. `count[0]` gets that of rows."""
    total = count[0] = 0
    for row in range(len(words)):
        if not is_used[row]:
            continue
        is_used[row], states, out = 0, 0, entries[starts[count[0]] :]
        at = 8 + 8 * ((words.shape[1] + 4095) >> 12)
        for byte in range(at):
            out[byte] = 0
        for number in range(words.shape[1] >> 6):
            group = words[row][number << 6 :]
            present = np.uint64(0)
            for i in range(64):
                present |= np.uint64(group[i] != 0) << np.uint64(i)
            if present:
                out[8 + (number >> 3)] |= 1 << (number & 7)
                store_word(out, at, present)
                at += 8
            while present:
                i = trailing_zeros(present)
                present &= present - _ONE
                store_word(out, at, group[i])
                at += 3
                states += bit_count(group[i])
                group[i] = 0
        if states:
            store_word(out, 0, states)
            rows[count[0]], starts[count[0] + 1] = row, starts[count[0]] + at
            count[0] += 1
            total += states
    store_word(entries, starts[count[0]], 0)
    return total
