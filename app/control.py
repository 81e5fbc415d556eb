"""The public functions that steer jobs and look at the service."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from plywave import settings
from plywave.client.local import Listener, ended, follow, nudge_scheduler, run_here
from plywave.common.errors import InputError
from plywave.common.status import ACTIVE, RESTING
from plywave.db.database import Database
from plywave.errors import public_errors
from plywave.job import Job, fetch
from plywave.limits import check_workers, limit_columns
from plywave.scheduler.errors import InUseError
from plywave.scheduler.run.scratch import tidy
from plywave.worker.protocol.status import Worker

_RESUMABLE = (*RESTING, "failed")


def watch(job_id: int, *, progress: Listener | None = None) -> Job:
    """Wait until the job ends, through any pause. One that has failed raises JobError."""
    with public_errors():
        records = settings.records()
        follow(records, fetch(records, job_id).id, progress)
        return ended(records, job_id)


def pause(job_id: int) -> Job:
    """Hold a job at its last finished level."""
    with public_errors():
        if server := settings.server():
            return fetch(server, server.steer(fetch(server, job_id).id, "pause"))
        return _change(settings.database(), job_id, ACTIVE, "paused")


def cancel(job_id: int) -> Job:
    """End a job for good, and free its states. Its level sizes stay."""
    with public_errors():
        if server := settings.server():
            return fetch(server, server.steer(fetch(server, job_id).id, "cancel"))
        database = settings.database()
        job = _change(database, job_id, ACTIVE + RESTING, "cancelled")
        tidy(database, settings.scratch_root())
        return job


def delete(job_id: int) -> None:
    """Remove a job with all that it stored. One that is queued or running is cancelled first."""
    with public_errors():
        if server := settings.server():
            server.delete(fetch(server, job_id).id)
            return
        database = settings.database()
        database.delete_job(fetch(database, job_id).id)
        tidy(database, settings.scratch_root())


def resume(
    job_id: int,
    *,
    max_states: int | None = None,
    memory: int | str | None = None,
    time_limit: float | str | None = None,
    workers: int | None = None,
    progress: Listener | None = None,
) -> Job:
    """Go on with a paused, stopped or failed job. A limit that is given replaces the job's own.

    A job of the service, or of a command that still waits for it, is queued and returned at once.
    Any other runs in this process, as in `solve`.
    """
    limits, workers = limit_columns(max_states, memory, time_limit), check_workers(workers)
    with public_errors():
        if server := settings.server():
            return fetch(server, server.steer(fetch(server, job_id).id, "resume", limits))
        database = settings.database()
        job = fetch(database, job_id)

        def queue() -> None:
            if not database.set_status(job.id, _RESUMABLE, "queued", **limits):
                raise _refusal(fetch(database, job.id), "resumed")

        if job.status in ACTIVE and not limits:
            return job
        if job.service and job.status == "stopped":  # nobody would be there to see it stop again
            _refuse_a_passed_limit(job, limits)
        if not job.service and job.status in _RESUMABLE:
            with suppress(InUseError):
                run_here(database, job._row, workers, progress, queue)
                return ended(database, job.id)
        queue()
        nudge_scheduler()
        return fetch(database, job.id)


def list_workers() -> list[Worker]:
    """The living workers of the service; none if there is no service."""
    with public_errors():
        if server := settings.server():
            return server.workers()
        address = settings.redis_address()
        if address is None:
            return []
        from plywave.store.backends.redis_address import CONNECT_SECONDS
        from plywave.worker.cluster.keys import Keys
        from plywave.worker.cluster.roster import Roster

        with address.connect(CONNECT_SECONDS) as client:
            return Roster(client, Keys(address.prefix)).workers_or_why_none()


def _change(database: Database, job_id: int, was: tuple[str, ...], status: str) -> Job:
    database.set_status(fetch(database, job_id).id, was, status)
    job = fetch(database, job_id)
    if job.status != status:
        raise _refusal(job, status)
    return job


def _refuse_a_passed_limit(job: Job, limits: Mapping[str, Any]) -> None:
    passed = {
        "--max-states": job.states > (limits.get("max_states") or job.max_states or math.inf),
        "--time-limit": job.seconds > (limits.get("time_limit") or job.time_limit or math.inf),
        "--memory": "the memory limit" in (job.message or "") and not limits,
    }
    for option in filter(passed.get, passed):
        raise InputError(f"job {job.id} would stop again at once; give a higher {option}")


def _refusal(job: Job, done_to_it: str) -> InputError:
    advice = "; pause it first to change a limit" * (job.status in ACTIVE)
    return InputError(f"job {job.id} is {job.status}, so it cannot be {done_to_it}{advice}")
