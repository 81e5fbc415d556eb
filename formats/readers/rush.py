"""Rush Hour: a board to a line, bare or as in a database; or grids, perhaps with a marked exit."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from plywave.common.wording import quote
from plywave.formats.boards import Board, boards_in, check_numbers, one_to_a_line, split
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.goals import GOAL_WORD, heading_of
from plywave.formats.letter_grids import grid_grammar
from plywave.formats.line_kinds import RULED, is_setting, is_title, numbers_in, role_of
from plywave.formats.readers.rush_marks import ALONE, board_keys, cells_in, cut_exit
from plywave.formats.source_text import Line, SourceText, unwrapped
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.board import marks
from plywave.puzzles.families.blocks.red_car import middle_row, named_car, square_if_one_line
from plywave.puzzles.model.squares import Square
from plywave.puzzles.syntax.grids import WORD, check_rectangle, is_square, letters, split_words
from plywave.puzzles.syntax.rows import Row

_LONG_WORD = re.compile(r"[^\s,;|\"]{12,}")
_NUMBER = re.compile(r"-?\d+(\.\d*)?")
_FRAME_WITH_A_GAP = re.compile(r"\s*\+[-+=]* +[-+=]*\+\s*")
_NO_CAR = "ox._#-"
_BOARDS_TO_JUDGE_BY = 4
_GRIDS = grid_grammar(lambda line: len(cells_in(line)))


def resembles(text: SourceText) -> bool:
    return _has_grids(text) or any(_has_a_board(line.text) for line in text.sample)


def read(text: SourceText) -> Iterator[Entry]:
    if not _has_grids(text) and any(_LONG_WORD.search(line.text) for line in text.sample):
        for board in boards_in(text, text.without_ruled_lines, one_to_a_line(_is_title)):
            yield text.entry(board.rows, partial(_line_keys, text, board))
        return
    for line in text.content:
        if _FRAME_WITH_A_GAP.fullmatch(line.text[:200]):
            advice = "close it, or replace this line with ^ or v in the exit's column"
            raise text.error(line, f"the gap in this frame may be the exit; {advice}")
    boards = boards_in(text, _lines(text.content), _GRIDS)
    for board in boards:
        if ALONE.fullmatch(board.rows[0].text) and not board.rows[1:]:
            raise text.error(board.rows[0], "the mark of an exit must touch a row of its grid")
        heading = heading_of(text, board)
        is_called_goal = role_of(heading) == "goal" and GOAL_WORD.search(heading)
        is_second = len(boards) == 2 and board is boards[1] and text.second != "puzzle"
        if is_called_goal or (is_second and _is_solved(board)):
            problem = "Rush Hour takes no goal but its exit; delete this board, or write sliding"
            raise text.error(board.rows[0], f"{problem} blocks with rails = true in TOML")
        yield text.entry(board.rows, partial(_grid_keys, text, board))


def _lines(content: list[Line]) -> list[Line]:
    """The lines less the ruled ones.

    Where '-' or '_' is an empty square, a line of them is a row.
    """
    lines = list(unwrapped(content))
    rows = [cells_in(line.text) for line in lines[:100] if not RULED.fullmatch(line.text)]
    widths = {len(row) for row in rows if re.search(r"[-_](\w)\1|(\w)\2[-_]", row)}
    return [x for x in lines if not RULED.fullmatch(x.text) or len(cells_in(x.text)) in widths]


def _has_grids(text: SourceText) -> bool:
    boards = split(_lines(text.sample[:80]), _GRIDS)
    return any(map(_is_like_a_grid, islice(boards, _BOARDS_TO_JUDGE_BY)))


def _is_like_a_grid(board: Board) -> bool:
    """Whether a board has about a square's size, and most of its marks are cars."""
    grid = [cells_in(row.text) for row in board.rows if not ALONE.fullmatch(row.text)]
    if len(grid) < 3:
        return False
    pieces: dict[str, list[Square]] = {}
    for square, mark in marks(grid):
        if mark not in _NO_CAR:
            pieces.setdefault(mark, []).append(square)
    cars = sum(_is_a_car(own) for mark, own in pieces.items() if mark.isalnum() or mark == "*")
    has_a_block = any(
        {(row + 1, column), (row, column + 1), (row + 1, column + 1)} <= set(own[:50])
        for own in pieces.values()
        for row, column in own[:1]
    )
    [(width, _)] = Counter(map(len, grid)).most_common(1)
    is_sized = any(sorted(numbers_in(x.text)) == sorted([len(grid), width]) for x in board.numbers)
    has_letters = any(map(str.isalpha, pieces))
    has_the_size = len(grid) == width or (has_letters and (is_sized or 4 < width <= 32))
    return has_the_size and not has_a_block and cars > 0 and len(pieces) - cars <= cars + 1


def _is_a_car(squares: list[Square]) -> bool:
    (top, left), (bottom, right) = squares[0], squares[-1]
    return (top == bottom or left == right) and 1 < len(squares) == bottom - top + right - left + 1


def _is_solved(board: Board) -> bool:
    lane = cells_in(board.rows[middle_row(len(board.rows))].text)
    return bool(red := named_car(lane.replace("x", "#"))) and lane.endswith(red)


def _grid_keys(text: SourceText, board: Board) -> Keys:
    rows, exit = cut_exit(list(map(text.row, board.rows)))
    height, width = len(rows), len(letters(rows[0].text))
    is_sized = any(len(numbers_in(line.text)) == 2 for line in board.numbers)
    if height != width and not (is_sized or exit):
        check_rectangle(rows, [letters(row.text) for row in rows])
        raise rows[width if height > width else 0].error(
            f"a Rush Hour grid must be square, but this has {height} rows of {width}; "
            f"for that shape, write the line '{height} {width}' above it"
        )
    keys = {**name_key(board.title), **board_keys(rows, exit)}
    counts = Counter(mark for row in rows for mark in letters(row.text))
    cars = len({m for m in counts if m not in _NO_CAR and counts[m] > 1} | {keys.get("red", "A")})
    check_numbers(text, board, height, width, [cars, cars - 1])
    return keys


def _has_a_board(line: str) -> bool:
    """Whether a line has a whole board as one word.

    Unlike a long word, a board has doubled letters, and empty squares or a red car.
    """
    for word in _LONG_WORD.findall(line):
        doubled = re.findall(r"([^\W0o_]|\*)\1", word)
        has_room = 6 * len(re.findall(r"[.o_0-]", word)) > len(word)
        has_cars = re.search("AA|XX|aa", word) or sum(map(str.isupper, doubled)) > 1
        has_its_marks = len(re.findall(r"[^\w.#*-]", word)) < 2 and not word.isdecimal()
        is_long = is_square(len(word)) or len(word) > 21
        if (
            has_its_marks
            and is_long
            and (has_cars or (is_square(len(word)) and doubled and has_room))
        ):
            return True
    return False


def _is_title(line: str) -> bool:
    """Whether a line is a title. A spoilt board is none, since it must be reported."""
    parts = split_words(line := line[:2000])
    like_a_record = len(parts) > 2 and parts[0].isdecimal() and parts[-1].isdecimal()
    like_a_board = (len(parts) == 1 or _LONG_WORD.search(line)) and re.search(
        r"AA|XX|^\s*[\w.#]{30}", line
    )
    return not (like_a_record or like_a_board or _has_a_board(line)) and is_title(line)


def _line_keys(text: SourceText, entry: Board) -> Keys:
    """The keys of a line that has a board, perhaps with a name and numbers such as its cost."""
    row = text.row(entry.rows[0])
    words = [word for word in WORD.finditer(row.text) if not _NUMBER.fullmatch(word[0])]
    board = max(words, key=lambda word: len(word[0]), default=None)
    label = " ".join(word[0] for word in words if word is not board)
    is_no_name = _has_a_board(label) or ".." in label or is_setting(label.rstrip(":"))
    if not board or len(board[0]) < 9 or is_no_name:
        raise PuzzleError(f"expected one board, or 'moves board positions', not {quote(row.text)}")
    _check_columns(text, row, board)
    rows = square_if_one_line([row.part(*board.span())])
    check_numbers(text, entry, len(rows), len(rows))
    return {**name_key(entry.title or label or board[0]), **board_keys(rows)}


def _check_columns(text: SourceText, row: Row, board: re.Match[str]) -> None:
    """Refuse numbers past an index, the moves and the positions, unless they have headings."""
    numbers = [word for word in WORD.finditer(row.text) if _NUMBER.fullmatch(word[0])]
    before = sum(number.start() < board.start() for number in numbers)
    top = text.content[0].text[:2000]
    headed = len(re.findall(r"[,;|\t]", top)) if _is_title(top) else 0
    if spare := numbers[max(3 if before > 1 else 2, headed) :]:
        problem = f"{quote(spare[0][0])} is more than 'moves board positions'"
        raise row.error(f"{problem}; delete its column, or head every column", spare[0].start())
