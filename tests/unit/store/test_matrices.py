"""A matrix partition holds what plain sets of (row, slot) do, with dense pages or sparse."""

from itertools import product
from random import Random

import numpy as np
import pytest

from plywave.puzzles.model.links import edges_of, link_of
from plywave.store.codecs.matrices import MatrixPartition


@pytest.mark.parametrize(("rows", "slots"), [(1, 3), (64, 64), (70, 129), (200, 20)])
@pytest.mark.parametrize("shares", [(0.002, 0.5, 0.3), (0.001, 0.002, 0.002), (0.6, 0.4, 0.001)])
def test_moves_and_removals_match_sets(rows, slots, shares):
    random, partition = Random(1), MatrixPartition(rows, slots)
    places = list(product(range(rows), range(slots)))
    *sources, seen = (set(random.sample(places, 1 + int(len(places) * one))) for one in shares)

    def link(row_moves, tables):
        edges = [edges_of(np.arange(rows), np.array(to), n) for n, to in enumerate(row_moves)]
        return link_of(rows, np.hstack(edges), np.array(tables, np.uint16))

    def page_of(states):
        listed = partition.read(partition.page_of(*np.array(sorted(states)).T))
        partition.add(listed, link([range(rows)], [range(slots)]))
        return partition.read(partition.take(None)[1])

    moves = [[random.sample(range(size), size) for _ in range(3)] for size in (rows, slots)]
    pages, seen_page = list(map(page_of, sources)), page_of(seen)
    for states, page in zip(sources, pages, strict=True):
        assert partition.add(page, link(*moves)) == 3 * len(states)
    reached = {
        (a[row], b[slot])
        for a, b in zip(*moves, strict=True)
        for row, slot in set().union(*sources)
    }
    assert partition.meets(seen_page) == bool(reached & seen)
    partition.remove(seen_page)
    count, data = partition.take(None)
    expected = reached - seen
    assert count == len(expected)
    if expected:
        page = partition.read(data)
        assert set(zip(*partition.members(page, np.arange(rows)), strict=True)) == expected
        assert list(partition.holds(page, *np.array(places).T)) == [at in expected for at in places]
    assert partition.take(None)[0] == 0
