"""The public functions that make and find jobs."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Unpack

from plywave import settings
from plywave.client.local import Listener, ended, follow, nudge_scheduler, run_here, wait_out
from plywave.common.errors import InputError, PlywaveError
from plywave.common.status import ACTIVE
from plywave.db.database import Database, Finished
from plywave.db.errors import DatabaseError, UnstorableTextError
from plywave.db.models import JobRow
from plywave.db.records import Records
from plywave.errors import public_errors
from plywave.job import NO_SCHEDULER, Job, fetch, from_rows
from plywave.services.job_filters import Filters, wanted
from plywave.services.submission import Options, Request, Source, check_request, mode_of


def solve(
    puzzle: Source,
    *,
    all: bool = False,
    progress: Listener | None = None,
    **options: Unpack[Options],
) -> Job:
    """Find every cheapest solution, or with `all` every plan that costs at most the budget.

    `puzzle` is a path, a catalogue name, a family with a size, or a puzzle's own text. The
    options are those of `plywave solve`. A job that proves there is no solution, or stops at
    a limit, is returned like any other; one that fails raises JobError.
    """
    return search(check_request(puzzle, "all" if all else "solve", **options), progress)


def explore(puzzle: Source, *, progress: Listener | None = None, **options: Unpack[Options]) -> Job:
    """Count the reachable positions, or `keep` their distances. The file's budget is ignored."""
    return search(check_request(puzzle, "explore", **options), progress)


def submit(
    puzzle: Source, *, all: bool = False, explore: bool = False, **options: Unpack[Options]
) -> Job:
    """Queue a job for the service, whether or not one is running, and return at once."""
    mode = mode_of(all, explore or (bool(options.get("keep")) and not all))
    return queue(check_request(puzzle, mode, **options))


def get_job(job_id: int) -> Job:
    with public_errors():
        return fetch(settings.records(), job_id)


def list_jobs(**filters: Unpack[Filters]) -> list[Job]:
    """Newest first by default. The filters are those of `plywave jobs`."""
    with public_errors():
        which, records = wanted(filters), settings.records()
        return from_rows(records, records.jobs(which))


def queue(request: Request) -> Job:
    with public_errors():
        give_to_service(job := request.job)
        if server := settings.server():
            return fetch(server, server.submit(job))
        return queue_here(settings.database(), [request])[0]


def queue_here(database: Database, requests: Sequence[Request]) -> list[Job]:
    """In one transaction."""
    rows = [request.job for request in requests]
    with public_errors():
        for row, token in zip(rows, database.new_tokens(), strict=False):
            row.token = token
        database.add_jobs([Finished.of(row) for row in rows])
        trouble = nudge_scheduler() if any(row.status == "queued" for row in rows) else None
        jobs = from_rows(database, rows)
    for job in jobs:
        if trouble and job.message == NO_SCHEDULER:  # a wrong URL may be why
            job.message = f"{trouble.rstrip('.')}; {job.message}"
    return jobs


def search(request: Request, progress: Listener | None) -> Job:
    job = request.job
    with public_errors():
        records = settings.records()
        # A service's workers may well lack a plug-in, so it gets one only if asked by name.
        here = job.engine == "local" or (job.engine, job.kind) == ("auto", "python")
        if not isinstance(records, Database) or (not here and _has_service(records)):
            return _wait_for_service(records, queue(request), progress)
        job.engine = "celery" if job.engine == "celery" else "local"
        if job.seen == "set" and job.engine == "local":
            raise InputError("--seen set keeps a set in Redis, so it needs --engine celery")
        job.token = records.new_token()
        while not records.add_if_answered(job):
            try:
                run_here(records, job, request.workers, progress, partial(_add, records, job))
                break
            except _AskedError as asked:
                if job.status == "done":
                    break
                wait_out(records, asked.args[0], progress)
        return ended(records, job.id)


def check_storable(database: Database, job: JobRow, place: str) -> None:
    """For a batch, whose jobs are stored together: one that cannot be would spoil the rest."""
    try:
        database.check_text(job.name + job.tags)
    except UnstorableTextError as error:
        raise InputError(f"{place}: {error}") from None


def give_to_service(job: JobRow) -> None:
    if job.engine == "local":
        raise InputError("a service's engine is celery; the local one needs no service or server")
    job.engine, job.service = "celery", True


class _AskedError(Exception):
    """Another job has the same question."""


def _add(database: Database, job: JobRow) -> None:
    def is_worth_waiting_for(twin: JobRow) -> bool:
        # Only in this home can we tell a command that runs from one that was killed.
        return (
            not (job.max_states or job.time_limit)
            and (settings.scratch_root() / twin.token).is_dir()
        )

    twin = database.add_unless_asked(job, is_worth_waiting_for)
    if twin or job.status == "done":
        raise _AskedError(twin and twin.id)


def _has_service(database: Database) -> bool:
    if database.has_scheduler():
        return True
    if address := settings.redis_address():
        address.check()  # a wrong URL is the likeliest reason that nobody leads
    return address is not None


def _wait_for_service(records: Records, job: Job, progress: Listener | None) -> Job:
    if job.status == "done":
        return job
    try:
        follow(records, job.id, progress)
    except KeyboardInterrupt:
        with suppress(DatabaseError, PlywaveError):
            if isinstance(records, Database):
                records.set_status(job.id, ACTIVE, "paused", message="interrupted")
            elif server := settings.server():
                server.steer(job.id, "pause")
        raise
    return ended(records, job.id)
