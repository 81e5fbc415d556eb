"""Read a permutation puzzle's pattern database by keys."""

from collections.abc import Mapping

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Array
from plywave.puzzles.families.permutation.bound.relative import slots_of
from plywave.puzzles.model.kernels import Numbers
from plywave.puzzles.model.pattern_cache import Database


class Index:
    """Each field of a key names a part, and the parts add up to an entry's index.

    A relative factor adds its slot. Its pieces' places follow the fields, and then those taken.
    """

    def __init__(self, guide: Mapping[str, Array]) -> None:
        self.fields = guide["fields"]  # a shift, a mask, and where its parts begin
        self.parts = np.zeros(int((self.fields[:, 1] + 1).sum()), np.uint64)
        self.parts[guide["keys"]] = guide["parts"]
        self.digits, self.taken_at = guide["digits"], int(guide["taken_at"])  # shift, mask, weight

    def of(self, keys: Array) -> Numbers:
        indexes = np.zeros(len(keys), np.uint64)
        for shift, mask, start in self.fields:
            indexes += self.parts[start + (keys >> shift & mask)]
        places = [keys >> shift & mask for shift, mask, _ in self.digits]
        indexes += slots_of(places, keys >> np.uint64(self.taken_at), self.digits[:, 2].tolist())
        return indexes.view(np.int64)


class Table:
    def __init__(self, database: Database) -> None:
        self.entries, self.index = database.table, Index(database.guide)
        self.meanings = database.guide["meanings"]

    def distances(self, keys: Array) -> Numbers:
        at = self.index.of(keys)
        found: Numbers = self.meanings[self.entries[at >> 1] >> 4 * (at & 1) & 15]
        return found
