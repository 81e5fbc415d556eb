"""Check what a user's own rules declare: `reversible`, `lower_bound` and `goal_states`.

The *balance* of some moves is the sum of h(a, b) - h(b, a) over each move from a to b, where h is
a hash. A move and its way back cancel, so a balance other than 0 proves that some move has none.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from plywave.native.kernel import helper, kernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.claims import UsersRules
from plywave.puzzles.model.goals import goal_states
from plywave.puzzles.model.rules import Kernel, Successors
from plywave.store.codecs import planes
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.index import Slice
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import BALANCE_MODULUS, Report
from plywave.worker.protocol.messages import Audit
from plywave.worker.tasks.context import Context

_AT_ONCE = 4096  # moves whose ways back are sought together
_ODD = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)  # of SplitMix64


def balance(states: Rows, found: Successors) -> int:
    """Two moves between the same states count as one, since one way back serves both."""
    slots = 4 << int(np.diff(found.ends, prepend=0).max(initial=0)).bit_length()
    return _balance(states, found.states, found.ends, np.zeros((slots, 2), np.uint64))


def as_pairs(states: Rows, found: Successors) -> Rows:
    """A row for each move: the state that it leads to, and then the one that it leaves."""
    return np.hstack([found.states, states.repeat(np.diff(found.ends, prepend=0), axis=0)])


def audit(task: Audit, context: Context, _: BlobWriter) -> Report:
    rules, words = context.kernel_for(task.graph), context.puzzle.words
    if task.moves:
        pairs = np.concatenate([planes.decode_pages(one) for one in context.store.read(task.moves)])
    else:
        pairs = as_pairs(states := context.read(task.chunk), rules.expand(states))
    reached = np.ascontiguousarray(pairs[:, :words])
    require_ways_back(context, rules, pairs[_are_among(context, reached, task.suspects)])
    inward = pairs[_are_among(context, reached, task.behind)]
    sources = inward[:, words:]
    is_last = np.append((sources[1:] != sources[:-1]).any(axis=1), True)[: len(sources)]
    found = Successors(np.ascontiguousarray(inward[:, :words]), np.flatnonzero(is_last) + 1)
    return Report(balances={task.cost: balance(sources[is_last], found)})


def require_ways_back(context: Context, rules: Kernel, pairs: Rows) -> None:
    words = context.puzzle.words
    pairs = sets.sort_unique(pairs.copy())
    for at in range(0, len(pairs), _AT_ONCE):
        some = pairs[at : at + _AT_ONCE]
        reached = sets.sort_unique(some[:, :words].copy())
        back = np.roll(as_pairs(reached, rules.expand(reached)), words, axis=1)
        for pair in some[sets.find(sets.sort_unique(back), some) < 0]:
            problem = "it is not reversible: a move leads from {} to {}, but none leads back"
            raise _contradiction(context, problem, pair[words:], pair[:words])


def require_bounds_within(context: Context, states: Rows, bounds: Numbers, cost: int) -> None:
    """Each of the states has a way to a goal at this cost."""
    for at in np.flatnonzero(bounds > cost):
        fact = f"a goal is within {cost} of it" if cost else "it is a goal"
        problem = f"lower_bound says {bounds[at]} or more for the state {{}}, but {fact}"
        raise _contradiction(context, problem, states[at])


def require_goals_listed(context: Context, states: Rows, symmetric: bool) -> None:
    if len(goals := states[context.kernel.is_goal(states)]):
        listed = np.array(goal_states(context.puzzle) or [], np.uint64).reshape(-1, states.shape[1])
        for goal in goals[sets.find(sets.sort_unique(context.keys(listed, symmetric)), goals) < 0]:
            raise _contradiction(context, "goal_states lacks the goal {}", goal)


def _contradiction(context: Context, problem: str, *states: Rows) -> PuzzleError:
    assert isinstance(context.puzzle, UsersRules)
    return context.puzzle.contradiction(problem, *(tuple(one.tolist()) for one in states))


def _are_among(context: Context, rows: Rows, chunks: Iterable[list[Slice]]) -> NDArray[np.bool_]:
    """The chunks are read one at a time, since they may be of levels of any size."""
    wanted = sets.sort_unique(rows.copy())
    is_held = np.zeros(len(wanted), np.bool_)
    for chunk in chunks:
        places = sets.find(wanted, sets.union_of_runs(context.read(chunk)), is_sorted=True)
        is_held[places[places >= 0]] = True
    return is_held[sets.find(wanted, rows)]


@helper
def _mixed(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(30)) * _ODD[0]
    word = (word ^ word >> np.uint64(27)) * _ODD[1]
    return word ^ word >> np.uint64(31)


@helper
def _hash_of(rows: Rows, row: int) -> np.uint64:
    mixed = _ODD[1]
    for column in range(rows.shape[1]):
        mixed = _mixed(mixed + rows[row, column])
    return mixed


@kernel("u8[:, :], u8[:, :], i8[:], u8[:, :]")
def _balance(states: Rows, found: Rows, ends: Numbers, met: Rows) -> int:
    """`met` is a hash table of the successors of one state, each with that state's number."""
    total, last, first = np.uint64(0), np.uint64(len(met) - 1), 0
    for i in range(len(states)):
        a, number = _hash_of(states, i), np.uint64(i + 1)
        for move in range(first, ends[i]):
            b = _hash_of(found, move)
            slot = b & last
            while met[slot, 0] == number and met[slot, 1] != b:
                slot = (slot + np.uint64(1)) & last
            if met[slot, 0] != number:
                met[slot, 0], met[slot, 1] = number, b
                total += _mixed(a * _ODD[0] + b) - _mixed(b * _ODD[0] + a)
        first = ends[i]
    return int(np.int64(total & np.uint64(BALANCE_MODULUS - 1)))
