"""Turn a permutation puzzle depth first. A child is made only once every view has let it pass."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import prefetch_byte
from plywave.native.kernel import kernel
from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.table import Table
from plywave.puzzles.model.bounds import Descent
from plywave.puzzles.model.distance_table import Bytes, Indexes
from plywave.puzzles.model.kernels import Numbers, Words, pack_columns, unpack_columns
from plywave.puzzles.model.packing import Packing

Halves = NDArray[np.uint16]

_TRIES_AT_ONCE = 1024  # the table's reads for these are under way together
_BLOCK_WORDS, _CHILDREN_WORDS = 2**17, 2**21
# A node's words are its history, the moves that cannot lower its bound although they must, and
# each view's key. Its pieces follow, in 16 bits each.
_HISTORY, _BARRED, _KEYS = range(3)
_PARENT, _MOVE, _BARS, _INDEX, _OWN_KEYS = range(5)  # the columns of a try
_ONE = np.uint64(1)


class Turning(NamedTuple):
    """Each move as *changes*, one for each place whose piece it shifts or twists."""

    starts: Indexes  # of each move's changes
    sources: Indexes  # a change's old place,
    targets: Indexes  # its new one,
    pieces: Halves  # and by the old piece, the new piece
    gains: Words  # by view, change and old piece: what it adds to the key


def turning(mechanics: Mechanics, weights: Words) -> Turning:
    sources = np.array([turn.sources for turn in mechanics.turns], np.uint32)
    twists = np.array([turn.twists for turn in mechanics.turns])
    moves, targets = np.nonzero((sources != np.arange(sources.shape[1])) | (twists != 0))
    sources = sources[moves, targets]
    pieces = np.stack([move.pieces for move in mechanics.moves])[moves, sources].astype(np.uint16)
    gains = np.ascontiguousarray(weights[:, targets[:, None], pieces] - weights[:, sources])
    starts = moves.searchsorted(np.arange(len(mechanics.turns) + 1)).astype(np.uint32)
    return Turning(starts, sources, targets.astype(np.uint32), pieces, gains)


class TurnDescent(Descent):
    stride = 1

    def __init__(
        self, packing: Packing, table: Table, guide: Mapping[str, Array], moves: Turning
    ) -> None:
        self._packing, self._table, self._moves = packing, table, moves
        self._weights, self._idle = guide["weights"], guide["unchanged_by"]
        self._after, self.window = guide["after"], int(guide["window"])
        views, places, _ = self._weights.shape
        self._pieces = slice(4 * (_KEYS + views), 4 * (_KEYS + views) + places)
        self._words, count = -(-self._pieces.stop // 4), self._after.shape[1]
        self.block = 1 + min(_BLOCK_WORDS, _CHILDREN_WORDS // count) // self._words
        self._tries = np.empty((_TRIES_AT_ONCE + count + 1, _OWN_KEYS + views), np.uint64)
        self._picks = np.empty(len(self._tries), np.uint32)
        self._out = np.empty((count * self.block, self._words), np.uint64)
        self._parents = np.empty(len(self._out), np.uint32)

    def nodes(self, states: Words) -> Words:
        nodes = np.zeros((len(states), self._words), np.uint64)
        pieces = np.stack(list(unpack_columns(self._packing, states))).T
        nodes.view(np.uint16)[:, self._pieces] = pieces
        for view, weights in enumerate(self._weights):
            nodes[:, _KEYS + view] = keys_of(weights, pieces)
        return nodes

    def states(self, nodes: Words) -> Words:
        return pack_columns(self._packing, nodes.view(np.uint16)[:, self._pieces].T)

    def step(self, nodes: Words, most: int) -> tuple[Words, Indexes, int]:
        table, out, tried = self._table, self._out, np.zeros(1, np.int64)
        arguments = (
            *(nodes, nodes.view(np.uint16), most, self._after, *self._moves),
            *(table.index.fields, table.index.parts, table.entries, table.bits, table.beyond),
            *(self._idle, self._tries, self._picks, out, out.view(np.uint16), self._parents, tried),
        )
        made = _step(*arguments)
        return out[:made].copy(), self._parents[:made].copy(), int(tried[0])


@kernel(
    "u8[:, :], u2[:, :], i8, i4[:, :], u4[:], u4[:], u4[:], u2[:, :], u8[:, :, :], u8[:, :], u8[:],"
    "u1[:], i8, i8, u8[:], u8[:, :], u4[:], u8[:, :], u2[:, :], u4[:], i8[:]"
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
    table: Bytes,
    bits: int,
    beyond: int,
    idle: Words,
    tries: Words,
    picks: Indexes,
    out: Words,
    out_halves: Halves,
    parents: Indexes,
    tried: Numbers,
) -> int:
    """`halves` is `nodes` again, in smaller units; and the same goes for `out`."""
    made, i = np.uint64(0), np.uint64(0)
    pieces_at, halved, unset = (
        np.uint64(4 * (_KEYS + len(gains))),
        np.uint64(bits == 4),
        2**bits - 1,
    )
    while i < len(nodes):
        count = np.uint64(0)
        while i < len(nodes) and count < _TRIES_AT_ONCE:
            onward, barred = after[nodes[i, _HISTORY]], nodes[i, _BARRED]
            for move in range(len(onward)):
                tries[count, _PARENT], tries[count, _MOVE], tries[count, _BARS] = i, move, 0
                picks[count] = count
                count += np.uint64(onward[move] >= 0) & ~barred
                barred >>= _ONE
            i += _ONE
        tried[0] += count
        for view in range(len(gains)):
            own_gains, own_idle = gains[view], idle[view]
            is_read = most < beyond or (most == beyond and own_idle != 0)
            for pick in picks[:count]:
                parent, move = tries[pick, _PARENT], tries[pick, _MOVE]
                key, pieces = nodes[parent, _KEYS + view], halves[parent, pieces_at:]
                for change in range(np.uint64(starts[move]), np.uint64(starts[move + _ONE])):
                    key += own_gains[change, pieces[sources[change]]]
                tries[pick, _OWN_KEYS + view] = key
                if is_read:
                    index = np.uint64(0)
                    for field in fields:
                        index += parts[field[2] + (key >> field[0] & field[1])]
                    tries[pick, _INDEX] = index
                    prefetch_byte(table, np.int64(index >> halved))
            if not is_read:
                continue
            kept = np.uint64(0)
            for pick in picks[:count]:
                index = tries[pick, _INDEX]
                entry = np.int64(table[index >> halved] >> (index & halved) * np.uint64(4)) & unset
                distance = beyond if entry == unset else entry
                tries[pick, _BARS] |= own_idle * np.uint64(distance == most)
                picks[kept] = pick
                kept += np.uint64(distance <= most)
            count = kept
        for pick in picks[:count]:
            parent, move = tries[pick, _PARENT], tries[pick, _MOVE]
            out[made, _HISTORY] = after[nodes[parent, _HISTORY], move]
            out[made, _BARRED], parents[made] = tries[pick, _BARS], parent
            for view in range(len(gains)):
                out[made, _KEYS + view] = tries[pick, _OWN_KEYS + view]
            for word in range(_KEYS + len(gains), nodes.shape[1]):
                out[made, word] = nodes[parent, word]
            for change in range(np.uint64(starts[move]), np.uint64(starts[move + _ONE])):
                old = halves[parent, pieces_at + sources[change]]
                out_halves[made, pieces_at + targets[change]] = turned[change, old]
            made += _ONE
    return int(made)
