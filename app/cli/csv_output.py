"""Tables for spreadsheets."""

import csv
import re
import sys
from collections.abc import Iterable

from plywave.common.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_MISREAD = re.compile(
    rf"[=+@-].*|[$(.]?\d[-\d\s.,:/%e+)]*([ap]m|{_MONTH}[-\d\s]*)?|{_MONTH}[-\s/]?\d+|true|false",
    re.IGNORECASE | re.DOTALL,
)


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise InputError("--csv and --json cannot be used together")


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    """Mark a cell that a spreadsheet would take for a formula, number or date, or would round."""
    is_misread = isinstance(cell, str) and _MISREAD.fullmatch(cell.strip())
    return f"'{cell}" if is_misread or (isinstance(cell, int) and cell >= 10**15) else cell
