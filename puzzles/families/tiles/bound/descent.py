"""Slide tiles depth first. A move changes one group, so a node keeps what its groups have read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import prefetch_byte
from plywave.native.kernel import kernel
from plywave.puzzles.model.automaton import Automaton
from plywave.puzzles.model.bounds import Descent
from plywave.puzzles.model.distance_table import Bytes, Indexes
from plywave.puzzles.model.kernels import Numbers, Words, pack_columns, unpack_columns
from plywave.puzzles.model.node_stack import NodeStack
from plywave.puzzles.model.packing import Packing

_PARENTS_AT_ONCE = 128  # the table's reads for their moves are under way together
_BLOCK_BYTES = 2**22
# A node's 32-bit numbers are its history, its hole, and for each view the sum and each group's
# index. Bytes follow: the entry at each of those indexes, and the board.
_HISTORY, _HOLE, _VIEWS = range(3)
_PARENT, _MOVE, _CELL, _INDEX, _ENTRY = range(5)  # a try's columns; each view has the last two


class Views(NamedTuple):
    """How the board, and perhaps its mirror image, index the table."""

    groups: Indexes  # by view and tile
    parts: Indexes  # by view, tile and cell: what it adds to its group's index
    starts: Indexes  # of each group's entries


class TileDescent(Descent):
    stride = 2

    def __init__(
        self,
        packing: Packing,
        beside: list[list[int]],
        views: Views,
        table: Bytes,
        moves: Automaton,
    ) -> None:
        self._packing, self._views, self._table = packing, views, table
        self._after, self.window = moves
        self._beside = np.array([(own * 4)[:4] for own in beside], np.uint32)
        count, groups = len(views.groups), len(views.starts)
        self._entries_at = 4 * (_VIEWS + count * (1 + groups))
        self._board_at = self._entries_at + count * groups
        self._words = -(-(self._board_at + len(beside)) // 8)
        self.block = _BLOCK_BYTES // (8 * self._words)
        self._tries = np.empty((4 * _PARENTS_AT_ONCE + 1, _INDEX + 2 * count), np.uint32)
        self._picks = np.empty(len(self._tries), np.uint32)
        self._stack = NodeStack(self._words, 4 * self.block)

    def nodes(self, states: Words) -> Words:
        nodes = np.zeros((len(states), self._words), np.uint64)
        numbers, data, views = nodes.view(np.uint32), nodes.view(np.uint8), self._views
        board = np.stack(list(unpack_columns(self._packing, states)), axis=1)
        data[:, self._board_at : self._board_at + board.shape[1]] = board
        cells, groups = board.argsort(axis=1), len(views.starts)
        numbers[:, _HISTORY] = numbers[:, _HOLE] = cells[:, 0]
        for view, (group_of, parts) in enumerate(zip(views.groups, views.parts, strict=True)):
            indexes = np.tile(views.starts, (len(states), 1))
            for tile in range(1, len(parts)):
                indexes[:, group_of[tile]] += parts[tile, cells[:, tile]]
            entries, at = self._table[indexes], _VIEWS + view * (1 + groups)
            numbers[:, at : at + 1 + groups] = np.column_stack([entries.sum(axis=1), indexes])
            data[:, self._entries_at + view * groups :][:, :groups] = entries
        return nodes

    def states(self, nodes: Words) -> Words:
        board = nodes.view(np.uint8)[:, self._board_at :][:, : len(self._beside)]
        return pack_columns(self._packing, board.T)

    def step(self, nodes: Words, most: int) -> tuple[Words, Indexes, int]:
        (out, parents), tried = self._stack.room(most), np.zeros(1, np.int64)
        arguments = (
            *(nodes, nodes.view(np.uint32), nodes.view(np.uint8)),
            *(most, self._entries_at, self._board_at, self._after, self._beside),
            *(self._views.groups, self._views.parts, self._table, self._tries, self._picks),
            *(out, out.view(np.uint32), out.view(np.uint8), parents, tried),
        )
        made = _step(*arguments)
        self._stack.take(most, made)
        return out[:made], parents[:made], int(tried[0])


@kernel(
    "u8[:, :], u4[:, :], u1[:, :], i8, u8, u8, i4[:, :], u4[:, :], u4[:, :], u4[:, :, :], u1[:],"
    "u4[:, :], u4[:], u8[:, :], u4[:, :], u1[:, :], u4[:], i8[:]"
)
def _step(
    nodes: Words,
    numbers: Indexes,
    data: Bytes,
    most: int,
    entries_at: int,
    board_at: int,
    after: NDArray[np.int32],
    beside: Indexes,
    group_of: Indexes,
    parts: Indexes,
    table: Bytes,
    tries: Indexes,
    picks: Indexes,
    out: Words,
    out_numbers: Indexes,
    out_data: Bytes,
    parents: Indexes,
    tried: Numbers,
) -> int:
    """`numbers` and `data` are `nodes` again, in smaller units; and the same goes for `out`."""
    made, views = 0, len(parts)
    groups = np.uint64(board_at - entries_at) // np.uint64(views)
    span = 1 + np.int64(groups)
    for first in range(0, len(nodes), _PARENTS_AT_ONCE):
        count = np.uint64(0)
        for i in range(np.uint64(first), np.uint64(min(len(nodes), first + _PARENTS_AT_ONCE))):
            for move in range(after.shape[1]):
                tries[count, _PARENT], tries[count, _MOVE], picks[count] = i, move, count
                tries[count, _CELL] = beside[numbers[i, _HOLE], move]
                count += np.uint64(after[numbers[i, _HISTORY], move] >= 0)
        tried[0] += count
        for view in range(views):
            sum_at, index_at = np.uint64(_VIEWS + view * span), np.uint64(_INDEX + 2 * view)
            own_entries = np.uint64(entries_at + np.uint64(view) * groups)
            for pick in picks[:count]:
                i, cell = tries[pick, _PARENT], tries[pick, _CELL]
                tile = data[i, board_at + cell]
                index = numbers[i, sum_at + np.uint64(1) + group_of[view, tile]]
                index += parts[view, tile, numbers[i, _HOLE]] - parts[view, tile, cell]
                tries[pick, index_at] = index
                prefetch_byte(table, np.int64(np.uint32(index)))
            kept = np.uint64(0)
            for pick in picks[:count]:
                i = tries[pick, _PARENT]
                old = data[i, own_entries + group_of[view, data[i, board_at + tries[pick, _CELL]]]]
                new = tries[pick, index_at + np.uint64(1)] = table[tries[pick, index_at]]
                picks[kept] = pick
                kept += np.uint64(np.int64(numbers[i, sum_at] - old + new) <= most)
            count = kept
        for pick in picks[:count]:
            i, cell = tries[pick, _PARENT], tries[pick, _CELL]
            tile, row = data[i, board_at + cell], np.uint64(made)
            for word in range(nodes.shape[1]):
                out[row, word] = nodes[i, word]
            out_numbers[row, _HISTORY] = after[numbers[i, _HISTORY], tries[pick, _MOVE]]
            out_numbers[row, _HOLE] = cell
            out_data[row, board_at + numbers[i, _HOLE]], out_data[row, board_at + cell] = tile, 0
            for view in range(views):
                sum_at, group = np.uint64(_VIEWS + view * span), group_of[view, tile]
                entry_at = np.uint64(entries_at + np.uint64(view) * groups + group)
                new = tries[pick, _ENTRY + 2 * view]
                out_numbers[row, sum_at] = numbers[i, sum_at] - data[i, entry_at] + new
                out_numbers[row, sum_at + np.uint64(1) + group] = tries[pick, _INDEX + 2 * view]
                out_data[row, entry_at] = new
            parents[row] = i
            made += 1
    return made
