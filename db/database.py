"""A database: its transactions, and what concerns it as a whole."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Text, Update, bindparam, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from plywave.db import lease, schema, space
from plywave.db.connection import as_database_errors, describe, for_writing, open_engine
from plywave.db.models import JobRow, ServiceRow
from plywave.db.reserve import Reserve


class Database:
    revision = schema.HEAD  # the migration that its tables are at after `prepare`

    def __init__(self, url: URL, waits_briefly: bool = False) -> None:
        self._engine = open_engine(url, waits_briefly)
        self._writer = for_writing(self._engine)
        self._bare = open_engine(url, waits_briefly, is_bare=True)
        self.url, self.name, self.dialect = url, describe(self._engine), self._engine.dialect.name
        self._reserve = Reserve(Path(str(url.database))) if self.dialect == "sqlite" else None

    def prepare(self, may_migrate: bool) -> None:
        with as_database_errors(self._engine):
            schema.prepare(self._engine, may_migrate)
        if self._reserve:
            self._reserve.keep()

    def using_the_reserve(self) -> AbstractContextManager[None]:
        """A context in which small transactions succeed on a full disk; see reserve.py."""
        return self._reserve.released() if self._reserve else nullcontext()

    def close(self) -> None:
        self._engine.dispose()
        self._bare.dispose()

    def identity(self) -> str:
        """The word that begins this database's tokens, to tell its jobs' states from others'."""
        with self.session() as session:
            return session.scalars(select(ServiceRow.identity)).one()

    def new_tokens(self) -> Iterator[str]:
        identity = self.identity()
        while True:
            yield f"{identity}-{secrets.token_hex(12)}"

    def leader(self) -> str | None:
        """The name of the scheduler that leads, if one does."""
        with self.session() as session:
            return session.scalar(select(ServiceRow.leader).where(lease.is_held(self.dialect)))

    def check_text(self, text: str) -> None:
        """Raise UnstorableTextError if the database's encoding lacks a letter of `text`."""
        if self.dialect == "postgresql" and not text.isascii():
            self.read(select(bindparam("text", type_=Text)), text=text)

    def compact(self) -> tuple[int, int]:
        """Give unused space back to the disk. Returns the bytes before and after."""
        is_idle = not self.read(select(JobRow.id).filter_by(status="running").limit(1))
        with as_database_errors(self._engine):
            return space.compact(self._engine, is_idle)

    def delete_in_steps(self, job_id: int) -> None:
        with as_database_errors(self._engine):
            space.delete_in_steps(self._engine, job_id)

    def read(self, query: Any, **parameters: object) -> Sequence[Any]:
        """The rows of one statement, in one round trip."""

        def once() -> Sequence[Any]:
            with self._bare.connect() as connection:
                return connection.execute(query, parameters).all()

        with as_database_errors(self._bare):
            try:
                return once()
            except DBAPIError as error:
                if not error.connection_invalidated:  # as after a restart of the server
                    raise
            return once()

    @contextmanager
    def session(self, writes: bool = False) -> Iterator[Session]:
        engine = self._writer if writes else self._engine
        with (
            as_database_errors(engine),
            Session(engine, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session


def rows_changed(session: Session, change: Update) -> int:
    """Execute an update, and count the rows that it changed.

    RETURNING would tell more, but SQLite has it only from 3.35 on.
    """
    return session.connection().execute(change).rowcount
