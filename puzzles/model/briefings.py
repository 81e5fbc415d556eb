"""Optional: what someone must be told to solve a puzzle, on a printed sheet or in Play."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, runtime_checkable

from plywave.puzzles.model.goals import goal_states
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.scenes import Scene, scene_of


class Briefing(NamedTuple):
    text: str  # the rules and the goal, in words
    key_to_moves: str  # how the moves of an answer are written
    start: Scene
    goals: list[Scene]  # none if the words or the start's picture show the goal
    scene_shows_goal: bool = False  # the puzzle's usual scene has the goals in it, unlike `start`

    def unseen_goals(self) -> list[Scene]:
        """A still picture of each goal that the puzzle's usual scene does not show."""
        goals = [] if self.scene_shows_goal else self.goals
        return [Scene([*goal.backdrop, *goal.pieces], []) for goal in goals]


@runtime_checkable
class HasBriefing(Protocol):
    def briefing(self) -> Briefing: ...


def briefing_of(puzzle: Puzzle[Any]) -> Briefing:
    if isinstance(puzzle, HasBriefing):
        return puzzle.briefing()
    return illustrated(puzzle, "Reach the goal.")


def illustrated(
    puzzle: Puzzle[Any], text: str, key_to_moves: str = "", shows_goal: bool = True
) -> Briefing:
    """A briefing with the usual pictures: the start, and the goal if there is just one."""
    goals = (goal_states(puzzle, most=1) or ()) if shows_goal else ()
    pictures = [scene_of(puzzle, puzzle.decode(state)) for state in goals]
    return Briefing(text, key_to_moves, scene_of(puzzle, puzzle.start), pictures)


def listed(items: Iterable[object], joint: str) -> str:
    """The items as in "a, b or c"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} {joint} {last}" if most else last
