"""What the API, the command line and the web server can ask of a database or a server."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import InputError, NoSuchJobError, PlywaveError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import JobSpec
from plywave.common.progress import Listener, Progress, paused_message
from plywave.common.status import ACTIVE
from plywave.db.listing import JobFilter
from plywave.db.results import ResultReader
from plywave.home.plugin_copies import refuse_functions
from plywave.jobs.job import Job
from plywave.jobs.submission import Submission
from plywave.worker.protocol.status import Worker

NO_LEVEL = Progress("searching")
_NO_SCHEDULER = (
    "no scheduler is running; start the service with 'plywave up', "
    "or with 'plywave scheduler' and 'plywave worker'"
)
JOBS_A_PAGE = 250  # their ids fit an address that any proxy takes


class Client(ABC):
    results: ResultReader

    @abstractmethod
    def record(self, job_id: int) -> JobRecord | None: ...

    @abstractmethod
    def ids(self, wanted: JobFilter) -> Sequence[int]: ...

    @abstractmethod
    def records(self, ids: Sequence[int]) -> Sequence[JobRecord]:
        """The records of those of these jobs that still exist, in any order."""

    @abstractmethod
    def has_scheduler(self) -> bool: ...

    @abstractmethod
    def workers(self) -> list[Worker]: ...

    @abstractmethod
    def submit(self, spec: JobSpec) -> Job:
        """Queue a job for the service."""

    @abstractmethod
    def progress(self, job_id: int, with_levels: bool) -> Iterator[Progress]:
        """A job's progress until it ends or is deleted, through pauses and outages."""

    @abstractmethod
    def pause(self, job_id: int, message: str | None = None) -> Job: ...

    @abstractmethod
    def resume(self, job_id: int, options: Mapping[str, Any], listener: Listener | None) -> Job:
        """Go on with a job. `options` may hold new limits, and the number of workers."""

    @abstractmethod
    def cancel(self, job_id: int) -> Job: ...

    @abstractmethod
    def delete(self, job_id: int) -> None: ...

    def tidy(self) -> None:  # noqa: B027
        """Mark the jobs of commands that were killed as paused, if this client can tell."""

    def job(self, job_id: int) -> Job:
        record = self.record(check_whole("a job id", job_id, 0, MAX_NUMBER))
        if record is None:
            raise NoSuchJobError(f"there is no job {job_id}", advice="'plywave jobs' lists them")
        return self.jobs_of([record])[0]

    def matching(self, wanted: JobFilter) -> Iterator[Job]:
        """The jobs that match now. They are fetched a page at a time, so any number fits."""
        return chain.from_iterable(map(self.jobs_with, self.pages_of_ids(wanted)))

    def pages_of_ids(self, wanted: JobFilter) -> Iterator[Sequence[int]]:
        ids = self.ids(wanted)
        return (ids[at : at + JOBS_A_PAGE] for at in range(0, len(ids), JOBS_A_PAGE))

    def jobs_with(self, ids: Sequence[int]) -> Iterator[Job]:
        found = {record.id: record for record in self.records(ids)}
        jobs = self.jobs_of([found[job_id] for job_id in reversed(ids) if job_id in found])
        while jobs:  # a job holds on to the pages that it has read
            yield jobs.pop()

    def jobs_of(self, records: Sequence[JobRecord], trouble: str | None = None) -> list[Job]:
        """A Job for each record.

        If a job waits for an absent scheduler, its message says so, after any `trouble` that may be
        why.
        """
        if any(map(_needs_scheduler, records)) and not self.has_scheduler():
            why = f"{trouble.rstrip('.')}; {_NO_SCHEDULER}" if trouble else _NO_SCHEDULER
            records = [
                replace(one, message=why, progress=None) if _needs_scheduler(one) else one
                for one in records
            ]
        return [Job(record, self.results) for record in records]

    def solve(self, submission: Submission, listener: Listener | None) -> Job:
        """Like `search`, for a client that can spare a small job its engine."""
        return self.search(submission.spec, listener)

    def search(self, spec: JobSpec, listener: Listener | None) -> Job:
        """Have the job run, and return it once it has ended. Ctrl-C pauses it."""
        job = self.submit(spec)
        try:
            return job if job.status == "done" else self.watch(job.id, listener)
        except KeyboardInterrupt:
            with suppress(PlywaveError):
                self.pause(job.id, "interrupted")
            raise

    def watch(self, job_id: int, listener: Listener | None) -> Job:
        for progress, _ in groupby(self.progress(job_id, with_levels=bool(listener))):
            if listener:
                listener(progress)
        return self.followed_job(job_id)

    def followed_job(self, job_id: int) -> Job:
        """Fetch a job that this command has followed. Its deletion is then no InputError."""
        try:
            return self.job(job_id)
        except NoSuchJobError:
            raise PlywaveError(f"job {job_id} was deleted") from None

    def batch(self, wait: bool) -> "Batch":
        return Batch(self, wait)


class Batch:
    """Jobs that are run one after another, or without `wait` queued for the service."""

    def __init__(self, client: Client, wait: bool) -> None:
        self.client, self.wait = client, wait
        self.jobs: list[Job] = []  # in the order in which they were added, once flushed

    def add(self, submission: Submission, place: str, listener: Listener | None = None) -> None:
        spec, client = submission.spec, self.client
        self.jobs.append(client.search(spec, listener) if self.wait else client.submit(spec))

    def flush(self) -> None:
        """Store any jobs that were held back."""


def _needs_scheduler(job: JobRecord) -> bool:
    return job.service and job.status in ACTIVE


def for_the_service(spec: JobSpec) -> JobSpec:
    if spec.engine == "local":
        raise InputError("a service's engine is celery; the local one needs no service or server")
    refuse_functions(spec.puzzle.definition)
    return replace(spec, engine="celery")


def waiting_report(job: Mapping[str, Any]) -> Progress:
    """The Progress of a job that is not running, from the job's JSON."""
    reason = paused_message(job["id"]) if job["status"] == "paused" else job["message"] or "queued"
    return Progress("waiting", states=job["states"], message=reason)


def level_report(last: Progress, level: Mapping[str, Any], now: Progress | None) -> Progress:
    """The Progress for a stored level, from its JSON. `last` is that for the level before."""
    now, size, states = now or Progress(), level["states"], last.states + level["states"]
    rate = now.rate if states == now.states else 0.0  # it is known for the newest only
    figures = {"cost": level["cost"], "frontier": last.new_states, "new_states": size}
    figures |= {"states": states, "partial": level.get("partial", False)}
    return replace(now, phase="searching", rate=rate, **figures)
