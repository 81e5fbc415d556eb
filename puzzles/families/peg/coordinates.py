"""Peg solitaire's coordinates: the first holes give the slot, and the next ones the row.

All positions of a level have equally many pegs, and are in one *class*: they differ by a sum of
jumps, modulo 2. So a level can use only a few slots of a row. Slots are numbered by class and then
by count of pegs, to put those few side by side.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from typing import NamedTuple

import numpy as np

from plywave.puzzles.model.coordinates import MAX_LINKS, Coordinates, Link, Places
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.links import edges_of, link_of

_MOST_HOLES = 48
_MOST_SLOT_HOLES = 14  # the move tables then stay in the processor's cache
_COUNTS = 64  # a class and a count of pegs make one number: the class times this, plus the count


class Jump(NamedTuple):
    holes: int  # its three holes, as bits
    pegs: int  # those of the three that must have a peg

    def part(self, first: int, count: int) -> "Jump":
        mask = (1 << count) - 1
        return Jump(self.holes >> first & mask, self.pegs >> first & mask)


def hole_coordinates(
    holes: int, jumps: Sequence[Jump], start: int, goals: Sequence[int], partition_size: int
) -> Coordinates | None:
    if holes > _MOST_HOLES or not jumps:
        return None
    coordinates = _HoleCoordinates(holes, jumps, start, goals, partition_size)
    # A jump is legal in about an eighth of the partitions.
    return coordinates if coordinates.partitions * len(jumps) // 8 <= MAX_LINKS else None


class _HoleCoordinates(Coordinates):
    def __init__(
        self,
        holes: int,
        jumps: Sequence[Jump],
        start: int,
        goals: Sequence[int],
        partition_size: int,
    ) -> None:
        self._start, self._class_of = start, _Classes(jump.holes for jump in jumps)
        self._low = low = min(holes, _MOST_SLOT_HOLES, partition_size.bit_length() * 5 // 8)
        self.slots = 1 << low
        classes, counts = self._class_of.every(0, low)
        self._pegs_at = (classes * _COUNTS + counts).argsort(kind="stable")  # each slot's pegs
        self._slot_of, self._keys = self._pegs_at.argsort(), np.sort(classes * _COUNTS + counts)
        self._places = np.arange(self.slots) - self._keys.searchsorted(self._keys)
        self.width = 1 + int(self._places.max())
        self._middle = middle = min(holes - low, (partition_size // self.width >> 1).bit_length())
        self.rows, self.partitions = 1 << middle, 1 << holes - low - middle
        classes, counts = self._class_of.every(low, middle)
        self._row_keys, self._key_of_row = np.unique(
            classes * _COUNTS + counts, return_inverse=True
        )
        # The jumps, each cut in three: by its holes among those of the partition, then by those of
        # the row, and last a list of those of the slot.
        self._jumps: dict[Jump, dict[Jump, list[Jump]]] = {}
        for jump in jumps:
            by_row = self._jumps.setdefault(jump.part(low + middle, holes), {})
            by_row.setdefault(jump.part(low, middle), []).append(jump.part(0, low))
        self._goals = self.locate(np.array(goals, np.uint64).reshape(-1, 1))
        self._link, self._stuck_rows = cache(self._new_link), lru_cache(1024)(self._new_stuck_rows)

    def targets(self) -> list[list[int]]:
        return [
            sorted({source, *(source ^ jump.holes for jump in self._legal_in(source))})
            for source in range(self.partitions)
        ]

    def link(self, source: int, target: int) -> Link:
        return self._link(Jump(source ^ target, source & (source ^ target)))

    def locate(self, states: Words) -> Places:
        rows, pegs = np.divmod(states[:, 0].astype(np.int64), self.slots)
        return Places(*np.divmod(rows, self.rows), self._slot_of[pegs])

    def states_at(self, partition: int, rows: Numbers, slots: Numbers) -> Words:
        states = (partition * self.rows + rows) * self.slots + self._pegs_at[slots]
        return states.astype(np.uint64).reshape(-1, 1)

    def rows_with_goals(self, partition: int) -> Numbers:
        return np.unique(self._goals.rows[self._goals.partitions == partition])

    def rows_with_stuck_states(self, partition: int) -> Numbers:
        return self._stuck_rows(partition)

    def origins(self, partition: int, cost: int) -> Numbers:
        pegs = partition << self._low + self._middle
        classes, counts = np.divmod(self._row_keys, _COUNTS)
        classes ^= self._class_of(self._start ^ pegs)
        counts = self._start.bit_count() - cost - pegs.bit_count() - counts
        firsts: Numbers = self._keys.searchsorted(classes * _COUNTS + counts)
        return firsts.take(self._key_of_row)

    def _legal_in(self, partition: int) -> list[Jump]:
        return [jump for jump in self._jumps if partition & jump.holes == jump.pegs]

    def _new_stuck_rows(self, partition: int) -> Numbers:
        rows = np.arange(self.rows)
        for in_partition in self._legal_in(partition):
            for in_row, in_slot in self._jumps[in_partition].items():
                if Jump(0, 0) in in_slot:
                    rows = rows[rows & in_row.holes != in_row.pegs]
        return rows

    def _new_link(self, in_partition: Jump) -> Link:
        rows = np.arange(self.rows)
        edges = [edges_of(rows[:0], rows[:0], 0)]
        numbers: dict[bytes, int] = {}  # each table's number; many jumps are alike within the slot
        for in_row, in_slot in self._jumps.get(in_partition, {}).items():
            legal = rows[rows & in_row.holes == in_row.pegs]
            # Few of these jumps are legal in one slot. Sorting each slot's targets gathers them in
            # the first tables, and leaves the last ones empty.
            for table in np.sort(list(map(self._table, in_slot)), axis=0).astype(np.uint16):
                if table.min() < self.width:
                    number = numbers.setdefault(table.tobytes(), len(numbers))
                    edges.append(edges_of(legal, legal ^ in_row.holes, number))
        tables = np.frombuffer(b"".join(numbers), np.uint16).reshape(-1, self.slots)
        return link_of(self.rows, np.hstack(edges), tables)

    def _table(self, jump: Jump) -> Numbers:
        after = self._places[self._slot_of[self._pegs_at ^ jump.holes]]
        return np.where(self._pegs_at & jump.holes == jump.pegs, after, self.width)


class _Classes:
    """A linear map that gives two positions the same number if they differ by a sum of jumps."""

    def __init__(self, jumps: Iterable[int]) -> None:
        self._basis: list[int] = []  # by Gaussian elimination
        for jump in jumps:
            self._basis += filter(None, [self(jump)])

    def __call__(self, pegs: int) -> int:
        return reduce(lambda left, vector: min(left, left ^ vector), self._basis, pegs)

    def every(self, first: int, holes: int) -> tuple[Numbers, Numbers]:
        """The class and the count of pegs of each way to fill `holes` holes from `first` on."""
        classes = np.zeros(1, np.int64)
        for hole in range(first, first + holes):
            classes = np.concatenate([classes, classes ^ self(1 << hole)])
        return classes, np.bitwise_count(np.arange(len(classes))).astype(np.int64)
