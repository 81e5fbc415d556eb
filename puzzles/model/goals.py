"""Optional: a list of the goals, which lets a search start from them too."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from plywave.puzzles.errors import TooManyError
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Position, Rules

MAX_GOALS = 100_000  # the most goals that a search starts from
GOAL_PARTS = 8  # how many smaller parts a part of the goals is cut into


class ListsGoals(Rules[Position]):
    # Whether the goals are promised to be few. `can_list_goals` then does not list them to see.
    promises_few_goals = False

    @abstractmethod
    def goals(self) -> Iterator[Position] | None:
        """Every goal position, or None if this particular puzzle cannot list them."""


class SingleGoal(ListsGoals[Position]):
    goal: Position

    def is_goal(self, position: Position) -> bool:
        return position == self.goal

    def goals(self) -> Iterator[Position]:
        yield self.goal


class HasManyGoals(ListsGoals[Position]):
    """Rules that can list their goals in parts, so that several tasks share the work."""

    @abstractmethod
    def goal_portions(self, part: Sequence[int]) -> Iterator[Any]:
        """The goal states of one part, as an array, perhaps empty, for each brief step of the work.

        The part () has every goal. The parts (0,), (1,) and so on below GOAL_PARTS divide those
        among them, and (1, 0), (1, 1) and so on divide the goals of (1,).
        """


def why_not_from_goals(rules: Rules[Any]) -> str | None:
    """Why no search can go backwards from all the goals, or None if one can."""
    if not rules.runs_backwards:
        return "its moves differ in cost" if rules.weighted else "its moves cannot be run backwards"
    if goal_states(rules, most=0) == []:
        return "no arrangement of its pieces is a goal"
    if not isinstance(rules, HasManyGoals) and goal_states(rules) is None:
        return f"it has no function goal_states that lists its goals, or over {MAX_GOALS:,} of them"
    return None


def goal_states(rules: Rules[Any], most: int = MAX_GOALS) -> list[State] | None:
    """The sorted goal states, or None if they cannot be listed or are more than `most`."""
    try:
        goals = rules.goals() if isinstance(rules, ListsGoals) else None
        listed = list(islice(goals or (), most + 1))
    except TooManyError:
        return None
    if goals is None or len(listed) > most:
        return None
    return sorted(set(map(rules.encode, listed)))


def can_list_goals(rules: Rules[Any], most: int) -> bool:
    is_promised = isinstance(rules, ListsGoals) and rules.promises_few_goals
    return is_promised or goal_states(rules, most) is not None
