"""The rules of a puzzle: all that a worker needs to expand states.

A *position* is how plain Python sees the puzzle: labelled pieces, as the user wrote them.
A *state* is that position packed into a row of 64-bit words, with interchangeable pieces in a
fixed order. The search runs on states, through a compiled kernel. Stored solutions are read
back through the plain rules, which share no move code with the kernel and so check it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from plywave.puzzles.model.packing import Packing, State

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Position = TypeVar("Position", bound=Hashable)


class Move(NamedTuple, Generic[Position]):
    name: str
    cost: int
    position: Position


class Successors(NamedTuple):
    """The successors of an array of states. Those of the i-th state stop before `ends[i]`."""

    states: NDArray[np.uint64]
    ends: NDArray[np.int64]
    costs: NDArray[np.int64] | None = None  # None: every move costs 1


class Kernel(Protocol):
    """The compiled rules, over C-contiguous arrays of shape (states, words)."""

    def expand(self, states: NDArray[np.uint64]) -> Successors: ...

    def is_goal(self, states: NDArray[np.uint64]) -> NDArray[np.bool_]: ...


class Rules(ABC, Generic[Position]):
    packing: Packing
    max_moves: int  # no state has more successors; kernels size their output by it
    weighted: bool = False  # moves differ in cost
    reversible: bool = False  # every move can be undone by one move
    is_bipartite: bool = False  # every move changes a parity, so no cycle has an odd length
    effort: int = 1  # roughly how many times slower its kernel is than a compiled one

    @cached_property
    def words(self) -> int:
        """The width of a state, in 64-bit words."""
        return self.packing.words

    @property
    def bits(self) -> int:
        """How many of a state's bits, counted from its lowest, can be other than 0."""
        return self.packing.bits if hasattr(self, "packing") else 64 * self.words

    @cached_property
    def lookback(self) -> int | None:
        """How far back, in cost, a successor can have been seen before. None: at any level."""
        return 2 if self.reversible and not self.weighted else None

    @property
    def runs_backwards(self) -> bool:
        """Whether there is a backward kernel, and it has the moves' own costs."""
        return self.reversible and not self.weighted

    @property
    def can_return(self) -> bool:
        """Whether every move can be undone, if only by several."""
        return self.reversible

    @abstractmethod
    def moves(self, position: Position) -> Iterator[Move[Position]]:
        """Every legal move. This order ranks stored solutions, so it must never change."""

    @abstractmethod
    def is_goal(self, position: Position) -> bool: ...

    @abstractmethod
    def encode(self, position: Position) -> State:
        """Pack a position. Stored solution graphs are keyed by it, so it must never change."""

    @abstractmethod
    def decode(self, state: State) -> Position: ...

    @abstractmethod
    def kernel(self) -> Kernel:
        """The rules as a compiled kernel, which works on arrays of states."""

    def backward_kernel(self) -> Kernel | None:
        """A kernel that gives each state's predecessors, if there is one.

        It spares the trace tasks most of their work.
        """
        return self.kernel() if self.reversible else None


class TupleRules(Rules[tuple[int, ...]]):
    """Rules whose position is a tuple with one number for each field of the packing."""

    def encode(self, position: tuple[int, ...]) -> State:
        return self.packing.pack(position)

    def decode(self, state: State) -> tuple[int, ...]:
        return tuple(self.packing.unpack(state))
