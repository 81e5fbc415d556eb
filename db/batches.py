"""The entries of batches: where each job came from, and why any other entry made none."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from plywave.db.database import Database
from plywave.db.models import BatchEntryRow, JobRow


class NewEntry(NamedTuple):
    source: str
    job: JobRow | None
    error: str | None


class NewBatch(NamedTuple):
    id: str
    entries: Sequence[NewEntry]


def store(session: Session, batch: NewBatch) -> None:
    """Its jobs must have their ids. A repeated request replaces the entries that it left."""
    session.execute(delete(BatchEntryRow).filter_by(batch_id=batch.id))
    rows = [
        {"number": number, "source": source, "job_id": job and job.id, "error": error}
        for number, (source, job, error) in enumerate(batch.entries)
    ]
    session.connection().execute(insert(BatchEntryRow).values(batch_id=batch.id), rows)


class Batches:
    def __init__(self, database: Database) -> None:
        self._session = database.session

    def entries(self, batch_id: str) -> Sequence[BatchEntryRow]:
        query = select(BatchEntryRow).filter_by(batch_id=batch_id).order_by(BatchEntryRow.number)
        with self._session() as session:
            return session.scalars(query).all()

    def entry_of(self, job_id: int) -> BatchEntryRow | None:
        with self._session() as session:
            return session.scalar(select(BatchEntryRow).filter_by(job_id=job_id))

    def delete_entries(self, batch_id: str) -> None:
        with self._session(writes=True) as session:
            session.execute(delete(BatchEntryRow).filter_by(batch_id=batch_id))
