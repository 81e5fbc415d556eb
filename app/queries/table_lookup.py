"""Look many states up in a table of distances at once."""

import numpy as np

from plywave.queries.pages import Pages
from plywave.store.codecs.distances import from_rows
from plywave.store.index import DEAD_END, DISTANCE_TABLE
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows


class TableLookup:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._entries = pages, pages.layer(DISTANCE_TABLE)
        self._as_bytes = f"S{len(self._entries[0].first_key)}"
        self._first_keys = np.array([entry.first_key for entry in self._entries], self._as_bytes)
        # The index does not say how many states a page has, so they are numbered as it is read.
        self._first_numbers: dict[int, int] = {}
        self._numbered = 0

    def locate(self, states: Rows) -> tuple[Numbers, Numbers]:
        """Each state's distance, and a number that identifies it.

        A state that the table lacks is a dead end.
        """
        keys = self._pages.keys(states)
        sought = keys.astype(">u8").view(self._as_bytes)[:, 0]
        page_numbers = (self._first_keys.searchsorted(sought, side="right") - 1).clip(0)
        order = page_numbers.argsort()
        needed, starts = np.unique(page_numbers[order], return_index=True)
        distances, numbers = np.full(len(keys), DEAD_END, np.int64), np.zeros(len(keys), np.int64)
        pages = self._pages.read([self._entries[number] for number in needed])
        for number, page, asked in zip(needed, pages, np.split(order, starts[1:]), strict=False):
            held, far = from_rows(page)
            if number not in self._first_numbers:
                self._first_numbers[number] = self._numbered
                self._numbered += len(held)
            places = sets.find(held, keys[asked])
            asked, places = asked[places >= 0], places[places >= 0]
            distances[asked], numbers[asked] = far[places], self._first_numbers[number] + places
        return distances, numbers
