"""A scheduler's right to write one job.

Every write names its owner, and is refused once the job is paused, cancelled or taken over.
Every write may be repeated, since a broken connection hides whether it went through.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from sqlalchemy import BigInteger, Connection, bindparam, delete, insert, update
from sqlalchemy.orm import Session

from plywave.common.errors import NoSuchJobError
from plywave.common.job_record import outcome
from plywave.db import boards
from plywave.db.database import Database, rows_changed
from plywave.db.errors import SupersededError
from plywave.db.job_rows import record_of
from plywave.db.jobs import Jobs, change_status
from plywave.db.models import (
    HEAD_PART,
    CheckpointRow,
    DistanceCountRow,
    GraphPageRow,
    JobRow,
    LevelRow,
    SolutionCountRow,
)
from plywave.db.results import GraphPage, Results


class StoredLevel(NamedTuple):
    cost: int
    states: int
    partial: bool
    entry: bytes  # the level's part of the checkpoint


class Extent(NamedTuple):
    """Which of a job's rows are valid. Those beyond are from an attempt that was given up."""

    oldest_needed: int  # the first level that the checkpoint still needs
    newest_level: int
    last_layer: int
    last_page: int


# A job commits at every level, and building these statements takes longer than running them.
_PART, _FIRST_LEVEL = CheckpointRow.part, bindparam("first_level", type_=BigInteger)
_DROP_OUTDATED = [
    delete(table).where(table.job_id == bindparam("job_id"), outdated)
    for table, outdated in (
        (LevelRow, LevelRow.cost >= _FIRST_LEVEL),
        (SolutionCountRow, SolutionCountRow.cost >= bindparam("first_count")),
        (GraphPageRow, GraphPageRow.number > bindparam("last_page")),
        (CheckpointRow, (bindparam("oldest") > _PART) | (_PART >= _FIRST_LEVEL)),
    )
]
_INSERT = {table: insert(table) for table in (LevelRow, SolutionCountRow, CheckpointRow)}
_IF_OURS = update(JobRow).where(JobRow.id == bindparam("job"), JobRow.owner == bindparam("writer"))
_IF_STILL_OURS = _IF_OURS.where(JobRow.commits >= bindparam("commits_made"))


class Ownership:
    def __init__(self, database: Database, row: JobRow) -> None:
        self.record = record_of(row)  # as it was when the job was acquired
        self.id, self.token, self.spec = row.id, row.token, self.record.spec
        self._database, self._commits = database, row.commits
        self._is_ours = (JobRow.id == row.id, JobRow.owner == row.owner)

    @classmethod
    def take(cls, database: Database, session: Session, job_id: int, owner: str) -> Self | None:
        """Acquire a job and mark it as running.

        None unless it is queued, or `owner` has it already.
        """
        free = (JobRow.status == "queued") | (JobRow.owner == owner)
        taking = update(JobRow).where(JobRow.id == job_id, free)
        taking = taking.values(status="running", owner=owner, message=None)
        if not rows_changed(session, taking):
            return None
        return cls(database, session.get_one(JobRow, job_id, populate_existing=True))

    def checkpoint(self) -> list[bytes]:
        return Jobs(self._database).checkpoint(self.id)

    def commit(
        self,
        head: bytes,
        levels: Sequence[StoredLevel],
        counts: Mapping[int, int],
        extent: Extent,
        new_boards: boards.NewBoards | None = None,
        **columns: Any,
    ) -> None:
        """Store a checkpoint, with the levels, counts and boards that are new since the last.

        Rows outside `extent` are deleted, and `columns` are set in the job's own row.
        """
        job = {"job_id": self.id}
        bounds = {
            "first_level": levels[0].cost if levels else extent.newest_level + 1,
            "first_count": min(counts, default=extent.last_layer + 1),
            "last_page": extent.last_page,
            "oldest": max(0, extent.oldest_needed),
        }
        with self._writing(**columns) as connection:
            for statement in _DROP_OUTDATED:
                connection.execute(statement, job | bounds)
            parts = {HEAD_PART: head}
            parts |= {one.cost: one.entry for one in levels if one.cost >= extent.oldest_needed}
            sizes = [{"cost": c, "states": n, "partial": partial} for c, n, partial, _ in levels]
            for table, rows in (
                (LevelRow, sizes),
                (SolutionCountRow, [{"cost": c, "solutions": n} for c, n in counts.items()]),
                (CheckpointRow, [{"part": number, "data": d} for number, d in parts.items()]),
            ):
                if rows:
                    connection.execute(_INSERT[table], [job | row for row in rows])
            if new_boards:
                boards.store(connection, self.id, new_boards)

    def add_graph_pages(self, pages: Sequence[GraphPage]) -> None:
        job = {"job_id": self.id}
        with self._writing() as connection:
            outdated = GraphPageRow.number >= pages[0].number
            connection.execute(delete(GraphPageRow).filter_by(**job).where(outdated))
            connection.execute(insert(GraphPageRow), [job | page._asdict() for page in pages])

    def end(self, status: str, distances: Mapping[int, int] = {}, **columns: Any) -> None:
        with self._database.session(writes=True) as session:
            if not change_status(session, self.id, status, *self._in_step(), **columns):
                raise SupersededError
            rows = [{"job_id": self.id, "distance": d, "states": n} for d, n in distances.items()]
            if rows:
                session.connection().execute(insert(DistanceCountRow), rows)

    def finish(
        self, goal_positions: int | None, distances: Mapping[int, int], **columns: Any
    ) -> None:
        """End the job as done. `goal_positions` is None if no solution was sought."""
        try:
            counts = Results(self._database).solution_counts(self.id)
        except NoSuchJobError:
            raise SupersededError from None
        self.end("done", distances, **outcome(goal_positions, counts), **columns)

    def _in_step(self) -> tuple[Any, ...]:
        # A database that was restored or failed over may lack commits that this owner has made.
        return (*self._is_ours, JobRow.commits >= self._commits)

    @contextmanager
    def _writing(self, **columns: Any) -> Iterator[Connection]:
        """A transaction that first sets `columns`. Raises SupersededError if the job is lost."""
        columns |= {"job": self.id, "writer": self.record.owner, "commits_made": self._commits}
        with self._database.session(writes=True) as session:
            connection = session.connection()
            if not connection.execute(
                _IF_STILL_OURS, columns | {"commits": self._commits + 1}
            ).rowcount:
                raise SupersededError
            yield connection
        self._commits += 1


class SoleOwner:
    """The owner of a job that a command runs by itself. Unlike a scheduler, it need not lead."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self.name = database, name

    def acquire(self, job_id: int) -> Ownership | None:
        with self._database.session(writes=True) as session:
            return Ownership.take(self._database, session, job_id, self.name)

    def store_progress(self, progress: Mapping[Ownership, Mapping[str, Any]]) -> None:
        with self._database.session(writes=True) as session:
            store_progress(session, progress)


def store_progress(session: Session, columns: Mapping[Ownership, Mapping[str, Any]]) -> None:
    """Write the columns of each job to its row, unless the job is no longer ours."""
    rows = [{"job": one.id, "writer": one.record.owner, **columns[one]} for one in columns]
    if rows:
        session.connection().execute(_IF_OURS, rows)
