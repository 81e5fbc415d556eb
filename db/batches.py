"""The entries of batches: where each job came from, and why an entry made no job if so."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from plywave.common.phrases import Phrase, parts_of
from plywave.db.database import Database
from plywave.db.models import BatchEntryRow


class BatchEntry(NamedTuple):
    source: str
    error: str | None  # why the entry made no job
    job_id: int | None = None


class NewBatch(NamedTuple):
    id: str
    entries: Sequence[BatchEntry]  # their `job_id` is not set yet


def store(session: Session, batch: NewBatch, job_ids: Iterable[int]) -> None:
    """Store a batch's entries, giving the next of `job_ids` to each that has no error.

    If the batch is stored already, as when a request is repeated, its entries are replaced.
    """
    session.execute(delete(BatchEntryRow).filter_by(batch_id=batch.id))
    ids = iter(job_ids)
    rows = [
        {
            "number": number,
            "source": source,
            "job_id": None if error else next(ids),
            "error": parts_of(error) or None,
        }
        for number, (source, error, _) in enumerate(batch.entries)
    ]
    session.connection().execute(insert(BatchEntryRow).values(batch_id=batch.id), rows)


class Batches:
    def __init__(self, database: Database) -> None:
        self._session = database.session

    def entries(self, batch_id: str) -> list[BatchEntry]:
        query = select(BatchEntryRow).filter_by(batch_id=batch_id).order_by(BatchEntryRow.number)
        with self._session() as session:
            return [_entry_of(row) for row in session.scalars(query)]

    def source_of(self, job_id: int) -> str | None:
        """The file and line that a job of a batch came from."""
        with self._session() as session:
            return session.scalar(select(BatchEntryRow.source).filter_by(job_id=job_id))

    def delete_entries(self, batch_id: str) -> None:
        with self._session(writes=True) as session:
            session.execute(delete(BatchEntryRow).filter_by(batch_id=batch_id))


def _entry_of(row: BatchEntryRow) -> BatchEntry:
    error = Phrase(*row.error) if isinstance(row.error, list) else row.error
    return BatchEntry(row.source, error, row.job_id)
