"""The client of a database, which can also run a job in this process."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from plywave.client.base import (
    NO_LEVEL,
    Batch,
    Client,
    for_the_service,
    level_report,
    waiting_report,
)
from plywave.common.errors import InputError, NoSuchJobError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import LIMITS, JobSpec
from plywave.common.phrases import Phrase, option_named
from plywave.common.progress import Listener, Progress
from plywave.common.settings import Settings
from plywave.common.status import ACTIVE, RESTING, UNENDED
from plywave.db.batches import Batches, NewBatch
from plywave.db.connection import parse_url, url_of_file
from plywave.db.database import Database
from plywave.db.errors import DatabaseUnavailableError, DiskFullError
from plywave.db.jobs import Jobs, NewJob
from plywave.db.listing import JobFilter
from plywave.db.results import Results
from plywave.home import plugin_copies
from plywave.home.folder import create_database_file, create_home, find_own_socket, find_redis
from plywave.jobs.job import Job
from plywave.jobs.submission import Submission
from plywave.puzzles.families import census_for, from_definition, needs_plugin
from plywave.puzzles.model.levels import is_a_level
from plywave.puzzles.model.state_count import count_ahead
from plywave.queries.stats import level_json, level_of
from plywave.scheduler.errors import InUseError
from plywave.scheduler.run.scratch import free_states, pause_abandoned_jobs
from plywave.store.errors import StoreError
from plywave.worker.protocol.status import Worker

if TYPE_CHECKING:
    from plywave.worker.cluster.roster import ServiceRedis

_RESUMABLE = (*RESTING, "failed")
_POLL_SECONDS = 0.005, 0.25  # at first, and at most; in between, a tenth of the wait so far


class LocalClient(Client):
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database
        self.jobs, self.results, self.batches = Jobs(database), Results(database), Batches(database)

    @classmethod
    def open(cls, settings: Settings, upgrade: bool = False) -> Self:
        """Connect to the database that the settings name.

        Only the home's own is upgraded unasked, since older versions of plywave may share any
        other.
        """
        own = url_of_file(settings.database_file)
        url = parse_url(settings.database_url) if settings.database_url else own
        if url == own:
            create_database_file(settings)
        client = cls(settings, Database(url))
        client.database.prepare(may_migrate=upgrade or url == own)
        client.tidy()
        return client

    def tidy(self) -> None:
        pause_abandoned_jobs(self.database, self.settings.scratch_folder)

    def shrink_redis_log(self) -> None:
        if self.settings.service_folder.is_dir():
            from plywave.scheduler.run.redis_log import shrink_redis_log

            shrink_redis_log(self.settings, self.database, find_own_socket(self.settings))

    def record(self, job_id: int) -> JobRecord | None:
        return self.jobs.get(job_id)

    def ids(self, wanted: JobFilter) -> Sequence[int]:
        return self.jobs.ids_matching(wanted)

    def records(self, ids: Sequence[int]) -> Sequence[JobRecord]:
        return self.jobs.with_ids(list(ids))

    def has_scheduler(self) -> bool:
        return self.database.leader() is not None

    def workers(self) -> list[Worker]:
        redis = service_redis(self.settings)
        return redis.workers() if redis else []

    def submit(self, spec: JobSpec) -> Job:
        return self.queue([NewJob(JobRecord.queued(for_the_service(spec), service=True))])[0]

    def queue(self, jobs: Sequence[NewJob], batch: NewBatch | None = None) -> list[Job]:
        """Give jobs their tokens and add them for the service, in one transaction."""
        tokens = self.database.new_tokens()
        new = [replace(job, record=replace(job.record, token=next(tokens))) for job in jobs]
        added = self.jobs.add(new, batch)
        is_any_queued = any(job.status == "queued" for job in added)
        return self.jobs_of(added, self.nudge_scheduler() if is_any_queued else None)

    def nudge_scheduler(self) -> str | None:
        """Tell the scheduler of a new job, which it would soon find anyway. Returns any trouble."""
        try:
            if redis := service_redis(self.settings):
                redis.nudge_scheduler()
        except StoreError as error:
            return str(error)
        return None

    def solve(self, submission: Submission, listener: Listener | None) -> Job:
        spec, puzzle = submission
        if is_a_level(puzzle) and spec.engine != "celery":
            from plywave.scheduler.run.inline import run_if_small

            local, token = replace(spec, engine="local"), next(self.database.new_tokens())
            if run_if_small(job := NewJob(JobRecord.queued(local, token)), local, puzzle):
                return self.watch(self.jobs.add([job])[0].id, listener)
        return self.search(spec, listener)

    def search(self, spec: JobSpec, listener: Listener | None) -> Job:
        # A service's workers may well lack a plug-in, so it gets one only if asked by name.
        has_plugin = needs_plugin(spec.puzzle.definition)
        stays_here = spec.engine == "local" or (spec.engine == "auto" and has_plugin)
        if not stays_here and self._has_service():
            return super().search(spec, listener)
        spec = replace(spec, engine="celery" if spec.engine == "celery" else "local")
        if spec.seen == "set" and spec.engine == "local":
            raise InputError("--seen set keeps a set in Redis, so it needs --engine celery")
        new = JobRecord.queued(spec, next(self.database.new_tokens()))
        stored = new  # or else a job that is searching the same

        def add() -> int | None:
            nonlocal stored
            stored = self.jobs.add_unless_running(new, lambda other: self._may_wait(spec, other))
            return stored.id if (stored.token, stored.status) == (new.token, "queued") else None

        while not (answered := self.jobs.add_if_answered(new)):
            self._run_here(new, spec.workers, listener, add)
            if stored.token == new.token:
                break
            self._wait_for(stored.id, listener)
        return self.followed_job((answered or stored).id)

    def progress(self, job_id: int, with_levels: bool) -> Iterator[Progress]:
        with closing(Database(self.database.url, waits_briefly=True)) as database:
            yield from LocalClient(self.settings, database).poll(job_id, with_levels)

    def pause(self, job_id: int, message: str | None = None) -> Job:
        try:
            return self._change(job_id, ACTIVE, "paused", message)
        except DiskFullError:
            with self.database.using_the_reserve():
                return self._change(job_id, ACTIVE, "paused", message)

    def cancel(self, job_id: int) -> Job:
        try:
            job = self._change(job_id, ACTIVE + RESTING, "cancelled")
        except DiskFullError:
            with self._room_to_end(job_id):
                job = self._change(job_id, ACTIVE + RESTING, "cancelled")
        self.tidy()
        return job

    def delete(self, job_id: int) -> None:
        job_id = self.job(job_id).id
        try:
            self.jobs.delete(job_id)
        except DiskFullError:
            with self._room_to_end(job_id):
                self.jobs.delete_in_steps(job_id)
                self.database.compact()
        self.tidy()

    def resume(self, job_id: int, options: Mapping[str, Any], listener: Listener | None) -> Job:
        job = self.job(job_id)
        limits = {name: options[name] for name in LIMITS if name in options}

        def queue() -> int:
            if not self.jobs.queue_again(job.id, _RESUMABLE, limits):
                raise _refusal(self.job(job.id), "resumed")
            return job.id

        if job.status in ACTIVE and not limits:
            return job
        if job.service and job.status == "stopped":  # nobody would be there to see it stop again
            _refuse_a_passed_limit(job.record, limits)
        if not job.service and job.status in _RESUMABLE:
            with suppress(InUseError):
                self._run_here(job.record, options.get("workers"), listener, queue)
                return self.followed_job(job.id)
        queue()
        self.nudge_scheduler()
        return self.job(job.id)

    def batch(self, wait: bool) -> Batch:
        from plywave.client.batch import DatabaseBatch

        return DatabaseBatch(self, self.database, wait, self.nudge_scheduler)

    def _run_here(
        self,
        job: JobRecord,
        workers: int | None,
        listener: Listener | None,
        queue: Callable[[], int | None],
    ) -> None:
        from plywave.scheduler.run.embedded import run_on_own_engine

        create_home(self.settings)
        definition = job.spec.puzzle.definition
        if listener and job.spec.counts_every_position:
            count_ahead(from_definition(definition))
        folder, plugin = self.settings.scratch_folder, plugin_copies.for_an_engine(definition)
        census = census_for(job.spec.wish)
        if job.spec.mode == "generate" and not (census and census.is_quick):
            plugin = plugin_copies.in_processes(definition)
        run_on_own_engine(self.database, job, folder, workers, plugin, listener, queue)

    @contextmanager
    def _room_to_end(self, job_id: int) -> Iterator[None]:
        """Make room on a full disk to record a job's end, by freeing its states first."""
        job = self.job(job_id).record
        free_states(self.database, self.settings.scratch_folder, job.token)
        with self.database.using_the_reserve():
            yield
        if job.service:
            self.shrink_redis_log()

    def _has_service(self) -> bool:
        if self.has_scheduler():
            return True
        if redis := service_redis(self.settings):
            redis.address.check()  # a wrong URL is the likeliest reason that nobody leads
        return redis is not None

    def _may_wait(self, spec: JobSpec, duplicate: JobRecord) -> bool:
        # Only in this home can we tell a command that runs from one that was killed.
        is_in_this_home = (self.settings.scratch_folder / duplicate.token).is_dir()
        return is_in_this_home and not (spec.max_states or spec.time_limit)

    def _wait_for(self, job_id: int, listener: Listener | None) -> None:
        """Wait until another command's job no longer runs, for whatever reason."""
        if listener:
            listener(Progress("waiting", message=f"job {job_id} is searching the same puzzle"))
        while (job := self.record(job_id)) and job.status in ACTIVE:
            time.sleep(_POLL_SECONDS[1] / 2)
            self.tidy()

    def poll(self, job_id: int, with_levels: bool) -> Iterator[Progress]:
        level, next_cost, passes, began = NO_LEVEL, 0, 1, time.monotonic()
        shortest, longest = _POLL_SECONDS
        while True:
            try:
                job = self.job(job_id)
                if job.record.passes > passes:
                    level, next_cost, passes = NO_LEVEL, 0, job.record.passes
                # A job has fewer states than were reported while it recomputes.
                if with_levels and job.states > level.states and not job.answered_from:
                    for count in self.results.levels(job.id, next_cost):
                        shown, next_cost = level_json(level_of(job.stored, count)), count.cost + 1
                        yield (level := level_report(level, shown, job.progress))
                if job.status not in UNENDED:
                    return
                yield job.progress or waiting_report(job.brief_json())
                if not job.service:
                    self.tidy()
            except NoSuchJobError:
                return
            except DatabaseUnavailableError as error:
                yield Progress("waiting", message=str(error))
            time.sleep(min(max(shortest, (time.monotonic() - began) / 10), longest))

    def _change(
        self, job_id: int, was: tuple[str, ...], status: str, message: str | None = None
    ) -> Job:
        self.jobs.set_status(self.job(job_id).id, was, status, message=message)
        job = self.job(job_id)
        if job.status != status:
            raise _refusal(job, status)
        return job


def service_redis(settings: Settings) -> "ServiceRedis | None":
    if not (url := find_redis(settings)):
        return None
    from plywave.worker.cluster.roster import ServiceRedis

    return ServiceRedis(url, settings.redis_prefix)


def passed_limit(job: JobRecord, limits: Mapping[str, Any]) -> str | None:
    """The option that would stop a stopped job at once, if it were resumed with `limits`."""
    from plywave.scheduler.plan.limits import would_stop_again

    resumed, used = replace(job.spec, **limits), {"states": job.states, "time": job.seconds}
    return would_stop_again(job.spec, resumed, job.stopped_by, **used)


def _refuse_a_passed_limit(job: JobRecord, limits: Mapping[str, Any]) -> None:
    if option := passed_limit(job, limits):
        problem = f"job {job.id} would stop again at once; give a higher "
        raise InputError(Phrase(problem, option_named(option)))


def _refusal(job: Job, done_to_it: str) -> InputError:
    advice = "; pause it first to change a limit" if job.status in ACTIVE else ""
    return InputError(f"job {job.id} is {job.status}, so it cannot be {done_to_it}{advice}")
