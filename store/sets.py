"""Set operations on sorted, duplicate-free rows."""

from collections.abc import Sequence

import numpy as np

from plywave.store import kernels
from plywave.store.codec import Rows, state_of
from plywave.store.index import KeyRange
from plywave.store.kernels import Numbers

# A binary search beats a walk along both sides once one side is this many times longer.
_LOPSIDED = 16
_PASSES_A_SORT = 6  # sorting costs about as much as this many passes


def sort_unique(rows: Rows) -> Rows:
    """Overwrites `rows`."""
    if rows.shape[1] == 1:
        rows.reshape(-1).sort()
    else:
        rows = rows[np.lexsort(rows.T[::-1])]
    return rows[: kernels.drop_repeats(rows)]


def union(parts: Sequence[Rows]) -> Rows:
    """A new array. There must be at least one part."""
    return parts[0].copy() if len(parts) == 1 else sort_unique(np.concatenate(parts))


def subtract(rows: Rows, others: Rows) -> Rows:
    """Overwrites `rows`."""
    if len(others) > _LOPSIDED * len(rows):
        return rows[find(others, rows) < 0]
    return rows[: kernels.drop_members(rows, others)]


def subtract_all(rows: Rows, parts: Sequence[Rows]) -> Rows:
    """Overwrites `rows`. The last parts go first, as the likeliest to match."""
    batch: list[Rows] = []
    held = 0
    for left, part in reversed(list(enumerate(parts))):
        batch.append(part)
        held += len(part)
        # Each pass walks all of `rows`, so many short parts are joined to share one.
        if held >= len(rows) or not left:
            for others in [union(batch)] if len(batch) > _PASSES_A_SORT else batch:
                rows = subtract(rows, others)
            batch, held = [], 0
    return rows


def intersect(few: Rows, many: Rows) -> Rows:
    return few[find(many, few) >= 0]


def find(rows: Rows, wanted: Rows) -> Numbers:
    """The index in `rows` of each wanted row, which need not be sorted; negative if absent."""
    places = np.empty(len(wanted), np.int64)
    kernels.search(rows, wanted, places)
    return places


def within(rows: Rows, keys: KeyRange) -> Rows:
    def place(key: bytes | None) -> int | None:
        if key is None:
            return None
        index = int(find(rows, state_of(key)[np.newaxis])[0])
        return max(index, ~index)

    return rows[place(keys.low) : place(keys.high)]


def sum_counts(counts: Rows, picks: Numbers, ends: Numbers) -> Rows:
    """For each group of picks, the exact sum of the distinct rows of `counts` that it names."""
    sums = np.zeros((len(ends), counts.shape[1] + 1), np.uint64)
    kernels.add_counts(counts, picks, ends, np.full(len(counts), -1, np.int64), sums)
    return sums


class GrowingSet:
    """A set that takes many small additions, as a few runs of halving size."""

    def __init__(self) -> None:
        self.runs: list[Rows] = []

    def add(self, rows: Rows) -> None:
        while self.runs and len(self.runs[-1]) <= 2 * len(rows):
            rows = union([self.runs.pop(), rows])
        self.runs.append(rows)
