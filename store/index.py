"""Where sorted states are, without the states themselves. This is all that a scheduler sees.

A *run* is a sorted, duplicate-free sequence of states, cut into *pages*. Its pages lie one after
another in a *blob*, a named string of bytes that is written once. A *key* is a state's words in
big-endian bytes, so keys sort as states do.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from msgspec import Struct


class Slice(Struct, frozen=True, array_like=True):
    """Whole pages of one run, as a range of bytes in a blob."""

    blob: str
    start: int
    stop: int


class KeyRange(Struct, frozen=True, array_like=True):
    """The keys from `low` up to but not including `high`. None leaves that side open."""

    low: bytes | None = None
    high: bytes | None = None


EVERYTHING = KeyRange()
DISTANCE_TABLE = -1  # the "remaining cost" under which the pages of a table of distances are filed
DEAD_END = -1  # the distance of a state that can reach no goal


class SortedRun(Struct, frozen=True, array_like=True):
    """The index of a run, which is never empty."""

    blob: str
    first_keys: list[bytes]
    last_key: bytes
    page_sizes: list[int]  # in states
    offsets: list[int]  # where each page starts, then where the last one ends

    @property
    def size(self) -> int:
        return sum(self.page_sizes)

    def pages(self, first: int, stop: int) -> Slice:
        return Slice(self.blob, self.offsets[first], self.offsets[stop])

    def covering(self, keys: KeyRange) -> Slice | None:
        """The pages that can hold a state in `keys`."""
        first, stop = 0, len(self.first_keys)
        if keys.low is not None:
            if keys.low > self.last_key:
                return None
            first = max(0, bisect_right(self.first_keys, keys.low) - 1)
        if keys.high is not None:
            stop = bisect_left(self.first_keys, keys.high)
        return self.pages(first, stop) if first < stop else None


class PartitionPage(Struct, frozen=True, array_like=True):
    partition: int
    states: int
    piece: Slice


def partition_key(number: int) -> bytes:
    """The key of the page that holds this partition of a level."""
    return number.to_bytes(8)


def partition_pages(runs: Iterable[SortedRun]) -> list[PartitionPage]:
    return [
        PartitionPage(int.from_bytes(key), run.page_sizes[at], run.pages(at, at + 1))
        for run in runs
        for at, key in enumerate(run.first_keys)
    ]


def slices(runs: Iterable[SortedRun], keys: KeyRange = EVERYTHING) -> list[Slice]:
    return [piece for run in runs if (piece := run.covering(keys))]


def total_size(runs: Iterable[SortedRun]) -> int:
    return sum(run.size for run in runs)
