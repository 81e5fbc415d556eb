"""The page format for partitions whose states move one by one: each row's slots, as uint16.

While a partition is being made, it has a byte for each state. Writing a byte waits for no earlier
write, as setting a bit would. One more byte in each row takes the moves that are not legal, so the
loop over a row's states has no branch.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_count, nonzero_bytes, trailing_zeros
from plywave.native.kernel import kernel
from plywave.store.codecs.pages import Format
from plywave.store.codecs.partitions import Indexes, Link, Partition, RowPage, wrong_shape
from plywave.store.rows import Bytes, Numbers

Slots = NDArray[np.uint16]

_ONE, _TWO, _THREE, _FOUR = (np.uint64(number) for number in range(1, 5))
_AT_ONCE = 4


class SlotPartition(Partition):
    page_format, entry = Format.SLOTS, np.uint16

    def __init__(self, rows: int, slots: int, width: int) -> None:
        super().__init__(rows, slots, rows * width + _AT_ONCE)
        self._width = width
        self._marks = np.zeros((rows, (width // 64 + 1) * 64), np.uint8)
        self._no_origins = np.zeros(rows, np.int64)

    def read(self, data: bytes) -> RowPage:
        page = super().read(data)
        if page.entries.max() >= self._slots:
            raise wrong_shape()
        return page

    def add(self, page: RowPage, link: Link) -> int:
        arrays: tuple[Any, ...] = *page, *link, self._width, self._marks, self._is_used
        return _add(*arrays)

    def count_moves(self, page: RowPage, link: Link) -> int:
        moves = self.add(page, link)
        self._marks[self._is_used > 0] = self._is_used[:] = 0
        return moves

    def remove(self, page: RowPage) -> None:
        assert self._slots == self._width, "with origins, a slot is not a place"
        _remove(*page, self._marks, self._is_used)

    def meets(self, page: RowPage) -> bool:
        assert self._slots == self._width, "with origins, a slot is not a place"
        return _meets(*page, self._marks, self._is_used) > 0

    def fill(self, page: RowPage, grid: Bytes, bits: int) -> None:
        _fill(*page, grid, bits)

    def take(self, origins: Numbers | None) -> tuple[int, bytes]:
        origins = self._no_origins if origins is None else origins
        rows = _take(*self._out, origins, self._width, self._marks, self._is_used)
        return self._taken(int(self._out.starts[rows]), rows)

    def page_of(self, rows: Numbers, slots: Numbers) -> bytes:
        used, starts = np.unique(rows, return_index=True)
        bounds = np.append(starts, len(rows)).astype(np.uint32)
        page = RowPage(used.astype(np.uint32), bounds, slots.astype(np.uint16))
        return self._framed(len(rows), page)

    def members(self, page: RowPage, rows: Numbers) -> tuple[Numbers, Numbers]:
        places = page.places_of(rows)
        stops = page.starts[places + 1].astype(np.int64)
        sizes = stops - page.starts[places]
        picks = np.arange(sizes.sum()) + (stops - sizes.cumsum()).repeat(sizes)
        held_rows = page.rows[places].astype(np.int64).repeat(sizes)
        return held_rows, page.entries[picks].astype(np.int64)

    def holds(self, page: RowPage, rows: Numbers, slots: Numbers) -> NDArray[np.bool_]:
        found = np.zeros(len(rows), np.uint8)
        _holds(*page, page.rows.searchsorted(rows), rows, slots, found)
        return found.view(np.bool_)


@kernel("u4[:], u4[:], u2[:], u4[:], u4[:, :], u2[:, :], u4[:], u8, u1[:, :], u1[:]")
def _add(
    rows: Indexes,
    starts: Indexes,
    slots: Slots,
    first_edges: Indexes,
    edges: Indexes,
    tables: Slots,
    stops: Indexes,
    no_move: int,
    marks: Bytes,
    is_used: Bytes,
) -> int:
    """Set the marks of the states that a link's moves make of a page's, and count those moves."""
    moves = 0
    for i in range(len(rows)):
        first, last, own = np.uint64(starts[i]), np.uint64(starts[i + 1]), first_edges[rows[i] :]
        for edge in range(np.uint64(own[0]), np.uint64(own[1])):
            target, table, legal = marks[edges[edge, 0]], tables[edges[edge, 1]], 0
            stop, end = stops[edges[edge, 1]], last
            if stop < len(table):
                end = first
                while end < last and slots[end] < stop:
                    end += _ONE
            at = first
            while at + _FOUR <= end:  # loads that come before the stores need not wait for them
                a, b = table[slots[at]], table[slots[at + _ONE]]
                c, d = table[slots[at + _TWO]], table[slots[at + _THREE]]
                target[a] = target[b] = target[c] = target[d] = 1
                legal += (a < no_move) + (b < no_move) + (c < no_move) + (d < no_move)
                at += _FOUR
            for rest in range(at, end):
                place = table[slots[rest]]
                target[place] = 1
                legal += place < no_move
            is_used[edges[edge, 0]] |= legal > 0
            moves += legal
    return moves


@kernel("u4[:], u4[:], u2[:], u1[:, :], u1[:]")
def _remove(rows: Indexes, starts: Indexes, slots: Slots, marks: Bytes, is_used: Bytes) -> None:
    for i in range(len(rows)):
        if is_used[rows[i]]:
            some, target = slots[starts[i] : starts[i + 1]], marks[rows[i]]
            for at in range(len(some)):
                target[some[at]] = 0


@kernel("u4[:], u4[:], u2[:], u1[:, :], u1[:]")
def _meets(rows: Indexes, starts: Indexes, slots: Slots, marks: Bytes, is_used: Bytes) -> int:
    met = 0
    for i in range(len(rows)):
        if is_used[rows[i]]:
            some, target = slots[starts[i] : starts[i + 1]], marks[rows[i]]
            for at in range(len(some)):
                met |= target[some[at]]
    return met


@kernel("u4[:], u4[:], u2[:], u1[:, :], i8")
def _fill(rows: Indexes, starts: Indexes, slots: Slots, grid: Bytes, bits: int) -> None:
    for i in range(len(rows)):
        some, target = slots[starts[i] : starts[i + 1]], grid[rows[i]]
        for at in range(len(some)):
            target[some[at]] |= bits


@kernel("u4[:], u4[:], u2[:], i8[:], i8[:], i8[:], u1[:]")
def _holds(
    rows: Indexes,
    starts: Indexes,
    slots: Slots,
    places: Numbers,  # where each wanted row is in `rows`, if it is there
    wanted_rows: Numbers,
    wanted_slots: Numbers,
    found: Bytes,
) -> None:
    for i in range(len(places)):
        if places[i] < len(rows) and rows[places[i]] == wanted_rows[i]:
            own, low = slots[starts[places[i]] : starts[places[i] + 1]], 0
            size = len(own)
            while size > 1:  # a binary search with no branch on the data
                half = size >> 1
                low += half * (own[np.uint64(low + half)] <= wanted_slots[i])
                size -= half
            found[i] = size > 0 and own[low] == wanted_slots[i]


@kernel("u4[:], u4[:], u2[:], i8[:], i8, u1[:, :], u1[:]")
def _take(
    rows: Indexes,
    starts: Indexes,
    slots: Slots,
    origins: Numbers,
    no_move: int,
    marks: Bytes,
    is_used: Bytes,
) -> int:
    """Empty the marks into a page, and return its number of rows."""
    count, end = 0, np.uint64(0)
    for row in range(len(marks)):
        if not is_used[row]:
            continue
        line, origin = marks[row], origins[row]
        is_used[row] = line[no_move] = 0
        for first in range(0, len(line), 64):
            marked = nonzero_bytes(line, first)
            at, end = end, end + np.uint64(bit_count(marked))
            if marked:
                for place in range(first, first + 64):
                    line[np.uint64(place)] = 0
            while marked:  # the last turn may write too many, which beats a mispredicted branch
                for ahead in range(_AT_ONCE):
                    slots[at + np.uint64(ahead)] = origin + first + trailing_zeros(marked)
                    marked &= marked - _ONE
                at += np.uint64(_AT_ONCE)
        if end > starts[count]:
            rows[count], starts[count + 1] = row, end
            count += 1
    return count
