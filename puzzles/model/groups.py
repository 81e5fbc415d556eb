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
