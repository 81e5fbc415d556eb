"""Run one job in this process, on an engine that lives only as long as the command."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from pathlib import Path

from plywave.common import machine
from plywave.common.job_record import JobRecord
from plywave.common.progress import Progress, paused_message
from plywave.common.status import ACTIVE, UNENDED
from plywave.db.database import Database
from plywave.db.errors import DatabaseError, DatabaseUnavailableError
from plywave.db.jobs import Jobs
from plywave.db.leadership import new_owner
from plywave.db.ownership import SoleOwner
from plywave.scheduler.engines.base import Engine, PythonWork
from plywave.scheduler.engines.startup import start_engine
from plywave.scheduler.errors import EngineError
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run.driver import RETRY_SECONDS, Driver
from plywave.scheduler.run.scratch import scratch_folder
from plywave.scheduler.run.sql_recorder import SqlRecorder, progress_of
from plywave.store.errors import StoreError

_SYNC_SECONDS = 0.5
_LOCK_SECONDS = 1.0  # longer than another command takes to see whether the job is abandoned


def run_on_own_engine(
    database: Database,
    job: JobRecord,
    scratch: Path,
    workers: int | None,
    python_work: AbstractContextManager[PythonWork | None],
    on_progress: Callable[[Progress], None] | None,
    queue: Callable[[], int | None],
) -> None:
    """Start an engine, and then run the job if `queue` queues it and returns its id.

    Raises InUseError if another command has the job.
    """
    with (
        python_work as ready,
        scratch_folder(database, scratch, job.token, _LOCK_SECONDS) as folder,
        start_engine(
            job.spec.engine, folder, workers or machine.default_workers(), ready
        ) as engine,
    ):
        if job_id := queue():
            run_job(job_id, engine, database, on_progress)


def run_job(
    job_id: int,
    engine: Engine,
    database: Database,
    on_progress: Callable[[Progress], None] | None = None,
    tuning: Tuning | None = None,
) -> None:
    """Run a queued job to its end, through pauses. However this ends, it is not left running."""
    with closing(Database(database.url, waits_briefly=True)) as own:
        job = _EmbeddedJob(job_id, engine, own, on_progress, tuning)
        try:
            job.run_to_the_end()
        except (EngineError, StoreError) as error:
            Jobs(database).set_status(job_id, ACTIVE, "failed", message=str(error))
        except BaseException as error:
            interrupted = isinstance(error, KeyboardInterrupt | SystemExit)
            cause = "interrupted" if interrupted else f"interrupted by {type(error).__name__}"
            with suppress(DatabaseError):  # the next command then finds it abandoned
                Jobs(own).set_status(job_id, ACTIVE, "paused", message=cause)
                error.add_note(f"job {job_id} is {paused_message(job_id)}")
            raise


class _EmbeddedJob:
    def __init__(
        self,
        job_id: int,
        engine: Engine,
        database: Database,
        on_progress: Callable[[Progress], None] | None,
        tuning: Tuning | None,
    ) -> None:
        self._job_id, self._database, self._on_progress = job_id, database, on_progress
        self._news: list[Progress] = []
        self._latest = Progress()
        self._engine, self._tuning, self._driver = engine, tuning, Driver(engine)
        self._owner = SoleOwner(database, new_owner())

    def run_to_the_end(self) -> None:
        synced_at = time.monotonic()
        while True:
            try:
                if not self._driver.job_ids or time.monotonic() > synced_at + _SYNC_SECONDS:
                    if not self._sync():
                        return
                    synced_at = time.monotonic()
                self._driver.turn()
                self._pass_on_news()
            except DatabaseUnavailableError as error:
                self._wait(str(error))
                time.sleep(RETRY_SECONDS)

    def _sync(self) -> bool:
        """Follow what other commands have done to the job. Returns False when it is over."""
        job = Jobs(self._database).get(self._job_id)
        if not job or job.status not in UNENDED or job.owner not in (None, self._owner.name):
            return False
        self._driver.keep_only([job.id] if job.owner else [])
        if job.status == "paused":
            self._wait(paused_message(job.id))
            return True
        if self._driver.job_ids:
            self._owner.store_progress(progress_of(self._driver.recorders))
        elif ownership := self._owner.acquire(job.id):
            self._driver.start(
                SqlRecorder(ownership, self._engine, self._tuning, self._news.append)
            )
        if self._driver.is_full:
            self._driver.make_room()
        return True

    def _wait(self, reason: str) -> None:
        self._news.append(replace(self._latest, phase="waiting", message=reason))
        self._pass_on_news()

    def _pass_on_news(self) -> None:
        # Not from within the driver, which would take a listener's error for the job's.
        for progress in self._news:
            if self._on_progress and progress != self._latest:
                self._on_progress(progress)
            self._latest = progress
        self._news.clear()
