"""What the engine needs from a puzzle.

A *position* is how plain Python sees the puzzle: labelled pieces, as the user wrote them.
A *state* is that position packed into a row of 64-bit words, with interchangeable pieces in a
fixed order. The search runs on states, through a compiled kernel. Stored solutions are read
back through the plain rules, which share no move code with the kernel and so check it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from plywave.puzzles.costs import in_units
from plywave.puzzles.ranking import MAX_PIECES, WORD_PIECES, Permutations, Ranking

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from plywave.puzzles.document import Document

Position = TypeVar("Position", bound=Hashable)
State = tuple[int, ...]


class Move(NamedTuple, Generic[Position]):
    name: str
    cost: int
    position: Position


class Cell(NamedTuple):
    """One piece of a drawing. Cells with the same `colour` number are drawn alike."""

    text: str
    colour: int | None = None


Picture = list[list[Cell]]


class Successors(NamedTuple):
    """The successors of a batch; those of its i-th state stop before `ends[i]`."""

    states: NDArray[np.uint64]
    ends: NDArray[np.int64]
    costs: NDArray[np.int64] | None = None  # None: every move costs 1


class Kernel(Protocol):
    """The compiled rules, over C-contiguous batches of shape (states, words)."""

    def expand(self, states: NDArray[np.uint64]) -> Successors: ...

    def is_goal(self, states: NDArray[np.uint64]) -> NDArray[np.bool_]: ...


class Puzzle(ABC, Generic[Position]):
    kind: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # what its file may hold besides the common keys
    metrics: ClassVar[Mapping[str, str]] = {}  # what each counts as one
    examples: ClassVar[Mapping[str, str]] = {}  # a name for each that `sized` knows, and about it
    separator: ClassVar[str] = " "  # between the moves of a solution

    name: str
    start: Position
    words: int
    max_moves: int  # no state has more successors; kernels size their output by it
    unit: str  # what one of cost is called
    metric: str | None = None
    decimals: int = 0  # costs are whole numbers of this many decimal places of the unit
    budget: int | None = None
    weighted: bool = False  # moves differ in cost
    reversible: bool = False  # every move can be undone by one move
    # How far back, in cost, a successor can have been seen before. None: any earlier level.
    lookback: int | None = None
    reachable: int | None = None  # how many states the start leads to, if a formula tells
    effort: int = 1  # how many times as long as a compiled kernel its own takes, roughly
    hopeless: str | None = None  # why there is no solution, if that is known without a search
    note: str | None = None  # what a reader of the result should know

    @classmethod
    @abstractmethod
    def read(cls, document: Document) -> Self:
        """Build the puzzle from its own keys, or raise PuzzleError."""

    @classmethod
    def sized(cls, name: str, size: str) -> dict[str, Any]:
        """The keys for `name:size`, where the name is that of one of the examples."""
        raise NotImplementedError

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """The JSON-safe keys from which `read` rebuilds this puzzle."""

    @abstractmethod
    def moves(self, position: Position) -> Iterator[Move[Position]]:
        """Every legal move. This order ranks stored solutions, so it must never change."""

    @abstractmethod
    def is_goal(self, position: Position) -> bool: ...

    @abstractmethod
    def encode(self, position: Position) -> State:
        """Pack a position. Stored solution graphs are keyed by it, so it must never change."""

    @abstractmethod
    def draw(self, position: Position) -> Picture: ...

    @abstractmethod
    def kernel(self) -> Kernel:
        """The same rules, for batches of states."""

    def backward_kernel(self) -> Kernel | None:
        """One whose successors include every predecessor. It spares the backward pass most work."""
        return self.kernel() if self.reversible else None

    def permutations(self) -> Permutations | None:
        """The moves as permutations of distinct pieces, if they are such and can be undone."""
        return None

    def ranking(self, free_places: int) -> Ranking | None:
        found = self.permutations() if free_places else None
        has_a_rank = found and WORD_PIECES < len(found.start) <= MAX_PIECES
        return Ranking(found, free_places) if found and has_a_rank else None

    def stored_cost(self, cost: int) -> int | str:
        """In the puzzle's own unit, as `read` takes it."""
        return f"{in_units(cost, self.decimals):f}" if self.decimals else cost

    def definition(self) -> dict[str, Any]:
        budget = {} if self.budget is None else {"budget": self.stored_cost(self.budget)}
        return {"kind": self.kind, "name": self.name, **budget, **self.fields()}
