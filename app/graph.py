"""Look up counts in a stored solution graph, reading only the pages that are needed."""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

import numpy as np

from plywave.db.database import Database
from plywave.puzzles.protocol import State
from plywave.store.counted import Counted
from plywave.store.planes import decode_pages
from plywave.store.rows import key_of

# A walk down the graph reads neighbouring pages, so small ones are fetched together.
_FETCH_BYTES = 256 * 1024


class StoredGraph:
    def __init__(self, database: Database, job_id: int, words: int) -> None:
        self._database, self._job_id, self._words = database, job_id, words
        self._index = database.graph_index(job_id)
        self._starts = [(entry.remaining, entry.first_key) for entry in self._index]
        self._groups = [n // _FETCH_BYTES for n in accumulate(e.length for e in self._index)]
        self._fetch = lru_cache(maxsize=32)(self._fetch_group)
        self._page = lru_cache(maxsize=256)(self._decode_page)

    def ways(self, state: State, remaining: int) -> int:
        """How many ways lead from `state` to a goal at exactly that cost."""
        place = bisect_right(self._starts, (remaining, key_of(np.array(state, np.uint64)))) - 1
        if place < 0 or self._index[place].remaining != remaining:
            return 0
        return self._page(place).count_of(state)

    def _decode_page(self, place: int) -> Counted:
        data = self._fetch(self._groups[place]).get(self._index[place].number, b"")
        return Counted.from_rows(decode_pages(data), self._words)

    def _fetch_group(self, group: int) -> dict[int, bytes]:
        entries = self._index[
            bisect_right(self._groups, group - 1) : bisect_right(self._groups, group)
        ]
        return self._database.graph_pages(self._job_id, entries[0].number, entries[-1].number)
