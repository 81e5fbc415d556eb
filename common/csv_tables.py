"""Tables for spreadsheets."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, TextIO

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_MISREAD = re.compile(
    rf"[=+@-].*|[$(.]?\d[-\d\s.,:/%e+)]*([ap]m|{_MONTH}[-\d\s]*)?|{_MONTH}[-\s/]?\d+|true|false",
    re.IGNORECASE | re.DOTALL,
)


class Table(NamedTuple):
    header: Iterable[str]
    rows: Iterable[Iterable[object]]

    def write(self, file: TextIO) -> None:
        write_rows(file, chain([self.header], self.rows))


def write_rows(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    """Mark a cell that a spreadsheet would take for a formula, number or date, or would round."""
    is_misread = isinstance(cell, str) and _MISREAD.fullmatch(cell.strip())
    return f"'{cell}" if is_misread or (isinstance(cell, int) and cell >= 10**15) else cell
