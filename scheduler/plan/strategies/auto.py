"""Which strategies suit a puzzle, and which of them `auto` takes."""

from typing import Any

from plywave.puzzles.model.puzzle import MAX_GOALS, Puzzle
from plywave.scheduler.plan.checkpoint import Choice

STRATEGIES = ("auto", "bfs", "bidirectional", "bounded")
_FEW_GOALS = 100


def why_not(strategy: str, puzzle: Puzzle[Any], mode: str) -> str | None:
    if strategy in ("auto", "bfs"):
        return None
    if mode == "explore":
        return "exploring visits every position"
    if strategy == "bounded":
        own = "; define lower_bound(state)" * (puzzle.kind == "python")
        return None if puzzle.bound_name else f"a {puzzle.kind} puzzle has no lower bound{own}"
    if mode == "all":
        return "it finds only the shortest solutions, not all plans"
    if puzzle.weighted:
        return "its moves differ in cost"
    if not puzzle.runs_backwards:
        return "its moves cannot be undone" + "; set reversible" * (puzzle.kind == "python")
    if puzzle.goal_states() is None:
        own = "define goal_states(), and " if puzzle.kind == "python" else ""
        return f"its goal positions cannot be listed; {own}the limit is {MAX_GOALS:,}"
    return None


def first_choice(strategy: str, symmetry: bool, puzzle: Puzzle[Any], mode: str) -> Choice:
    symmetries = 1 + len(puzzle.symmetries()) if symmetry else 1
    reason = "as asked"
    if strategy == "auto":
        reason = (
            "exploring visits every position" if mode == "explore" else "the search stayed small"
        )
    if symmetry and symmetries == 1:
        reason += "; the board and the goal share no symmetry that plywave knows"
    return Choice("bfs" if strategy == "auto" else strategy, symmetries, reason)


def for_a_large_one(first: Choice, puzzle: Puzzle[Any], mode: str) -> Choice:
    """What `auto` goes on with, once breadth-first search has grown large."""
    symmetries, large = first.symmetries, "the search grew large"
    # Where every move makes progress, both sides would grow to the widest level.
    may_meet = mode == "solve" and puzzle.lookback != 0 and not puzzle.weighted
    may_meet &= puzzle.runs_backwards and (not puzzle.bound_name or puzzle.is_bound_loose)
    if may_meet and puzzle.can_list_goals(_FEW_GOALS):
        return Choice("bidirectional", symmetries, f"{large}, and can also start from the goal")
    if puzzle.bound_name:
        reason = f"{large}, and there is a lower bound: {puzzle.bound_name}"
        return Choice("bounded", symmetries, reason)
    if symmetries == 1 and puzzle.starts_symmetric():
        return Choice("bfs", 1 + len(puzzle.symmetries()), f"{large}, and the start is symmetric")
    return Choice("bfs", symmetries, f"{large}, but no other strategy suits it")
