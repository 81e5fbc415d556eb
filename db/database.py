"""The door to SQL for users: add, read and steer jobs. Each method is one transaction."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import URL, delete, func, insert, select, update
from sqlalchemy.orm import Session

from plywave.db import schema
from plywave.db.connection import describe, explained, for_writing, open_engine
from plywave.db.models import (
    ACTIVE,
    RESTING,
    CheckpointRow,
    GraphPageRow,
    JobRow,
    LevelRow,
    ServiceRow,
    SolutionCountRow,
)


class PageEntry(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    length: int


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
    pages: list[GraphPage]


class Database:
    def __init__(self, url: URL, for_scheduler: bool = False) -> None:
        self._engine = open_engine(url, for_scheduler)
        self._writer = for_writing(self._engine)
        self.url, self.name, self.dialect = url, describe(self._engine), self._engine.dialect.name

    def upgrade(self) -> None:
        with explained(self._engine):
            schema.upgrade(self._engine)

    def close(self) -> None:
        self._engine.dispose()

    def identity(self) -> str:
        """Every token of this database begins so, which tells its keys from another's."""
        with self.session() as session:
            return session.scalars(select(ServiceRow.identity)).one()

    def new_token(self) -> str:
        return next(self.new_tokens())

    def new_tokens(self) -> Iterator[str]:
        identity = self.identity()
        while True:
            yield f"{identity}-{secrets.token_hex(12)}"

    def add_jobs(self, jobs: Sequence[Finished]) -> None:
        with self.session(writes=True) as session:
            for job, _, counts, _ in jobs:
                for column, value in solution_columns(counts).items():
                    setattr(job, column, None if job.goal_positions is None else value)
                session.add(job)
                session.flush()  # one by one, so that the ids follow this order
            rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
            for job, levels, counts, pages in jobs:
                of = {"job_id": job.id}
                rows[LevelRow] += (of | {"cost": c, "states": n} for c, n in levels.items())
                rows[SolutionCountRow] += (
                    of | {"cost": c, "solutions": n} for c, n in counts.items()
                )
                rows[GraphPageRow] += (of | page._asdict() for page in pages)
            for table in filter(rows.get, rows):
                session.connection().execute(insert(table), rows[table])

    def add_job(self, job: JobRow) -> None:
        with self.session(writes=True) as session:
            session.add(job)

    def set_status(self, job_id: int, was: Collection[str], status: str, **fields: Any) -> bool:
        """Whoever ran the job can write no more. Returns False if its status is not in `was`."""
        with self.session(writes=True) as session:
            return change_status(session, job_id, status, JobRow.status.in_(was), **fields)

    def delete_job(self, job_id: int) -> None:
        with self.session(writes=True) as session:
            session.execute(delete(JobRow).filter_by(id=job_id))

    def job(self, job_id: int) -> JobRow | None:
        with self.session() as session:
            return session.get(JobRow, job_id)

    def jobs(self, limit: int | None = None) -> Sequence[JobRow]:
        """Newest first."""
        with self.session() as session:
            return session.scalars(select(JobRow).order_by(JobRow.id.desc()).limit(limit)).all()

    def statuses(self, tokens: Collection[str]) -> dict[str, tuple[int, str]]:
        """The id and status of each token's job, unless it is deleted."""
        query = select(JobRow.token, JobRow.id, JobRow.status).where(JobRow.token.in_(tokens))
        with self.session() as session:
            return {row.token: (row.id, row.status) for row in session.execute(query)}

    def levels(self, job_id: int, from_cost: int = 0) -> dict[int, int]:
        """The number of states at each cost, cheapest first."""
        query = select(LevelRow.cost, LevelRow.states).filter_by(job_id=job_id).order_by("cost")
        with self.session() as session:
            rows = session.execute(query.where(LevelRow.cost >= from_cost))
            return {row.cost: row.states for row in rows}

    def solution_counts(self, job_id: int) -> dict[int, int]:
        """The number of solutions at each cost, cheapest first."""
        query = select(SolutionCountRow).filter_by(job_id=job_id).order_by("cost")
        with self.session() as session:
            return {row.cost: row.solutions for row in session.scalars(query)}

    def graph_index(self, job_id: int) -> list[PageEntry]:
        page = GraphPageRow
        query = select(page.number, page.remaining, page.first_key, func.length(page.data))
        with self.session() as session:
            rows = session.execute(query.where(page.job_id == job_id).order_by(page.number))
            return [PageEntry(*row) for row in rows]

    def graph_pages(self, job_id: int, first: int, last: int) -> dict[int, bytes]:
        page = GraphPageRow
        wanted = (page.job_id == job_id, page.number.between(first, last))
        with self.session() as session:
            rows = session.execute(select(page.number, page.data).where(*wanted))
            return {row.number: row.data for row in rows}

    @contextmanager
    def session(self, writes: bool = False) -> Iterator[Session]:
        engine = self._writer if writes else self._engine
        with explained(engine), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session


def solution_columns(counts: dict[int, int]) -> dict[str, Any]:
    cost, total = min(counts, default=None), sum(counts.values())
    return {"solved": bool(counts), "cost": cost, "solution_count": total}


def change_status(session: Session, job_id: int, status: str, *only_if: Any, **fields: Any) -> bool:
    """The one way for a job to leave `running`. What the new status has no use for is dropped."""
    finished_at = None if status in (*ACTIVE, "paused") else datetime.now(UTC)
    values = {"status": status, "finished_at": finished_at}
    values |= dict.fromkeys(("owner", "message", "progress"))
    change = update(JobRow).where(JobRow.id == job_id, *only_if).values(values | fields)
    if session.scalar(change.returning(JobRow.id)) is None:
        return False
    if status not in (*ACTIVE, *RESTING):
        session.execute(delete(CheckpointRow).filter_by(job_id=job_id))
        if status != "done":
            session.execute(delete(GraphPageRow).filter_by(job_id=job_id))
            session.execute(delete(SolutionCountRow).filter_by(job_id=job_id))
    return True
