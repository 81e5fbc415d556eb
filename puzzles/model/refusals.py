"""Optional: why a player's drag, tap or key makes no move, in the words of the family's rules."""

from typing import Any, NamedTuple, Protocol, runtime_checkable

from plywave.puzzles.model.gestures import arrow_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Position
from plywave.puzzles.model.scenes import Sprite


class Motion(NamedTuple):
    """What a player did to a piece, which matched none of the position's gestures."""

    piece: Sprite
    across: float = 0  # how far it was dragged, in squares. A key gives 1 or -1, and a tap 0
    down: float = 0
    pointer_x: float | None = None  # where a drag was let go
    along: tuple[Sprite, ...] = ()  # the pieces that were picked to go with it

    @property
    def way(self) -> str | None:
        """The main direction: u, d, l or r."""
        return arrow_of(self.across, self.down)

    @property
    def squares(self) -> tuple[int, int]:
        """How many whole squares it went down and across."""
        return round(self.down), round(self.across)

    def column(self, own: int, width: float) -> int:
        """Of columns that begin at x = 0, the one that a piece of the column `own` was sent to."""
        if self.pointer_x is None:
            return own + round(self.across)
        return int(self.pointer_x // width)


@runtime_checkable
class ExplainsRefusals(Protocol):
    def why_refused(self, position: Any, motion: Motion) -> str | None:
        """A sentence with the rule that the motion breaks, or None if no rule says more."""


def why_refused(puzzle: Puzzle[Position], position: Position, motion: Motion) -> str:
    why = puzzle.why_refused(position, motion) if isinstance(puzzle, ExplainsRefusals) else None
    if why:
        return why
    is_tap = not (motion.across or motion.down)
    return "No move shifts that piece." if is_tap else "No move takes that piece there."
