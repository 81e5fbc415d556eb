"""Which of a file's boards are starts, and which are their goals."""

import re
from collections.abc import Callable

from plywave.common.phrases import Phrase, either, option_named
from plywave.formats.boards import Board
from plywave.formats.line_kinds import role_of
from plywave.formats.source_text import SourceText

Pair = tuple[Board, Board | None]

GOAL_WORD = re.compile("goal|target", re.IGNORECASE)
# What tells the titles of two puzzles apart, and cannot tell a start from its goal.
_RANK = re.compile(
    r"\d+|\b(?:one|two|first|second|easy|medium|hard|beginner|intermediate|advanced|expert)\b"
)


def with_goals(
    text: SourceText, boards: list[Board], may_be_goal: Callable[[Board, Board], bool]
) -> list[Pair]:
    """Each start, with its goal if the file has one.

    `may_be_goal` tells whether a board that no heading calls a goal could be that of another.
    """
    headings = [heading_of(text, board) for board in boards]
    roles = [role_of(heading) if heading else None for heading in headings]
    if len(boards) != 2 and "start" not in roles:  # then "Final" is a title like any other
        roles = [
            role if GOAL_WORD.search(h) else None for role, h in zip(roles, headings, strict=True)
        ]
    if "goal" in roles:
        return _by_headings(text, boards, [role == "goal" for role in roles])
    pairs = list(zip(boards[::2], boards[1::2], strict=False))
    if text.second == "goal" and pairs:
        if len(boards) % 2:
            raise text.error(
                boards[-1].rows[0],
                Phrase("with ", option_named("second", "goal"), ", this board lacks its goal"),
            )
        return list(pairs)
    if (
        not text.second
        and _are_pairs(boards, headings)
        and all(may_be_goal(*pair) for pair in pairs)
    ):
        raise text.error(
            boards[1].rows[0],
            Phrase(
                "this second board may be the goal of the first, or a puzzle of its own; ",
                "say which with ",
                either(option_named("second", what) for what in ("goal", "puzzle")),
                ", or write the line 'Goal' above it",
            ),
        )
    return [(board, None) for board in boards]


def heading_of(text: SourceText, board: Board) -> str:
    """A board's title, or else the comment above it."""
    return board.title or "".join(text.comments_above(board.top)[-1:])


def are_named_as_puzzles(text: SourceText, first: Board, second: Board) -> bool:
    """Whether two titles are like "Level 1" and "Level 2". Others may mean "start" and "goal"."""
    one, other = (x.titles[-1].text if x.title else heading_of(text, x) for x in (first, second))
    ranks = _RANK.findall(one.lower()), _RANK.findall(other.lower())
    are_ranked = all(ranks) and ranks[0] != ranks[1]
    return are_ranked and role_of(one) == role_of(other) and not GOAL_WORD.search(one + other)


def _are_pairs(boards: list[Board], headings: list[str]) -> bool:
    """Whether there are two boards to a line or to a title, or every second one is the same."""
    if not boards or len(boards) % 2:
        return False
    starts = [board.rows[0].number for board in boards]
    texts = [tuple(row.text for row in board.rows) for board in boards]
    share_lines = starts[::2] == starts[1::2] and 2 * len(set(starts)) == len(boards)
    share_titles = all(headings[::2]) and not any(headings[1::2])
    have_one_goal = len(set(texts[1::2])) == 1 and len(set(texts)) == len(boards) // 2 + 1
    return share_lines or share_titles or have_one_goal


def _by_headings(text: SourceText, boards: list[Board], is_goal: list[bool]) -> list[Pair]:
    goals = [board for board, flag in zip(boards, is_goal, strict=True) if flag]
    starts = [board for board, flag in zip(boards, is_goal, strict=True) if not flag]
    if not starts:
        raise text.error(goals[0].rows[0], "this board is called a goal, but there is no start")
    if len(goals) == 1 and (is_goal[0] or is_goal[-1]):
        return [(start, goals[0]) for start in starts]
    if len(goals) == len(starts) and len(set(is_goal[::2])) == 1:
        return list(zip(starts, goals, strict=True))
    problem = "give one goal for all boards, above or below them, or one beside each"
    raise text.error(goals[-1].rows[0], f"it is not clear whose goal this is; {problem}")
