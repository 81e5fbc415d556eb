"""The option --csv."""

from collections.abc import Iterable

from plywave.cli.data_output import data_stream
from plywave.common.csv_tables import Table
from plywave.common.errors import InputError


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise InputError("--csv and --json cannot be used together")


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    Table(header, rows).write(data_stream())
