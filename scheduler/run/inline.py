"""Run a small job on the spot, with no queue, store or commit between its tasks."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from plywave.common.job_record import outcome
from plywave.common.job_spec import JobSpec
from plywave.db.jobs import NewJob
from plywave.db.results import GraphPage, LevelCount
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.checkpoint import Checkpoint
from plywave.scheduler.plan.context import PlanContext, Tuning
from plywave.scheduler.plan.instructions import Commit, Dispatch, Finish, Stop
from plywave.scheduler.plan.job_plan import first_checkpoint, plan
from plywave.scheduler.run.interpreter import Interpreter
from plywave.store.backends.memory import MemoryStore
from plywave.worker.protocol.level_loop import UNLIMITED
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.execution import report_on

_MOST_STATES = 200_000
_MOST_SECONDS = 2.0
_LEAST_MEMORY = 2**24  # a job with a lower limit must be watched
_TUNING = Tuning(dense_states=UNLIMITED)  # partitions do not pay in a small job


def run_if_small(job: NewJob, spec: JobSpec, puzzle: Puzzle[Any]) -> bool:
    """Make the job done; or leave it and return False, if it needs an engine or meets a limit."""
    has_low_limit = (spec.memory or _LEAST_MEMORY) < _LEAST_MEMORY
    if puzzle.kind == "python" or spec.seen == "set" or has_low_limit:
        return False
    deadline = time.monotonic() + min(spec.time_limit or _MOST_SECONDS, _MOST_SECONDS)
    spec = replace(spec, max_states=min(spec.max_states or _MOST_STATES, _MOST_STATES))
    context, store = PlanContext(spec, puzzle, job.record.token, _TUNING), MemoryStore()
    worker = Context(context.description(), puzzle, puzzle.kernel(), store)
    checkpoint = first_checkpoint(context)
    interpreter = Interpreter(plan(context, checkpoint), store, _InMemory(job, checkpoint))
    while time.monotonic() <= deadline:
        instruction = interpreter.step()
        if isinstance(instruction, Dispatch):
            interpreter.hand_in([report_on(task, worker)[0] for task in instruction.tasks])
        elif isinstance(instruction, Finish | Stop):
            break
    return job.record.status == "done"


class _InMemory:
    """A recorder that changes the job only when it is done."""

    def __init__(self, job: NewJob, checkpoint: Checkpoint) -> None:
        self._job, self._checkpoint, self._began = job, checkpoint, time.monotonic()
        self._levels: list[LevelCount] = []
        self._counts: dict[int, int] = {}
        self._pages: list[GraphPage] = []

    def commit(self, commit: Commit) -> None:
        if commit.levels and not commit.levels[0].cost:  # a new pass
            self._levels.clear()
        self._levels += (LevelCount(one.cost, one.size, one.partial) for one in commit.levels)
        self._counts |= commit.counts

    def add_pages(self, pages: Sequence[GraphPage]) -> None:
        self._pages += pages

    def finish(self, finish: Finish) -> None:
        job = self._job
        job.levels, job.counts, job.pages = self._levels, self._counts, self._pages
        job.distances = finish.distances
        job.record = replace(
            job.record,
            **self._checkpoint.columns(),
            **outcome(finish.goal_positions, job.counts),
            status="done",
            message=finish.reason,
            pages=finish.pages,
            seconds=time.monotonic() - self._began,
            finished_at=datetime.now(UTC),
        )

    def stop(self, stop: Stop) -> None:
        pass
