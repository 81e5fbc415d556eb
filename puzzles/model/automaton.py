"""Tell a search depth first which moves it need not try, from the last few that it made.

Of all the short sequences of moves that do the same, only the first is kept: the shortest, and of
those the first in the order of the moves. So no move is undone, no face is turned twice, and moves
that commute come in one order. Every state is still reached by one of its shortest ways.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SKIPPED = -1

_MOST_ENTRIES = 2**17  # so that the table stays in the processor's cache
_MOST_POINTS = 2**23  # of all the permutations that are compared
_LONGEST = 16


class Step(NamedTuple):
    """A move as a permutation. The *situation*, such as the hole's cell, says which can follow."""

    sources: Sequence[int]
    situation: int = 0  # after it


class Automaton(NamedTuple):
    """A *history* stands for the last moves. Those below the number of situations have none."""

    after: NDArray[np.int32]  # by history and move: the next history, or SKIPPED
    window: int  # the longest sequence that is skipped for another of the same length


class _Sequence(NamedTuple):
    origin: int  # the situation before it
    effect: tuple[int, ...]
    situation: int
    tail: int  # the history of its moves but the first


def automaton(steps: Sequence[Sequence[Step]]) -> Automaton:
    """`steps` has the moves of each situation."""
    found, longest = _within(steps, _LONGEST)
    return _within(steps, longest)[0] if longest < _LONGEST else found


def _within(steps: Sequence[Sequence[Step]], most: int) -> tuple[Automaton, int]:
    """An automaton that compares up to `most` moves, and the longest sequence that it skips."""
    width, points = max(map(len, steps)), len(steps[0][0].sources)
    room = min(_MOST_ENTRIES, _MOST_POINTS // points)
    # With a point more, `itemgetter` gives a tuple even for a puzzle of one point.
    moves = [[(itemgetter(*one.sources, points), one.situation) for one in own] for own in steps]
    kept = [_Sequence(at, tuple(range(points + 1)), at, at) for at in range(len(steps))]
    lengths = {(one.origin, one.effect): 0 for one in kept}
    after: list[list[int]] = []
    length = window = 0
    longest = 1
    while level := kept[len(after) :]:
        length += 1
        is_last = length == most or (len(kept) + len(level) * (width - 1)) * width > room
        for sequence in level:
            after.append([SKIPPED] * width)
            for number, (make, situation) in enumerate(moves[sequence.situation]):
                tail = situation if length == 1 else after[sequence.tail][number]
                if tail == SKIPPED:
                    continue
                effect = make(sequence.effect)
                if (known := lengths.get((sequence.origin, effect))) is not None:
                    longest, window = length, length if known == length else window
                    continue
                lengths[sequence.origin, effect] = length
                after[-1][number] = tail if is_last else len(kept)
                if not is_last:
                    kept.append(_Sequence(sequence.origin, effect, situation, tail))
    return Automaton(np.array(after, np.int32), window), longest
