"""Optional: a lower bound on the cost to a goal, which lets a search leave states out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Kernel, Rules

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A search that a bound may use to build its tables. Given a kernel, a start and the most moves that
# a state has, it yields each level's cost and states.
Explorer = Callable[[Kernel, State, int], Iterator[tuple[int, "NDArray[np.uint64]"]]]

NEVER = 2**61  # the lower bound of a state that cannot reach a goal


class Allowance(NamedTuple):
    """What a bound may spend on its pattern databases."""

    explore: Explorer
    most_bytes: int
    worth_bytes: int  # larger databases are used only if they are cached
    threads: int = 1
    check: Callable[[], None] = lambda: None  # long work calls this, which raises to end it


class Descent(ABC):
    """Moves and a bound in one kernel, for a search depth first. Every move costs 1.

    It works on *nodes*: states with what the bound and the moves before them have left to know.
    """

    block: int  # the most nodes for one step
    stride: int  # every solution's cost is a multiple of this above the bound
    window: int  # of equal ways of up to this many moves, it may make only the first

    @abstractmethod
    def nodes(self, states: NDArray[np.uint64]) -> NDArray[np.uint64]: ...

    @abstractmethod
    def states(self, nodes: NDArray[np.uint64]) -> NDArray[np.uint64]: ...

    @abstractmethod
    def step(
        self, nodes: NDArray[np.uint64], most: int
    ) -> tuple[NDArray[np.uint64], NDArray[np.uint32], int]:
        """The children with a bound of at most `most`, their parents' rows, and the moves tried.

        The children are in the order of their parents and moves. They last until the next step
        with the same `most`, or a higher one.
        """


class Bound(ABC):
    """A lower bound: for each state, a cost that no way from it to a goal is below."""

    @abstractmethod
    def __call__(self, states: NDArray[np.uint64]) -> NDArray[np.int64]: ...

    def successors(
        self, rules: Kernel, states: NDArray[np.uint64], most: int
    ) -> tuple[NDArray[np.uint64], int]:
        """The successors of `states`, and the least bound of any that were left out, or NEVER.

        An override may save time by leaving out the successors whose bound is above `most`.
        """
        return rules.expand(states).states, NEVER

    def descent(self) -> Descent | None:
        """A new descent, for one thread, if this bound has one."""
        return None


class HasBound(ABC):
    bound_name: str | None  # for reports; None if this particular puzzle has no bound
    # Whether the bound is so weak that a bidirectional search is the better first try.
    is_bound_loose = False
    has_descent = False  # its bound has one, and knows enough for a search depth first

    @abstractmethod
    def bound(self, allowance: Allowance) -> Bound: ...


def bound_name_of(rules: Rules[Any]) -> str | None:
    """The name of the puzzle's lower bound, or None if it has none."""
    return rules.bound_name if isinstance(rules, HasBound) else None


def has_tight_bound(rules: Rules[Any]) -> bool:
    return isinstance(rules, HasBound) and bool(rules.bound_name) and not rules.is_bound_loose


def has_descent(rules: Rules[Any]) -> bool:
    return isinstance(rules, HasBound) and bool(rules.bound_name) and rules.has_descent


def bound_of(rules: Rules[Any], allowance: Allowance) -> Bound:
    """The lower bound of a puzzle for which `bound_name_of` gives a name."""
    assert isinstance(rules, HasBound)
    return rules.bound(allowance)
