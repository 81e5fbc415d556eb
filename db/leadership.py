"""One scheduler leads at a time."""

import os
import secrets
import socket
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, delete, false, insert, select, update
from sqlalchemy.orm import Session

from plywave.common.status import ACTIVE, RESTING
from plywave.db import lease, result_cache
from plywave.db.database import Database, rows_changed
from plywave.db.errors import SupersededError
from plywave.db.models import HEAD_PART, RESULT_TABLES, CheckpointRow, JobRow, ServiceRow
from plywave.db.ownership import Ownership, store_progress


def new_owner() -> str:
    """A name that no other scheduler has had."""
    return f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(4)}"


def check_rights(database: Database) -> None:
    """Raise now if a scheduler lacks the rights to write, rather than in the middle of a job.

    It makes every kind of write that a scheduler does, on no rows.
    """
    with database.session(writes=True) as session:
        connection = session.connection()
        for table in (*RESULT_TABLES, CheckpointRow):
            columns: list[Any] = [*table.__table__.c]
            connection.execute(insert(table).from_select(columns, select(*columns).where(false())))
            connection.execute(delete(table).where(false()))
        connection.execute(update(JobRow).where(false()).values(owner=None))
        connection.execute(update(ServiceRow).where(false()).values(leader=None))


class Leadership:
    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name = database, name

    def take(self) -> bool:
        """Lead if nobody does. The last leader loses its jobs in the same transaction."""
        if self._database.leader() not in (None, self._name):
            return False
        vacant = ~lease.is_held(self._database.dialect) | (ServiceRow.leader == self._name)
        with self._database.session(writes=True) as session:
            if not self._renew(session, vacant):
                return False
            _requeue(session)
        return True

    def renew(self, progress: Mapping[Ownership, Mapping[str, Any]]) -> None:
        """Go on leading, and store the jobs' progress. Raises SupersededError if another leads."""
        with self._renewing() as session:
            store_progress(session, progress)

    @contextmanager
    def _renewing(self) -> Iterator[Session]:
        """A transaction in which we still lead. Raises SupersededError if we do not."""
        with self._database.session(writes=True) as session:
            if not self._renew(session, ServiceRow.leader == self._name):
                raise SupersededError
            yield session

    def give_up(self) -> None:
        with self._renewing() as session:
            _requeue(session)
            session.execute(update(ServiceRow).values(leader=None))

    def acquire(self, job_ids: Collection[int]) -> list[Ownership]:
        """Acquire these jobs, except any that has a stored answer by now or awaits a duplicate."""
        ownerships = []
        with self._renewing() as session:
            for job_id in job_ids:
                ready = select(JobRow).where(
                    JobRow.id == job_id, ~result_cache.waits_for_a_duplicate()
                )
                job = session.scalar(ready.with_for_update())
                if job and not (job.status == "queued" and result_cache.take_answer(session, job)):
                    ownerships.append(Ownership.take(self._database, session, job_id, self._name))
        return [ownership for ownership in ownerships if ownership]

    def first_in_line(self, limit: int) -> dict[int, str | None]:
        """The service's jobs, by id, with their owners.

        The running ones come first, and then the queued ones in the order in which they are to
        start.
        """
        query = select(JobRow.id, JobRow.owner).where(JobRow.service, JobRow.status.in_(ACTIVE))
        query = query.where(~result_cache.waits_for_a_duplicate())
        query = query.order_by(JobRow.status.desc(), JobRow.priority.desc(), JobRow.id)
        with self._database.session() as session:
            return {row.id: row.owner for row in session.execute(query.limit(limit))}

    def first_to_lose_its_states(self) -> tuple[int, str] | None:
        """The id and token of the resting job whose states are the first to be freed for room.

        That is the oldest stopped job that has a checkpoint, or else the oldest paused one.
        """
        query = select(JobRow.id, JobRow.token).join(CheckpointRow).filter_by(part=HEAD_PART)
        query = query.where(JobRow.service, JobRow.status.in_(RESTING))
        query = query.where(JobRow.mode.not_in(("census", "generate")))  # these keep no states
        with self._database.session() as session:
            row = session.execute(query.order_by(JobRow.status.desc(), JobRow.id)).first()
        return row and (row.id, row.token)

    def forget_checkpoint(self, job_id: int) -> None:
        with self._renewing() as session:
            session.execute(delete(CheckpointRow).filter_by(job_id=job_id))

    def _renew(self, session: Session, only_if: ColumnElement[bool]) -> bool:
        values = {"leader": self._name, "renewed_at": lease.now(self._database.dialect)}
        return bool(rows_changed(session, update(ServiceRow).where(only_if).values(values)))


def _requeue(session: Session) -> None:
    running = update(JobRow).where(JobRow.service, JobRow.status == "running")
    session.execute(running.values(status="queued", owner=None, message=None))
