"""A permutation puzzle's compiled moves."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from plywave.native.fields import copy_state, get_field
from plywave.native.kernel import kernel
from plywave.puzzles.model.images import bundles_of, image_tables, map_states, values_in
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.rules import Kernel, Successors
from plywave.puzzles.model.symmetries import Image

_BUNDLE_BITS = 8
_MOST_TABLE_WORDS = 2**18  # larger tables would not stay in the processor's cache


def turning_kernel(packing: Packing, moves: Sequence[Image], goals: Sequence[State]) -> Kernel:
    """A kernel of these moves.

    If the tables are small enough, it looks up all of a state's successors at once. Otherwise it
    moves piece by piece.
    """
    made = _moving_kernel(packing, moves, goals[0])
    return made if len(goals) == 1 else _WithGoals(made, goals)


class _WithGoals:
    """A kernel's moves, with several goals."""

    def __init__(self, moving: Kernel, goals: Sequence[State]) -> None:
        self._moving, self._goals, self._mixed = moving, set(goals), _mixed(word_array(goals))

    def expand(self, states: Words) -> Successors:
        return self._moving.expand(states)

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        found = np.isin(_mixed(states), self._mixed)
        found[found] = [tuple(state) in self._goals for state in states[found].tolist()]
        return found


def _mixed(states: Words) -> Words:
    """A word for each state, which few other states share."""
    return reduce(lambda mixed, words: mixed * np.uint64(0x9E3779B97F4A7C15) + words, states.T)


def _moving_kernel(packing: Packing, moves: Sequence[Image], goal: State) -> Kernel:
    bundles = bundles_of(packing, _BUNDLE_BITS)
    rows = sum(values_in(packing, bundle) for bundle in bundles)
    if 0 < rows * len(moves) * packing.words <= _MOST_TABLE_WORDS:
        return TableKernel(_look_up, image_tables(packing, bundles, moves), len(moves), goal)
    twisted: list[int] = []
    starts: dict[tuple[int, ...], int] = {}  # where `twisted` has each list of values
    steps: list[list[tuple[int, int, int]]] = []
    for move in moves:
        steps.append([])
        for source, (target, values) in enumerate(move):
            if starts.setdefault(tuple(values), len(twisted)) == len(twisted):
                twisted += values
            if source != target or list(values) != sorted(values):
                steps[-1].append((target, source, starts[tuple(values)]))
    moved = np.array([step for some in steps for step in some], np.int64).reshape(-1, 3)
    stops = np.array(list(accumulate(map(len, steps))), np.int64)
    tables = word_array(packing.fields), moved, stops, np.array(twisted, np.int64)
    return TableKernel(_turn, tables, len(moves), goal)


def _look_up(states: Words, bundles: Words, table: Words, out: Words, ends: Numbers) -> int:
    moves = table.shape[1] // states.shape[1]
    map_states(states, bundles, table, out.reshape(len(states), table.shape[1]))
    ends[:] = np.arange(moves, len(out) + 1, moves)
    return len(out)


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:], i8[:], u8[:, :], i8[:]")
def _turn(
    states: Words,
    fields: Words,
    steps: Numbers,
    stops: Numbers,
    twisted: Numbers,
    out: Words,
    ends: Numbers,
) -> int:
    """Write the successors of `states` piece by piece, and return their number.

    `steps` has a row for each piece that a move changes: its target field, its source field, and
    where its list of new values begins in `twisted`. `stops` has the end of each move's rows.
    """
    made = 0
    for i in range(len(states)):
        first = 0
        for stop in stops:
            copy_state(states, i, out, made)
            for step in range(first, stop):
                at = np.uint64(steps[step, 0])
                value = twisted[steps[step, 2] + get_field(states, i, fields, steps[step, 1])]
                change = np.uint64(value ^ get_field(states, i, fields, at))
                out[made, fields[at, 0]] ^= change << fields[at, 1]
            first = stop
            made += 1
        ends[i] = made
    return made
