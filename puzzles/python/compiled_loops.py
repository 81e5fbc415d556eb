"""The loops that are compiled together with a plug-in's functions.

Each notes in `progress[0]` the state that it is at. It raises at anything amiss, and the plain
rules then say what is wrong with that state.
"""

from collections.abc import Callable
from typing import Any

from plywave.native.checked.idioms import Visiting, words_of
from plywave.native.checked.kernel import CheckedKernel
from plywave.puzzles.model.bounds import NEVER
from plywave.puzzles.model.kernels import Numbers
from plywave.puzzles.python.code import MAX_COST

Function = Callable[[Any], Any]


def expansion(moves: Function, start: Any, weighted: bool) -> CheckedKernel:
    """The compiled loop that makes successors, and counts them in `progress[1]`.

    `start` shows the shape of a state.
    """
    load, store, most = _loader(start), _storer(start), MAX_COST if weighted else 1

    def visit(sink: Any, move: Any) -> None:
        out, costs, progress = sink
        [cost] = words_of((move + (1,))[2])  # noqa: RUF005 - Numba needs it so
        if not 1 <= cost <= most:
            raise ValueError
        made = progress[1]
        store(move[1], out, made)
        if weighted:
            costs[made] = cost
        progress[1] = made + 1

    visit_moves = Visiting(moves, visit)

    def expand(
        states: Numbers, progress: Numbers, out: Numbers, costs: Numbers, ends: Numbers
    ) -> int:
        for i in range(len(states)):
            progress[0] = i
            visit_moves((load(states, i), (out, costs, progress)))
            ends[i] = progress[1]
        return 0

    return CheckedKernel("i8[:, :], i8[:], i8[:, :], i8[:], i8[:]", expand, len(words_of(start)))


def goal_test(is_goal: Function, start: Any) -> CheckedKernel:
    def write(answer: Any, out: Numbers, row: int) -> None:
        out[row, 0] = 0 if answer is None else bool(answer)

    return _mapping(is_goal, write, start)


def bounding(lower_bound: Function, start: Any) -> CheckedKernel:
    def write(bound: Any, out: Numbers, row: int) -> None:
        if not bound >= 0:
            raise ValueError
        out[row, 0] = min(float(bound), NEVER)

    return _mapping(lower_bound, write, start)


def canonicalising(canonical: Function, start: Any) -> CheckedKernel:
    return _mapping(canonical, _storer(start), start)


def _mapping(function: Function, write: Callable[..., None], start: Any) -> CheckedKernel:
    load = _loader(start)

    def apply(states: Numbers, progress: Numbers, out: Numbers) -> int:
        for i in range(len(states)):
            progress[0] = i
            write(function(load(states, i)), out, i)
        return 0

    return CheckedKernel("i8[:, :], i8[:], i8[:, :]", apply, len(words_of(start)))


def _loader(start: Any) -> Callable[[Numbers, int], Any]:
    if hasattr(kind := type(start), "_fields"):
        return lambda states, row: kind(*tuple(states[row]))
    if isinstance(start, tuple):
        return lambda states, row: tuple(states[row])
    return lambda states, row: states[row, 0]


def _storer(start: Any) -> Callable[[Any, Numbers, int], None]:
    width = len(words_of(start))

    def store(state: Any, out: Numbers, row: int) -> None:
        words = words_of(state)
        if len(words) != width or min(words) < 0:
            raise ValueError
        for column in range(width):
            out[row, column] = words[column]

    return store
