"""Optional: which of the sequences of moves that plainly do the same stands for them all."""

from collections.abc import Hashable, Sequence
from typing import Any, Protocol, runtime_checkable


class Reducer(Protocol):
    """Reads a sequence move by move. Its *memory* is all that it needs of the moves so far."""

    names: Sequence[str]  # every position has these moves, in this order, and each costs 1
    empty: Hashable  # the memory of no moves

    def after(self, memory: Any, move: int) -> Hashable | None:
        """The memory after one more move, or None if no reduced sequence goes on so."""


@runtime_checkable
class HasReducer(Protocol):
    def reducer(self) -> Reducer: ...
