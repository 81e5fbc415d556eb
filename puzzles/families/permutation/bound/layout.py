"""Lay a projection's states out as rows and slots, with the links that the moves make."""

from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.bound import relative
from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.projections import Factor, Projection, key_bits
from plywave.puzzles.model.distance_table import Links, padded

LEAST_SLOTS = 2048  # if the factors allow it


class Layout(NamedTuple):
    links: Links
    weights: Array  # of the key, which has a field for each factor
    guide: dict[str, Array]  # see `Index`


class _Factor(NamedTuple):
    weights: Array
    keys: Array  # sorted; those that the goals lead to
    after: Array  # for each move, where it takes each of those
    states: Array  # one that has each key


def layout_of(mechanics: Mechanics, projection: Projection) -> Layout:
    factors = [_factor(mechanics, one) for one in projection.factors]
    if projection.relative:
        return _with_relative_slots(mechanics, projection, factors)
    factors.sort(key=lambda one: len(one.keys))
    of_slots, of_rows, moves = factors[-1:], factors[:-1], len(mechanics.turns)
    while of_rows and prod(len(one.keys) for one in of_slots) < LEAST_SLOTS:
        of_slots.append(of_rows.pop(0))
    rows, slots = (_joined(part, moves) for part in (of_rows, of_slots))
    strides = [*(padded(slots.shape[1]) * one for one in _strides(of_rows)), *_strides(of_slots)]
    links = _links(rows, np.arange(moves)[:, None], slots.argsort(axis=1))
    return Layout(links, *_index(mechanics, [*of_rows, *of_slots], strides))


def _with_relative_slots(
    mechanics: Mechanics, projection: Projection, factors: list[_Factor]
) -> Layout:
    own, free = projection.relative, projection.free_places
    moves = mechanics.moves_within(own[0].orbit)
    masks, numbers, orders = relative.free_orders(moves, own[0].places - free)
    taking = reduce(np.add, (one.mask_weights(mechanics) for one in projection.factors[-1]))
    maps = numbers[:, masks.searchsorted(keys_of(taking, factors[-1].states).view(np.int64))]
    slots = relative.slot_maps(orders, len(own))
    strides = [padded(slots.shape[1]) * one for one in _strides(factors)]
    weights, guide = _index(mechanics, factors, strides)
    shift, digits = sum(int(mask).bit_length() for mask in guide["fields"][:, 1]), []
    for one, weight in zip(own, relative.digit_weights(free, len(own)), strict=True):
        bits = key_bits(mechanics, [one])
        weights += one.weights(mechanics) << np.uint64(shift)
        digits.append((shift, 2**bits - 1, weight))
        shift += bits
    weights += taking << np.uint64(shift)
    guide |= {"digits": np.array(digits, np.uint64), "taken_at": np.asarray(shift)}
    return Layout(_links(_joined(factors, len(moves)), maps, slots), weights, guide)


def _links(rows: Array, maps: Array, slots: Array) -> Links:
    """`rows` has each move's target rows. `maps` has a column for each last digit of a row."""
    moves, count = rows.shape
    every = np.tile(maps.T.astype(np.uint32).ravel(), count // maps.shape[1])
    return Links(np.arange(count + 1) * moves, rows.T.ravel(), every, slots.astype(np.uint32))


def _factor(mechanics: Mechanics, features: Factor) -> _Factor:
    weights = np.zeros(mechanics.shape, np.uint64)
    for one in features:
        weights = weights * np.uint64(one.keys(mechanics)) + one.weights(mechanics)
    # Each key is known by one state that has it.
    is_known = np.zeros(2 ** key_bits(mechanics, features), np.bool_)

    def new_among(states: Array, own: Array) -> Array:
        keys, firsts = np.unique(keys_of(own, states), return_index=True)
        is_new, is_known[keys] = ~is_known[keys], True
        new: Array = states[firsts[is_new]]
        return new

    levels = [new_among(mechanics.goal_states, weights)]
    moved = [(move, move.weights(weights)) for move in mechanics.moves]
    while len(levels[-1]):
        levels.append(np.concatenate([move.of(new_among(levels[-1], own)) for move, own in moved]))
    states = np.concatenate(levels)
    keys, order = np.unique(keys_of(weights, states), return_index=True)
    ranks, states = (is_known.cumsum() - 1).astype(np.uint32), np.asfortranarray(states[order])
    return _Factor(
        weights, keys, np.stack([ranks[keys_of(own, states)] for _, own in moved]), states
    )


def _joined(factors: list[_Factor], moves: int) -> Array:
    """Where each move takes a number that has a digit for each factor, the last one lowest."""

    def with_digit(after: Array, one: _Factor) -> Array:
        both: Array = after[:, :, None] * np.uint32(len(one.keys)) + one.after[:, None, :]
        return both.reshape(moves, -1)

    return reduce(with_digit, factors, np.zeros((moves, 1), np.uint32))


def _strides(factors: list[_Factor]) -> list[int]:
    return [prod(len(one.keys) for one in factors[at + 1 :]) for at in range(len(factors))]


def _index(
    mechanics: Mechanics, factors: list[_Factor], strides: list[int]
) -> tuple[Array, dict[str, Array]]:
    """Weights for one key with a field for each factor, and what turns that into an index."""
    weights, fields = np.zeros(mechanics.shape, np.uint64), []
    keys, parts = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
    shift = start = 0
    for one, stride in zip(factors, strides, strict=True):
        # No other key leads to a goal, so it does not matter what index those get.
        bits = max(1, int(one.keys[-1]).bit_length())
        weights += one.weights << np.uint64(shift)
        fields.append((shift, 2**bits - 1, start))
        keys.append(one.keys + np.uint64(start))
        parts.append(np.arange(len(one.keys), dtype=np.uint64) * np.uint64(stride))
        shift, start = shift + bits, start + 2**bits
    layout = np.array(fields, np.uint64).reshape(-1, 3)
    guide = {"fields": layout, "keys": np.concatenate(keys), "parts": np.concatenate(parts)}
    return weights, guide | {"digits": layout[:0], "taken_at": np.asarray(0)}
