"""The one door to SQL. Each method is one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import URL, delete, func, insert, select, update
from sqlalchemy.orm import Session

from plywave.db import schema
from plywave.db.connection import explained, for_writing, open_engine
from plywave.db.models import GraphPageRow, JobRow, LevelRow, SolutionCountRow


class GraphPage(NamedTuple):
    remaining: int
    first_key: bytes
    data: bytes


class PageEntry(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    length: int


class Database:
    def __init__(self, url: str | URL) -> None:
        self._engine = open_engine(url)
        self._writer = for_writing(self._engine)
        with explained(self._engine):
            schema.upgrade(self._engine)

    def add_job(self, job: JobRow) -> None:
        with self._session(writes=True) as session:
            session.add(job)

    def commit_levels(self, job_id: int, sizes: Mapping[int, int], seen: str) -> None:
        rows = [{"job_id": job_id, "cost": cost, "states": size} for cost, size in sizes.items()]
        totals = {"states": JobRow.states + sum(sizes.values()), "seen": seen}
        with self._session(writes=True) as session:
            session.execute(insert(LevelRow), rows)
            session.execute(update(JobRow).where(JobRow.id == job_id).values(totals))

    def add_graph_pages(self, job_id: int, pages: Sequence[GraphPage]) -> None:
        """Pages must come in order of remaining cost, then of key."""
        last = select(func.max(GraphPageRow.number)).where(GraphPageRow.job_id == job_id)
        with self._session(writes=True) as session:
            numbered = enumerate(pages, (session.scalar(last) or 0) + 1)
            rows = [{"job_id": job_id, "number": n, **page._asdict()} for n, page in numbered]
            session.execute(insert(GraphPageRow), rows)

    def finish(self, job_id: int, counts: Mapping[int, int], **fields: Any) -> None:
        """End a running job with its solutions by cost. A job that has ended stays as it is."""
        running = update(JobRow).where(JobRow.id == job_id, JobRow.status == "running")
        ended = running.values(finished_at=datetime.now(UTC), **fields).returning(JobRow.id)
        with self._session(writes=True) as session:
            if session.scalar(ended) is None:
                return
            if counts:
                rows = [{"job_id": job_id, "cost": c, "solutions": n} for c, n in counts.items()]
                session.execute(insert(SolutionCountRow), rows)
            else:
                session.execute(delete(GraphPageRow).where(GraphPageRow.job_id == job_id))

    def job(self, job_id: int) -> JobRow | None:
        with self._session() as session:
            return session.get(JobRow, job_id)

    def jobs(self, status: str | None = None, limit: int | None = None) -> Sequence[JobRow]:
        """Newest first."""
        query = select(JobRow).order_by(JobRow.id.desc()).limit(limit)
        with self._session() as session:
            return session.scalars(query.filter_by(status=status) if status else query).all()

    def levels(self, job_id: int) -> dict[int, int]:
        """The number of states at each cost, cheapest first."""
        query = select(LevelRow.cost, LevelRow.states).filter_by(job_id=job_id).order_by("cost")
        with self._session() as session:
            return {row.cost: row.states for row in session.execute(query)}

    def solution_counts(self, job_id: int) -> dict[int, int]:
        """The number of solutions at each cost, cheapest first."""
        query = select(SolutionCountRow).filter_by(job_id=job_id).order_by("cost")
        with self._session() as session:
            return {row.cost: row.solutions for row in session.scalars(query)}

    def graph_index(self, job_id: int) -> list[PageEntry]:
        page = GraphPageRow
        query = select(page.number, page.remaining, page.first_key, func.length(page.data))
        with self._session() as session:
            rows = session.execute(query.where(page.job_id == job_id).order_by(page.number))
            return [PageEntry(*row) for row in rows]

    def graph_pages(self, job_id: int, first: int, last: int) -> dict[int, bytes]:
        page = GraphPageRow
        wanted = (page.job_id == job_id, page.number.between(first, last))
        with self._session() as session:
            rows = session.execute(select(page.number, page.data).where(*wanted))
            return {row.number: row.data for row in rows}

    @contextmanager
    def _session(self, writes: bool = False) -> Iterator[Session]:
        engine = self._writer if writes else self._engine
        with explained(engine), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session
