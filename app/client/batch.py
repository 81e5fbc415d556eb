"""A batch on a database: small jobs are run on the spot, and stored many to a transaction."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plywave.client.base import Batch, Client, for_the_service
from plywave.common.errors import InputError
from plywave.common.job_record import JobRecord
from plywave.common.progress import Listener
from plywave.db.database import Database
from plywave.db.jobs import Jobs, NewJob, why_unstorable
from plywave.jobs.submission import Submission
from plywave.puzzles.errors import placed
from plywave.puzzles.model.levels import is_a_level
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.run.inline import run_if_small

_FLUSH_SECONDS = 0.5
_SECONDS_TO_SPARE = 0.5  # of someone who submits a level, and expects to go on at once


def solved_at_once(queued: JobRecord, puzzle: Puzzle[Any]) -> NewJob | None:
    """A small level that is meant for the service, as a job that is done and needs none."""
    job = NewJob(JobRecord.queued(replace(queued.spec, engine="local"), queued.token))
    is_done = is_a_level(puzzle) and run_if_small(job, job.record.spec, puzzle, _SECONDS_TO_SPARE)
    return job if is_done else None


class DatabaseBatch(Batch):
    def __init__(
        self, client: Client, database: Database, wait: bool, nudge_scheduler: Callable[[], object]
    ) -> None:
        super().__init__(client, wait)
        self._database, self._table, self._tokens = database, Jobs(database), database.new_tokens()
        self._nudge_scheduler = nudge_scheduler
        self._held: list[tuple[NewJob, Puzzle[Any]]] = []
        self._flushed_at = time.monotonic()

    def add(self, submission: Submission, place: str, listener: Listener | None = None) -> None:
        spec, puzzle = submission
        spec = replace(spec, engine="local") if self.wait else for_the_service(spec)
        job = NewJob(JobRecord.queued(spec, next(self._tokens), service=not self.wait))
        if why := why_unstorable(self._database, spec):
            raise InputError(placed(place, why))
        must_search = self.wait and not self._table.has_answer(spec)
        if not self.wait and submission.spec.engine != "celery":
            job = solved_at_once(job.record, puzzle) or job
        elif must_search and not run_if_small(job, spec, puzzle):
            self.flush()
            super().add(submission, place, listener)
            return
        self._held.append((job, puzzle))
        if time.monotonic() > self._flushed_at + _FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        held, self._held, self._flushed_at = self._held, [], time.monotonic()
        if not held:
            return
        jobs = self.client.jobs_of(self._table.add([new for new, _ in held]))
        for (_, puzzle), job in zip(held, jobs, strict=True):
            job.stored.puzzle = puzzle  # or it would be built again
            if self.wait and job.status == "queued":  # its stored answer was just deleted
                job = self.client.resume(self.client.pause(job.id).id, {}, None)
            self.jobs.append(job)
        if not self.wait:
            self._nudge_scheduler()
