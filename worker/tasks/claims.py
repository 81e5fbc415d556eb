"""Check what a user's own rules declare: `reversible`, `lower_bound` and `goal_states`.

The *balance* of some moves is the sum of h(a, b) - h(b, a) over each move from a to b, where h is
a hash. A move and its way back cancel, so a balance other than 0 proves that some move has none.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import prefetch
from plywave.native.kernel import helper, kernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.claims import MakesClaims
from plywave.puzzles.model.goals import goal_states
from plywave.puzzles.model.rules import Kernel
from plywave.store.codecs import planes
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import BALANCE_MODULUS, Report
from plywave.worker.protocol.messages import Recount
from plywave.worker.tasks.context import Context

Hashes = NDArray[np.uint64]

_AT_ONCE = 4096  # moves whose ways back are sought together
_FEWEST_SLOTS = 1024  # with these, two successors so rarely share one that no branch is missed
_AHEAD = 32  # how many hashes ahead a mark is prefetched
_ONE, _SIX, _LAST = np.uint64(1), np.uint64(6), np.uint64(63)
_ODD = np.uint64(0xBF58476D1CE4E5B9)  # a multiplier of SplitMix64


def balance(sources: Hashes, reached: Hashes, ends: Numbers) -> int:
    """Two moves between the same states count as one, since one way back serves both."""
    most_moves = int(np.diff(ends, prepend=0).max(initial=0))
    slots = max(_FEWEST_SLOTS, 4 << most_moves.bit_length())
    return _balance(sources, reached, ends, np.zeros((slots, 2), np.uint64))


def hashes(states: Rows) -> Hashes:
    """Hashes only find what to look at. Whatever is reported is seen in whole states."""
    _hash(states, found := np.empty(len(states), np.uint64))
    return found


def as_pairs(sources: Rows, reached: Rows, ends: Numbers) -> Rows:
    """A row for each move: where it leads, and then where it comes from."""
    return np.column_stack([reached, sources.repeat(np.diff(ends, prepend=0), axis=0)])


def recount(task: Recount, context: Context, _: BlobWriter) -> Report:
    rules = context.kernel_for(task.graph)
    if task.moves:
        pairs = np.concatenate([planes.decode_pages(one) for one in context.store.read(task.moves)])
    else:
        found = rules.expand(states := context.read(task.chunk))
        pairs = as_pairs(hashes(states), hashes(found.states), found.ends)
    reached = np.ascontiguousarray(pairs[:, 0])
    suspects = pairs.compress(_are_among(reached, map(context.read, task.suspects)), axis=0)
    for level in map(context.read, task.behind if len(suspects) else ()):
        sources = level[np.isin(hashes(level), suspects[:, 1])]
        found = rules.expand(sources)
        moves = as_pairs(sources, found.states, found.ends)
        require_ways_back(context, rules, moves[np.isin(hashes(found.states), suspects[:, 0])])
    leads_back = _are_among(reached, map(context.read, task.behind))
    reached, origins = reached.compress(leads_back), pairs[:, 1].compress(leads_back)
    is_last = np.append(origins[1:] != origins[:-1], True)[: len(origins)]
    total = balance(origins[is_last], reached, np.flatnonzero(is_last) + 1)
    return Report(balances={task.cost: total})


def require_ways_back(context: Context, rules: Kernel, pairs: Rows) -> None:
    words = context.puzzle.words
    pairs = sets.sort_unique(pairs.copy())
    for at in range(0, len(pairs), _AT_ONCE):
        some = pairs[at : at + _AT_ONCE]
        found = rules.expand(reached := sets.sort_unique(some[:, :words].copy()))
        back = np.roll(as_pairs(reached, found.states, found.ends), words, axis=1)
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
    assert isinstance(context.puzzle, MakesClaims)
    return context.puzzle.contradiction(problem, *(tuple(one.tolist()) for one in states))


def _are_among(wanted: Hashes, chunks: Iterable[Rows]) -> NDArray[np.bool_]:
    """The chunks come one at a time, since they may be of levels of any size.

    Every task reads all of them, so a bit for each wanted hash first rules out most states.
    """
    marks = np.zeros(1 << max(0, len(wanted).bit_length() - 2), np.uint64)
    _mark(wanted, marks)
    is_held, likely = np.zeros(len(wanted), np.bool_), list[Hashes]()

    def look_up() -> None:
        held = sets.sort_unique(np.concatenate(likely)[:, None])
        np.logical_or(is_held, sets.find(held, wanted[:, None]) >= 0, out=is_held)
        likely.clear()

    for found in map(hashes, chunks):
        if count := _keep_marked(found, marks):
            likely.append(found[:count].copy())
        if sum(map(len, likely)) > len(wanted):
            look_up()
    if likely:
        look_up()
    return is_held


@kernel("u8[:], u8[:]")
def _mark(found: Hashes, marks: Hashes) -> None:
    for one in found:
        marks[one >> _SIX & np.uint64(len(marks) - 1)] |= _ONE << (one & _LAST)


@kernel("u8[:], u8[:]")
def _keep_marked(found: Hashes, marks: Hashes) -> int:
    """Move the hashes that have a mark to the front, and count them."""
    kept, mask = np.uint64(0), np.uint64(len(marks) - 1)
    for i in range(len(found)):
        prefetch(marks, found[np.uint64(min(i + _AHEAD, len(found) - 1))] >> _SIX & mask)
        found[kept] = one = found[i]
        kept += marks[one >> _SIX & mask] >> (one & _LAST) & _ONE
    return np.int64(kept)  # type: ignore[return-value]


@helper
def _stirred(word: np.uint64) -> np.uint64:
    word = word * _ODD
    return word ^ word >> np.uint64(32)


@kernel("u8[:, :], u8[:]")
def _hash(states: Rows, out: Hashes) -> None:
    out[:] = _ODD
    for column in range(states.shape[1]):
        for i in range(len(states)):
            out[i] = _stirred(_stirred(out[i] ^ states[i, column]))


@kernel("u8[:], u8[:], i8[:], u8[:, :]")
def _balance(sources: Hashes, reached: Hashes, ends: Numbers, met: Rows) -> int:
    """`met` is a hash table of the successors of one state, each with that state's number."""
    total, last, first = np.uint64(0), np.uint64(len(met) - 1), 0
    for i in range(len(sources)):
        number, plain_sum, stirred_sum = np.uint64(i + 1), np.uint64(0), np.uint64(0)
        for b in reached[first : ends[i]]:
            slot = b & last
            while met[slot, 0] == number and met[slot, 1] != b:
                slot = (slot + np.uint64(1)) & last
            if met[slot, 0] != number:
                met[slot, 0], met[slot, 1] = number, b
                plain_sum, stirred_sum = plain_sum + b, stirred_sum + _stirred(b)
        # With h(a, b) = a * _stirred(b), all the moves from a need only these two products.
        total += sources[i] * stirred_sum - plain_sum * _stirred(sources[i])
        first = ends[i]
    return int(np.int64(total & np.uint64(BALANCE_MODULUS - 1)))
