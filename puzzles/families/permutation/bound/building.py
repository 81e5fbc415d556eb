"""Build a permutation puzzle's pattern database, and choose the views for which it is read."""

from functools import partial, reduce
from math import log, prod
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.bound import projections, views
from plywave.puzzles.families.permutation.bound.descent import MOST_VIEWS
from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.table import Index, Table
from plywave.puzzles.model.automaton import Step, automaton
from plywave.puzzles.model.bounds import Allowance
from plywave.puzzles.model.distance_table import Links, fill, padded
from plywave.puzzles.model.pattern_cache import Database, Recipe, database

_LEAST_SLOTS = 2048
_SHALLOW = 12.5  # the distances of a table that seems to end sooner take 4 bits
_MOVES_AN_ENTRY, _QUICK_MOVES = 5, 2**28  # more would only tell the farthest entries apart
_LEAST_GAIN = 1.05  # a view must spare enough nodes to pay for being read
_WALKS, _WALK_MOVES, _SAMPLED_EVERY = 500, 1000, 16


class _Factor(NamedTuple):
    weights: Array
    keys: Array  # sorted; those that the goals lead to
    after: Array  # for each move, where it takes each of those


def pattern_database(mechanics: Mechanics, allowance: Allowance) -> Database:
    def recipe(most_bytes: int) -> Recipe:
        build = partial(_build, mechanics, most_bytes, allowance)
        return Recipe("permutation", (mechanics, most_bytes), build)

    return database(allowance, recipe)


def _build(mechanics: Mechanics, most_bytes: int, allowance: Allowance) -> Database:
    sample, moves = projections.sample_near_the_goal(mechanics), len(mechanics.turns)
    bits = 4 if log(1 + most_bytes) / log(sample.growth) <= _SHALLOW else 8
    # While it is filled, an entry also has a bit in two levels, and its row has padding and links.
    room = int(8 * most_bytes / (1.04 * (bits + 2) + 64 * moves / _LEAST_SLOTS))
    symmetries = views.symmetries(mechanics)
    chosen = projections.best_factors(mechanics, sample, symmetries, room, allowance.check)
    factors = sorted((_factor(mechanics, one) for one in chosen), key=lambda one: len(one.keys))
    of_slots, of_rows = factors[-1:], factors[:-1]
    while of_rows and prod(len(one.keys) for one in of_slots) < _LEAST_SLOTS:
        of_slots.append(of_rows.pop(0))
    rows, slots = (_joined(part, moves) for part in (of_rows, of_slots))
    width = padded(slots.shape[1])
    strides = [*(width * stride for stride in _strides(of_rows)), *_strides(of_slots)]
    weights, guide = _index(mechanics, [*of_rows, *of_slots], strides)
    goals = Index(guide).of(keys_of(weights, mechanics.goal_states))
    links = Links(
        starts=np.arange(rows.shape[1] + 1) * moves,
        sources=rows.T.ravel(),
        maps=np.tile(np.arange(moves, dtype=np.uint32), rows.shape[1]),
        slots=slots.argsort(axis=1).astype(np.uint32),
    )
    most_moves = max(_QUICK_MOVES, _MOVES_AN_ENTRY * rows.shape[1] * width)
    places = np.column_stack(np.divmod(goals, width))
    filled = fill(links, places, bits, allowance.threads, allowance.check, most_moves)
    after, window = automaton([[Step(one) for one in mechanics.permutations]])
    numbers = {"bits": bits, "beyond": filled.beyond, "after": after, "window": window}
    guide |= {name: np.asarray(value) for name, value in numbers.items()}
    built = Database(filled.rows.ravel(), guide)
    plain = [one.weights(weights) for one in symmetries]
    guide["weights"], guide["unchanged_by"] = _best_views(
        mechanics, plain, Table(built), sample.growth
    )
    return built


def _factor(mechanics: Mechanics, features: projections.Factor) -> _Factor:
    weights = np.zeros(mechanics.shape, np.uint64)
    for one in features:
        weights = weights * np.uint64(one.keys(mechanics)) + one.weights(mechanics)
    # Each key is known by one state that has it.
    is_known = np.zeros(2 ** projections.key_bits(mechanics, [features])[0], np.bool_)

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
    return _Factor(weights, keys, np.stack([ranks[keys_of(own, states)] for _, own in moved]))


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
    return weights, {"fields": layout, "keys": np.concatenate(keys), "parts": np.concatenate(parts)}


def _best_views(
    mechanics: Mechanics, plain: list[Array], table: Table, growth: float
) -> tuple[Array, Array]:
    """The weights of the views that do most for a sample, and the moves that leave each as it is.

    A move that leaves the goal's key as it is leaves every inverse position's key as it is.
    """
    offered = [(own, 0) for own in plain]
    if inverse := views.inverse(mechanics):
        goal = mechanics.goal_states
        near = np.concatenate([move.of(goal) for move in mechanics.moves[:64]])
        for own in map(inverse.weights, plain):
            idle = np.flatnonzero(keys_of(own, near) == keys_of(own, goal))
            offered.append((own, sum(1 << move for move in idle.tolist())))
    sample = _far_states(mechanics)
    # A bound that is one higher leaves `growth` times fewer nodes below a state.
    nodes = growth ** -np.stack([table.distances(keys_of(own, sample)) for own, _ in offered])
    chosen, best = [0], nodes[0]
    while len(chosen) < MOST_VIEWS:
        means = np.minimum(nodes, best).mean(axis=1)
        if means.min() * _LEAST_GAIN > best.mean():
            break
        chosen.append(int(means.argmin()))
        best = np.minimum(best, nodes[chosen[-1]])
    own_weights, idle_moves = zip(*(offered[at] for at in sorted(chosen)), strict=True)
    return np.stack(own_weights), np.array(idle_moves, np.uint64)


def _far_states(mechanics: Mechanics) -> Array:
    """States from the later parts of random walks. Each move is made by half of the walks."""
    chance, states = np.random.default_rng(0), mechanics.goal_states[:1].repeat(_WALKS, axis=0)
    sampled = []
    for step, number in enumerate(chance.integers(len(mechanics.turns), size=_WALK_MOVES)):
        moving = chance.random(_WALKS) < 0.5
        states[moving] = mechanics.moves[number].of(states[moving])
        if step > _WALK_MOVES // 2 and not step % _SAMPLED_EVERY:
            sampled.append(states.copy())
    return np.asfortranarray(np.concatenate(sampled))
