"""Add, find and steer jobs. Each method is one transaction."""

from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from operator import attrgetter
from typing import Any

import msgspec
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from plywave.common.costs import in_units
from plywave.common.errors import InputError
from plywave.common.job_spec import JobSpec, PuzzleSpec
from plywave.common.options import check_options
from plywave.common.status import ACTIVE, RESTING, UNENDED
from plywave.db import batches, listing, result_cache
from plywave.db.database import Database, rows_changed
from plywave.db.errors import UnstorableTextError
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
# The options that are stored as they are, each in a column. A new one goes into `options`.
_SAME_NAME = ("max_states", "time_limit", "keep", "engine", "priority", "symmetry", "fresh", "name")
OPTION_COLUMNS = {name: name for name in _SAME_NAME}
OPTION_COLUMNS |= {"memory": "memory_limit", "seen": "seen_choice", "strategy": "strategy_choice"}


@dataclass
class NewJob:
    """A job to be added, with whatever it has found already."""

    row: JobRow
    levels: Sequence[LevelCount] = ()
    counts: Mapping[int, int] = field(default_factory=dict)
    distances: Mapping[int, int] = field(default_factory=dict)
    pages: Iterable[GraphPage] = ()


def row_of(spec: JobSpec, token: str, service: bool) -> JobRow:
    """The row of a new job, which waits for the `service` or else for the command that adds it."""
    stored_apart = {*OPTION_COLUMNS, "budget", "tags"}
    others = {k: v for k, v in spec.changed_options().items() if k not in stored_apart}
    return JobRow(
        **{column: getattr(spec, name) for name, column in OPTION_COLUMNS.items()},
        options=msgspec.to_builtins(others) or None,
        budget=spec.max_cost,
        tags=" ".join(["", *spec.tags, ""]),
        mode=spec.mode,
        puzzle=spec.puzzle.definition,
        kind=spec.puzzle.definition["kind"],
        fingerprint=spec.puzzle.fingerprint,
        metric=spec.puzzle.metric,
        decimals=spec.puzzle.decimals,
        cache_key=spec.cache_key(),
        token=token,
        service=service,
        status="queued",
        seen=spec.seen,
        strategy="bfs" if spec.strategy == "auto" else spec.strategy,
    )


def spec_of(row: JobRow) -> JobSpec:
    mode: Any = row.mode
    return JobSpec(
        mode,
        PuzzleSpec(row.puzzle, row.fingerprint, row.metric, row.decimals),
        budget=None if row.budget is None else Decimal(in_units(row.budget, row.decimals)),
        tags=tuple(row.tags.split()),
        **{name: getattr(row, column) for name, column in OPTION_COLUMNS.items()},
        **_usable_options(row),
    )


def unknown_options(row: JobRow) -> list[str]:
    """The options that only a newer plywave can use, and that `spec_of` therefore leaves out."""
    return sorted((row.options or {}).keys() - _usable_options(row).keys())


def _usable_options(row: JobRow) -> dict[str, Any]:
    usable: dict[str, Any] = {}
    for name, value in (row.options or {}).items():
        with suppress(InputError):
            usable |= check_options(JobSpec, {name: value})
    return usable


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database, self._session = database, database.session

    def add(self, jobs: Sequence[NewJob], batch: batches.NewBatch | None = None) -> None:
        """A job that is still queued takes a stored answer, if there is one."""
        with self._session(writes=True) as session:
            for row in sorted((job.row for job in jobs), key=lambda row: row.fingerprint or ""):
                if row.status == "queued":  # in this order, two batches cannot deadlock
                    result_cache.take_answer(session, row)
            session.add_all(job.row for job in jobs)
            session.flush()  # it inserts them in this order, and so gives the ids in it
            if batch:
                batches.store(session, batch)
            if rows := [{"job_id": j.row.id, **one._asdict()} for j in jobs for one in j.levels]:
                session.connection().execute(insert(LevelRow), rows)
            for table, key, value, pairs_of in (
                (SolutionCountRow, "cost", "solutions", attrgetter("counts")),
                (DistanceCountRow, "distance", "states", attrgetter("distances")),
            ):
                pairs = ((job.row.id, pair) for job in jobs for pair in pairs_of(job).items())
                if rows := [{"job_id": job, key: k, value: v} for job, (k, v) in pairs]:
                    session.connection().execute(insert(table), rows)
            pages = ({"job_id": job.row.id, **page._asdict()} for job in jobs for page in job.pages)
            while some := list(islice(pages, _PAGES_A_STATEMENT)):
                session.connection().execute(insert(GraphPageRow), some)

    def add_unless_running(self, row: JobRow, counts: Callable[[JobRow], bool]) -> JobRow | None:
        """Add the job; or else return an active one that asks the same, and that `counts`."""
        with self._session(writes=True) as session:
            if not (row.fresh or result_cache.take_answer(session, row)):
                same = result_cache.same_search(JobRow, row)
                duplicates = session.scalars(select(JobRow).where(JobRow.status.in_(ACTIVE), same))
                if duplicate := next(filter(counts, duplicates), None):
                    return duplicate
            session.add(row)
        return None

    def add_if_answered(self, row: JobRow) -> bool:
        if not self.has_answer(row):
            return False
        with self._session(writes=True) as session:
            if result_cache.take_answer(session, row):
                session.add(row)
        return row.status == "done"

    def has_answer(self, row: JobRow) -> bool:
        return result_cache.has_answer(self._database, row)

    def set_status(self, job_id: int, was: Collection[str], status: str, **columns: Any) -> bool:
        """Whoever ran the job can write no more. Returns False if its status is not in `was`."""
        with self._session(writes=True) as session:
            return change_status(session, job_id, status, JobRow.status.in_(was), **columns)

    def delete(self, job_id: int) -> None:
        with self._session(writes=True) as session:
            result_cache.hand_over(session, job_id)
            session.execute(delete(JobRow).filter_by(id=job_id))

    def delete_in_steps(self, job_id: int) -> None:
        """For a full disk. The job is cancelled first, so that no part passes for the whole."""
        cancelled = dict.fromkeys(("owner", "progress", *outcome_columns(0, {})))
        cancelled |= {"status": "cancelled", "message": "its deletion was interrupted"}
        with self._session(writes=True) as session:
            result_cache.hand_over(session, job_id)
            session.execute(update(JobRow).filter_by(id=job_id).values(cancelled))
        self._database.delete_in_steps(job_id)
        self.delete(job_id)

    def get(self, job_id: int) -> JobRow | None:
        with self._session() as session:
            return session.get(JobRow, job_id)

    def matching(self, wanted: listing.JobFilter) -> Sequence[JobRow]:
        with self._session() as session:
            return session.scalars(listing.query(wanted)).all()

    def ids_matching(self, wanted: listing.JobFilter) -> Sequence[int]:
        query = listing.query(wanted, JobRow.id).execution_options(yield_per=10_000)
        with self._session() as session:
            return array("q", session.scalars(query))

    def having(self, column: str, values: Collection[object]) -> Sequence[JobRow]:
        """The jobs that have any of these values in that column."""
        with self._session() as session:
            return session.scalars(select(JobRow).where(getattr(JobRow, column).in_(values))).all()

    def count_by_status(self, statuses: Collection[str]) -> dict[str, int]:
        query = select(JobRow.status, func.count()).where(JobRow.status.in_(statuses))
        with self._session() as session:
            found = {row[0]: row[1] for row in session.execute(query.group_by(JobRow.status))}
        return {status: found.get(status, 0) for status in statuses}

    def statuses(self, tokens: Collection[str]) -> dict[str, tuple[int, str]]:
        """The id and status of each token's job, unless it is deleted."""
        query = select(JobRow.token, JobRow.id, JobRow.status).where(JobRow.token.in_(tokens))
        with self._session() as session:
            return {row.token: (row.id, row.status) for row in session.execute(query)}


def outcome_columns(goal_positions: int | None, counts: Mapping[int, int]) -> dict[str, Any]:
    """What a row says of the solutions. `goal_positions` is None if none was sought."""
    if goal_positions is None:
        return {}
    return {
        "goal_positions": goal_positions,
        "solved": bool(counts),
        "cost": min(counts, default=None),
        "solution_count": sum(counts.values()),
    }


def change_status(
    session: Session, job_id: int, status: str, *only_if: Any, **columns: Any
) -> bool:
    """The one way for a job to leave `running`. What the new status has no use for is dropped."""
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


def check_storable(database: Database, row: JobRow, place: str) -> None:
    """Refuse a job that the database cannot hold, before it spoils those stored with it."""
    try:
        database.check_text(row.name + row.tags)
    except UnstorableTextError as error:
        raise InputError(f"{place}: {error}") from None
