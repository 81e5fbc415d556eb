"""The one way in which a file is split into boards.

    file  = (above* board)* title*
    above = title | numbers
    board = row+

A format's Grammar tells which lines are rows, and how many of them make a board.
"""

from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from plywave.common.phrases import Phrase, option_named
from plywave.common.wording import quote
from plywave.formats.line_kinds import Kind, kind_of, numbers_in, role_of
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.syntax.grids import in_rows, split_items


class Board(NamedTuple):
    titles: list[Line]
    numbers: list[Line]  # such as its size
    leftovers: list[Line]
    rows: list[Line]

    @property
    def top(self) -> int:
        """The number of the board's first line below any title."""
        return (self.numbers or self.rows)[0].number

    @property
    def title(self) -> str:
        """The name on the board's line, or a heading such as "Goal", or else its first title."""
        if not (titles := [line for line in self.titles if line.text]):
            return ""
        own = [line for line in titles if line.number >= self.top or role_of(line.text)]
        return (own[-1] if own else titles[0]).text.strip().removesuffix(":")


class Grammar(NamedTuple):
    """How a format tells rows from other lines, and how many rows make a board.

    An empty line in its input parts two boards for certain.
    """

    kinds: Callable[[list[Line]], list[Kind]]
    # How many rows a board has, judged by a stretch of rows and the numbers above it; 0 for any.
    height: Callable[[list[Line], list[Line]], int] = lambda rows, numbers: 0
    # Whether two stretches of rows, and these lines between, are one board. By default they are
    # if neither is high enough alone.
    joins: Callable[[list[Line], list[Line], list[Line]], bool] | None = None


def one_to_a_line(is_title: Callable[[str], bool]) -> Grammar:
    """The grammar of a list with one puzzle to a line.

    Prose within the list is a spoilt entry, unless every entry has a title.
    """

    def kinds(lines: list[Line]) -> list[Kind]:
        found = [kind_of(line.text, is_title) for line in lines]
        has_titles = (found[0], found[-1]) == (Kind.TITLE, Kind.ROW)
        if has_titles and (Kind.ROW, Kind.ROW) not in pairwise(found):
            return found
        for at, (above, line) in enumerate(pairwise(lines), 1):
            touches_an_entry = found[at - 1] == Kind.ROW and line.number == above.number + 1
            if found[at] == Kind.TITLE and touches_an_entry and ":" not in line.text:
                found[at] = Kind.ROW
        return found

    return Grammar(kinds, height=lambda rows, numbers: 1)


def boards_in(text: SourceText, lines: list[Line], grammar: Grammar) -> list[Board]:
    """The boards of a file, which is refused if it has a line that belongs to none."""
    boards = list(split(lines, grammar))
    for board in boards:
        if leftovers := board.leftovers or ([] if board.rows else board.numbers):
            raise text.leftover(leftovers[0])
    boards = [board for board in boards if board.rows]
    heights = {len(board.rows) for board in boards}
    for board in boards if boards[1:] else ():
        if _is_a_scrap(board, grammar, is_among_grids=heights != {1}):
            raise text.leftover(board.rows[0])
    if heights == {1} and boards[1:] and not (boards[1].titles or role_of(boards[0].title)):
        own = [line for line in boards[0].titles if line.number == boards[0].top]
        boards[0] = boards[0]._replace(titles=own)  # the others are the list's
    return _without_indexes(_without_count(text, boards, grammar))


def split(lines: list[Line], grammar: Grammar) -> Iterator[Board]:
    """The boards, unchecked. What stands below the last makes one with no rows."""
    for stretch in _rejoined(_stretches(lines, grammar.kinds(lines) if lines else []), grammar):
        height = grammar.height(stretch.rows, stretch.numbers) if stretch.rows else 0
        if not height or len(stretch.rows) % height or len(stretch.rows) == height:
            yield stretch
            continue
        first, *others = in_rows(stretch.rows, height)
        yield stretch._replace(rows=first)
        yield from (Board([], [], [], rows) for rows in others)


def paragraphs(lines: list[Line]) -> list[list[Line]]:
    """The lines, parted at each gap. In a double-spaced file, a gap is a wider one."""
    spacing, found = _spacing(lines), [lines[:1]]
    for above, line in pairwise(lines):
        if line.number - above.last > spacing or not (above.text and line.text):
            found.append([])
        found[-1].append(line)
    return found


def check_numbers(
    text: SourceText, board: Board, height: int, width: int, counts: Collection[int] = ()
) -> None:
    """Refuse numbers above a board that are neither its size nor among the `counts` of pieces."""
    right = [[height, width], [width, height], *([number] for number in (height, width, *counts))]
    for line in board.numbers:
        if numbers_in(line.text) not in right:
            raise text.error(
                line,
                f"{quote(line.text.strip())} is neither the size of the board, which has "
                f"{height} rows of {width}, nor a count of its pieces; correct it or delete it",
            )


def _spacing(lines: list[Line]) -> int:
    return max(min((line.number - above.last for above, line in pairwise(lines)), default=1), 1)


def _stretches(lines: list[Line], kinds: list[Kind]) -> Iterator[Board]:
    """Each stretch of rows that no gap or other line interrupts, with what stands above it."""
    spacing = _spacing([line for line, kind in zip(lines, kinds, strict=True) if kind == Kind.ROW])
    stretch = Board([], [], [], [])
    for line, kind in zip(lines, kinds, strict=True):
        is_a_row = kind == Kind.ROW and line.text
        if stretch.rows and not (is_a_row and line.number - stretch.rows[-1].last <= spacing):
            yield stretch
            stretch = Board([], [], [], [])
        places = {
            Kind.ROW: stretch.rows,
            Kind.NUMBERS: stretch.numbers,
            Kind.LEFTOVER: stretch.leftovers,
        }
        (places.get(kind, stretch.titles) if line.text else stretch.titles).append(line)
    yield stretch


def _rejoined(stretches: Iterator[Board], grammar: Grammar) -> Iterator[Board]:
    """The stretches of rows, with those of one board joined again.

    A stray blank line, or a row that a slip makes look like a title, must cut no board in two.
    """
    upper = next(stretches)
    for lower in stretches:
        between = sorted(lower.titles + lower.numbers)
        may_join = lower.rows and not lower.leftovers and all(line.text for line in between)
        if may_join and _are_one_board(upper, between, lower.rows, grammar):
            upper.rows.extend(between + lower.rows)
        else:
            yield upper
            upper = lower
    yield upper


def _are_one_board(upper: Board, between: list[Line], lower: list[Line], grammar: Grammar) -> bool:
    if grammar.joins:
        return grammar.joins(upper.rows, between, lower)
    rows = upper.rows + lower
    touches = all(line.number == lower[0].number - 1 for line in between)
    return touches and len(rows) <= grammar.height(rows, upper.numbers)


def _is_a_scrap(board: Board, grammar: Grammar, is_among_grids: bool) -> bool:
    """Whether some rows are too little to be meant as a board, even one with a slip."""
    if len(board.rows) == 1 and len(board.rows[0].text) < 40:
        words = split_items(board.rows[0].text)
        are_numbers = all(word.isdecimal() and len(word) < 3 for word in words)
        if are_numbers and len(words) < (7 if is_among_grids and not board.numbers else 4):
            return True
    return len(board.rows) < 3 and grammar.height(board.rows, board.numbers) >= 2 * len(board.rows)


def _without_count(text: SourceText, boards: list[Board], grammar: Grammar) -> list[Board]:
    """The boards, less a number at the top that counts them, or their pairs."""
    if not (boards and boards[0].numbers):
        return boards
    first, (line, *others) = boards[0], boards[0].numbers
    stated, side = numbers_in(line.text), grammar.height(first.rows, [])
    if stated == [len(boards)] or (text.second == "goal" and stated == [len(boards) / 2]):
        return [first._replace(numbers=others), *boards[1:]]
    may_be_a_size = stated[1:] or side < 2 or stated[0] in (side, side**2 - 1, side**2)
    if boards[1:] and not (may_be_a_size or boards[1].numbers):
        problem = f"{stated[0]} is neither the count of the boards, {len(boards)}, nor their size"
        advice = Phrase("; if each is followed by its goal, give ", option_named("second", "goal"))
        raise text.error(line, Phrase(problem, advice if 2 * stated[0] == len(boards) > 2 else ""))
    return boards


def _without_indexes(boards: list[Board]) -> list[Board]:
    """The boards, with rising numbers, one above each, taken as their titles."""
    if len(boards) < 2 or not all(board.numbers for board in boards):
        return boards
    indexes = [numbers_in(board.numbers[0].text) for board in boards]
    if not all(len(a) == len(b) == 1 and a < b for a, b in pairwise(indexes)):
        return boards
    return [
        board._replace(titles=board.titles + board.numbers[:1], numbers=board.numbers[1:])
        for board in boards
    ]
