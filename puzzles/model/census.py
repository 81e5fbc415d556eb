"""Optional: how all the boards of one kind and size are searched, for `census`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

SIDES = range(3, 9)  # the widths and heights that a census can have
QUICK_POSITIONS = 500_000_000  # a census of no more takes seconds


class BoardFilter(NamedTuple):
    """Which components give a board: those with a farthest position that passes."""

    min_cost: int = 0
    max_cost: int | None = None
    unique: bool = False  # it has one shortest solution
    minimal: bool = False  # taking away any one piece changes its cost
    max_states: int | None = None  # of the component
    # Two components that are mirror images then give the very same board, or only one gives any.
    joins_mirrors: bool = False
    # With that, this makes every farthest position that passes a board, until there are so many.
    most_of_all: int | None = None


class FoundBoards(NamedTuple):
    """The boards of one cost."""

    texts: list[str]  # each has the squares in reading order; A is the piece with a goal
    sizes: list[int]  # of their components


class Findings(NamedTuple):
    piece_sets: int
    positions: int
    components: int
    hardest: dict[int, int]  # the solvable components, by the cost of their farthest positions
    boards: dict[int, FoundBoards]  # by cost


class Census(ABC):
    """Every set of pieces for one board, in numbered *parts* that share nothing.

    A checkpoint names parts by number, so a change of their order needs a new format of it.
    """

    has_walls: ClassVar[bool] = False
    most_positions: ClassVar[int]

    def __init__(self, width: int, height: int, metric: str, walls: int = 0) -> None:
        self.width, self.height, self.metric, self.walls = width, height, metric, walls

    @property
    @abstractmethod
    def positions(self) -> int:
        """How many there are in all. This is quick, and exact up to `most_positions`."""

    @property
    def is_quick(self) -> bool:
        return self.positions <= QUICK_POSITIONS

    @property
    def is_too_large(self) -> bool:
        return self.positions > self.most_positions

    @property
    @abstractmethod
    def parts(self) -> int: ...

    @abstractmethod
    def take(self, parts: Iterable[int], wanted: BoardFilter) -> Findings: ...
