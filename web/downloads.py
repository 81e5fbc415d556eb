"""Answers that a browser saves as files."""

from collections.abc import Iterable
from io import StringIO

from fastapi import Response

from plywave.common.csv_tables import Table, write_rows


class Csv(Response):
    media_type = "text/csv"


def attachment(name: str) -> dict[str, str]:
    """The headers of a file to save. `name` must be ours, and never a user's text."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def csv_file(name: str, table: Table) -> Csv:
    return Csv(csv_text([table.header]) + csv_text(table.rows), headers=attachment(name))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    write_rows(text := StringIO(), rows)
    return text.getvalue()
