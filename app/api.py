"""The public functions that make and find jobs."""

from contextlib import suppress
from typing import Unpack

from plywave import settings
from plywave.db.database import Database
from plywave.db.errors import DatabaseError
from plywave.db.leadership import current_leader
from plywave.db.models import ACTIVE, JobRow
from plywave.errors import MAX_NUMBER, InputError, check_whole, public_errors
from plywave.following import Listener, ended, follow, nudge_scheduler, run_here
from plywave.job import Job, fetch, from_rows
from plywave.request import Options, Request, Source, check_request, mode_of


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
    """Count the reachable positions, level by level. Only a `budget` given here limits the cost."""
    return search(check_request(puzzle, "explore", **options), progress)


def submit(
    puzzle: Source, *, all: bool = False, explore: bool = False, **options: Unpack[Options]
) -> Job:
    """Queue a job for the service, whether or not one is running, and return at once."""
    job = check_request(puzzle, mode_of(all, explore), **options).job
    with public_errors():
        database = settings.database()
        trouble = _queue_for_service(database, job)
        [queued] = from_rows(database, [job])
    if trouble and queued.message:  # a wrong URL may be why no scheduler runs
        queued.message = f"{trouble.rstrip('.')}; {queued.message}"
    return queued


def get_job(job_id: int) -> Job:
    with public_errors():
        return fetch(settings.database(), job_id)


def list_jobs(*, limit: int | None = None) -> list[Job]:
    """Newest first."""
    if limit is not None:
        limit = check_whole("limit", limit, 0, MAX_NUMBER)
    with public_errors():
        database = settings.database()
        return from_rows(database, database.jobs(limit=limit))


def search(request: Request, progress: Listener | None) -> Job:
    job = request.job
    with public_errors():
        database = settings.database()
        # A service's workers may well lack a plug-in, so it gets one only if asked by name.
        here = job.engine == "local" or (job.engine, job.kind) == ("auto", "python")
        if not here and _has_service(database):
            _queue_for_service(database, job)
            return _wait_for_service(database, job.id, progress)
        job.engine = "celery" if job.engine == "celery" else "local"
        if job.seen == "set" and job.engine == "local":
            raise InputError("--seen set keeps a set in Redis, so it needs --engine celery")
        job.token = database.new_token()
        run_here(database, job, request.workers, progress, lambda: database.add_job(job))
        return ended(database, job.id)


def _has_service(database: Database) -> bool:
    if current_leader(database):
        return True
    if address := settings.redis_address():
        address.check()  # a wrong URL is the likeliest reason that nobody leads
    return address is not None


def give_to_service(job: JobRow) -> None:
    if job.engine == "local":
        raise InputError("the service's engine is celery; 'plywave solve' runs the local one")
    job.engine, job.service = "celery", True


def _queue_for_service(database: Database, job: JobRow) -> str | None:
    give_to_service(job)
    job.token = database.new_token()
    database.add_job(job)
    return nudge_scheduler()


def _wait_for_service(database: Database, job_id: int, progress: Listener | None) -> Job:
    try:
        follow(database, job_id, progress)
    except KeyboardInterrupt:
        with suppress(DatabaseError):
            database.set_status(job_id, ACTIVE, "paused", message="interrupted")
        raise
    return ended(database, job_id)
