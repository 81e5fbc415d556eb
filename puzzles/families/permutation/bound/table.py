"""Read a permutation puzzle's pattern database by keys."""

from collections.abc import Mapping

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Array
from plywave.puzzles.model.kernels import Numbers
from plywave.puzzles.model.pattern_cache import Database


class Index:
    """Each field of a key names a part, and the parts add up to an entry's index."""

    def __init__(self, guide: Mapping[str, Array]) -> None:
        self.fields = guide["fields"]  # a shift, a mask, and where its parts begin
        self.parts = np.zeros(int((self.fields[:, 1] + 1).sum()), np.uint64)
        self.parts[guide["keys"]] = guide["parts"]

    def of(self, keys: Array) -> Numbers:
        indexes = np.zeros(len(keys), np.uint64)
        for shift, mask, start in self.fields:
            indexes += self.parts[start + (keys >> shift & mask)]
        return indexes.view(np.int64)


class Table:
    def __init__(self, database: Database) -> None:
        self.entries, self.index = database.table, Index(database.guide)
        self.bits, self.beyond = (int(database.guide[name]) for name in ("bits", "beyond"))

    def distances(self, keys: Array) -> Numbers:
        at, unset = self.index.of(keys) * self.bits, 2**self.bits - 1
        found = self.entries[at >> 3] >> (at & 7) & unset
        return np.where(found == unset, self.beyond, found)
