"""Answer a job from another that asked the same, so that a search is paid for once.

A job that is answered so stores nothing of its own: its `source_id` names the job that does.
Only what this very solver has found is passed on: another's may have a fault that was since mended.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, false, func, select, update
from sqlalchemy.orm import Session, aliased

from plywave.common.checksums import solver_checksum
from plywave.db.models import RESULT_TABLES, CheckpointRow, JobRow

_ANSWER = (
    *("solved", "cost", "goal_positions", "solution_count", "states", "message", "engine", "seen"),
    *("strategy", "symmetries", "reason", "passes", "expanded", "moves", "stuck", "pages"),
    "solver",
)
_QUESTION = ("fingerprint", "mode", "budget", "keep", "strategy_choice", "symmetry")


def lock(session: Session, fingerprint: str | None) -> None:
    """Lock this puzzle until the transaction ends. SQLite has one writer anyway."""
    if fingerprint and session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(int(fingerprint[:15], 16))))


def stored(session: Session, job: JobRow) -> JobRow | None:
    """The newest job whose answer is the one that this one's own search would give."""
    query = select(JobRow).where(*_answers(job)).order_by(JobRow.id.desc()).limit(1)
    return None if job.fresh else session.scalar(query)


def take_stored(session: Session, job: JobRow) -> bool:
    """Make the job done, if it has a stored answer."""
    lock(session, None if job.fresh else job.fingerprint)
    if not (source := stored(session, job)):
        return False
    for column in _ANSWER:
        setattr(job, column, getattr(source, column))
    job.status, job.finished_at, job.source_id = "done", datetime.now(UTC), source.id
    job.owner = job.progress = None
    for table in (*RESULT_TABLES, CheckpointRow) if job.id else ():
        session.execute(delete(table).filter_by(job_id=job.id))
    return True


def same_question(one: Any, other: Any) -> list[ColumnElement[bool]]:
    """`one` is a table, and `other` a table or a row."""
    equal = [getattr(one, name) == getattr(other, name) for name in _QUESTION if name != "budget"]
    return [*equal, one.budget.is_not_distinct_from(other.budget)]


def waits_for_a_twin() -> ColumnElement[bool]:
    """A queued job of the service whose question a running one has asked, with no higher limit."""
    twin = aliased(JobRow)
    ends_no_later = [
        ours.is_(None) | (ours >= theirs)
        for ours, theirs in (
            (JobRow.max_states, twin.max_states),
            (JobRow.time_limit, twin.time_limit),
        )
    ]
    is_asked = exists().where(twin.service, twin.status == "running", *same_question(twin, JobRow))
    return (JobRow.status == "queued") & ~JobRow.fresh & is_asked.where(*ends_no_later)


def hand_over(session: Session, job_id: int) -> None:
    """Before a job is deleted, give what it stores to one of those that it has answered."""
    lock(session, session.scalar(select(JobRow.fingerprint).filter_by(id=job_id)))
    if heir := session.scalar(select(func.min(JobRow.id)).filter_by(source_id=job_id)):
        for table in RESULT_TABLES:
            session.execute(update(table).filter_by(job_id=job_id).values(job_id=heir))
        session.execute(update(JobRow).filter_by(id=heir).values(source_id=None))
        session.execute(update(JobRow).filter_by(source_id=job_id).values(source_id=heir))


def _answers(job: JobRow) -> list[ColumnElement[bool]]:
    """Levels differ from strategy to strategy, and a search with a limit might not have ended."""
    if job.strategy_choice != "auto":
        like = (JobRow.strategy == job.strategy_choice) & (JobRow.symmetry == job.symmetry)
        like &= JobRow.symmetry | (JobRow.symmetries == 1)
    else:
        like = JobRow.strategy_choice.in_(("auto", "bfs")) & (JobRow.symmetry == job.symmetry)
    return [
        (JobRow.fingerprint == job.fingerprint) if job.fingerprint else false(),
        JobRow.source_id.is_(None) & (JobRow.mode == job.mode) & (JobRow.keep == job.keep),
        JobRow.budget.is_not_distinct_from(job.budget),
        JobRow.status.concat("") == "done",  # so that SQLite takes the fingerprint's index
        JobRow.solver == solver_checksum(),
        JobRow.states <= (job.max_states or 2**63 - 1),
        like,
    ]
