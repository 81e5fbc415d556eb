"""Turn a permutation puzzle depth first. A child is made only once every view has let it pass."""

from collections.abc import Mapping
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import add_eight, bit_count, prefetch_byte
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.table import Table
from plywave.puzzles.model.bounds import Descent
from plywave.puzzles.model.distance_table import Bytes, Indexes
from plywave.puzzles.model.kernels import Numbers, Words, pack_columns, unpack_columns
from plywave.puzzles.model.node_stack import NodeStack
from plywave.puzzles.model.packing import Packing

Halves = NDArray[np.uint16]

MOST_VIEWS = 8  # their keys are one vector

_TRIES_AT_ONCE = 512
_BLOCK_WORDS, _CHILDREN_WORDS = 2**18, 2**22
# A node's words are each view's key, its history, and the moves that would not lower its bound
# although they must. Its pieces follow, in 16 bits each.
_HISTORY, _BARRED, _PIECES = range(MOST_VIEWS, MOST_VIEWS + 3)
_PARENT, _MOVE, _BARS = range(3)  # the columns of a try
_END = 2**32 - 1
_ONE, _TWO, _THREE, _FOUR, _FIFTEEN = map(np.uint64, (1, 2, 3, 4, 15))


class Turning(NamedTuple):
    """Each move as *changes*, one for each place whose piece it shifts or twists.

    A move's changes end with one whose source is _END. A loop that counted them would be
    compiled to gathers, which are slower.
    """

    starts: Indexes  # of each move's changes
    sources: Indexes  # a change's old place,
    targets: Indexes  # its new one,
    pieces: Halves  # and by the old piece, the new piece
    gains: Words  # by change and old piece: what it adds to each view's key


def turning(mechanics: Mechanics, weights: Words) -> Turning:
    every = np.array([turn.sources for turn in mechanics.turns], np.uint32)
    twists = np.array([turn.twists for turn in mechanics.turns])
    moves, targets = np.nonzero((every != np.arange(every.shape[1])) | (twists != 0))
    sources = every[moves, targets]
    pieces = np.stack([move.pieces for move in mechanics.moves])[moves, sources].astype(np.uint16)
    stops = moves.searchsorted(np.arange(len(every)), side="right")
    gains = _aligned((len(moves) + len(stops), weights.shape[2], MOST_VIEWS))
    own = np.moveaxis(weights[:, targets[:, None], pieces] - weights[:, sources], 0, -1)
    gains[np.arange(len(moves)) + moves, :, : len(weights)] = own
    return Turning(
        starts=(np.r_[0, stops[:-1]] + np.arange(len(stops))).astype(np.uint32),
        sources=np.insert(sources, stops, _END),
        targets=np.insert(targets.astype(np.uint32), stops, 0),
        pieces=np.insert(pieces, stops, 0, axis=0),
        gains=gains,
    )


def _aligned(shape: tuple[int, ...]) -> Words:
    """Zeros, in which each vector of keys lies within one line of the processor's cache."""
    words = np.zeros(prod(shape) + MOST_VIEWS, np.uint64)
    return words[-words.ctypes.data // 8 % MOST_VIEWS :][: prod(shape)].reshape(shape)


class TurnDescent(Descent):
    stride = 1

    def __init__(
        self, packing: Packing, table: Table, guide: Mapping[str, Array], moves: Turning
    ) -> None:
        self._packing, self._table, self._moves = packing, table, moves
        self._weights, self._idle = guide["weights"], guide["unchanged_by"]
        self._after, self.window = guide["after"], int(guide["window"])
        self._fields, self._digits = (
            np.append(rows, np.zeros(3, np.uint64))
            for rows in (table.index.fields, table.index.digits)
        )
        self._pieces = slice(4 * _PIECES, 4 * _PIECES + self._weights.shape[1])
        self._words, count = -(-self._pieces.stop // 4), self._after.shape[1]
        self.block = 1 + min(_BLOCK_WORDS, _CHILDREN_WORDS // count) // self._words
        tries = _TRIES_AT_ONCE + count + 1
        self._scratch = (
            np.empty((tries, _BARS + 1), np.uint64),
            _aligned((tries, MOST_VIEWS)),
            np.empty(tries, np.uint64),
            np.empty(tries, np.uint32),
        )
        self._stack = NodeStack(self._words, count * self.block)

    def nodes(self, states: Words) -> Words:
        nodes = np.zeros((len(states), self._words), np.uint64)
        pieces = np.stack(list(unpack_columns(self._packing, states))).T
        nodes.view(np.uint16)[:, self._pieces] = pieces
        for view, weights in enumerate(self._weights):
            nodes[:, view] = keys_of(weights, pieces)
        return nodes

    def states(self, nodes: Words) -> Words:
        return pack_columns(self._packing, nodes.view(np.uint16)[:, self._pieces].T)

    def step(self, nodes: Words, most: int) -> tuple[Words, Indexes, int]:
        table, (out, parents), tried = self._table, self._stack.room(most), np.zeros(1, np.int64)
        arguments = (
            *(nodes, nodes.view(np.uint16), most, self._after, *self._moves),
            *(self._fields, table.index.parts, self._digits, table.index.taken_at),
            *(table.entries, table.meanings),
            *(self._idle, *self._scratch, out, out.view(np.uint16), parents, tried),
        )
        made = _step(*arguments)
        self._stack.take(most, made)
        return out[:made], parents[:made], int(tried[0])


@helper
def _index_of(
    key: np.uint64, fields: Words, parts: Words, digits: Words, taken_at: int
) -> np.uint64:
    """As `Index.of` does. Both lists end with a row of zeros."""
    index, row, taken = np.uint64(0), np.uint64(0), key >> np.uint64(taken_at)
    while fields[row + _ONE]:
        index += parts[fields[row + _TWO] + (key >> fields[row] & fields[row + _ONE])]
        row += _THREE
    row = np.uint64(0)
    while digits[row + _ONE]:
        place = key >> digits[row] & digits[row + _ONE]
        index += (place - np.uint64(bit_count(taken & (_ONE << place) - _ONE))) * digits[row + _TWO]
        taken |= _ONE << place
        row += _THREE
    return index


@kernel(
    "u8[:, :], u2[:, :], i8, i4[:, :], u4[:], u4[:], u4[:], u2[:, :], u8[:, :, :], u8[:], u8[:],"
    "u8[:], u8, u1[:], i8[:], u8[:], u8[:, :], u8[:, :], u8[:], u4[:],"
    "u8[:, :], u2[:, :], u4[:], i8[:]"
)
def _step(
    nodes: Words,
    halves: Halves,
    most: int,
    after: NDArray[np.int32],
    starts: Indexes,
    sources: Indexes,
    targets: Indexes,
    turned: Halves,
    gains: Words,
    fields: Words,
    parts: Words,
    digits: Words,
    taken_at: int,
    table: Bytes,
    meanings: Numbers,
    idle: Words,
    tries: Words,
    keys: Words,
    indexes: Words,
    picks: Indexes,
    out: Words,
    out_halves: Halves,
    parents: Indexes,
    tried: Numbers,
) -> int:
    """`halves` is `nodes` again, in smaller units; and the same goes for `out`."""
    made, i, pieces_at = np.uint64(0), np.uint64(0), np.uint64(4 * _PIECES)
    beyond = meanings[15]
    nothing = gains[len(gains) - 1, 0]  # of an _END; adding it copies a vector
    while i < len(nodes):
        count = np.uint64(0)
        while i < len(nodes) and count < _TRIES_AT_ONCE:
            onward, barred = after[nodes[i, _HISTORY]], nodes[i, _BARRED]
            for move in range(len(onward)):
                tries[count, _PARENT], tries[count, _MOVE] = i, move
                count += np.uint64(onward[move] >= 0) & ~barred
                barred >>= _ONE
            i += _ONE
        tried[0] += count
        for own in range(count):
            parent, change = tries[own, _PARENT], np.uint64(starts[tries[own, _MOVE]])
            picks[own], tries[own, _BARS] = own, 0
            add_eight(keys[own], nodes[parent], nothing)
            while sources[change] != _END:
                piece = halves[parent, pieces_at + sources[change]]
                add_eight(keys[own], keys[own], gains[change, piece])
                change += _ONE
        for view in range(len(idle)):
            if most > beyond or (most == beyond and not idle[view]):
                continue  # no entry can tell anything
            for at in range(count):
                indexes[at] = _index_of(keys[picks[at], view], fields, parts, digits, taken_at)
                prefetch_byte(table, np.int64(indexes[at] >> _ONE))
            kept, own_idle = np.uint64(0), idle[view]
            for at in range(count):
                pick, index = picks[at], indexes[at]
                distance = meanings[table[index >> _ONE] >> (index & _ONE) * _FOUR & _FIFTEEN]
                tries[pick, _BARS] |= own_idle * np.uint64(distance == most)
                picks[kept] = pick
                kept += np.uint64(distance <= most)
            count = kept
        for pick in picks[:count]:
            parent, change = tries[pick, _PARENT], np.uint64(starts[tries[pick, _MOVE]])
            add_eight(out[made], keys[pick], nothing)
            out[made, _HISTORY] = after[nodes[parent, _HISTORY], tries[pick, _MOVE]]
            out[made, _BARRED], parents[made] = tries[pick, _BARS], parent
            for word in range(_PIECES, nodes.shape[1]):
                out[made, word] = nodes[parent, word]
            while sources[change] != _END:
                piece = halves[parent, pieces_at + sources[change]]
                out_halves[made, pieces_at + targets[change]] = turned[change, piece]
                change += _ONE
            made += _ONE
    return int(made)
