"""What an exploration knows of whether its start can be solved. Its `solved` is always None."""

from typing import NamedTuple

from plywave.common.costs import Cost
from plywave.queries import hints
from plywave.queries.stored import StoredJob


class LostStart(NamedTuple):
    missed_budget: Cost | None = None  # the puzzle's own, if only that is in the way


def lost_start(stored: StoredJob) -> LostStart | None:
    """None if a finished exploration's start can be solved, or if nothing tells.

    Levels do not tell whether they hold a goal. Distances do, and so may the puzzle itself.
    """
    puzzle = stored.playable
    if not stored.record.spec.keep:
        return LostStart() if puzzle.unsolvable_reason else None
    best = hints.hint(stored, None, ()).distance
    if best is None:
        return LostStart()
    budget = None if puzzle.budget is None else stored.in_units(puzzle.budget)
    return LostStart(budget) if budget is not None and best > budget else None
