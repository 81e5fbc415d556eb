"""Choose a projection. The best for its size has the least share of its states near the goal."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from math import inf, log, log2
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Array, Image, Mechanics, keys_of
from plywave.puzzles.families.permutation.bound.projections import (
    Feature,
    Projection,
    features,
    key_fits,
    projection_of,
)
from plywave.puzzles.families.permutation.bound.samples import DEEPEST, Ball

_MOST_FEATURES, _KEPT_OF_A_SIZE = 80, 2
_ENOUGH_TWINS = 32  # in a sample, to tell from how many values it was drawn
_NOISE = 1.4  # of such an estimate
_WORTH_OF_A_VIEW = log(3)  # one of other pieces does about as much as a table three times as large


class _Candidate(NamedTuple):
    score: float
    features: list[Feature]
    states: float  # by an estimate, since the moves may reach far fewer than the features allow
    near: int  # of those, the ones that the ball has


class _Judge:
    """Tells how good some features are. It keeps a hash of each, for each state of two samples."""

    def __init__(
        self, mechanics: Mechanics, ball: Ball, far: Array, symmetries: Sequence[Image]
    ) -> None:
        self._distances, self._levels = ball.distances, int(ball.distances[-1]) + 1
        self.offered, chance = list(features(mechanics)), np.random.default_rng(0)
        if len(self.offered) > _MOST_FEATURES:
            self.offered = random.Random(0).sample(self.offered, _MOST_FEATURES)
        self._near, self._far, self._homes = {}, {}, {}
        for one in self.offered:
            odd = chance.integers(2**64, dtype=np.uint64) | np.uint64(1)
            weights = one.weights(mechanics) * odd << np.uint64(DEEPEST.bit_length())
            self._near[one], self._far[one] = keys_of(weights, ball.states), keys_of(weights, far)
            self._homes[one] = _homes(mechanics, one, symmetries)
        self._alone = {one: _estimate(self._far[one].copy()) for one in self.offered}

    def with_one_more(self, old: _Candidate, new: Feature, growth: float) -> _Candidate | None:
        """`growth` is by how much the formula's states grow. None if the feature tells nothing."""
        chosen = [*old.features, new]
        marked = sum((self._near[one] for one in chosen), self._distances)
        marked.sort()
        is_first = np.r_[True, marked[1:] ^ marked[:-1] > DEEPEST]
        nearest = (marked[is_first] & np.uint64(DEEPEST)).view(np.int64)
        within = np.bincount(nearest, minlength=self._levels).cumsum()
        states = old.states * _unless_fewer(growth, self._alone[new])
        if old.states < len(self._far[new]) ** 2 / _ENOUGH_TWINS:
            far = sum((self._far[one] for one in old.features), self._far[new].copy())
            states = _unless_fewer(states, _estimate(far))
        elif within[-1] == old.near:
            return None
        weights = np.arange(1, self._levels + 1) ** 2
        rareness = float(weights @ (log(states) - np.log(within)) / weights.sum())
        newness = _newness([self._homes[one] for one in chosen])
        found = _Candidate(rareness + _WORTH_OF_A_VIEW * newness, chosen, states, int(within[-1]))
        return found if states > _NOISE * old.states else None


def best_projection(
    mechanics: Mechanics,
    samples: tuple[Ball, Array],
    symmetries: Sequence[Image],
    most_entries: int,
    check: Callable[[], None],
) -> Projection:
    """Add features one at a time, to the best few projections of each size."""
    judge = _Judge(mechanics, *samples, symmetries)
    by_size = defaultdict[int, list[_Candidate]](list, {-1: [_Candidate(0, [], 1, 1)]})
    tried: set[frozenset[Feature]] = set()
    for size in range(-1, most_entries.bit_length()):
        for old in sorted(by_size[size], reverse=True)[:_KEPT_OF_A_SIZE]:
            check()
            states = projection_of(mechanics, old.features).states
            for one in judge.offered:
                if not _is_apart(one, old.features) or frozenset([*old.features, one]) in tried:
                    continue
                tried.add(frozenset([*old.features, one]))
                projection = projection_of(mechanics, [*old.features, one])
                fits = projection.entries <= most_entries and key_fits(mechanics, projection)
                if fits and (new := judge.with_one_more(old, one, projection.states / states)):
                    by_size[max(size + 1, int(log2(projection.entries)))].append(new)
    best = max(chain(*by_size.values()))
    return projection_of(mechanics, best.features)._replace(reached=int(best.states))


def _is_apart(feature: Feature, others: Sequence[Feature]) -> bool:
    same_orbit = (one for one in others if one.orbit == feature.orbit)
    return feature not in others and all(
        set(feature.colours).isdisjoint(one.colours) for one in same_orbit
    )


def _unless_fewer(states: float, estimate: float) -> float:
    return estimate if _NOISE * estimate < states else states


def _estimate(hashes: Array) -> float:
    """How many values there are, by how often two random ones are equal; inf if too rarely."""
    hashes.sort()
    counts = np.diff(np.flatnonzero(np.r_[True, hashes[1:] != hashes[:-1], True]))
    twins = int(counts @ (counts - 1))
    return len(hashes) * (len(hashes) - 1) / twins if twins >= _ENOUGH_TWINS else inf


def _homes(mechanics: Mechanics, feature: Feature, symmetries: Sequence[Image]) -> list[int]:
    """Where each symmetry takes the goal's places of the feature's pieces, as a mask."""
    goal, pieces = mechanics.goals[0], mechanics.goal_states[0]
    own = [at for at in mechanics.orbits[feature.orbit] if goal[at].colour in feature.colours]
    return [sum(1 << int(one.places[at, pieces[at]]) for at in own) for one in symmetries]


def _newness(homes: list[list[int]]) -> float:
    """The largest share of a projection's pieces that a symmetric view exchanges for others."""
    own, *images = map(sum, zip(*homes, strict=True))
    return max(((one & ~own).bit_count() for one in images), default=0) / max(1, own.bit_count())
