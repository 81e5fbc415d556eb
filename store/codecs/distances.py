"""A table of distances: sorted states, each with its cost to the nearest goal.

Each state is followed by a running sum, within its page, of the distances plus one; a state that
can reach no goal adds 0. A page stores differences, so a distance then takes only a few bits.
"""

import numpy as np

from plywave.store.codecs.counted import place_of
from plywave.store.index import DEAD_END
from plywave.store.rows import Numbers, Rows


def to_rows(states: Rows, distances: Numbers, page_size: int) -> Rows:
    steps = (distances - DEAD_END).astype(np.uint64)
    sums = [steps[at : at + page_size].cumsum() for at in range(0, len(steps), page_size)]
    return np.column_stack([states, np.concatenate(sums)])


def from_rows(page: Rows) -> tuple[Rows, Numbers]:
    """The states of a page of the table, and their distances."""
    steps = np.diff(page[:, -1], prepend=np.uint64(0)).astype(np.int64)
    return np.ascontiguousarray(page[:, :-1]), steps + DEAD_END


def distance_in(page: Rows, state: tuple[int, ...]) -> int | None:
    """The distance of a state in a page of the table, or None if the state is absent."""
    if (place := place_of(page[:, :-1], state)) is None:
        return None
    before = int(page[place - 1, -1]) if place else 0
    return (int(page[place, -1]) - before) % 2**64 + DEAD_END
