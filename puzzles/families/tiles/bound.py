"""A lower bound for sliding tiles, by additive pattern databases.

The tiles are split into groups. A group's *pattern database* has the fewest moves of its own tiles
that bring them home, from each placing, if all other tiles are alike.
"""

import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plywave.native import cache
from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.model.bounds import Bound, Explorer
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.syntax.grids import in_rows

Table = NDArray[np.uint8]

_MOST_CELLS = 64  # the squares must fit a word; a larger board gets Manhattan distances
_MOST_TILES = 6
_STATES_AT_ONCE = 512
_MOST_ENTRIES = 3 * 16**6
_ONE, _PLACE = np.uint64(1), np.uint64(63)
_one_at_a_time = threading.Lock()
_latest: dict[tuple[int, int, int], Table] = {}


class PatternBound(Bound):
    """The databases' sum for the board or for one of its `mirrors`, whichever is highest."""

    def __init__(
        self,
        width: int,
        goal: Sequence[int],
        packing: Packing,
        mirrors: Sequence[Mapping[int, int]],
        explore: Explorer,
    ) -> None:
        cells, hole = len(goal), goal.index(0)
        groups = tuple(_tile_groups(width, cells, hole))
        with _one_at_a_time:
            if (board := (width, cells, hole)) not in _latest:
                _latest.clear()
                _latest[board] = _databases(*board, groups, explore)
            self._table = _latest[board]
        # The indexes into the databases are packed as fields of a few words, to which each tile
        # adds its part.
        sizes = [cells ** len(homes) for homes in groups]
        indexes, starts = Packing(sizes), np.cumsum([0, *sizes]).tolist()
        self._indexes = word_array(
            [(*field, at) for field, at in zip(indexes.fields, starts, strict=False)]
        )
        self._parts = np.zeros((1 + len(mirrors), indexes.words, cells, cells), np.uint64)
        for parts, view in zip(self._parts, [{}, *mirrors], strict=True):
            seen_at = [view.get(cell, cell) for cell in range(cells)]
            for (word, shift, _), homes in zip(indexes.fields, groups, strict=True):
                for digit, home in enumerate(homes):
                    tile = goal[seen_at.index(home)]
                    parts[word, :, tile] = [at * cells**digit << shift for at in seen_at]
        self._fields = word_array(packing.fields)

    def __call__(self, states: Words) -> Numbers:
        out = np.zeros(len(states), np.int64)
        scratch = np.empty((self._parts.shape[1] + 1, _STATES_AT_ONCE), np.uint64)
        _look_up(states, self._fields, self._parts, self._indexes, self._table, scratch, out)
        return out


def _tile_groups(width: int, cells: int, hole: int) -> Iterator[tuple[int, ...]]:
    """Split the tiles' home cells into compact groups. On a 4x4 board they have 6, 6 and 3."""
    sizes = range(1, _MOST_TILES + 1 if cells <= _MOST_CELLS else 2)
    size = max(n for n in sizes if cells**n * -(-(cells - 1) // n) <= _MOST_ENTRIES)
    others = (cell for cell in range(cells) if cell != hole)
    order = sorted(others, key=lambda cell: (cell // width == hole // width, cell % width))
    return map(tuple, in_rows(order, size))


def _databases(
    width: int, cells: int, hole: int, groups: tuple[tuple[int, ...], ...], explore: Explorer
) -> Table:
    if cells > _MOST_CELLS:
        rows, columns = np.divmod(np.arange(cells), width)
        far = [abs(rows - rows[home]) + abs(columns - columns[home]) for [home] in groups]
        return np.concatenate(far).astype(np.uint8)
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    name = f"tiles-{width}x{cells // width}-{hole}.{version}{cache.PATTERNS}"
    if (data := cache.read(name)) is None:
        data = b"".join(_database(width, cells, hole, homes, explore) for homes in groups)
        cache.write(name, data)
    return np.frombuffer(data, np.uint8)


def _database(width: int, cells: int, hole: int, homes: Sequence[int], explore: Explorer) -> bytes:
    """The pattern database of the tiles with these homes, by a search from the goal.

    A state of that search has 6 bits for each tile's cell, and then the first cell that the hole
    can reach.
    """
    every = range(cells)
    masks = [every, (c for c in every if c % width), (c for c in every if (c + 1) % width)]
    board = word_array([width, *(sum(1 << cell for cell in mask) for mask in masks)])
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


@kernel("u8[:, :], u8[:, :], u8[:, :, :, :], u8[:, :], u1[:], u8[:, :], i8[:]")
def _look_up(
    states: Words,
    fields: Words,
    parts: Words,
    indexes: Words,
    table: Table,
    scratch: Words,
    out: Numbers,
) -> None:
    """Write each state's bound to `out`.

    It works in short loops over many states, so that many reads of memory are under way at once.
    """
    totals = scratch[len(scratch) - 1]
    for first in range(0, len(states), _STATES_AT_ONCE):
        some, bounds = states[first : first + _STATES_AT_ONCE], out[first:]
        for view in range(len(parts)):
            for word in range(len(scratch)):
                for i in range(len(some)):
                    scratch[word, i] = 0
            for word in range(parts.shape[1]):
                for cell in range(len(fields)):
                    column, shift, mask = fields[cell, 0], fields[cell, 1], fields[cell, 2]
                    by_tile, sums = parts[view, word, cell], scratch[word]
                    for i in range(len(some)):
                        sums[i] += by_tile[some[i, column] >> shift & mask]
            for field in indexes:
                sums, shift, mask, start = scratch[field[0]], field[1], field[2], field[3]
                for i in range(len(some)):
                    totals[i] += table[start + (sums[i] >> shift & mask)]
            for i in range(len(some)):
                bounds[i] = max(bounds[i], np.int64(totals[i]))
