"""Stay with a job until it ends: run it in this process, or follow it in the database."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from plywave import plugins, settings
from plywave.db.database import Database
from plywave.db.errors import DatabaseUnavailableError
from plywave.db.models import ACTIVE, JobRow
from plywave.db.records import Records
from plywave.errors import JobError, NoSuchJobError, PlywaveError
from plywave.job import Job, fetch
from plywave.puzzles.costs import as_number, in_units
from plywave.scheduler.progress import Progress, paused
from plywave.scheduler.scratch import scratch_folder, tidy
from plywave.store.errors import StoreError

Listener = Callable[[Progress], None]

_POLL_SECONDS = 0.005, 0.25  # at first, and at most; in between, a tenth of the wait so far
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
    from plywave.scheduler import embedded, machine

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
            from plywave.worker.keys import Keys
            from plywave.worker.roster import Roster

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
        _poll(records, job_id, listener)
        return
    with closing(Database(records.url, for_scheduler=True)) as connected:
        _poll(connected, job_id, listener)


def wait_out(database: Database, job_id: int, listener: Listener | None) -> None:
    """Until another command's job no longer runs, for whatever reason."""
    if listener:
        listener(Progress("waiting", message=f"job {job_id} is searching the same puzzle"))
    while (job := database.job(job_id)) and job.status in ACTIVE:
        time.sleep(_POLL_SECONDS[1] / 2)
        tidy(database, settings.scratch_root())


def _poll(records: Records, job_id: int, listener: Listener | None) -> None:
    levels, last, began = _Levels(records), None, time.monotonic()
    shortest, longest = _POLL_SECONDS
    while True:
        try:
            job = _still_there(records, job_id)
            is_over = job.status not in (*ACTIVE, "paused")
            news = list(levels.new_in(job)) if listener else []
            news += [] if is_over else [_progress_of(job)]
            if not job.service and isinstance(records, Database):
                tidy(records, settings.scratch_root())
        except DatabaseUnavailableError as error:
            is_over, news = False, [Progress("waiting", message=str(error))]
        for progress in news:
            if listener and progress != last:
                listener(last := progress)
        if is_over:
            return
        time.sleep(min(max(shortest, (time.monotonic() - began) / 10), longest))


def _still_there(records: Records, job_id: int) -> Job:
    try:
        return fetch(records, job_id)
    except NoSuchJobError:
        raise PlywaveError(f"job {job_id} was deleted") from None


def _progress_of(job: Job) -> Progress:
    reason = paused(job.id) if job.status == "paused" else job.message or "queued"
    return job.progress or Progress("waiting", states=job.states, message=reason)


class _Levels:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._last = Progress("searching")
        self._next_cost, self._passes = 0, 1

    def new_in(self, job: Job) -> Iterator[Progress]:
        if job._row.passes > self._passes:
            self._last, self._next_cost, self._passes = Progress("searching"), 0, job._row.passes
        if job.states <= self._last.states or job.answered_from:  # fewer while it recomputes
            return
        sizes = self._records.levels(job.id, self._next_cost)
        now = job.progress or Progress()
        for cost, size in sizes.items():
            last, self._next_cost = self._last, cost + 1
            self._last = replace(
                now,
                phase="searching",
                cost=as_number(in_units(cost, job._row.decimals)),
                frontier=last.new_states,
                new_states=size,
                states=last.states + size,
                rate=now.rate * (last.states + size == now.states),  # known for the newest only
            )
            yield self._last
