"""A puzzle: rules, together with a start, a name and the keys of its file.

What a puzzle may offer besides is in the modules beside this one.
"""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

from plywave.common.costs import in_units
from plywave.puzzles.model.rules import Position, Rules
from plywave.puzzles.syntax.document import Document

COMMON_KEYS = ("kind", "name", "budget")  # what the file of any puzzle may hold
UNCONFINED = "unconfined"  # a key that only a stored job has; see `Puzzle.unconfined`
REVISION = "revision"  # a key of a stored job, which means nothing in a file; see `Puzzle.revision`


class Cell(NamedTuple):
    """One cell of a picture in text. Cells with the same `colour` number are drawn alike."""

    text: str
    colour: int | str | None = None  # a text is a colour of its own, as in "#f4777f"


Picture = list[list[Cell]]


def picture_text(picture: Picture) -> str:
    """A picture as the grid of a file, with a line for each row."""
    return "".join("".join(cell.text for cell in row) + "\n" for row in picture)


class Puzzle(Rules[Position]):
    kind: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]  # what its file may hold besides the common keys
    start_keys: ClassVar[tuple[str, ...]] = ("board",)  # the keys that give the start
    metrics: ClassVar[Mapping[str, str]] = {}  # each metric's name, and what it counts as one move
    has_letter_cells: ClassVar[bool] = False  # `draw` gives letters, even if some are digits
    # Its definition holds all of its rules, so they are the same in any process at any time.
    is_self_contained: ClassVar[bool] = True

    name: str
    start: Position
    unit: str  # what a cost of 1 is called, such as "move"
    metric: str | None = None
    decimals: int = 0  # costs are whole numbers of this many decimal places of the unit
    budget: int | None = None
    reachable: int | None = None  # how many states the start leads to, if a formula tells
    unsolvable_reason: str | None = None  # why there is no solution, if no search is needed to tell
    note: str | None = None  # what a reader of the result should know
    default_strategy: str | None = None  # the one that its author asks for
    is_pinned: bool = True  # if its rules changed, `require_unchanged` would tell
    revision: int = 0  # 1 if a mend has given it other moves than its keys once had

    @classmethod
    @abstractmethod
    def read(cls, document: Document) -> Self:
        """Build the puzzle from its own keys, or raise PuzzleError."""

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """The JSON-safe keys from which `read` rebuilds this puzzle."""

    @abstractmethod
    def draw(self, position: Position) -> Picture: ...

    def display(self, position: Position) -> Picture:
        """The position for people to look at, where `draw` is more for files and programs."""
        return self.draw(position)

    def refuse_doubts(self, document: Document) -> None:
        """Raise PuzzleError if the user's file could as well mean another puzzle.

        A stored job is never checked so: it goes on meaning what it meant when it was stored.
        """

    def is_dead(self, position: Position) -> bool:
        """Whether a position is so plainly lost that a search never makes it."""
        return False

    def require_unchanged(self) -> None:
        """Raise unless this process has the very rules that the definition was made from."""

    def new_files(self) -> dict[str, str]:
        """The checksums of the files that its rules have read, but its definition does not name."""
        return {}

    def identity(self) -> object:
        """JSON that is equal for two puzzles of a kind only if they have the same states."""
        return self.fields()

    def fields_at(self, position: Position) -> dict[str, Any]:
        """The keys of the puzzle that starts at `position`."""
        return self.starting_at(position).fields()

    def starting_at(self, position: Position) -> Self:
        """A copy with another start, good only for moving and drawing.

        What was worked out from the old start, such as `unsolvable_reason`, is not worked out
        again.
        """
        moved = copy(self)
        moved.start = position
        return moved

    def unconfined(self) -> Self:
        """This puzzle, with states also for pieces that stand where no moves could take them.

        If that changes its states, its definition has the key UNCONFINED.
        """
        return self

    def unrevised(self) -> Self:
        """This puzzle as it was before its `revision`, for the jobs that were stored then."""
        return self

    def fingerprint(self) -> str:
        parts = [self.kind, self.identity(), *([self.revision] if self.revision else [])]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    def stored_cost(self, cost: int) -> int | str:
        """A cost in the puzzle's own unit, as `read` takes it."""
        return f"{in_units(cost, self.decimals):f}" if self.decimals else cost

    def definition(self) -> dict[str, Any]:
        budget = {} if self.budget is None else {"budget": self.stored_cost(self.budget)}
        revision = {REVISION: self.revision} if self.revision else {}
        return {"kind": self.kind, "name": self.name, **budget, **revision, **self.fields()}
