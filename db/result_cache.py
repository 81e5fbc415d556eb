"""Answer a job from another that asked the same, so that a search is paid for once.

A job that is answered so stores nothing of its own: its `source_id` names the job that does. Only
what this version of the solver has found is passed on, since another version may have had a fault
that has since been fixed.
"""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from plywave.common.job_spec import JobSpec
from plywave.common.version import solver_checksum
from plywave.db.database import Database
from plywave.db.models import RESULT_TABLES, CheckpointRow, JobRow

_ANSWER = (
    *("solved", "cost", "goal_positions", "solution_count", "states", "message", "engine", "seen"),
    *("strategy", "symmetries", "reason", "passes", "expanded", "moves", "stuck", "pages"),
    *("solver", "piece_sets", "components"),
)


def lock(session: Session, fingerprint: str | None) -> None:
    """Lock a puzzle's answers until the transaction ends. SQLite needs none: it has one writer."""
    if fingerprint and session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(int(fingerprint[:15], 16))))


def find_answer(session: Session, job: JobRow) -> JobRow | None:
    """The newest done job that has the answer which a search for `job` would give."""
    if not job.cache_key or job.fresh:
        return None
    query = _newest_answer(job.strategy_choice, JobRow)
    newest: JobRow | None = session.scalar(query, _question(job.cache_key, job.max_states))
    return newest


def has_answer(database: Database, spec: JobSpec) -> bool:
    if spec.fresh:
        return False
    query = _newest_answer(spec.strategy, JobRow.id)
    return bool(database.read(query, **_question(spec.cache_key(), spec.max_states)))


def take_answer(session: Session, job: JobRow) -> bool:
    """Mark a job as done if another has stored its answer, and say whether one has."""
    lock(session, None if job.fresh else job.fingerprint)
    if not (source := find_answer(session, job)):
        return False
    for column in _ANSWER:
        setattr(job, column, getattr(source, column))
    job.status, job.finished_at, job.source_id = "done", datetime.now(UTC), source.id
    job.owner = job.progress = None
    if job.id:  # it may have run before
        for table in (*RESULT_TABLES, CheckpointRow):
            session.execute(delete(table).filter_by(job_id=job.id))
    return True


def same_search(one: Any, other: Any) -> Any:
    """The condition that two jobs would do the very same work. `other` may be a row."""
    return (one.cache_key == other.cache_key) & (one.strategy_choice == other.strategy_choice)


@cache  # building it takes longer than running it
def waits_for_a_duplicate() -> ColumnElement[bool]:
    """The condition that a job is queued, and a running one with no higher limit is the same."""
    duplicate = aliased(JobRow)
    ends_no_later = [
        ours.is_(None) | (ours >= theirs)
        for ours, theirs in (
            (JobRow.max_states, duplicate.max_states),
            (JobRow.time_limit, duplicate.time_limit),
        )
    ]
    is_asked = exists().where(
        duplicate.service, duplicate.status == "running", same_search(duplicate, JobRow)
    )
    return (JobRow.status == "queued") & ~JobRow.fresh & is_asked.where(*ends_no_later)


def hand_over(session: Session, job_id: int) -> None:
    """Before a job is deleted, give its results to one of the jobs that it has answered."""
    lock(session, session.scalar(select(JobRow.fingerprint).filter_by(id=job_id)))
    # The newest job inherits. Otherwise, deleting jobs oldest first would move the results each
    # time.
    if heir := session.scalar(select(func.max(JobRow.id)).filter_by(source_id=job_id)):
        for table in RESULT_TABLES:
            session.execute(update(table).filter_by(job_id=job_id).values(job_id=heir))
        session.execute(update(JobRow).filter_by(id=heir).values(source_id=None))
        session.execute(update(JobRow).filter_by(source_id=job_id).values(source_id=heir))


def _question(cache_key: str, max_states: int | None) -> dict[str, object]:
    return {
        "key": cache_key,
        "solver": solver_checksum(),
        "most_states": max_states or 2**63 - 1,
    }


@cache  # building it takes longer than running it
def _newest_answer(strategy: str, what: Any) -> Any:
    """The query for the newest job whose answer may be passed on.

    `_question` has its parameters.
    """
    # Strategies agree on the solutions, but each has levels of its own.
    if strategy == "auto":
        like: ColumnElement[bool] = JobRow.strategy_choice.in_(("auto", "bfs"))
    else:  # `auto` may have taken this strategy too, and may have added symmetry unasked
        like = (JobRow.strategy == strategy) & (JobRow.symmetry | (JobRow.symmetries == 1))
    query = select(what).where(
        JobRow.cache_key == bindparam("key"),
        JobRow.source_id.is_(None),
        JobRow.status == "done",
        JobRow.solver == bindparam("solver"),
        JobRow.states <= bindparam("most_states"),  # or the job that asks would have stopped
        like,
    )
    return query.order_by(JobRow.id.desc()).limit(1)
