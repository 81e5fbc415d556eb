"""Optional: the group that a puzzle's moves generate, which tells how many states it has."""

from abc import ABC, abstractmethod
from typing import NamedTuple


class Action(NamedTuple):
    """A puzzle as a group's action: a state is a colouring of points, which the moves permute."""

    generators: list[list[int]]
    colours: list[str]  # of each point, at the start


class HasGroup(ABC):
    @abstractmethod
    def action(self) -> Action: ...

    @abstractmethod
    def goal_colours(self) -> list[list[str]]:
        """The colour of each point, in each goal."""

    @property
    @abstractmethod
    def arrangements(self) -> int:
        """At least as many as it has states. This needs no work on the group."""


def arrangements_of(rules: object) -> int:
    """0 for a puzzle without a group."""
    return rules.arrangements if isinstance(rules, HasGroup) else 0
