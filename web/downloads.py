"""Answers that a browser saves as files."""

from io import StringIO

from fastapi import Response

from plywave.common.csv_tables import Table


class Csv(Response):
    media_type = "text/csv"


def attachment(name: str) -> dict[str, str]:
    """The headers of a file to save. `name` must be ours, and never a user's text."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def csv_file(name: str, table: Table) -> Csv:
    table.write(text := StringIO())
    return Csv(text.getvalue(), headers=attachment(name))
