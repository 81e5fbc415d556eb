"""Build a permutation puzzle's pattern database, and choose the views for which it is read."""

from functools import partial
from math import isqrt

import numpy as np

from plywave.puzzles.families.permutation.bound import choice, samples, views
from plywave.puzzles.families.permutation.bound.descent import MOST_VIEWS
from plywave.puzzles.families.permutation.bound.layout import LEAST_SLOTS, layout_of
from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.table import Index, Table
from plywave.puzzles.model.automaton import Step, automaton
from plywave.puzzles.model.bounds import Allowance
from plywave.puzzles.model.distance_table import ShortCodes, fill, padded
from plywave.puzzles.model.pattern_cache import Database, Recipe, database

_MOVES_AN_ENTRY, _QUICK_MOVES = 5, 2**28  # more would only tell the farthest entries apart
_LEAST_GAIN = 1.05  # a view must spare enough nodes to pay for being read
_LEAST_SAMPLE, _VIEW_SAMPLE = 1000, 2**14


def pattern_database(mechanics: Mechanics, allowance: Allowance) -> Database:
    def recipe(most_bytes: int) -> Recipe:
        build = partial(_build, mechanics, most_bytes, allowance)
        return Recipe("permutation", (mechanics, most_bytes), build)

    return database(allowance, recipe)


def _build(mechanics: Mechanics, most_bytes: int, allowance: Allowance) -> Database:
    ball, moves = samples.near_states(mechanics), len(mechanics.turns)
    # While it is filled, an entry also has a bit in two levels, and its row has padding and links.
    room = int(8 * most_bytes / (1.04 * (ShortCodes.bits + 2) + 64 * moves / LEAST_SLOTS))
    symmetries = views.symmetries(mechanics)
    far = samples.random_states(mechanics, most=_LEAST_SAMPLE + 8 * isqrt(room))
    chosen = choice.best_projection(mechanics, (ball, far), symmetries, room, allowance.check)
    links, weights, guide = layout_of(mechanics, chosen)
    goals = Index(guide).of(keys_of(weights, mechanics.goal_states))
    places = np.column_stack(np.divmod(goals, padded(links.slots.shape[1])))
    most_moves = max(_QUICK_MOVES, _MOVES_AN_ENTRY * chosen.entries)
    codes = ShortCodes(chosen.reached)
    rows = fill(links, places, codes, allowance.threads, allowance.check, most_moves)
    after, window = automaton([[Step(one) for one in mechanics.permutations]])
    guide |= {"meanings": codes.meanings, "after": after, "window": np.asarray(window)}
    built, plain = Database(rows.ravel(), guide), [one.weights(weights) for one in symmetries]
    guide["weights"], guide["unchanged_by"] = _best_views(
        mechanics, plain, Table(built), far[:_VIEW_SAMPLE], ball.growth
    )
    return built


def _best_views(
    mechanics: Mechanics, plain: list[Array], table: Table, sample: Array, growth: float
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
