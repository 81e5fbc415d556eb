"""Read the bound of tiles from their pattern databases."""

from collections.abc import Mapping, Sequence

import numpy as np

from plywave.native.kernel import kernel
from plywave.puzzles.families.tiles.bound.databases import databases
from plywave.puzzles.families.tiles.bound.descent import TileDescent, Views
from plywave.puzzles.families.tiles.bound.groups import cells_beside
from plywave.puzzles.model.automaton import Automaton
from plywave.puzzles.model.bounds import Allowance, Bound, Descent
from plywave.puzzles.model.distance_table import Bytes
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.syntax.grids import in_rows

_STATES_AT_ONCE = 512


class PatternBound(Bound):
    """The databases' sum for the board or for one of its `mirrors`, whichever is highest."""

    def __init__(
        self,
        width: int,
        goal: Sequence[int],
        packing: Packing,
        mirrors: Sequence[Mapping[int, int]],
        allowance: Allowance,
    ) -> None:
        cells, views = len(goal), [{}, *mirrors]
        self._table, guide = databases(width, cells, goal.index(0), allowance)
        self._moves = Automaton(guide["after"], int(guide["window"]))
        self._packing, self._beside = packing, cells_beside(width, cells)
        groups = in_rows(guide["homes"].tolist(), int(guide["size"]))
        sizes = [cells ** len(homes) for homes in groups]
        starts = np.cumsum([0, *sizes[:-1]], dtype=np.uint32)
        group_of = np.zeros((len(views), cells), np.uint32)
        parts = np.zeros((len(views), cells, cells), np.uint32)
        # For whole states, the indexes are fields of a few words, to which each tile adds its part.
        indexes = Packing(sizes)
        self._indexes = word_array([(*f, at) for f, at in zip(indexes.fields, starts, strict=True)])
        self._parts = np.zeros((len(views), indexes.words, cells, cells), np.uint64)
        for view, mirror in enumerate(views):
            seen_at = [mirror.get(cell, cell) for cell in range(cells)]
            for group, (word, shift, _) in enumerate(indexes.fields):
                for digit, home in enumerate(groups[group]):
                    tile = goal[seen_at.index(home)]
                    group_of[view, tile] = group
                    parts[view, tile] = own = word_array(seen_at) * np.uint64(cells**digit)
                    self._parts[view, word, :, tile] = own << np.uint64(shift)
        self._views = Views(group_of, parts, starts)
        self._fields = word_array(packing.fields)

    def __call__(self, states: Words) -> Numbers:
        out = np.zeros(len(states), np.int64)
        scratch = np.empty((self._parts.shape[1] + 1, _STATES_AT_ONCE), np.uint64)
        _look_up(states, self._fields, self._parts, self._indexes, self._table, scratch, out)
        return out

    def descent(self) -> Descent:
        return TileDescent(self._packing, self._beside, self._views, self._table, self._moves)


@kernel("u8[:, :], u8[:, :], u8[:, :, :, :], u8[:, :], u1[:], u8[:, :], i8[:]")
def _look_up(
    states: Words,
    fields: Words,
    parts: Words,
    indexes: Words,
    table: Bytes,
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
