"""Turn the pages that a stand-in's search has made into those of the real puzzle."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from plywave.db.results import GraphPage
from plywave.puzzles.model.levels import StandIn
from plywave.store.codecs import distances, planes
from plywave.store.codecs.counted import Counted
from plywave.store.index import DISTANCE_TABLE
from plywave.store.rows import Rows, key_of

_PAGE_SIZE = 1024


def real_pages(stand_in: StandIn, pages: Sequence[GraphPage]) -> list[GraphPage]:
    layers = {
        remaining: _joined(remaining, [planes.decode_pages(page.data) for page in its_pages])
        for remaining, its_pages in groupby(pages, attrgetter("remaining"))
    }
    if not layers:
        return []
    # One call packs them all, since most layers are only a few states.
    states = stand_in.real_states(np.concatenate([one.states for one in layers.values()]))
    made, done = list[GraphPage](), 0
    for remaining, (_, values) in layers.items():
        own, done = states[done : done + len(values)], done + len(values)
        for rows in _pages_of(remaining, own, values):
            key = key_of(rows[0, : states.shape[1]])
            made.append(GraphPage(len(made) + 1, remaining, key, planes.encode_page(rows)))
    return made


def _joined(remaining: int, pages: list[Rows]) -> Counted:
    """A layer's states, each with its count, its distance or nothing."""
    if remaining != DISTANCE_TABLE:
        return Counted.join([Counted.from_rows(page, 1) for page in pages])
    tables = map(distances.from_rows, pages)
    return Counted.join([Counted(states, far.view(np.uint64)[:, None]) for states, far in tables])


def _pages_of(remaining: int, states: Rows, values: Rows) -> Iterator[Rows]:
    order = np.lexsort(states.T[::-1])
    if remaining == DISTANCE_TABLE:
        rows = distances.to_rows(states[order], values[order, 0].view(np.int64), _PAGE_SIZE)
    else:
        rows = Counted(states[order], values[order]).to_rows()
    return (rows[at : at + _PAGE_SIZE] for at in range(0, len(rows), _PAGE_SIZE))
