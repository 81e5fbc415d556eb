"""Build the pattern databases of a board.

A group's database has the fewest moves of its own tiles that bring them home, from each placing,
if all other tiles are alike. It is indexed by the tiles' cells, as the digits of a number.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import permutations, product

import numpy as np

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.tiles.bound.groups import (
    MOST_CELLS,
    cells_beside,
    compact_groups,
    group_size,
)
from plywave.puzzles.model.automaton import Step, automaton
from plywave.puzzles.model.bounds import Allowance
from plywave.puzzles.model.distance_table import Bytes, Codes, Links, fill
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.pattern_cache import Database, Recipe, database

_ONE = np.uint64(1)


def databases(width: int, cells: int, hole: int, allowance: Allowance) -> Database:
    """All in one table. Its guide has the cells in the order of their groups, and their size."""

    def recipe(most_bytes: int) -> Recipe:
        board = width, cells, hole, group_size(cells, most_bytes)
        return Recipe("tiles", board, partial(_build, *board, allowance))

    return database(allowance, recipe)


def _build(width: int, cells: int, hole: int, size: int, allowance: Allowance) -> Database:
    groups = compact_groups(width, cells, hole, size)
    starts = np.cumsum([0, *(cells ** len(homes) for homes in groups)])
    table = np.full(starts[-1], 255, np.uint8)
    parts = np.split(table, starts[1:-1])
    if cells > MOST_CELLS:
        rows, columns = np.divmod(np.arange(cells), width)
        for [home], part in zip(groups, parts, strict=True):
            part[:] = abs(rows - rows[home]) + abs(columns - columns[home])
    else:
        with ThreadPoolExecutor(allowance.threads) as pool:
            list(pool.map(partial(_fill, width, cells, hole, allowance), groups, parts))
    steps = [
        [Step([{at: to, to: at}.get(cell, cell) for cell in range(cells)], to) for to in beside]
        for at, beside in enumerate(cells_beside(width, cells))
    ]
    after, window = automaton(steps)
    guide = {"homes": np.concatenate(groups), "size": size, "after": after, "window": window}
    return Database(table, {name: np.asarray(value) for name, value in guide.items()})


def _fill(
    width: int, cells: int, hole: int, allowance: Allowance, homes: Sequence[int], table: Bytes
) -> None:
    """A row is the cells that the tiles take and those that the hole can reach, as two masks.

    A slot is the order in which the tiles stand on their cells.
    """
    every, tiles = range(cells), len(homes)
    masks = [every, (c for c in every if c % width), (c for c in every if (c + 1) % width)]
    board = word_array([width, *(sum(1 << cell for cell in mask) for mask in masks)])
    taken = sum(1 << home for home in homes)
    goal = (taken, _reached(board, taken, hole) % 2**64)
    rules = TableKernel(_slide, (board,), 4 * tiles, goal)
    rows = np.concatenate([level for _, level in allowance.explore(rules, goal, 4 * tiles)])
    orders = list(permutations(range(tiles)))
    links = _links(rules, rows, orders)
    found = fill(links, np.zeros((1, 2), np.int64), Codes(), 1, allowance.check)
    weights = cells ** np.array(orders, np.int64).T
    scratch = np.empty(len(orders), np.int64)
    _enter(rows, np.ascontiguousarray(weights), found, scratch, table)


def _links(rules: TableKernel, rows: Words, orders: list[tuple[int, ...]]) -> Links:
    """Every move can be undone, so the links into a row come from its successors."""
    sources, ends, _ = rules.expand(rows)
    # No two regions among the same tiles share a cell, so one of its cells names a region.
    sets, numbers = np.unique(np.concatenate([rows[:, 0], sources[:, 0]]), return_inverse=True)
    regions = np.concatenate([rows[:, 1], sources[:, 1]])
    keys = numbers * MOST_CELLS + np.bitwise_count((regions & -regions) - _ONE)
    row_of = np.zeros(len(sets) * MOST_CELLS, np.uint32)
    row_of[keys[: len(rows)]] = np.arange(len(rows))
    before, after = sources[:, 0], rows[:, 0].repeat(np.diff(ends, prepend=0))
    old, new = (
        np.bitwise_count(a & (a & ~b) - _ONE) for a, b in ((before, after), (after, before))
    )
    tiles, slot_of = len(orders[0]), {order: slot for slot, order in enumerate(orders)}
    slots = [
        [slot_of[_moved(order, *ranks)] for order in orders]
        for ranks in product(range(tiles), repeat=2)
    ]
    maps = (old * tiles + new).astype(np.uint32)
    return Links(np.r_[0, ends], row_of[keys[len(rows) :]], maps, np.array(slots, np.uint32))


def _moved(order: tuple[int, ...], old: int, new: int) -> tuple[int, ...]:
    rest = order[:old] + order[old + 1 :]
    return (*rest[:new], order[old], *rest[new:])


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
def _reached(board: Words, taken: int, hole: int) -> int:
    return int(np.int64(_region(board, np.uint64(taken), _ONE << np.uint64(hole))))


@kernel("u8[:, :], u8[:], u8[:, :], i8[:]")
def _slide(rows: Words, board: Words, out: Words, ends: Numbers) -> int:
    made = 0
    for i in range(len(rows)):
        taken = left = rows[i, 0]
        while left:
            cell = _ONE << np.uint64(trailing_zeros(left))
            left ^= cell
            targets = _beside(board, cell) & rows[i, 1]
            while targets:
                to = _ONE << np.uint64(trailing_zeros(targets))
                targets ^= to
                out[made, 0] = taken ^ cell ^ to
                out[made, 1] = _region(board, taken ^ cell ^ to, cell)
                made += 1
        ends[i] = made
    return made


@kernel("u8[:, :], i8[:, :], u1[:, :], i8[:], u1[:]")
def _enter(rows: Words, weights: Numbers, found: Bytes, indexes: Numbers, table: Bytes) -> None:
    """Give each placing the least of its distances, wherever the hole is."""
    for row in range(len(rows)):
        left = rows[row, 0]
        for slot in range(len(indexes)):
            indexes[slot] = 0
        for rank in range(len(weights)):
            cell = trailing_zeros(left)
            left &= left - _ONE
            for slot in range(len(indexes)):
                indexes[slot] += cell * weights[rank, slot]
        for slot in range(len(indexes)):
            at = np.uint64(indexes[slot])
            table[at] = min(table[at], found[row, slot])
