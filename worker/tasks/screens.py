"""A worker's own copy of a side's levels. Successors that it holds need no sorting or storing."""

import threading

from plywave.store.index import Slice
from plywave.store.ops.bit_set import BitSet
from plywave.store.ops.hash_set import HashSet
from plywave.worker.protocol.messages import Screen
from plywave.worker.tasks.context import Context

ScreenSet = BitSet | HashSet

_GROWTH = 3  # a set that is too small is filled anew, so it gets room for levels to come


class _Last(threading.local):
    """Each thread has its own, so that no other task can add to it while it is in use."""

    held: tuple[str, set[Slice], ScreenSet] | None = None  # with its job, and the slices in it


_last = _Last()


def states_of(screen: Screen, job: str, context: Context) -> ScreenSet:
    """Exactly the screen's states. Blobs never change, so the last set may need only additions."""
    wanted, last, _last.held = set(screen.levels), _last.held, None
    if last and last[0] == job and last[1] <= wanted and screen.size <= last[2].capacity:
        _, pieces, states = last
    else:
        del last
        pieces, states = set(), _empty_set(screen, context)
    for piece in wanted - pieces:
        states.add(context.read([piece]))
    _last.held = job, wanted, states
    return states


def _empty_set(screen: Screen, context: Context) -> ScreenSet:
    if screen.most is None:
        return BitSet(context.puzzle.bits)
    return HashSet(min(_GROWTH * screen.size, screen.most))
