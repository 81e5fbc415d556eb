"""Stay with a job until it ends: run it in this process, or follow it in the database."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

from plywave import settings
from plywave.common.costs import as_number
from plywave.common.errors import JobError, NoSuchJobError, PlywaveError
from plywave.common.progress import Progress, paused
from plywave.common.status import ACTIVE, UNENDED
from plywave.db.database import Database
from plywave.db.errors import DatabaseUnavailableError, DeletedError
from plywave.db.models import JobRow
from plywave.db.records import Records
from plywave.job import Job, fetch
from plywave.scheduler.run.scratch import scratch_folder, tidy
from plywave.services import plugins
from plywave.store.errors import StoreError

if TYPE_CHECKING:
    from plywave.client.http import Server

Listener = Callable[[Progress], None]

_POLL_SECONDS = 0.005, 0.25  # at first, and at most; in between, a tenth of the wait so far
_RECONNECT_SECONDS = 0.5
_NO_LEVEL = Progress("searching")
_NUDGE_SECONDS = 0.2
_LOCK_SECONDS = 1.0  # longer than another command takes to see whether the job is abandoned


def run_here(
    database: Database,
    job: JobRow,
    workers: int | None,
    progress: Listener | None,
    queue: Callable[[], None],
) -> None:
    """`queue` is called once the engine has started. Raises InUseError if a command has the job."""
    from plywave.common import machine
    from plywave.scheduler.run import embedded

    settings.home()
    plugin, workers = plugins.load_copy(job.puzzle), workers or machine.default_workers()
    with (
        scratch_folder(database, settings.scratch_root(), job.token, _LOCK_SECONDS) as folder,
        embedded.start_engine(job.engine, folder, workers, plugin) as engine,
    ):
        queue()
        embedded.run_job(job.id, engine, database, progress)


def nudge_scheduler() -> str | None:
    """It would find a new job soon anyway, so this need not work. Returns why it did not."""
    try:
        if address := settings.redis_address():
            from plywave.worker.cluster.keys import Keys
            from plywave.worker.cluster.roster import Roster

            with address.connect(_NUDGE_SECONDS) as client:
                Roster(client, Keys(address.prefix)).nudge_scheduler()
    except StoreError as error:
        return str(error)
    return None


def ended(records: Records, job_id: int) -> Job:
    """The job that we stayed with, or JobError."""
    job = _still_there(records, job_id)
    if job.status == "failed":
        raise JobError(f"job {job.id} failed: {job.message}", job.id)
    return job


def follow(records: Records, job_id: int, listener: Listener | None) -> None:
    """Wait through pauses and outages, and report each level once."""
    if not isinstance(records, Database):
        _tell(_streamed(cast("Server", records), job_id), listener)
        return
    with closing(Database(records.url, for_scheduler=True)) as connected:
        _tell(_polled(connected, job_id, with_levels=bool(listener)), listener)


def wait_out(database: Database, job_id: int, listener: Listener | None) -> None:
    """Until another command's job no longer runs, for whatever reason."""
    if listener:
        listener(Progress("waiting", message=f"job {job_id} is searching the same puzzle"))
    while (job := database.job(job_id)) and job.status in ACTIVE:
        time.sleep(_POLL_SECONDS[1] / 2)
        tidy(database, settings.scratch_root())


def _tell(news: Iterator[Progress], listener: Listener | None) -> None:
    for progress, _ in groupby(news):
        if listener:
            listener(progress)


def _polled(database: Database, job_id: int, with_levels: bool) -> Iterator[Progress]:
    level, next_cost, passes, began = _NO_LEVEL, 0, 1, time.monotonic()
    shortest, longest = _POLL_SECONDS
    while True:
        try:
            job = _still_there(database, job_id)
            if job._row.passes > passes:
                level, next_cost, passes = _NO_LEVEL, 0, job._row.passes
            # It has fewer states while it recomputes.
            has_grown = with_levels and job.states > level.states and not job.answered_from
            for cost, size in database.levels(job.id, next_cost).items() if has_grown else ():
                level = _next_level(level, as_number(job._in_units(cost)), size, job.progress)
                next_cost = cost + 1
                yield level
            if job.status not in UNENDED:
                return
            yield job.progress or _waiting(job._summary())
            if not job.service:
                tidy(database, settings.scratch_root())
        except DatabaseUnavailableError as error:
            yield Progress("waiting", message=str(error))
        except DeletedError as error:
            raise PlywaveError(str(error)) from None
        time.sleep(min(max(shortest, (time.monotonic() - began) / 10), longest))


def _streamed(server: "Server", job_id: int) -> Iterator[Progress]:
    level, now, last_id = _NO_LEVEL, None, ""
    while True:
        try:
            for name, event_id, data in server.events(job_id, last_id):
                if name == "reset":
                    level, last_id = _NO_LEVEL, ""
                elif name == "level":
                    last_id = event_id
                    yield (level := _next_level(level, data["cost"], data["states"], now))
                elif name == "job":
                    now = data["progress"] and Progress.from_json(data["progress"])
                    yield now or _waiting(data)
                elif name in ("end", "deleted"):
                    return
        except NoSuchJobError:
            return
        except DatabaseUnavailableError as error:
            yield Progress("waiting", message=str(error))
        time.sleep(_RECONNECT_SECONDS)


def _still_there(records: Records, job_id: int) -> Job:
    try:
        return fetch(records, job_id)
    except NoSuchJobError:
        raise PlywaveError(f"job {job_id} was deleted") from None


def _waiting(job: Mapping[str, Any]) -> Progress:
    reason = paused(job["id"]) if job["status"] == "paused" else job["message"] or "queued"
    return Progress("waiting", states=job["states"], message=reason)


def _next_level(last: Progress, cost: float, size: int, now: Progress | None) -> Progress:
    now, states = now or Progress(), last.states + size
    rate = now.rate * (states == now.states)  # known for the newest only
    figures: Any = {"cost": cost, "frontier": last.new_states, "new_states": size, "states": states}
    return replace(now, phase="searching", rate=rate, **figures)
