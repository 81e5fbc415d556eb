"""Rush Hour as a list of cars: a table of car,orientation,col,row,length, or lines of x y h|v n."""

import re
from collections.abc import Iterator
from functools import partial
from string import ascii_letters
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.formats.entries import (
    Entry,
    Keys,
    Likeness,
    Line,
    SourceText,
    name_key,
    note_key,
    text_of,
)
from plywave.puzzles.errors import PuzzleError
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
_SIZE = re.compile(r"\s*\d\d?([\s,xX]+\d\d?)?[\s,;]*")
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


class _List(NamedTuple):
    title: Line | None
    settings: list[Line]  # the size, the headings, or both
    cars: list[Line]


def likeness(text: SourceText) -> Likeness:
    cars = sum(_is_a_car(line) for _, line in text.sample)
    if any(_headings(line) for _, line in text.sample[:5]):
        return Likeness.LIKELY
    return Likeness.LIKELY if cars and 4 * cars >= len(text.sample) else Likeness.NONE


def read(text: SourceText) -> Iterator[Entry]:
    for one in _lists(text.content):
        yield text.entry(one.cars + one.settings, partial(_keys, text, one), one.title)


def _is_a_car(line: str) -> bool:
    words = split_words(line[:200])
    numbers = [word for word in words if _NUMBER.fullmatch(word)]
    return 2 < len(numbers) < len(words) < 8 and any(map(_WAY.fullmatch, words))


def _is_a_spoilt_car(line: str) -> bool:
    words = split_words(line[:200])
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return len(words) > 2 and (numbers > 1 or any(map(_WAY.fullmatch, words)))


def _lists(lines: list[Line]) -> Iterator[_List]:
    """A list ends at a full stop, or at the title, size or headings of the next."""
    one = _List(None, [], [])
    for number, line in lines:
        is_setting = _SIZE.fullmatch(line) or _headings(line)
        is_in_a_list = one.cars or one.settings
        if not is_setting and (_is_a_car(line) or (is_in_a_list and _is_a_spoilt_car(line))):
            one.cars.append((number, line))
            continue
        if one.cars:
            yield one._replace(settings=one.settings + [(number, line)] * (line.strip() == "."))
            one = _List(None, [], [])
        if is_setting:
            one.settings.append((number, line))
        elif not one.title and line.strip() != ".":
            one = one._replace(title=(number, line))
    if one.cars:
        yield one


def _headings(line: str) -> tuple[str, ...]:
    """The meaning of each column, if the line heads a table of cars."""
    words = split_words(line[:200].lower())
    found = [next((c for c, names in _COLUMNS.items() if w in names.split("|")), "") for w in words]
    return tuple(found) if len(set(found) & set(_NAMELESS)) > 2 else ()


def _keys(text: SourceText, one: _List) -> Keys:
    headings = next(filter(None, (_headings(line) for _, line in one.settings)), ())
    if missing := [column for column in _NAMELESS if headings and column not in headings]:
        problem = f"the table of cars lacks the heading {_COLUMNS[missing[0]].split('|')[0]!r}"
        raise text.row(next(line for line in one.settings if _headings(line[1]))).error(problem)
    columns = headings or (_NAMELESS if len(split_words(one.cars[0][1])) == 4 else _TABLE)
    cars = [_car(text.row(line), columns) for line in one.cars]
    has_names = "car" in columns
    base = int(has_names and all(car.row and car.column for car in cars))
    sizes = [line for _, line in one.settings if _SIZE.fullmatch(line)]
    reach = 1 + max(max(car.squares(base)[-1]) for car in cars)
    size = [int(n) for n in re.findall(r"\d+", sizes[-1])] if sizes else [max(reach, _USUAL_SIDE)]
    labels = _labels(cars)
    red = next((car for name in "XxRr" for car in cars if car.name == name), None)
    if has_names and not red:
        raise PuzzleError("there is no red car; call it X")
    red = red or cars[0]
    keys = {"kind": "rush", **name_key(text_of(one.title)), "red": labels[cars.index(red)]}
    if red.is_upright or not has_names:
        keys["exit"] = "bottom" if red.is_upright else "right"
    renamed = [
        f"{car.name} is {label}"
        for car, label in zip(cars, labels, strict=True)
        if car.name != label
    ]
    return (
        keys
        | {"board": _drawn(cars, labels, base, size[0], size[-1])}
        | note_key(
            "" if sizes else f"The board was taken to be {size[0]}x{size[0]}.",
            "Rows and columns were counted from 0." if has_names and not base else "",
            f"Car {', '.join(renamed)}." if has_names and renamed else "",
            "" if has_names else "The cars are lettered in their order, and the first, A, is red.",
        )
    )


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
