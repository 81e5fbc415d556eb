"""Number some pieces by their order among the places that other pieces leave free.

Two factors of one orbit may put pieces in the same place, which wastes most of a table for eight
pieces of eighteen. A *relative* factor wastes nothing, but how it moves depends on the other one.
"""

from functools import lru_cache
from itertools import combinations, permutations
from math import perm
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Array

Moves = tuple[
    tuple[int, ...], ...
]  # within an orbit: the place that each place gets its piece from


class FreeOrders(NamedTuple):
    """How the moves reorder the places that are free."""

    masks: Array  # of the places that are taken before a move, sorted
    numbers: Array  # by move and mask: a row of `orders`
    orders: Array  # for each free place after the move, which one it was before


@lru_cache(maxsize=16)
def free_orders(moves: Moves, taken: int) -> FreeOrders:
    places = np.arange(len(moves[0]))
    masks = np.sort([sum(1 << at for at in some) for some in combinations(places.tolist(), taken)])
    is_free = (masks[:, None] >> places & 1) == 0
    ranks = (is_free.cumsum(axis=1) - 1).astype(np.uint8)
    every = np.concatenate([ranks[:, move][is_free[:, move]] for move in map(list, moves)])
    free = len(places) - taken
    orders, numbers = np.unique(every.view(f"V{free}"), return_inverse=True)
    return FreeOrders(
        masks, numbers.reshape(len(moves), -1), orders.view(np.uint8).reshape(-1, free)
    )


def slot_maps(orders: Array, pieces: int) -> Array:
    """For each order of the free places, the slot before the move of each slot after it."""
    free = orders.shape[1]
    places = np.array(list(permutations(range(free), pieces))).T
    none, weights = np.zeros(places.shape[1], np.uint64), digit_weights(free, pieces)
    return np.stack(
        [slots_of(list(one[places]), none, weights) for one in orders.astype(np.uint64)]
    )


def digit_weights(free: int, pieces: int) -> list[int]:
    return [perm(free - 1 - digit, pieces - 1 - digit) for digit in range(pieces)]


def slots_of(places: list[Array], taken: Array, weights: list[int]) -> Array:
    """Each piece's digit is the number of places below its own that are still free."""
    slots, one = np.zeros(len(taken), np.uint64), np.uint64(1)
    for place, weight in zip(places, weights, strict=True):
        slots += (place - np.bitwise_count(taken & (one << place) - one)) * np.uint64(weight)
        taken = taken | one << place
    return slots
