"""Optional: coordinates, which let a search mark states in an array instead of sorting them.

A state has three: a *partition*, a *row* in that, and a *slot* in the row. The pieces that move
most often give the slot. A move takes all the states of one row to one other row, and a *move
table* says which slot each of them gets there, if it can make that move at all.

Unfinished jobs hold pages of coordinates. If a family numbers its partitions or rows anew, change
the tag of `Checkpoint`, so that they start over.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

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


class Needs(NamedTuple):
    """What a job asks of its coordinates."""

    partition_size: int  # about this many states to a partition
    # Lists the patterns, given a kernel, the first patterns in portions, and the most moves that a
    # pattern has. It returns None if there are too many.
    search: Callable[[Kernel, Iterable[Words], int], Patterns | None]
    with_goals: bool  # they must serve every state that leads to a goal, not only the start's
    backwards: bool  # links follow the moves backwards; never asked of reversible rules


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
    is_product: bool = False  # each move permutes all rows, and all slots alike in each row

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

    def rows_in(self, partition: int) -> int:
        """The last partition may have fewer than the others."""
        return self.rows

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
    def coordinates(self, needs: Needs) -> Coordinates | None:
        """None if this puzzle has none that meet the needs."""


class Splitter(ABC):
    """Turns states into patterns and slots, and back, without a list of the patterns.

    Stored tables of distances are keyed by what it gives, so that must never change.
    """

    slots: int

    @abstractmethod
    def split(self, states: Words) -> tuple[Words, Numbers]:
        """Each state's pattern and slot. Patterns sort as their partitions and rows do.

        The slot is -1 for a state that has other pieces than the puzzle.
        """

    @abstractmethod
    def join(self, patterns: Words, slots: Numbers) -> Words: ...


class HasSplitter(HasCoordinates):
    """Rules whose table of distances may be stored by coordinates. Their moves `can_return`."""

    @abstractmethod
    def splitter(self, slots: int) -> Splitter | None:
        """That of its coordinates with this many slots. If there are none, any other or None."""
