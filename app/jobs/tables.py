"""Jobs and batches as tables, which are the same from a command and from the server."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from plywave.common.csv_tables import Table
from plywave.common.errors import NoSuchJobError
from plywave.common.pacing import take_a_step
from plywave.common.wording import printable

if TYPE_CHECKING:
    from plywave.jobs.batch_entries import Result
    from plywave.jobs.job import Job

Item = TypeVar("Item")

BATCH_COLUMNS = ("job", "result", "cost", "solutions", "states", "source", "name")
_JOB_COLUMNS = (
    *("id", "name", "kind", "metric", "mode", "status", "solved", "cost", "goal_positions"),
    *("solution_count", "states", "strategy", "seconds", "created_at"),
)


def of_each(jobs: Iterable[Job], read: Callable[[Job], Item]) -> Iterator[Item]:
    """What `read` gives for each job, skipping any job that has been deleted meanwhile."""
    for job in jobs:
        take_a_step()
        with suppress(NoSuchJobError):
            yield read(job)


def jobs_table(jobs: Iterable[Job]) -> Table:
    def row(job: Job) -> list[Any]:
        return [*(getattr(job, name) for name in _JOB_COLUMNS), " ".join(job.tags), job.farthest]

    return Table([*_JOB_COLUMNS, "tags", "farthest"], of_each(jobs, row))


def levels_table(job: Job) -> Table:
    if job.record.spec.wish:
        return Table(["cost", "components", "boards"], map(list, job.stored.board_counts))
    figures = job.stats()
    ahead, behind = dict(figures.levels), dict(figures.distances)
    if job.all_starts:
        ahead, behind = {}, ahead
    partial = {level.cost for level in figures.levels if level.partial}
    rows = ([c, ahead.get(c), behind.get(c), c in partial] for c in sorted(ahead | behind))
    return Table(["cost", "states_from_start", "states_to_goal", "partial"], rows)


def batch_table(results: Iterable[Result], explores: bool) -> Table:
    def row(result: Result) -> list[Any]:
        take_a_step()
        job = result.job
        cells = batch_row(result) + ([job.metric, job.message] if job else [None, result.error])
        if explores:
            cells += [job.farthest, str([n for _, n in job.levels])] if job else [None, None]
        return [*cells, job and job.note]

    growth = ["farthest", "levels"] if explores else []
    return Table([*BATCH_COLUMNS, "metric", "message", *growth, "note"], map(row, results))


def batch_row(result: Result) -> list[Any]:
    job = result.job
    figures = [job.cost, job.solution_count, job.states] if job else [None] * 3
    source = printable(result.source)
    return [job and job.id, outcome_of(result), *figures, source, job and job.name]


def outcome_of(result: Result) -> str:
    if result.job is None:
        return "bad input"
    if result.job.status == "done" and result.job.falls_short:
        return "too few boards"
    if result.job.status != "done" or result.job.record.spec.wish:
        return result.job.status
    return {True: "solved", False: "no solution", None: "explored"}[result.job.solved]
