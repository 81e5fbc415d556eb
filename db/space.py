"""Give a database's unused space back to the disk, even if the disk is full."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, cast

from sqlalchemy import Connection, Engine, exc, text

from plywave.db.connection import as_database_errors
from plywave.db.errors import DiskFullError
from plywave.db.models import Base, OfJob

# This lets an SQLite file shrink a little at a time. It takes effect in an empty file, or at the
# next VACUUM.
_SHRINK_IN_STEPS = "PRAGMA auto_vacuum = INCREMENTAL"
_FIRST_STEP, _LARGEST_STEP = 16, 2**14  # rows to delete, or SQLite's own pages to free


def prepare_new_file(engine: Engine) -> None:
    with _bare(engine) as bare:
        bare.exec_driver_sql(_SHRINK_IN_STEPS)


def compact(engine: Engine, is_idle: bool) -> tuple[int, int]:
    """Shrink a database, and return its bytes before and after.

    A full rewrite locks jobs out, so it is done only if `is_idle`.
    """
    tables = ", ".join(Base.metadata.tables)
    with _bare(engine) as bare:
        before = _size(bare)
        if engine.dialect.name == "postgresql":
            bare.exec_driver_sql(f"VACUUM FULL {tables}" if is_idle else f"VACUUM {tables}")
            return before, _size(bare)
        # A rewrite needs room for a second copy of the file, which shrinking in steps does not.
        with suppress(DiskFullError), as_database_errors(engine):
            _in_steps(engine, partial(_drop_free_pages, bare))
            if is_idle:
                bare.exec_driver_sql(_SHRINK_IN_STEPS)
                bare.exec_driver_sql("VACUUM")
        return before, _size(bare)


def delete_in_steps(engine: Engine, job_id: int) -> None:
    """Delete what a job stores in SQLite, in transactions whose journals fit on the disk."""

    def delete(table: Any, rows: int) -> bool:
        key = ", ".join(column.name for column in table.primary_key)
        some = f"SELECT {key} FROM {table} WHERE job_id = {job_id:d} LIMIT {rows}"
        return bare.exec_driver_sql(f"DELETE FROM {table} WHERE ({key}) IN ({some})").rowcount > 0

    with _bare(engine) as bare:
        for mapper in Base.registry.mappers:
            if issubclass(mapper.class_, OfJob):
                _in_steps(engine, partial(delete, mapper.tables[0]))


def _in_steps(engine: Engine, step: Callable[[int], bool]) -> None:
    """Call `step(size)` until it returns False, with a size as large as the disk allows."""
    size, has_more = _FIRST_STEP, True
    while has_more:
        try:
            with as_database_errors(engine):
                has_more = step(size)
            size = min(size + size // 4 + 1, _LARGEST_STEP)
        except DiskFullError:
            if not (size := size // 2):
                raise


def _drop_free_pages(bare: Connection, pages: int) -> bool:
    before, statement = _size(bare), f"PRAGMA incremental_vacuum({pages})"
    try:  # as a single statement, Python's driver would end it after one page
        cast(sqlite3.Connection, bare.connection.driver_connection).executescript(statement)
    except sqlite3.Error as error:
        raise exc.OperationalError(statement, None, error) from None
    return _size(bare) < before


@contextmanager
def _bare(engine: Engine) -> Iterator[Connection]:
    """A connection on which each statement is a transaction of its own."""
    with engine.connect() as connection:
        yield connection.execution_options(isolation_level="AUTOCOMMIT", plywave_bare=True)


def _size(connection: Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
    if connection.dialect.name == "postgresql":
        sizes = (f"pg_total_relation_size('{table}')" for table in Base.metadata.tables)
        query = f"SELECT {' + '.join(sizes)}"
    return int(connection.scalar(text(query)))
