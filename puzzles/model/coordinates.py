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
    """The coordinates of some states. The partition is -1 for a state that has no coordinates."""

    partitions: Numbers
    rows: Numbers
    slots: Numbers


class Link(NamedTuple):
    """The moves from the rows of one partition to those of another.

    An *edge* is one move of one source row.
    """

    starts: NDArray[np.uint32]  # for each source row, its first edge; last, the number of edges
    edges: NDArray[np.uint32]  # for each edge: its target row, and its index in `tables`
    tables: NDArray[Any]  # the move tables; `Coordinates` has their form
    stops: NDArray[np.uint32]  # for each move table: no slot from this one on can make the move


class Patterns(NamedTuple):
    """A puzzle's patterns, sorted: the states that it has without the pieces of the slot."""

    states: Words
    find: Callable[[Words], Numbers]  # gives patterns' indices in `states`; negative if absent


# A search that lists the patterns, given a kernel, a start and the most moves that a state has. It
# returns None if there are too many.
PatternSearch = Callable[[Kernel, State, int], Patterns | None]


class Coordinates(ABC):
    """One puzzle's numbering of its states by partition, row and slot, and its moves in those
    terms.

    A move table has a uint16 for each slot: where it is stored in the target row, or `width` for no
    move. With `moves_words`, it has instead a uint32 for each 24 slots; see
    store/codecs/bitmaps.py.
    """

    rows: int  # in a partition
    slots: int
    width: int  # the slots that a row stores; fewer than `slots` if rows have `origins`
    moves_words: bool = False

    @abstractmethod
    def targets(self) -> list[list[int]]:
        """For each partition, the partitions that its moves lead to."""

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
        """The rows that may hold a state with no move, or None.

        A partition that has such rows must be among its own `targets`.
        """
        return None

    def origins(self, partition: int, cost: int) -> Numbers | None:
        """The first slot that each row stores, if the level at `cost` can use only a few of them.

        None means that rows store all their slots. Only a puzzle with a lookback of 0 may have
        origins.
        """
        return None


class HasCoordinates(ABC):
    @abstractmethod
    def coordinates(self, partition_size: int, search: PatternSearch) -> Coordinates | None:
        """Coordinates with about `partition_size` states to a partition, or None if it has none."""
