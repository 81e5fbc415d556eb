"""What stands above a board, and which of a file's boards are starts and which are goals."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from plywave.common.phrases import Phrase, either, option_named
from plywave.common.wording import quote
from plywave.formats.source_text import Line, SourceText

Part = TypeVar("Part")

GOAL_WORD = re.compile("goal|target", re.IGNORECASE)
# Names that can only be a board's, and no generator's.
BOARD_NAME = re.compile(
    r"start|init|puzzle|board|tiles|grid|state|goal|target|final"
    r"|easy|medium|hard|test|case|example|instance|problem|level",
    re.IGNORECASE,
)
_SIZE = re.compile(
    r"\s*(?:(?:size|side|n|dimensions?|width|height|rows|cols|columns)\s*[:=]\s*)?"
    r"(\d{1,3})(?:(?:\s*[x\xd7,;]\s*|\s+)(\d{1,2}))?[\s,;]*",
    re.IGNORECASE,
)
# As in "Goal state:", start_board and int goal[3][3].
_ROLE = re.compile(
    r"\W*((the|const|let|var|int)[\s\[\]]+)*"
    r"((?P<goal>goal|target|final|end|solved|desired|finish|to|after)"
    r"|start|starting|initial|init|begin|input|puzzle|board|tiles|grid|state|from|before)"
    r"[\s_]*(state|position|board|node|config[a-z]*)?[\W\d]*",
    re.IGNORECASE,
)


class Board(NamedTuple, Generic[Part]):
    title: str
    numbers: list[Line]  # the lines of numbers above it, such as its size
    lines: list[Line]
    parts: list[Part]  # its rows, in its reader's own form


def numbers_in(line: str) -> list[int]:
    """The one or two numbers of a line that gives a size, an index or a count."""
    found = _SIZE.fullmatch(line[:100])
    return [int(number) for number in found.groups() if number] if found else []


def role_of(title: str) -> str | None:
    """Whether a heading or a name means "start" or "goal"."""
    found = _ROLE.fullmatch(title[:100])
    return None if not found else "goal" if found["goal"] else "start"


def heading_of(text: SourceText, board: Board[Part]) -> str:
    """A board's title, or else the comment above it."""
    return board.title or "".join(text.comments_above((board.numbers + board.lines)[0].number)[-1:])


def without_counts(boards: list[Board[Part]]) -> list[Board[Part]]:
    """The boards, less a number that counts them, or the rising numbers that name them."""
    if boards and boards[0].numbers and numbers_in(boards[0].numbers[0].text) == [len(boards)]:
        boards = [boards[0]._replace(numbers=boards[0].numbers[1:]), *boards[1:]]
    if len(boards) < 2 or not all(board.numbers for board in boards):
        return boards
    indexes = [numbers_in(board.numbers[0].text) for board in boards]
    if not all(len(a) == len(b) == 1 and a < b for a, b in pairwise(indexes)):
        return boards
    return [
        board._replace(title=board.title or str(index), numbers=board.numbers[1:])
        for board, [index] in zip(boards, indexes, strict=True)
    ]


def check_numbers(
    text: SourceText, board: Board[Part], height: int, width: int, counts: Collection[int] = ()
) -> None:
    """The numbers above a board must be its size, or one of the `counts` of its pieces."""
    right = [[height, width], [width, height], *([number] for number in (height, width, *counts))]
    for line in board.numbers:
        if numbers_in(line.text) not in right:
            raise text.error(
                line,
                f"{quote(line.text.strip())} is neither the size of the board, which has "
                f"{height} rows of {width}, nor a count of its pieces; correct it or delete it",
            )


def with_goals(
    text: SourceText,
    boards: list[Board[Part]],
    may_be_goal: Callable[[Board[Part], Board[Part]], bool],
) -> list[tuple[Board[Part], Board[Part] | None]]:
    """Each start, with its goal if the file has one.

    `may_be_goal` tells whether a board that no heading calls a goal could be that of another.
    """
    headings = [heading_of(text, board) for board in boards]
    roles = [role_of(heading) if heading else None for heading in headings]
    if len(boards) > 2 and "start" not in roles:  # among many, "Final" is a title like the others
        roles = [
            role if GOAL_WORD.search(h) else None for role, h in zip(roles, headings, strict=True)
        ]
    if "goal" in roles:
        return _by_headings(text, boards, [role == "goal" for role in roles])
    pairs = list(zip(boards[::2], boards[1::2], strict=False))
    if text.second == "goal" and pairs:
        if len(boards) % 2:
            raise text.error(
                boards[-1].lines[0],
                Phrase("with ", option_named("second", "goal"), ", this board lacks its goal"),
            )
        return list(pairs)
    if not text.second and _are_pairs(boards) and all(may_be_goal(*pair) for pair in pairs):
        raise text.error(
            boards[1].lines[0],
            Phrase(
                "this second board may be the goal of the first, or a puzzle of its own; ",
                "say which with ",
                either(option_named("second", what) for what in ("goal", "puzzle")),
                ", or write the line 'Goal' above it",
            ),
        )
    return [(board, None) for board in boards]


def has_own_title(text: SourceText, first: Board[Part], second: Board[Part]) -> bool:
    """Whether two boards are each named as a puzzle."""
    one, other = heading_of(text, first), heading_of(text, second)
    is_called_start = role_of(one) != role_of(other)
    return bool(one and other) and not (is_called_start or GOAL_WORD.search(one + other))


def _are_pairs(boards: list[Board[Part]]) -> bool:
    """Whether there are two boards, or two on each line, or every second one is the same."""
    if not boards or len(boards) % 2:
        return False
    starts = [board.lines[0].number for board in boards]
    texts = [tuple(line.text for line in board.lines) for board in boards]
    share_lines = starts[::2] == starts[1::2] and 2 * len(set(starts)) == len(boards)
    have_one_goal = len(set(texts[1::2])) == 1 and len(set(texts)) == len(boards) // 2 + 1
    return share_lines or have_one_goal


def _by_headings(
    text: SourceText, boards: list[Board[Part]], is_goal: list[bool]
) -> list[tuple[Board[Part], Board[Part] | None]]:
    goals = [board for board, flag in zip(boards, is_goal, strict=True) if flag]
    starts = [board for board, flag in zip(boards, is_goal, strict=True) if not flag]
    if not starts:
        raise text.error(goals[0].lines[0], "this board is called a goal, but there is no start")
    if len(goals) == 1 and (is_goal[0] or is_goal[-1]):
        return [(start, goals[0]) for start in starts]
    if len(goals) == len(starts) and len(set(is_goal[::2])) == 1:
        return list(zip(starts, goals, strict=True))
    problem = "give one goal for all boards, above or below them, or one beside each"
    raise text.error(goals[-1].lines[0], f"it is not clear whose goal this is; {problem}")
