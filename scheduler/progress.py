"""What a running job reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    """Where a running job stands. In the phase "searching" there is one for each level."""

    phase: Literal["compiling", "searching", "counting"] = "compiling"
    cost: int = 0  # of the newest level; while counting, the cost counted back from the goal
    frontier: int = 0  # the states of the level before it
    new_states: int = 0
    states: int = 0
    rate: float = 0.0  # new states a second, since the report before
