"""The CSV file of `--expect`, as plywave writes it and as a spreadsheet or a person saves it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from plywave.common.costs import Cost
from plywave.common.csv_tables import Table
from plywave.common.wording import quote
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.text import clean_lines

SOURCE = "source"
_OTHER_TITLES = {"solution_count": "solutions"}  # as in the JSON
_COUNTS = ("solutions", "states")  # the other figures are costs, which may have decimal places
_MOST_TITLE_LINES = 20
_LEAST_ROUNDED = 10**11  # a spreadsheet shows a longer number as 1.23457E+11, and saves it so
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,. '\u2019])[0-9]{3}(\1[0-9]{3})*")
_PLAIN = re.compile(r"([0-9]+)(?:[.,]([0-9]{1,20}))?")


class ExpectedRow(NamedTuple):
    place: str
    source: str
    cells: dict[str, str]  # the figures as they are written, by their titles
    remarks: list[str]  # the cells of the user's own columns

    def figure(self, title: str) -> Cost | None:
        """The number in a column, or None if the cell is blank."""
        text = self.cells[title]
        if text in ("", "-"):
            return None
        number = _count_in(text) if title in _COUNTS else _cost_in(text)
        if number is None:
            is_rounded = re.fullmatch(r"[0-9.,]+e\+?[0-9]+", text, re.IGNORECASE)
            why = "may have been rounded" if is_rounded else "is not plainly one number"
            problem = f"{quote(text)}, under {title}, {why}; write all its digits and no separators"
            raise PuzzleError.at(self.place, problem)
        return number


class ExpectedResults(NamedTuple):
    remark_titles: list[str]
    rows: list[ExpectedRow]


def read(text: str, origin: str, figures: Sequence[str]) -> ExpectedResults:
    """`figures` has the titles of the columns that are needed besides the source."""
    if not text.strip():
        return ExpectedResults([], [])
    lines, needed = clean_lines(text, origin), [SOURCE, *figures]
    top, separator, header = _find_header(lines, origin, needed)
    titles = list(map(_title, header))
    if twice := [title for title in needed if titles.count(title) > 1]:
        raise PuzzleError.at(Place.of(origin, top + 1), f"two columns are called {twice[0]}")
    own = [at for at, title in enumerate(titles) if title not in needed]
    rows = []
    for place, cells in _records(lines, top + 1, separator, origin):
        if not any(cells) or list(map(_title, cells)) == titles:
            continue
        if any(cells[len(header) :]) or len(cells) <= max(map(titles.index, needed)):
            problem = f"the header has {len(header)} cells, but this row has {len(cells)}"
            raise PuzzleError.at(place, problem)
        cells += [""] * (len(header) - len(cells))
        named = {title: cells[titles.index(title)] for title in needed}
        if not (source := named.pop(SOURCE)):
            raise PuzzleError.at(place, "this row has no source")
        rows.append(ExpectedRow(place, source, named, [cells[at] for at in own]))
    used = [n for n, at in enumerate(own) if header[at] or any(row.remarks[n] for row in rows)]
    rows = [row._replace(remarks=[row.remarks[n] for n in used]) for row in rows]
    return ExpectedResults([header[own[n]] for n in used], rows)


def written(titles: Sequence[str], rows: Iterable[Sequence[Cost | str | None]]) -> str:
    """`titles` has those of the columns after the source."""

    def as_cell(value: Cost | str | None) -> object:
        if isinstance(value, int) and value >= _LEAST_ROUNDED:
            return f"{Decimal(value):f}"  # a table marks such text as text
        return Decimal(value) if isinstance(value, str) and _is_short_number(value) else value

    Table([SOURCE, *titles], (map(as_cell, row) for row in rows)).write(text := io.StringIO())
    return text.getvalue()


def _is_short_number(text: str) -> bool:
    """Whether a cell of the user's can go back as the number that it was."""
    return bool(re.fullmatch(r"-?(0|[1-9][0-9]{0,10})(\.[0-9]{1,6})?", text))


def _find_header(lines: list[str], origin: str, needed: list[str]) -> tuple[int, str, list[str]]:
    """The header's index among the lines, the separator that it has, and its cells."""
    for at, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in ",;\t|":
            for _, cells in _records([line], 0, separator, origin, strict=False):
                if set(needed) <= set(map(_title, cells)):
                    return at, separator, cells
    problem = f"this is no table of expected results; its header would be {','.join(needed)}"
    raise PuzzleError.at(origin, problem)


def _records(
    lines: list[str], first: int, separator: str, origin: str, strict: bool = True
) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row, less the mark that tells a spreadsheet of text."""
    rest = (f"{line.rstrip(' ')}\n" for line in lines[first:])
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            place = Place.of(origin, first + reader.line_num)
            yield place, [cell.strip().removeprefix("'") for cell in cells]
    except csv.Error as error:
        place = Place.of(origin, first + reader.line_num)
        raise PuzzleError.at(place, f"this is not CSV: {error}") from None


def _title(cell: str) -> str:
    title = "_".join(cell.lower().split())
    return _OTHER_TITLES.get(title, title)


def _count_in(text: str) -> int | None:
    if _GROUPED.fullmatch(text):
        # 92.000 is 92 or 92,000, by the country.
        is_doubtful = re.fullmatch(r"[0-9]+[.,]000", text)
        return None if is_doubtful else int(Decimal(re.sub(r"\D", "", text)))
    plain = _PLAIN.fullmatch(text)
    return int(Decimal(plain[1])) if plain and not int(plain[2] or 0) else None


def _cost_in(text: str) -> Cost | None:
    # 1.234 is as plywave writes it, but 1,234 depends on the country.
    if not _PLAIN.fullmatch(text) or ("," in text and _GROUPED.fullmatch(text)):
        return None
    cost = Decimal(text.replace(",", "."))
    return int(cost) if cost == int(cost) else cost
