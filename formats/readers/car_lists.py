"""Rush Hour as a list of cars: a table of car,orientation,col,row,length, or lines of x y h|v n."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from string import ascii_letters
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.formats.boards import Board, Grammar, boards_in
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.line_kinds import Kind, is_remark, is_title, kind_of, numbers_in
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.red_car import middle_row
from plywave.puzzles.syntax.grids import HOLE, WORD, split_words
from plywave.puzzles.syntax.rows import Row

# Each column, by the headings that tables give it.
_COLUMNS = {
    "car": "car|vehicle|name|id|label|letter",
    "way": "orientation|direction|dir|axis",
    "column": "col|column|x",
    "row": "row|y",
    "length": "length|len|size",
}
_TABLE, _NAMELESS = tuple(_COLUMNS), ("column", "row", "way", "length")
_WAY = re.compile(r"h|v|horizontal|vertical", re.IGNORECASE)
_NUMBER = re.compile(r"([0-9]{1,2})(\.0+)?")
_LABELS = re.sub("[ox]", "", ascii_letters.swapcase()) + "123456789"
_USUAL_SIDE, _MAX_SIDE = 6, 32


class _Car(NamedTuple):
    name: str
    is_upright: bool
    column: int
    row: int
    length: int
    source: Row

    def squares(self, base: int) -> list[tuple[int, int]]:
        row, column, down = self.row - base, self.column - base, self.is_upright
        return [(row + n * down, column + n * (not down)) for n in range(self.length)]


def resembles(text: SourceText) -> bool:
    cars = sum(_is_a_car(line.text) for line in text.sample)
    has_headings = any(_headings(line.text) for line in text.sample[:5])
    return has_headings or 0 < len(text.sample) <= 4 * cars


def read(text: SourceText) -> Iterator[Entry]:
    """An entry for each list of cars.

    A list ends at a full stop, or at the title, size or headings of the next.
    """
    lines = [Line(x.number, "") if x.text.strip() == "." else x for x in text.without_ruled_lines]
    boards = boards_in(text, lines, Grammar(_kinds, joins=_joins))
    for board in boards:
        is_a_scrap = board is not boards[0] and len(board.rows) == 1 and not board.numbers
        if is_a_scrap or not any(_is_a_car(row.text, least=2) for row in board.rows):
            raise text.leftover(board.rows[0])
        yield text.entry(board.rows, partial(_keys, text, board))


def _kinds(lines: list[Line]) -> list[Kind]:
    return [kind_of(line.text, _is_title) for line in lines]


def _joins(upper: list[Line], between: list[Line], lower: list[Line]) -> bool:
    """Whether two stretches of cars are one list.

    A gap ends no list, and numbers that touch a car are a car with a slip.
    """
    return all(numbers_in(x.text) and x.number == upper[-1].number + 1 for x in between)


def _is_title(line: str) -> bool:
    return bool(_headings(line)) or (is_title(line) and not _is_a_car(line, least=2))


def _is_a_car(line: str, least: int = 3) -> bool:
    """Whether a line gives a car. With `least` below three, a car with a slip counts too."""
    words = split_words(line[:200])
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    has_a_way = any(map(_WAY.fullmatch, words))
    if least < 3:
        return len(words) > 2 and (has_a_way or numbers >= least)
    return has_a_way and least <= numbers < len(words) < 8


def _headings(line: str) -> tuple[str, ...]:
    """The meaning of each column, if the line heads a table of cars."""
    words = split_words(line[:200].lower())
    found = [next((c for c, names in _COLUMNS.items() if w in names.split("|")), w) for w in words]
    return tuple(found) if len(set(found) & set(_NAMELESS)) > 2 else ()


def _columns(text: SourceText, board: Board) -> tuple[str, ...]:
    for line in board.titles:
        if headings := _headings(line.text):
            for column in (column for column in _NAMELESS if column not in headings):
                heading = _COLUMNS[column].split("|")[0]
                raise text.error(line, f"the table of cars lacks the heading {heading!r}")
            for column in headings:
                if headings.count(column) > 1 or not (column in _COLUMNS or is_remark(column)):
                    raise text.error(line, f"the column {quote(column)} has no use; delete it")
            return headings
    lengths = Counter(len(split_words(line.text)) for line in board.rows)
    return _NAMELESS if lengths[4] > lengths[5] else _TABLE


def _keys(text: SourceText, board: Board) -> Keys:
    columns = _columns(text, board)
    cars = [_car(text.row(line), columns) for line in board.rows]
    sizes = board.numbers
    if sizes[1:]:
        raise text.leftover(sizes[0])
    has_names = "car" in columns
    red = next((car for name in "XxRr" for car in cars if car.name == name), None)
    if has_names and not red:
        raise PuzzleError("there is no red car; call it X")
    red = red or cars[0]
    base = int(has_names and all(car.row and car.column for car in cars))
    reach = 1 + max(max(car.squares(base)[-1]) for car in cars)
    size = numbers_in(sizes[0].text) if sizes else [max(reach, _USUAL_SIDE)]
    if red.is_upright or red.row - base != middle_row(size[0]):
        # Only the red car's usual row would confirm a size or a first number that is not forced.
        if not sizes and reach > _USUAL_SIDE:
            raise red.source.error(
                f"the cars need a board of {reach} or more; write its size above them"
            )
        if base and reach < min(size):
            raise red.source.error(
                "rows and columns may count from 1 or from 0, and the red car is off the middle "
                "row if from 1; write the board as a grid"
            )
    labels = _labels(cars)
    title = next((x.text for x in board.titles if x.text and not _headings(x.text)), "")
    keys = {"kind": "rush", **name_key(title), "red": labels[cars.index(red)]}
    if red.is_upright or not has_names:
        keys["exit"] = "bottom" if red.is_upright else "right"
    renamed = [
        f"{car.name} is {label}"
        for car, label in zip(cars, labels, strict=True)
        if car.name != label
    ]
    if not has_names:
        keys["note"] = "The cars are lettered in their order, and the first, A, is red."
    elif renamed:
        keys["note"] = f"Car {', '.join(renamed)}."
    return keys | {"board": _drawn(cars, labels, base, size[0], size[-1])}


def _car(row: Row, columns: tuple[str, ...]) -> _Car:
    words = list(WORD.finditer(row.text))
    if len(words) != len(columns):
        example = "X,H,1,3,2" if "car" in columns else "0 2 h 2"
        raise row.error(f"a car needs {len(columns)} values, as in {example}, not {len(words)}")
    given = dict(zip(columns, words, strict=True))
    if not _WAY.fullmatch((way := given["way"])[0]):
        raise row.error(f"{quote(way[0])} is neither H, along a row, nor V", way.start())
    numbers = []
    for column, least in (("column", 0), ("row", 0), ("length", 2)):
        word = given[column]
        if not ((number := _NUMBER.fullmatch(word[0])) and least <= int(number[1]) <= _MAX_SIDE):
            problem = f"a car's {column} must be from {least} to {_MAX_SIDE}, not {quote(word[0])}"
            raise row.error(problem, word.start())
        numbers.append(int(number[1]))
    name = given["car"][0][:20] if "car" in given else ""
    return _Car(name, way[0][0] in "vV", numbers[0], numbers[1], numbers[2], row)


def _labels(cars: list[_Car]) -> list[str]:
    """Each car's own name where that is one letter, and else a spare one."""
    if len(cars) > len(_LABELS):
        raise cars[len(_LABELS)].source.error(f"too many cars; the limit is {len(_LABELS)}")
    names = [car.name for car in cars]
    for number, car in enumerate(cars):
        if car.name and car.name in names[:number]:
            raise car.source.error(f"the car {quote(car.name)} is given twice")
    spare = (label for label in _LABELS if label not in names)
    own = {*_LABELS, *("" if "X" in names else "x")}
    return [name if name in own else next(spare) for name in names]


def _drawn(cars: list[_Car], labels: list[str], base: int, height: int, width: int) -> list[Row]:
    grid = [[HOLE] * width for _ in range(height)]
    for car, label in zip(cars, labels, strict=True):
        for row, column in car.squares(base):
            if row >= height or column >= width:
                raise car.source.error(f"this car sticks out of the board of {height}x{width}")
            if grid[row][column] != HOLE:
                other = cars[labels.index(grid[row][column])].source
                raise car.source.error(f"this car overlaps {quote(other.text.strip())}")
            grid[row][column] = label
    return [Row("".join(row), cars[0].source.place) for row in grid]
