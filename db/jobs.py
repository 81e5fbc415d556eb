"""Add, find and steer jobs. Each method is one transaction."""

from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from operator import attrgetter
from typing import Any

from sqlalchemy import Select, delete, func, insert, select, update
from sqlalchemy.orm import Session

from plywave.common.job_record import JobRecord, outcome
from plywave.common.job_spec import JobSpec
from plywave.common.status import ACTIVE, RESTING, UNENDED
from plywave.db import batches, boards, listing, result_cache
from plywave.db.database import Database, rows_changed
from plywave.db.errors import UnstorableTextError
from plywave.db.job_rows import option_columns, record_of, row_of
from plywave.db.models import (
    CheckpointRow,
    DistanceCountRow,
    GraphPageRow,
    JobRow,
    LevelRow,
    SolutionCountRow,
)
from plywave.db.results import GraphPage, LevelCount

_PAGES_A_STATEMENT = 256


@dataclass
class NewJob:
    """A job to be added, with whatever it has found already."""

    record: JobRecord
    levels: Sequence[LevelCount] = ()
    counts: Mapping[int, int] = field(default_factory=dict)
    distances: Mapping[int, int] = field(default_factory=dict)
    pages: Iterable[GraphPage] = ()
    new_boards: boards.NewBoards | None = None


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database, self._session = database, database.session

    def add(self, jobs: Sequence[NewJob], batch: batches.NewBatch | None = None) -> list[JobRecord]:
        """Add jobs, and return them as stored. A queued job takes a stored answer if it has one."""
        rows = [row_of(job.record) for job in jobs]
        with self._session(writes=True) as session:
            for row in sorted(rows, key=lambda row: row.fingerprint or ""):
                # Taking locks in this order, two batches cannot deadlock.
                if row.status == "queued":
                    result_cache.take_answer(session, row)
            session.add_all(rows)
            session.flush()  # this inserts the rows in order, so their ids are in order too
            if batch:
                batches.store(session, batch, [row.id for row in rows])
            _add_results(session, {row.id: job for row, job in zip(rows, jobs, strict=True)})
        return list(map(record_of, rows))

    def add_unless_running(self, job: JobRecord, counts: Callable[[JobRecord], bool]) -> JobRecord:
        """Add a job and return it as stored, unless an active job does the same search.

        That job is then returned instead, provided that `counts` is true of it.
        """
        row = row_of(job)
        with self._session(writes=True) as session:
            if not (row.fresh or result_cache.take_answer(session, row)):
                same = result_cache.same_search(JobRow, row)
                duplicates = session.scalars(select(JobRow).where(JobRow.status.in_(ACTIVE), same))
                if duplicate := next(filter(counts, map(record_of, duplicates)), None):
                    return duplicate
            session.add(row)
        return record_of(row)

    def add_if_answered(self, job: JobRecord) -> JobRecord | None:
        if not self.has_answer(job.spec):
            return None
        row = row_of(job)
        with self._session(writes=True) as session:
            if not result_cache.take_answer(session, row):
                return None
            session.add(row)
        return record_of(row)

    def has_answer(self, spec: JobSpec) -> bool:
        return result_cache.has_answer(self._database, spec)

    def set_status(
        self, job_id: int, was: Collection[str], status: str, message: str | None = None
    ) -> bool:
        """Change a job's status, or return False if the present one is not in `was`.

        The job loses its owner, so whoever ran it can write no more.
        """
        with self._session(writes=True) as session:
            return change_status(session, job_id, status, JobRow.status.in_(was), message=message)

    def queue_again(self, job_id: int, was: Collection[str], limits: Mapping[str, Any]) -> bool:
        """Queue a job with `limits` in place of its own. False if its status is not in `was`."""
        with self._session(writes=True) as session:
            if not (row := session.get(JobRow, job_id, with_for_update=True)):
                return False
            job = record_of(row)
            options = option_columns(replace(job, spec=replace(job.spec, **limits)))
            return change_status(session, job_id, "queued", JobRow.status.in_(was), **options)

    def delete(self, job_id: int) -> None:
        with self._session(writes=True) as session:
            result_cache.hand_over(session, job_id)
            session.execute(delete(JobRow).filter_by(id=job_id))

    def delete_in_steps(self, job_id: int) -> None:
        """Delete a job in transactions that are small enough for a full disk.

        The job is cancelled first, so that what an interruption leaves cannot pass for a whole
        result.
        """
        cancelled = dict.fromkeys(("owner", "progress", *outcome(0, {})))
        cancelled |= {"status": "cancelled", "message": "its deletion was interrupted"}
        with self._session(writes=True) as session:
            result_cache.hand_over(session, job_id)
            session.execute(update(JobRow).filter_by(id=job_id).values(cancelled))
        self._database.delete_in_steps(job_id)
        self.delete(job_id)

    def get(self, job_id: int) -> JobRecord | None:
        return next(iter(self.with_ids([job_id])), None)

    def checkpoint(self, job_id: int) -> list[bytes]:
        """The checkpoint's head, then its levels. Empty if there is no checkpoint."""
        query = select(CheckpointRow.data).filter_by(job_id=job_id).order_by("part")
        with self._database.session() as session:
            return list(session.scalars(query))

    def matching(self, wanted: listing.JobFilter) -> list[JobRecord]:
        return self._records(listing.query(wanted))

    def ids_matching(self, wanted: listing.JobFilter) -> Sequence[int]:
        query = listing.query(wanted, JobRow.id).execution_options(yield_per=10_000)
        with self._session() as session:
            return array("q", session.scalars(query))

    def with_ids(self, ids: Collection[int]) -> list[JobRecord]:
        return self._records(select(JobRow).where(JobRow.id.in_(ids)))

    def with_request_keys(self, keys: Collection[str]) -> list[JobRecord]:
        return self._records(select(JobRow).where(JobRow.request_key.in_(keys)))

    def of_puzzle(self, fingerprint: str) -> list[JobRecord]:
        return self._records(select(JobRow).filter_by(fingerprint=fingerprint))

    def count_by_status(self, statuses: Collection[str]) -> dict[str, int]:
        query = select(JobRow.status, func.count()).where(JobRow.status.in_(statuses))
        with self._session() as session:
            found = {row[0]: row[1] for row in session.execute(query.group_by(JobRow.status))}
        return {status: found.get(status, 0) for status in statuses}

    def statuses(self, tokens: Collection[str]) -> dict[str, tuple[int, str]]:
        """The id and status of each token's job. The token of a deleted job is left out."""
        query = select(JobRow.token, JobRow.id, JobRow.status).where(JobRow.token.in_(tokens))
        with self._session() as session:
            return {row.token: (row.id, row.status) for row in session.execute(query)}

    def _records(self, query: Select[Any]) -> list[JobRecord]:
        with self._session() as session:
            return list(map(record_of, session.scalars(query)))


def _add_results(session: Session, jobs: Mapping[int, NewJob]) -> None:
    connection = session.connection()
    levels = [{"job_id": id, **one._asdict()} for id, job in jobs.items() for one in job.levels]
    if levels:
        connection.execute(insert(LevelRow), levels)
    for table, key, value, pairs_of in (
        (SolutionCountRow, "cost", "solutions", attrgetter("counts")),
        (DistanceCountRow, "distance", "states", attrgetter("distances")),
    ):
        pairs = ((id, pair) for id, job in jobs.items() for pair in pairs_of(job).items())
        if rows := [{"job_id": id, key: k, value: v} for id, (k, v) in pairs]:
            connection.execute(insert(table), rows)
    pages = ({"job_id": id, **page._asdict()} for id, job in jobs.items() for page in job.pages)
    while some := list(islice(pages, _PAGES_A_STATEMENT)):
        connection.execute(insert(GraphPageRow), some)
    for id, job in jobs.items():
        if job.new_boards:
            boards.store(connection, id, job.new_boards)


def change_status(
    session: Session, job_id: int, status: str, *only_if: Any, **columns: Any
) -> bool:
    """Set a job's status and `columns`, or return False if a condition in `only_if` fails.

    This leaves the job with no owner, and deletes the rows for which the new status has no use.
    """
    finished_at = None if status in UNENDED else datetime.now(UTC)
    values = {"status": status, "finished_at": finished_at}
    values |= dict.fromkeys(("owner", "message", "progress", "stopped_by"))
    change = update(JobRow).where(JobRow.id == job_id, *only_if).values(values | columns)
    if not rows_changed(session, change):
        return False
    if status not in (*ACTIVE, *RESTING):
        session.execute(delete(CheckpointRow).filter_by(job_id=job_id))
        if status != "done":
            session.execute(delete(GraphPageRow).filter_by(job_id=job_id))
            session.execute(delete(SolutionCountRow).filter_by(job_id=job_id))
    return True


def why_unstorable(database: Database, spec: JobSpec) -> str | None:
    """Why the database cannot hold a job, if so. Such a job would spoil those stored with it."""
    try:
        database.check_text("".join([spec.name or "", *spec.tags]))
    except UnstorableTextError as error:
        return str(error)
    return None
