"""Tables for spreadsheets."""

import csv
import sys
from collections.abc import Iterable

from plywave.errors import InputError


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise InputError("--csv and --json cannot be used together")


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    """A spreadsheet would take these for formulas, or round them to 15 digits."""
    is_formula = isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@")
    return f"'{cell}" if is_formula or (isinstance(cell, int) and cell >= 10**15) else cell
