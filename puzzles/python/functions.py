"""A puzzle made of functions, with no file."""

from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakSet

from plywave.common.wording import unknown

OPTIONAL_NAMES = (
    *("name", "unit", "budget", "reversible", "weighted", "state_bytes", "draw"),
    *("lower_bound", "goal_states", "canonical", "strategy", "compiled", "move_name"),
    *("encode", "decode", "expand", "are_goals", "colours", "keys"),
)

living: "WeakSet[Puzzle]" = WeakSet()  # a stored job may find its code among these


class Puzzle:
    """A puzzle of your own. It takes whatever a puzzle's Python file may set."""

    def __init__(
        self,
        *,
        start: Any,
        moves: Callable[[Any], Iterable[Any]],
        is_goal: Callable[[Any], object],
        **optional: Any,
    ) -> None:
        if strays := [name for name in optional if name not in OPTIONAL_NAMES]:
            raise TypeError(unknown("argument", strays[0], OPTIONAL_NAMES))
        self.start, self.moves, self.is_goal = start, moves, is_goal
        vars(self).update(optional)
        living.add(self)

    def __repr__(self) -> str:
        return f"<Puzzle {vars(self).get('name') or 'from'} {self.start!r:.200}>"
