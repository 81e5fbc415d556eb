"""What the engine needs from a puzzle.

A *position* is how plain Python sees the puzzle: labelled pieces, as the user wrote them.
A *state* is that position packed into a row of 64-bit words, with interchangeable pieces in a
fixed order. The search runs on states, through a compiled kernel. Stored solutions are read
back through the plain rules, which share no move code with the kernel and so check it.
"""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from plywave.common.costs import in_units
from plywave.puzzles import grids
from plywave.puzzles.drawing import scenes
from plywave.puzzles.errors import IllegalMoveError, PuzzleError, TooManyError
from plywave.puzzles.input.writing import to_toml
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.packing import State as State
from plywave.puzzles.model.ranking import MAX_PIECES, WORD_PIECES, Permutations, Ranking

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from plywave.puzzles.input.document import Document

Position = TypeVar("Position", bound=Hashable)
# A symmetry. For each field of a state: the field that it goes to, and what each value becomes.
Image = list[tuple[int, Sequence[int]]]
# Searches with these rules from this state, which has at most so many moves; yields each level.
Explorer = Callable[["Kernel", State, int], Iterator[tuple[int, "NDArray[np.uint64]"]]]

NEVER = 2**61  # the lower bound of a state that cannot reach a goal
MAX_GOALS = 100_000  # that a search starts from
_MOVES_LISTED = 12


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


class Bound(ABC):
    """A cost that no way from a state to a goal is below."""

    @abstractmethod
    def __call__(self, states: NDArray[np.uint64]) -> NDArray[np.int64]: ...

    def successors(
        self, rules: Kernel, states: NDArray[np.uint64], most: int
    ) -> tuple[NDArray[np.uint64], int]:
        """Those whose bound is over `most` may be left out. Also returns the least such bound."""
        return rules.expand(states).states, NEVER


class Puzzle(ABC, Generic[Position]):
    kind: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # what its file may hold besides the common keys
    start_keys: ClassVar[tuple[str, ...]] = ("board",)  # those that give the start
    metrics: ClassVar[Mapping[str, str]] = {}  # what each counts as one
    examples: ClassVar[Mapping[str, str]] = {}  # a name for each that `sized` knows, and about it
    has_free_names: ClassVar[bool] = False  # its user names the moves, perhaps with spaces
    separator: ClassVar[str] = " "  # between the moves of a solution

    name: str
    start: Position
    packing: Packing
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
    bound_name: str | None = None  # what `bound` goes by, if it has one
    is_bound_loose: bool = False  # so that meeting in the middle is the better first try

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
    def decode(self, state: State) -> Position: ...

    @abstractmethod
    def draw(self, position: Position) -> Picture: ...

    @abstractmethod
    def kernel(self) -> Kernel:
        """The same rules, for batches of states."""

    # What follows is optional. First, what lets a search do less.

    @property
    def runs_backwards(self) -> bool:
        """Whether there is a backward kernel, and it has the moves' own costs."""
        return self.reversible and not self.weighted

    def backward_kernel(self) -> Kernel | None:
        """One whose successors are the predecessors. It spares the backward pass most work."""
        return self.kernel() if self.reversible else None

    def goals(self) -> Iterator[Position] | None:
        """Every goal position, if they can be listed and there is a backward kernel."""
        return None

    def bound(self, explore: Explorer) -> Bound:
        raise NotImplementedError

    def symmetries(self) -> list[Image]:
        """With the identity, which is left out, a group that keeps the moves and the goals.

        Stored solution graphs are keyed by the least image, so this must never change.
        """
        return []

    def tidier(self) -> Callable[[NDArray[np.uint64]], object]:
        """What puts images, in place, in the form that `encode` gives."""
        return lambda _: None

    def permutations(self) -> Permutations | None:
        """The moves as permutations of distinct pieces, if they are such and can be undone."""
        return None

    # Then, how people write and see it.

    def identity(self) -> object:
        """JSON that is equal for two puzzles of a kind only if they have the same states."""
        return self.fields()

    def fields_at(self, position: Position) -> dict[str, Any]:
        """The keys of the puzzle that starts there."""
        return self.starting_at(position).fields()

    def file_at(self, position: Position, heading: str = "") -> str:
        """With a `heading`, as one entry of a collection."""
        return to_toml({"kind": self.kind, "name": self.name, **self.fields_at(position)}, heading)

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        """The start keys, from a position that is written bare or as `draw` gives it."""
        return {"board": "\n".join(lines)}

    def position_in(self, given: Document) -> tuple[Self, Position | None]:
        """Where `given` starts, None if no moves lead there, and this puzzle in its letters."""
        start = {key: given.values[key] for key in self.start_keys if key in given.values}
        rest = {key: value for key, value in self.fields().items() if key not in self.start_keys}
        other = self.read(given.with_only(rest | start))
        if self.fields_at(other.start) != other.fields():
            raise PuzzleError(f"{given.origin}: this is not a position on the job's board")
        return self, other.start

    def is_dead(self, position: Position) -> bool:
        """Whether it is so plainly lost that a search never makes it."""
        return False

    def split(self, text: str) -> list[str]:
        """Written moves, one by one."""
        return grids.words(text)

    def may_mean(self, word: str, name: str) -> bool:
        """Whether `word` is another way to write the move of that name."""
        return word.casefold().replace("\u2019", "'") == name.casefold()

    def play(self, position: Position, word: str) -> list[Move[Position]]:
        """The moves that one word stands for, or IllegalMoveError. One may cost nothing."""
        moves = list(self.moves(position))
        meant = [move for move in moves if move.name == word]
        meant = meant or [move for move in moves if self.may_mean(word, move.name)]
        if len({move.position for move in meant}) == 1:
            return meant[:1]
        names = [move.name for move in meant or moves]
        listed = ", ".join(names[:_MOVES_LISTED]) + ", ..." * (len(names) > _MOVES_LISTED)
        if meant:
            raise IllegalMoveError(f"could mean any of {listed}")
        raise IllegalMoveError(f"is not among the moves there: {listed or 'there are none'}")

    def scene(self, position: Position) -> scenes.Scene:
        pieces = []
        for y, row in enumerate(self.draw(position)):
            x = 0.0
            for text, colour in row:
                width = max(1, 0.4 + 0.26 * len(text))
                if text.strip():
                    paint = scenes.FLOOR if colour is None else scenes.colour(colour)
                    pieces.append(scenes.bar(text, x, y, width, 1, paint, text))
                x += width
        return scenes.Scene([], pieces)

    # What follows from the above.

    def starting_at(self, position: Position) -> Self:
        """Only for moving and drawing: what was derived from the start stays as it is."""
        moved = copy(self)
        moved.start = position
        return moved

    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.kind, self.identity()]).encode()).hexdigest()[:32]

    def goal_states(self, most: int = MAX_GOALS) -> list[State] | None:
        """None if they cannot be listed, or are more than `most`."""
        try:
            listed = self.goals()
            some = list(islice(listed or (), most + 1))
        except TooManyError:
            return None
        return None if listed is None or len(some) > most else sorted(set(map(self.encode, some)))

    def can_list_goals(self, most: int) -> bool:
        return self.goal_states(most) is not None

    def starts_symmetric(self) -> bool:
        """Whether a symmetry keeps the start, so that it is sure to spare states."""
        if not (images := self.symmetries()):
            return False
        state = self.encode(self.start)
        values = self.packing.unpack(state)
        moved = (
            sorted((to, new[v]) for (to, new), v in zip(i, values, strict=True)) for i in images
        )
        packed = (self.packing.pack(value for _, value in fields) for fields in moved)
        return any(self.encode(self.decode(image)) == state for image in packed)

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
