"""Additive pattern databases: the moves that each group of tiles needs if the others are alike."""

import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plywave.native import cache
from plywave.native.bits import trailing_zeros
from plywave.native.fields import get_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.kernel_base import Numbers, TableKernel, Words, words
from plywave.puzzles.packing import Packing
from plywave.puzzles.protocol import Bound, Explorer

Table = NDArray[np.uint8]

_MOST_CELLS = 64  # the squares must fit a word; a larger board gets Manhattan distances
_MOST_TILES = 6
_MOST_ENTRIES = 50_000_000
_ONE, _PLACE = np.uint64(1), np.uint64(63)
_one_at_a_time = threading.Lock()
_latest: dict[tuple[int, int, int], Table] = {}


class PatternBound(Bound):
    """The highest sum, of those for the board and for each of its `mirrors`."""

    def __init__(
        self,
        width: int,
        goal: Sequence[int],
        packing: Packing,
        mirrors: Sequence[Mapping[int, int]],
        explore: Explorer,
    ) -> None:
        cells, hole = len(goal), goal.index(0)
        patterns = tuple(_patterns(width, cells, hole))
        with _one_at_a_time:
            if (board := (width, cells, hole)) not in _latest:
                _latest.clear()
                _latest[board] = _databases(*board, patterns, explore)
            self._table = _latest[board]
        self._starts = np.cumsum([0, *(cells ** len(homes) for homes in patterns[:-1])])
        # For each view, cell and tile: the pattern that it is in, and its part of the index.
        self._parts = np.zeros((1 + len(mirrors), cells, cells, 2), np.int32)
        for parts, view in zip(self._parts, [{}, *mirrors], strict=True):
            seen_at = np.array([view.get(cell, cell) for cell in range(cells)])
            for number, homes in enumerate(patterns):
                for digit, home in enumerate(homes):
                    tile = goal[seen_at.tolist().index(home)]
                    parts[:, tile, 0], parts[:, tile, 1] = number, seen_at * cells**digit
        self._fields = words(packing.fields)

    def __call__(self, states: Words) -> Numbers:
        out, indexes = np.zeros(len(states), np.int64), np.empty_like(self._starts)
        _look_up(states, self._fields, self._parts, self._starts, self._table, indexes, out)
        return out


def _patterns(width: int, cells: int, hole: int) -> Iterator[tuple[int, ...]]:
    """Compact groups of goal cells. On a 4x4 board they have 6, 6 and 3."""
    sizes = range(1, _MOST_TILES + 1 if cells <= _MOST_CELLS else 2)
    size = max(n for n in sizes if cells**n * -(-(cells - 1) // n) < _MOST_ENTRIES + 2**20)
    others = (cell for cell in range(cells) if cell != hole)
    order = sorted(others, key=lambda cell: (cell // width == hole // width, cell % width))
    return (tuple(order[at : at + size]) for at in range(0, len(order), size))


def _databases(
    width: int, cells: int, hole: int, patterns: tuple[tuple[int, ...], ...], explore: Explorer
) -> Table:
    if cells > _MOST_CELLS:
        rows, columns = np.divmod(np.arange(cells), width)
        far = [abs(rows - rows[home]) + abs(columns - columns[home]) for [home] in patterns]
        return np.concatenate(far).astype(np.uint8)
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    name = f"tiles-{width}x{cells // width}-{hole}.{version}.patterns"
    if (data := cache.read(name)) is None:
        data = b"".join(_database(width, cells, hole, homes, explore) for homes in patterns)
        cache.write(name, data)
    return np.frombuffer(data, np.uint8)


def _database(width: int, cells: int, hole: int, homes: Sequence[int], explore: Explorer) -> bytes:
    """A state has 6 bits for each tile's cell, then for the first cell that the hole can reach."""
    every = range(cells)
    masks = [every, (c for c in every if c % width), (c for c in every if (c + 1) % width)]
    board = words([width, *(sum(1 << cell for cell in mask) for mask in masks)])
    reach = _first_reached(board, sum(1 << home for home in homes), hole)
    start = sum(cell << 6 * digit for digit, cell in enumerate([*homes, reach]))
    rules = TableKernel(_slide, (board, len(homes)), 4 * len(homes), (start,))
    table = np.full(cells ** len(homes), 255, np.uint8)
    for cost, states in explore(rules, (start,), 4 * len(homes)):
        _enter(states, cells, len(homes), min(cost, 254), table)
    return table.tobytes()


@helper
def _beside(board: Words, cells: np.uint64) -> np.uint64:
    up_and_down = (cells << board[0] | cells >> board[0]) & board[1]
    return np.uint64(up_and_down | cells << _ONE & board[2] | cells >> _ONE & board[3])


@helper
def _region(board: Words, taken: np.uint64, seed: np.uint64) -> np.uint64:
    while True:
        wider = seed | _beside(board, seed) & ~taken
        if wider == seed:
            return seed
        seed = wider


@kernel("u8[:], u8, i8")
def _first_reached(board: Words, taken: int, hole: int) -> int:
    return trailing_zeros(_region(board, np.uint64(taken), _ONE << np.uint64(hole)))


@kernel("u8[:, :], u8[:], i8, u8[:, :], i8[:]")
def _slide(states: Words, board: Words, tiles: int, out: Words, ends: Numbers) -> int:
    made, top = 0, np.uint64(6 * tiles)
    for i in range(len(states)):
        state, taken = states[i, 0] & (_ONE << top) - _ONE, np.uint64(0)
        for tile in range(tiles):
            taken |= _ONE << (state >> np.uint64(6 * tile) & _PLACE)
        region = _region(board, taken, _ONE << (states[i, 0] >> top))
        for tile in range(tiles):
            cell = state >> np.uint64(6 * tile) & _PLACE
            targets = _beside(board, _ONE << cell) & region
            while targets:
                to = np.uint64(trailing_zeros(targets))
                targets &= targets - _ONE
                left = _region(board, taken ^ _ONE << cell ^ _ONE << to, _ONE << cell)
                moved = state ^ (cell ^ to) << np.uint64(6 * tile)
                out[made, 0] = moved | np.uint64(trailing_zeros(left)) << top
                made += 1
        ends[i] = made
    return made


@kernel("u8[:, :], i8, i8, i8, u1[:]")
def _enter(states: Words, cells: int, tiles: int, cost: int, table: Table) -> None:
    for i in range(len(states)):
        index = 0
        for tile in range(tiles - 1, -1, -1):
            index = index * cells + (np.int64(states[i, 0]) >> 6 * tile & 63)  # type: ignore[assignment]
        table[index] = min(table[index], cost)


@kernel("u8[:, :], u8[:, :], i4[:, :, :, :], i8[:], u1[:], i8[:], i8[:]")
def _look_up(
    states: Words,
    fields: Words,
    parts: NDArray[np.int32],
    starts: Numbers,
    table: Table,
    indexes: Numbers,
    out: Numbers,
) -> None:
    for view in range(len(parts)):
        for i in range(len(states)):
            for pattern in range(len(starts)):
                indexes[pattern] = starts[pattern]
            for cell in range(len(fields)):
                tile = np.uint64(get_field(states, i, fields, cell))
                indexes[np.uint64(parts[view, cell, tile, 0])] += parts[view, cell, tile, 1]
            total = 0
            for index in indexes:
                total += table[np.uint64(index)]
            out[i] = max(out[i], total)
