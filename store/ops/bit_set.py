"""An exact set of short states, with a bit for each that there could be.

The successors of sorted states lie close together in it, so most lookups stay in the cache.
"""

import numpy as np

from plywave.native.kernel import kernel
from plywave.store.rows import Rows

_ONE, _SIX, _LAST = np.uint64(1), np.uint64(6), np.uint64(63)


class BitSet:
    def __init__(self, bits: int) -> None:
        """Make an empty set of states that have at most this many bits."""
        self.capacity: int = 2**bits
        self._words = np.zeros(self.capacity // 64 + 2, np.uint64)  # the last is for all beyond

    def add(self, rows: Rows) -> None:
        assert rows.max(initial=0) < self.capacity
        _add(rows[:, 0], self._words)

    def absent(self, rows: Rows) -> Rows:
        """The rows that are not in the set. Overwrites `rows`."""
        return rows[: _keep_absent(rows[:, 0], self._words, np.empty(len(rows), np.uint64))]


@kernel("u8[:], u8[:]")
def _add(states: Rows, words: Rows) -> None:
    for state in states:
        words[state >> _SIX] |= _ONE << (state & _LAST)


@kernel("u8[:], u8[:], u8[:]")
def _keep_absent(states: Rows, words: Rows, held: Rows) -> int:
    """The words are read in a loop of their own, so that many reads are under way at once."""
    kept, last = np.uint64(0), np.uint64(len(words) - 1)
    for i in range(len(states)):
        held[i] = words[min(states[i] >> _SIX, last)]
    for i in range(len(states)):
        states[kept] = state = states[i]
        kept += ~held[i] >> (state & _LAST) & _ONE
    return np.int64(kept)  # type: ignore[return-value]
