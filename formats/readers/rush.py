"""Rush Hour: a board to a line, bare or as in a database; or grids, perhaps with a marked exit."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from plywave.common.wording import quote
from plywave.formats.boards import Board, check_numbers, heading_of, numbers_in, role_of
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.letter_grids import Grids, boards_in
from plywave.formats.prose import RULE, is_setting, is_title
from plywave.formats.readers.rush_marks import ALONE, board_keys, cells_in, cut_exit
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.red_car import square_if_one_line
from plywave.puzzles.syntax.grids import WORD, is_square, letters, split_words
from plywave.puzzles.syntax.rows import Row

_LONG_WORD = re.compile(r"[^\s,;|\"]{12,}")
_NO_CAR = "ox._#-"
_BOARDS_TO_JUDGE_BY = 4


def resembles(text: SourceText) -> bool:
    return _has_grids(text) or any(_has_a_board(line) for _, line in text.sample)


def read(text: SourceText) -> Iterator[Entry]:
    if not _has_grids(text) and any(_LONG_WORD.search(line) for _, line in text.sample):
        yield from text.line_entries(_is_title, _line_keys)
        return
    for board in boards_in(text, _lines(text.content), _width):
        if role_of(heading := heading_of(text, board)) == "goal" and heading[0] in "GgTt":
            problem = "Rush Hour takes no goal but its exit; for another, write sliding blocks"
            raise text.error(board.lines[0], f"{problem} with rails = true in TOML")
        yield text.entry(board.lines, partial(_grid_keys, text, board))


def _width(line: str) -> int:
    return len(cells_in(line))


def _lines(content: list[Line]) -> list[Line]:
    """The lines but the rules. Where '-' or '_' is an empty square, a line of them is a row."""
    rows = [cells_in(line) for _, line in content[:100] if not RULE.fullmatch(line)]
    widths = {len(row) for row in rows if re.search(r"[-_](\w)\1|(\w)\2[-_]", row)}
    return [one for one in content if not RULE.fullmatch(one.text) or _width(one.text) in widths]


def _has_grids(text: SourceText) -> bool:
    boards = Grids(
        [x for x in _lines(text.sample[:80]) if not is_setting(x.text)], _width, None
    ).boards()
    return any(map(_is_like_a_grid, islice(boards, _BOARDS_TO_JUDGE_BY)))


def _is_like_a_grid(board: Board[Line]) -> bool:
    """Cars are lines of two squares or more, so they leave no lone letter and no 2x2 block."""
    grid = [cells_in(line) for _, line in board.lines if not ALONE.fullmatch(line)]
    counts = Counter(mark for row in grid for mark in row if mark not in _NO_CAR)
    has_numbers = any(re.search(r"\b\d\d[\s,]+\d+[\s,]+\d", line[:200]) for _, line in board.lines)
    if len(grid) < 3 or not counts or has_numbers:
        return False
    [(width, _)] = Counter(map(len, grid)).most_common(1)
    even = [(a, b) for a, b in pairwise(grid) if len(a) == len(b) == width]
    corners = ({*a[n : n + 2], *b[n : n + 2]} for a, b in even for n in range(width - 1))
    has_a_block = any(len(marks) == 1 and marks <= counts.keys() for marks in corners)
    lone = sum(count == 1 for count in counts.values())
    cars = sum(1 < count <= width and (m.isalnum() or m == "*") for m, count in counts.items())
    is_sized = any(sorted(numbers_in(x)) == sorted([len(grid), width]) for _, x in board.numbers)
    has_the_size = is_sized or len(grid) == width or 4 < width <= 32
    is_crowded = max(counts.values()) > width + 1
    return (
        has_the_size
        and cars > 0
        and lone <= 3
        and lone <= cars + 1
        and not (has_a_block or is_crowded)
    )


def _grid_keys(text: SourceText, board: Board[Line]) -> Keys:
    rows, exit = cut_exit(list(map(text.row, board.lines)))
    keys = {**name_key(board.title), **board_keys(rows, exit)}
    height, width = len(rows), len(letters(rows[0].text))
    counts = Counter(mark for row in rows for mark in letters(row.text))
    cars = len({m for m in counts if m not in _NO_CAR and counts[m] > 1} | {keys.get("red", "A")})
    check_numbers(text, board, height, width, [cars, cars - 1])
    is_sized = any(len(numbers_in(line)) == 2 for _, line in board.numbers)
    if height != width and not (is_sized or exit):
        raise PuzzleError(
            f"a Rush Hour grid must be square, but this has {height} rows of {width}; "
            f"for that shape, write the line '{height} {width}' above it"
        )
    return keys


def _has_a_board(line: str) -> bool:
    """Unlike a long word, a board has doubled letters, and empty squares or a red car."""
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
    """A spoilt board is no title, and must be reported."""
    parts = split_words(line := line[:2000])
    like_a_record = len(parts) > 2 and parts[0].isdecimal() and parts[-1].isdecimal()
    like_a_board = len(parts) == 1 and re.search(r"AA|XX|^\s*[\w.#]{30}", line)
    return not (like_a_record or like_a_board or _has_a_board(line)) and is_title(line)


def _line_keys(row: Row, title: str) -> Keys:
    """A board, with numbers such as its known cost, and perhaps a name."""
    words = [word for word in WORD.finditer(row.text) if not word[0].isdecimal()]
    board = max(words, key=lambda word: len(word[0]), default=None)
    label = " ".join(word[0] for word in words if word is not board)
    if not board or len(board[0]) < 9 or _has_a_board(label) or is_setting(label.rstrip(":")):
        raise PuzzleError(f"expected one board, or 'moves board positions', not {quote(row.text)}")
    rows = square_if_one_line([row.part(*board.span())])
    return {**name_key(title or label or board[0]), **board_keys(rows)}
