"""The page format for a dense partition whose moves each permute its rows, and its slots.

Such a page is a *matrix* with a bit for each row and slot, in whole 64-bit words. A move takes the
rows in their new order and transposes them, which lets it permute the slots of 64 rows at once.
A partition with few states has a page of slots.py instead.
"""

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import kernel
from plywave.store.codecs.pages import Format, check_pages, frame
from plywave.store.codecs.partitions import Indexes, Link, RowPage, wrong_shape
from plywave.store.codecs.slots import SlotPartition, Slots
from plywave.store.rows import Bytes, Numbers, Rows

_DENSE = 32  # a page with a state in one of this many places is quicker to move as a matrix
_ONE = np.uint64(1)
_NO_ROWS = np.empty(0, np.uint32)  # what a RowPage has whose entries are a matrix
# For each step of a transposition: the lower half of every 64, 32, ... 2 bits.
_HALVES = np.array([(2**64 - 1) // (2 ** (32 >> step) + 1) for step in range(6)], np.uint64)


class MatrixPartition(SlotPartition):
    def __init__(self, rows: int, slots: int) -> None:
        super().__init__(rows, slots, slots)
        self._bits = np.zeros((rows, -(-slots // 64)), np.uint64)
        # What matrices have brought: for each 64 rows and each slot, a bit for each of those rows.
        self._transposed = np.zeros((-(-rows // 64), slots), np.uint64)
        self._has_transposed = False

    def read(self, data: bytes) -> RowPage:
        page = check_pages(data, Format.MATRIX, Format.SLOTS)[0]
        if page.format == Format.SLOTS:
            return super().read(data)
        if len(page.body) != 1 + self._bits.nbytes:
            raise wrong_shape()
        matrix = np.frombuffer(page.body[1:], np.uint64).reshape(self._bits.shape)
        return RowPage(_NO_ROWS, np.array([page.states], np.uint32), matrix)

    def add(self, page: RowPage, link: Link) -> int:
        _, edges, tables, _ = link
        for targets, table in edges.reshape(len(self._bits), -1, 2).transpose(1, 2, 0):
            if len(page.rows):
                _set_bits(*page, targets.copy(), tables[table[0]], self._bits)
            else:
                sources = np.empty(len(targets), np.int64)
                sources[targets] = np.arange(len(targets))
                _add_transposed(page.entries, sources, tables[table[0]], self._transposed)
                self._has_transposed = True
        return self.count_moves(page, link)

    def count_moves(self, page: RowPage, link: Link) -> int:
        return int(page.starts[-1]) * len(link[1]) // len(self._bits)

    def remove(self, page: RowPage) -> None:
        self._gathered()[:] &= ~self._as_matrix(page)

    def meets(self, page: RowPage) -> bool:
        return bool((self._gathered() & self._as_matrix(page)).any())

    def take(self, origins: Numbers | None) -> tuple[int, bytes]:
        states = int(np.bitwise_count(bits := self._gathered()).sum())
        if states * _DENSE >= len(bits) * self._slots:
            data = frame(Format.MATRIX, states, 0, b"\0", bits.reshape(-1).view(np.uint8).data)
        else:
            data = self._framed(states, _as_slots(bits, states))
        bits[:] = 0
        return states, data

    def fill(self, page: RowPage, grid: Bytes, bits: int) -> None:
        super().fill(_listed(page), grid, bits)

    def members(self, page: RowPage, rows: Numbers) -> tuple[Numbers, Numbers]:
        return super().members(_listed(page), rows)

    def holds(self, page: RowPage, rows: Numbers, slots: Numbers) -> NDArray[np.bool_]:
        words = self._as_matrix(page)[rows, slots >> 6]
        return np.asarray(words >> (slots & 63).astype(np.uint64) & _ONE != 0)

    def _gathered(self) -> Rows:
        """The matrix of all that has been added."""
        if self._has_transposed:
            rows, words = self._bits.shape
            back = np.zeros((words, rows), np.uint64)
            _add_transposed(self._transposed.T.copy(), np.arange(self._slots), None, back)
            self._bits |= back.T
            self._transposed[:], self._has_transposed = 0, False
        return self._bits

    def _as_matrix(self, page: RowPage) -> Rows:
        if not len(page.rows):
            return page.entries
        matrix, rows = np.zeros_like(self._bits), np.arange(len(self._bits), dtype=np.uint32)
        _set_bits(*page, rows, np.arange(self._slots, dtype=np.uint16), matrix)
        return matrix


def _listed(page: RowPage) -> RowPage:
    return (
        page
        if len(page.rows)
        else _as_slots(page.entries, int(np.bitwise_count(page.entries).sum()))
    )


def _as_slots(matrix: Rows, states: int) -> RowPage:
    rows, starts = np.empty(len(matrix), np.uint32), np.zeros(len(matrix) + 1, np.uint32)
    count = _list_bits(matrix, rows, starts, slots := np.empty(states, np.uint16))
    return RowPage(rows[:count], starts[: count + 1], slots)


def _add_transposed(matrix: Rows, rows: Numbers, columns: Slots | None, out: Rows) -> None:
    """Take the matrix's `rows`, 64 at a time, and add a word for each column to a row of `out`.

    `columns` says where each goes there. With None, each keeps its place.
    """
    places = np.arange(out.shape[1]) if columns is None else columns.astype(np.int64)
    _transpose(matrix, rows, places, _HALVES, np.empty(64 * matrix.shape[1], np.uint64), out)


@kernel("u8[:, :], i8[:], i8[:], u8[:], u8[:], u8[:, :]")
def _transpose(
    matrix: Rows, rows: Numbers, places: Numbers, halves: Rows, block: Rows, out: Rows
) -> None:
    width = matrix.shape[1]
    for group in range(len(out)):
        for row in range(64):
            line = block[row * width : (row + 1) * width]
            if 64 * group + row < len(rows):
                source = matrix[rows[64 * group + row]]
                for word in range(width):
                    line[word] = source[word]
            else:
                for word in range(width):
                    line[word] = 0
        for step in range(6):  # each exchanges one bit of the row's number with the column's
            shift, half, length = np.uint64(32 >> step), halves[step], (32 >> step) * width
            for first in range(0, len(block), 2 * length):
                low, high = block[first : first + length], block[first + length :]
                for at in range(length):
                    change = (low[at] >> shift ^ high[at]) & half
                    low[at] ^= change << shift
                    high[at] ^= change
        target = out[group]
        for column in range(len(places)):
            at = (column & 63) * width + (column >> 6)
            target[np.uint64(places[column])] |= block[np.uint64(at)]


@kernel("u4[:], u4[:], u2[:], u4[:], u2[:], u8[:, :]")
def _set_bits(
    rows: Indexes, starts: Indexes, slots: Slots, new_rows: Indexes, new_slots: Slots, matrix: Rows
) -> None:
    for i in range(len(rows)):
        line = matrix[new_rows[rows[i]]]
        for slot in slots[starts[i] : starts[i + 1]]:
            place = np.uint64(new_slots[slot])
            line[place >> np.uint64(6)] |= _ONE << (place & np.uint64(63))


@kernel("u8[:, :], u4[:], u4[:], u2[:]")
def _list_bits(matrix: Rows, rows: Indexes, starts: Indexes, slots: Slots) -> int:
    """Write a matrix as a page of slots, and return its number of rows."""
    count = end = 0
    for row in range(len(matrix)):
        for word in range(matrix.shape[1]):
            bits = matrix[row, word]
            while bits:
                slots[end] = 64 * word + trailing_zeros(bits)
                bits, end = bits & bits - _ONE, end + 1
        if end > starts[count]:
            rows[count], starts[count + 1] = row, end
            count += 1
    return count
