"""An exact set of one-word states, for looking up many at once.

A *bucket* is one line of the processor's cache, filled from the front. A state whose bucket is full
goes to the next. Zero marks an empty entry, so whether the set has the state 0 is noted apart.
"""

import numpy as np

from plywave.native.bits import prefetch
from plywave.native.kernel import helper, kernel
from plywave.store.rows import Rows

_BUCKET = 8  # words
_FULLEST = 0.75
_AHEAD = 48  # how many states ahead a bucket is prefetched
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class HashSet:
    def __init__(self, states: int) -> None:
        """Make an empty set with room for at least `states` states."""
        entries = max(2 * _BUCKET, 1 << int(states / _FULLEST).bit_length())
        memory = np.zeros(entries + _BUCKET, np.uint64)
        # Aligned to a cache line.
        self._table = memory[-memory.ctypes.data // 8 % _BUCKET :][:entries]
        self.capacity, self._size, self._has_zero = int(entries * _FULLEST), 0, False

    def add(self, rows: Rows) -> None:
        """Add states. They must not be in the set yet, and must fit its capacity."""
        self._size += len(rows)
        assert self._size <= self.capacity
        self._has_zero |= not rows.all()
        _add(rows[:, 0], self._buckets_of(rows), self._table)

    def absent(self, rows: Rows) -> Rows:
        """The rows that are not in the set. Overwrites `rows`."""
        return rows[: _keep_absent(rows[:, 0], self._buckets_of(rows), self._table, self._has_zero)]

    def _buckets_of(self, rows: Rows) -> Rows:
        """For each state, the index of its bucket's first entry; then spare ones to prefetch."""
        buckets = np.zeros(len(rows) + _AHEAD, np.uint64)
        _hash(rows[:, 0], len(self._table).bit_length() - 1, buckets)
        return buckets


@kernel("u8[:], i8, u8[:]")
def _hash(states: Rows, bits: int, buckets: Rows) -> None:
    for i in range(len(states)):
        mixed = (states[i] ^ states[i] >> np.uint64(29)) * _GOLDEN_RATIO
        buckets[i] = mixed >> np.uint64(64 - bits) & ~np.uint64(_BUCKET - 1)


@helper
def _after(bucket: np.uint64, table: Rows) -> np.uint64:
    return bucket + np.uint64(_BUCKET) & np.uint64(len(table) - 1)


@helper
def _count(table: Rows, bucket: np.uint64, word: np.uint64) -> int:
    count = 0
    for entry in range(_BUCKET):  # read all entries, since a branch would wait for memory
        count += table[bucket + np.uint64(entry)] == word
    return count


@kernel("u8[:], u8[:], u8[:]")
def _add(states: Rows, buckets: Rows, table: Rows) -> None:
    for i in range(len(states)):
        prefetch(table, buckets[np.uint64(i + _AHEAD)])
        bucket = buckets[i]
        while table[bucket + np.uint64(_BUCKET - 1)]:
            bucket = _after(bucket, table)
        table[bucket + np.uint64(_BUCKET - _count(table, bucket, np.uint64(0)))] = states[i]


@kernel("u8[:], u8[:], u8[:], i8")
def _keep_absent(states: Rows, buckets: Rows, table: Rows, has_zero: int) -> int:
    kept = np.uint64(0)
    for i in range(len(states)):
        prefetch(table, buckets[np.uint64(i + _AHEAD)])
        state, bucket = states[i], buckets[i]
        found = _count(table, bucket, state)
        # `min` stands for `and`, to make one rare branch of two.
        while min(table[bucket + np.uint64(_BUCKET - 1)], np.uint64(found == 0)):
            bucket = _after(bucket, table)
            found = _count(table, bucket, state)
        states[kept] = state
        kept += np.uint64((found if state else has_zero) == 0)
    return np.int64(kept)  # type: ignore[return-value]
