"""What a task may ask of a finished level, whichever format its pages have."""

from collections.abc import Iterable

import numpy as np

from plywave.store.codecs.bands import unbanded
from plywave.store.index import Slice
from plywave.store.ops import sets
from plywave.store.rows import Rows
from plywave.worker.protocol.messages import LevelPages, PartitionedLevel
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.workspaces import spans, workspace


class SortedLevel:
    def __init__(self, context: Context, states: Rows) -> None:
        self._context, self.states = context, states

    def goals(self) -> Rows:
        return self.states[self._context.kernel.is_goal(self.states)]

    def holding(self, states: Rows) -> Rows:
        """Those of these sorted states that are in the level."""
        return sets.intersect(states, self.states)


class LevelOfPartitions:
    """It reads only the partitions that a question needs."""

    def __init__(self, context: Context, level: PartitionedLevel) -> None:
        self._context, self._level = context, level

    def goals(self) -> Rows:
        store = self._context.store
        with workspace(self._context, self._level.partitioning) as space:
            numbers = range(len(space.targets))
            pieces = self._pieces(n for n in numbers if len(space.coordinates.rows_with_goals(n)))
            found = [space.goals(n, store.read([piece])[0]) for n, piece in pieces.items()]
        return sets.sort_unique(np.concatenate(found))

    def holding(self, states: Rows) -> Rows:
        is_held = np.zeros(len(states), np.bool_)
        with workspace(self._context, self._level.partitioning) as space:
            partitions, rows, slots = space.coordinates.locate(states)
            order = partitions.argsort(kind="stable")
            wanted = dict(spans(partitions[order]))
            for number, piece in self._pieces(wanted).items():
                page = space.partition.read(self._context.store.read([piece])[0])
                at = order[wanted[number]]
                is_held[at] = space.partition.holds(page, rows[at], slots[at])
        return states[is_held]

    def _pieces(self, numbers: Iterable[int]) -> dict[int, Slice]:
        """Where those of these partitions are that the level has."""
        wanted, band = set(numbers), self._level.partitioning.band
        bands = {number // band for number in wanted}
        pages = [page for page in self._level.pages if page.partition in bands]
        pages = unbanded(self._context.store, pages, band)
        return {page.partition: page.piece for page in pages if page.partition in wanted}


StoredLevel = SortedLevel | LevelOfPartitions


def level_of(context: Context, pages: LevelPages) -> StoredLevel:
    if isinstance(pages, PartitionedLevel):
        return LevelOfPartitions(context, pages)
    return SortedLevel(context, context.read_joined(pages))
