"""Optional: coordinates, which let a search mark states in an array instead of sorting them.

A state has three: a *partition*, a *row* in that, and a *slot* in the row. The pieces that move
most often give the slot. A move takes all the states of one row to one other row, and a *move
table* says which slot each of them gets there, if it can make that move at all.

Unfinished jobs hold pages of coordinates. If a family numbers its states anew, give the level
format a new name and retire the old one in scheduler/plan/checkpoint.py, so they start over.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Kernel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from plywave.puzzles.model.kernels import Numbers, Words

MAX_LINKS = 2**19  # between bands of partitions; the scheduler goes through them all for each level


class Places(NamedTuple):
    """The coordinates of some states. The partition is -1 for one that has none."""

    partitions: Numbers
    rows: Numbers
    slots: Numbers


class Link(NamedTuple):
    """The moves from the rows of one partition to those of another."""

    starts: NDArray[np.uint32]  # for each row, its first edge; then the number of edges
    edges: NDArray[np.uint32]  # the row that each leads to, and the number of its table
    tables: NDArray[Any]
    stops: NDArray[np.uint32]  # for each table: no slot from this one on has its move


class Patterns(NamedTuple):
    """All the states of a simplified puzzle, sorted."""

    states: Words
    find: Callable[[Words], Numbers]  # their places in `states`; negative if absent


# Given a kernel, a start and the most moves that a state has. None if there are too many states.
PatternSearch = Callable[[Kernel, State, int], Patterns | None]


class Coordinates(ABC):
    """A move table has a uint16 for each slot: its place in the new row, or `width` for no move.

    With `moves_words`, it has instead a uint32 for each 24 slots; see store/codecs/bitmaps.py.
    """

    rows: int  # in a partition
    slots: int
    width: int  # places in a row; fewer than `slots` if rows have `origins`
    moves_words: bool = False

    @abstractmethod
    def targets(self) -> list[list[int]]:
        """For each partition, those that its moves lead to."""

    @abstractmethod
    def link(self, source: int, target: int) -> Link: ...

    @abstractmethod
    def locate(self, states: Words) -> Places: ...

    @abstractmethod
    def states_at(self, partition: int, rows: Numbers, slots: Numbers) -> Words: ...

    @abstractmethod
    def rows_with_goals(self, partition: int) -> Numbers:
        """The rows that may hold a goal."""

    def rows_with_stuck_states(self, partition: int) -> Numbers | None:
        """The rows that may hold a state with no move. Such a partition must be its own target."""
        return None

    def origins(self, partition: int, cost: int) -> Numbers | None:
        """The slot at each row's first place, if a level can use only a few slots of a row.

        Only a puzzle with a lookback of 0 may have these.
        """
        return None


class HasCoordinates(ABC):
    @abstractmethod
    def coordinates(self, partition_size: int, search: PatternSearch) -> Coordinates | None:
        """Coordinates with about that many states to a partition, unless the puzzle has none."""
