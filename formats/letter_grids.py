"""Find the boards of a file whose cells are letters, so that a row may spell a word.

    file  = (title | numbers | board)*
    board = as many rows as it is high; a gap may stand between them

A line that reads as a title is one, unless it is as wide as a row and the board needs it.
Every other line is a row, so that a slip is reported where it stands.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from plywave.formats.boards import Board, numbers_in, role_of, without_counts
from plywave.formats.prose import is_title
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.syntax.grids import in_rows

Size = tuple[int, int]  # height, width

# A word with a capital, or one that another word follows.
_PROSE = re.compile(
    r"(?<![\w.*#])(?=\w*[a-np-wyz])[A-Z][a-z]+(?![a-zA-Z_*#]|\.\S)|[^\W\d_]{2}[\s:,'-]+\w"
)
_BLOCKS = re.compile(r"\.\.|(\w)\1.*(\w)\2")
_LETTER = re.compile(r"[^\W\d_ox]")
_LINES_AHEAD = 5


def boards_in(
    text: SourceText, lines: list[Line], width_of: Callable[[str], int], size: Size | None = None
) -> list[Board[Line]]:
    """Without a `size`, a board is square or has the size that stands above it."""
    text.refuse_settings(line for line in lines if not numbers_in(line.text))
    boards = list(Grids(lines, width_of, size).boards())
    for board in boards:
        if not board.lines or (len(board.lines) < 3 and len(boards) > 1):
            raise text.leftover((board.lines or board.numbers)[0])
    return without_counts(boards)


class Grids:
    def __init__(
        self, lines: list[Line], width_of: Callable[[str], int], size: Size | None
    ) -> None:
        self._lines, self._size = lines, size
        self._texts = [line.text.strip()[:200] for line in lines]
        self._widths = list(map(width_of, self._texts))
        self._is_prose = [bool(_PROSE.search(text)) and is_title(text) for text in self._texts]
        self._left = [1] * len(lines)  # how many lines there are from each to the next gap
        for at in reversed(range(len(lines) - 1)):
            if lines[at + 1].number <= lines[at].number + 1:
                self._left[at] += self._left[at + 1]
        rows = "".join(
            t for t, prose in zip(self._texts[:200], self._is_prose, strict=False) if not prose
        )
        scripts = Counter(map(_script, _LETTER.findall(rows)))
        self._script = max(scripts, key=scripts.__getitem__, default="")

    def boards(self) -> Iterator[Board[Line]]:
        at, title, numbers = 0, "", list[Line]()
        while at < len(self._lines):
            if self._has_numbers(at):
                numbers.append(self._lines[at])
                at += 1
                continue
            size = self._size or self._size_at(at, numbers)
            if self._is_title(at, size) and not self._begins_a_board(at, size):
                title = self._texts[at] if not title or role_of(self._texts[at]) else title
                at += 1
                continue
            rows = self._lines[at : (at := self._end(at, size))]
            for some in [rows] if len(rows) % size[0] else in_rows(rows, size[0]):
                yield Board(title, numbers, some, some)
                title, numbers = "", []
        if numbers:
            yield Board("", numbers, [], [])

    def _size_at(self, at: int, numbers: list[Line]) -> Size:
        first = max(min(at, len(self._lines) - _LINES_AHEAD), 0)
        near = range(first, min(first + _LINES_AHEAD, len(self._lines)))
        widths = Counter(self._widths[n] for n in near if not self._is_prose[n])
        width = max(max(widths, key=widths.__getitem__, default=1), 1)
        for stated in (numbers_in(line.text) for line in numbers[-2:]):
            if len(stated) == 2 and width in stated:
                return max(sum(stated) - width, 1), width
        return width, width

    def _has_numbers(self, at: int) -> bool:
        is_a_row = self._widths[at] == len(self._texts[at]) == 4  # such as 55x3
        return not is_a_row and bool(numbers_in(self._texts[at]))

    def _is_title(self, at: int, size: Size) -> bool:
        text, (height, width) = self._texts[at], size
        if self._is_prose[at] or _BLOCKS.search(text) or not is_title(text):
            return self._is_prose[at]
        letters = _LETTER.findall(text)
        is_foreign = letters[1:] and "." not in text and self._script not in map(_script, letters)
        is_alone = self._left[at] == 1 and (not at or self._left[at - 1] == 1)
        stands_apart = is_alone and sum(self._left[at + 1 : at + 2]) >= height
        return bool(is_foreign) or stands_apart or abs(self._widths[at] - width) > 1

    def _is_as_wide(self, at: int, width: int) -> bool:
        """A separator that was typed for a cell leaves the row as long as its neighbour."""
        near = range(max(at - 1, 0), min(at + 2, len(self._lines)))
        length = len(self._texts[at])
        return any(self._widths[n] == width and len(self._texts[n]) == length for n in near)

    def _begins_a_board(self, at: int, size: Size) -> bool:
        """Whether the lines from here on make a board with no line to spare."""
        most = min(self._left[at], size[0] + 1)
        rows = next((n for n in range(most) if not self._is_as_wide(at + n, size[1])), most)
        return rows == size[0] or 2 < rows == self._left[at] < size[0]

    def _end(self, first: int, size: Size) -> int:
        for at in range(first + 1, len(self._lines)):
            missing, left = (first - at) % size[0], self._left[at]
            touches = self._left[at - 1] > 1
            if not touches and left > missing:
                return at
            if self._has_numbers(at) or self._is_title(at, size):
                is_inside = touches and left - missing in (0, 1) and left > 1
                if not (missing and (is_inside or self._is_as_wide(at, size[1]))):
                    return at
        return len(self._lines)


def _script(letter: str) -> str:
    return "other" if not letter.isascii() else "upper" if letter.isupper() else "lower"
