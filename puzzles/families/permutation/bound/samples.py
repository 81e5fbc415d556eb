"""States near a puzzle's goal and far from it, by which its projections and views are judged."""

from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics, keys_of

DEEPEST = 63

_NEAR, _MOST_NEAR = 10_000, 400_000
_FAR, _FAR_PIECES = 2**16, 2**21
_POOL, _STIRS, _ROUNDS = 64, 1500, 6


class Ball(NamedTuple):
    """All the states within a few moves of the first goal."""

    states: Array
    distances: Array

    @property
    def growth(self) -> float:
        *_, before, last = [1, *np.bincount(self.distances.view(np.int64))]
        return max(1.1, float(last / before))


def near_states(mechanics: Mechanics) -> Ball:
    """It only guides a choice, so a hash may stand for a state."""
    hashing = np.random.default_rng(0).integers(2**64, size=mechanics.shape, dtype=np.uint64)
    levels = [mechanics.goal_states[:1]]
    seen = keys_of(hashing, levels[0])
    while len(seen) < _NEAR and len(levels) < DEEPEST and len(levels[-1]):
        if len(levels[-1]) * len(mechanics.turns) > _MOST_NEAR:
            break
        states = np.concatenate([move.of(levels[-1]) for move in mechanics.moves_back])
        keys, firsts = np.unique(keys_of(hashing, states), return_index=True)
        levels.append(states[firsts[~np.isin(keys, seen)]])
        seen = np.union1d(seen, keys)
    if not len(levels[-1]):  # in a sample of everything, no projection has few states near the goal
        del levels[1 + len(levels) // 3 :]
    distances = np.arange(len(levels), dtype=np.uint64).repeat(list(map(len, levels)))
    return Ball(np.concatenate(levels), distances)


def random_states(mechanics: Mechanics, most: int) -> Array:
    """Up to `most`, from all over. They come from a pool of moves that multiply one another."""
    chance, places = np.random.default_rng(0), mechanics.shape[0]
    pool = [*mechanics.moves * -(-_POOL // len(mechanics.moves))]
    for first, second in chance.integers(len(pool), size=(_STIRS, 2)):
        if first != second:
            pool[first] = pool[first].then(pool[second])
    states = mechanics.goal_states[:1].repeat(min(most, _FAR, _FAR_PIECES // places), axis=0)
    for _ in range(_ROUNDS):
        shares = np.array_split(chance.permutation(states), len(pool))
        states = np.concatenate([move.of(own) for move, own in zip(pool, shares, strict=True)])
    return np.asfortranarray(chance.permutation(states))
