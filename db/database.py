"""The door to SQL for users: add, read and steer jobs. Each method is one transaction."""

import json
import secrets
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple, Self

from sqlalchemy import URL, Text, Update, bindparam, delete, func, insert, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from plywave.common.status import ACTIVE, RESTING, UNENDED
from plywave.db import lease, listing, result_cache, schema, space
from plywave.db.connection import describe, explained, for_writing, open_engine
from plywave.db.errors import DatabaseError, DeletedError
from plywave.db.models import (
    CheckpointRow,
    DistanceCountRow,
    FirstSolutionRow,
    GraphPageRow,
    JobRow,
    LevelRow,
    ServiceRow,
    SolutionCountRow,
)
from plywave.db.records import PageEntry

_PAGES_A_STATEMENT = 256
_STORING = func.coalesce(JobRow.source_id, JobRow.id)
_HOLDER = select(_STORING).where(JobRow.id == bindparam("job")).scalar_subquery()
_EXISTS = select(JobRow.id).where(JobRow.id == bindparam("job"))
_FIRST_SOLUTION = select(FirstSolutionRow.data).where(FirstSolutionRow.job_id == bindparam("job"))
_PAGE = GraphPageRow
_NUMBERED = _PAGE.number.in_(bindparam("numbers", expanding=True))
# A query runs these many times over, and building them takes longer than running them.
_PAGE_DATA = select(_PAGE.number, _PAGE.data).where(_PAGE.job_id == _HOLDER, _NUMBERED)
_INDEX = select(_PAGE.number, _PAGE.remaining, _PAGE.first_key, func.length(_PAGE.data))
_INDEX = _INDEX.where(_PAGE.job_id == _HOLDER).order_by(_PAGE.number)
_INDEX_OF_SOME = _INDEX.where(_NUMBERED)
_INDEX_BETWEEN = _INDEX.where(_PAGE.number >= bindparam("low"), _PAGE.number < bindparam("high"))


class GraphPage(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    data: bytes


class Finished(NamedTuple):
    """A new job with whatever it has found."""

    job: JobRow
    levels: dict[int, int]
    counts: dict[int, int]
    distances: dict[int, int]
    pages: Any  # any iterable of GraphPage

    @classmethod
    def of(cls, job: JobRow) -> Self:
        return cls(job, {}, {}, {}, [])


class Database:
    def __init__(self, url: URL, for_scheduler: bool = False) -> None:
        self._engine = open_engine(url, for_scheduler)
        self._writer, self._bare = for_writing(self._engine), open_engine(url, for_scheduler, True)
        self.url, self.name, self.dialect = url, describe(self._engine), self._engine.dialect.name

    def upgrade(self) -> None:
        with explained(self._engine):
            schema.upgrade(self._engine)

    def close(self) -> None:
        self._engine.dispose()
        self._bare.dispose()

    def identity(self) -> str:
        """Every token of this database begins so, which tells its keys from another's."""
        with self.session() as session:
            return session.scalars(select(ServiceRow.identity)).one()

    def check_text(self, text: str) -> None:
        """Raises UnstorableTextError if the database's encoding lacks one of its letters."""
        if self.dialect == "postgresql" and not text.isascii():
            self._read(select(bindparam("text", type_=Text)), text=text)

    def new_token(self) -> str:
        return next(self.new_tokens())

    def new_tokens(self) -> Iterator[str]:
        identity = self.identity()
        while True:
            yield f"{identity}-{secrets.token_hex(12)}"

    def leader(self) -> str | None:
        with self.session() as session:
            return session.scalar(select(ServiceRow.leader).where(lease.is_held(self.dialect)))

    def has_scheduler(self) -> bool:
        return self.leader() is not None

    def add_jobs(self, jobs: Sequence[Finished]) -> None:
        """One that is still queued takes a stored answer, if there is one."""
        with self.session(writes=True) as session:
            for job in sorted((one.job for one in jobs), key=lambda job: job.fingerprint or ""):
                if job.status == "queued":  # in this order, two batches cannot deadlock
                    result_cache.take_stored(session, job)
            rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
            for job, levels, counts, distances, pages in jobs:
                if job.goal_positions is not None and not job.source_id:
                    for column, value in solution_columns(counts).items():
                        setattr(job, column, value)
                session.add(job)
                session.flush()  # one by one, so that the ids follow this order
                of = {"job_id": job.id}
                rows[LevelRow] += (of | {"cost": c, "states": n} for c, n in levels.items())
                rows[SolutionCountRow] += (
                    of | {"cost": c, "solutions": n} for c, n in counts.items()
                )
                rows[DistanceCountRow] += (
                    of | {"distance": d, "states": n} for d, n in distances.items()
                )
                _add_pages(session, job.id, pages)
            for table in filter(rows.get, rows):
                session.connection().execute(insert(table), rows[table])

    def add_unless_asked(self, job: JobRow, counts: Callable[[JobRow], bool]) -> JobRow | None:
        """Add it, or return an active job that has the same question and `counts`."""
        with self.session(writes=True) as session:
            if not (job.fresh or result_cache.take_stored(session, job)):
                twins = select(JobRow).where(
                    JobRow.status.in_(ACTIVE), *result_cache.same_question(JobRow, job)
                )
                for twin in filter(counts, session.scalars(twins)):
                    return twin
            session.add(job)
        return None

    def add_if_answered(self, job: JobRow) -> bool:
        if not self.has_answer(job):
            return False
        with self.session(writes=True) as session:
            if result_cache.take_stored(session, job):
                session.add(job)
        return job.status == "done"

    def has_answer(self, job: JobRow) -> bool:
        with self.session() as session:
            return result_cache.stored(session, job) is not None

    def set_status(self, job_id: int, was: Collection[str], status: str, **fields: Any) -> bool:
        """Whoever ran the job can write no more. Returns False if its status is not in `was`."""
        with self.session(writes=True) as session:
            return change_status(session, job_id, status, JobRow.status.in_(was), **fields)

    def delete_job(self, job_id: int) -> None:
        with self.session(writes=True) as session:
            result_cache.hand_over(session, job_id)
            session.execute(delete(JobRow).filter_by(id=job_id))

    def job(self, job_id: int) -> JobRow | None:
        with self.session() as session:
            return session.get(JobRow, job_id)

    def jobs(self, wanted: listing.Wanted) -> Sequence[JobRow]:
        with self.session() as session:
            return session.scalars(listing.query(wanted)).all()

    def jobs_with(self, **columns: object) -> Sequence[JobRow]:
        """Newest first. A list stands for any of its values."""
        query = select(JobRow).order_by(JobRow.id.desc())
        for name, value in columns.items():
            column = getattr(JobRow, name)
            query = query.where(column.in_(value) if isinstance(value, list) else column == value)
        with self.session() as session:
            return session.scalars(query).all()

    def jobs_by_status(self, statuses: Collection[str]) -> dict[str, int]:
        query = select(JobRow.status, func.count()).where(JobRow.status.in_(statuses))
        with self.session() as session:
            found = {row[0]: row[1] for row in session.execute(query.group_by(JobRow.status))}
        return {status: found.get(status, 0) for status in statuses}

    def statuses(self, tokens: Collection[str]) -> dict[str, tuple[int, str]]:
        """The id and status of each token's job, unless it is deleted."""
        query = select(JobRow.token, JobRow.id, JobRow.status).where(JobRow.token.in_(tokens))
        with self.session() as session:
            return {row.token: (row.id, row.status) for row in session.execute(query)}

    def levels(self, job_id: int, from_cost: int = 0) -> dict[int, int]:
        return self._pairs(job_id, LevelRow.cost, LevelRow.states, from_cost)

    def solution_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, SolutionCountRow.cost, SolutionCountRow.solutions)

    def distance_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, DistanceCountRow.distance, DistanceCountRow.states)

    def page_index(self, job_id: int, numbers: range) -> list[PageEntry]:
        if numbers.step == 1:
            rows = self._stored(job_id, _INDEX_BETWEEN, low=numbers.start, high=numbers.stop)
        else:
            rows = self._stored(job_id, _INDEX_OF_SOME, numbers=[*numbers])
        return list(map(PageEntry._make, rows))

    def pages(self, job_id: int, numbers: Sequence[int]) -> dict[int, bytes]:
        return dict(self._stored(job_id, _PAGE_DATA, numbers=[*numbers]))

    def first_solution(self, job_id: int) -> dict[str, Any] | None:
        for (data,) in self._read(_FIRST_SOLUTION, job=job_id):
            with suppress(zlib.error):  # a damaged copy is made again
                return dict(json.loads(zlib.decompress(data)))
        return None

    def keep_first_solution(self, job_id: int, solution: dict[str, Any]) -> None:
        copy = FirstSolutionRow(job_id=job_id, data=zlib.compress(json.dumps(solution).encode()))
        impatient = Database(self.url, for_scheduler=True)
        with suppress(DatabaseError), impatient.session(writes=True) as session:
            session.merge(copy)

    def compact(self) -> tuple[int, int]:
        is_idle = not self.jobs_by_status(["running"])["running"]
        with explained(self._engine):
            return space.compact(self._engine, is_idle)

    def _pairs(self, job_id: int, key: Any, value: Any, least: int = 0) -> dict[int, int]:
        query = select(key, value).where(key.class_.job_id == _HOLDER, key >= least).order_by(key)
        return dict(self._stored(job_id, query))

    def _stored(self, job_id: int, query: Any, **parameters: object) -> Sequence[Any]:
        """A job goes in one transaction, so one statement finds all of its rows or none."""
        rows = self._read(query, job=job_id, **parameters)
        if not rows and not self._read(_EXISTS, job=job_id):
            raise DeletedError(f"job {job_id} was deleted")
        return rows

    def _read(self, query: Any, **parameters: object) -> Sequence[Any]:
        def read() -> Sequence[Any]:
            with self._bare.connect() as connection:
                return connection.execute(query, parameters).all()

        with explained(self._bare):
            try:
                return read()
            except DBAPIError as error:
                if not error.connection_invalidated:  # as after a restart of the server
                    raise
            return read()

    @contextmanager
    def session(self, writes: bool = False) -> Iterator[Session]:
        engine = self._writer if writes else self._engine
        with explained(engine), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session


def _add_pages(session: Session, job_id: int, pages: Iterable[GraphPage]) -> None:
    rows = ({"job_id": job_id, **page._asdict()} for page in pages)
    while some := list(islice(rows, _PAGES_A_STATEMENT)):
        session.connection().execute(insert(GraphPageRow), some)


def solution_columns(counts: dict[int, int]) -> dict[str, Any]:
    cost, total = min(counts, default=None), sum(counts.values())
    return {"solved": bool(counts), "cost": cost, "solution_count": total}


def rows_changed(session: Session, change: Update) -> int:
    """RETURNING would tell more, but SQLite has it only from 3.35 on."""
    return session.connection().execute(change).rowcount


def change_status(session: Session, job_id: int, status: str, *only_if: Any, **fields: Any) -> bool:
    """The one way for a job to leave `running`. What the new status has no use for is dropped."""
    finished_at = None if status in UNENDED else datetime.now(UTC)
    values = {"status": status, "finished_at": finished_at}
    values |= dict.fromkeys(("owner", "message", "progress"))
    change = update(JobRow).where(JobRow.id == job_id, *only_if).values(values | fields)
    if not rows_changed(session, change):
        return False
    if status not in (*ACTIVE, *RESTING):
        session.execute(delete(CheckpointRow).filter_by(job_id=job_id))
        if status != "done":
            session.execute(delete(GraphPageRow).filter_by(job_id=job_id))
            session.execute(delete(SolutionCountRow).filter_by(job_id=job_id))
    return True
