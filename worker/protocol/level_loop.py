"""The one loop that makes levels: expand the newest, then merge the cheapest successors.

The scheduler runs it with steps that send tasks to many workers. A worker runs it with steps that
work in its own memory, while levels are too narrow to be worth a round trip.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

UNLIMITED = 2**62
Request = TypeVar("Request", covariant=True)  # what a step needs done before it can go on
Successors = TypeVar("Successors")


class NewLevel(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def has_goal(self) -> bool: ...


Level = TypeVar("Level", bound=NewLevel)


class Until(Struct, frozen=True, omit_defaults=True):
    """When the loop ends: after the first level that meets any of these."""

    goal: bool = False  # it holds a goal
    levels: int = UNLIMITED  # it is the last of this many
    states: int = UNLIMITED  # it brings the new states to this many
    width: int = UNLIMITED  # it has more states than this

    def or_else(self, other: "Until") -> "Until":
        """Ends the loop as soon as either of the two would."""
        return Until(
            self.goal or other.goal,
            min(self.levels, other.levels),
            min(self.states, other.states),
            min(self.width, other.width),
        )

    def after(self, made: Sequence[NewLevel]) -> "Until":
        is_last = (self.goal and made[-1].has_goal) or made[-1].size > self.width
        levels = 0 if is_last else self.levels - len(made)
        return Until(self.goal, levels, self.states - sum(one.size for one in made), self.width)


class Steps(Protocol, Generic[Request, Successors, Level]):
    @property
    def waiting(self) -> dict[int, list[Successors]]:
        """Runs of successors that are in no level yet, by the cost that they reach."""

    def expand(self, until: Until) -> Generator[Request, None, list[Level]]:
        """Add the newest level's successors to `waiting`. Returns any levels made on the way."""

    def merge(self, cost: int, runs: list[Successors]) -> Generator[Request, None, list[Level]]:
        """Returns the level of the successors that are new, or nothing if none is."""

    def append(self, made: list[Level]) -> Iterator[Request]:
        """Take these as the newest levels."""


def make_levels(
    steps: Steps[Request, Successors, Level], until: Until
) -> Generator[Request, None, bool]:
    """Returns False if it ended because no new state was left."""
    while until.levels > 0 and until.states > 0:
        made = yield from steps.expand(until)
        while steps.waiting and not made:
            cost = min(steps.waiting)
            made = yield from steps.merge(cost, steps.waiting.pop(cost))
        if not made:
            return False
        yield from steps.append(made)
        until = until.after(made)
    return True
