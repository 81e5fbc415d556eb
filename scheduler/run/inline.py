"""Run a small job on the spot, with its states and its commits in memory."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from plywave.common.job_record import outcome
from plywave.common.job_spec import JobSpec
from plywave.db.jobs import NewJob
from plywave.db.results import GraphPage, LevelCount
from plywave.puzzles.errors import PuzzleError, TooManyError
from plywave.puzzles.model.levels import StandIn, is_a_level
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.engines.inline_engine import InlineEngine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.context import PlanContext, Tuning
from plywave.scheduler.plan.instructions import Commit, Finish, Plan
from plywave.scheduler.plan.job_plan import first_checkpoint, plan
from plywave.scheduler.run.driver import drive
from plywave.scheduler.run.recorder import Recorder
from plywave.scheduler.run.stand_ins import real_pages
from plywave.scheduler.run.watchdog import watchdog
from plywave.store.backends.base import Store
from plywave.store.backends.memory import MemoryStore
from plywave.worker.protocol.level_loop import UNLIMITED
from plywave.worker.tasks.context import Context

_MOST_STATES = 200_000
_MOST_SECONDS = 2.0
_BUSY_MACHINE = 4  # how many times slower than its CPU time a search may run
_LEAST_MEMORY = 2**24  # a job with a lower limit must have its states counted
_TUNING = Tuning(dense_states=UNLIMITED)  # partitions do not pay in a small job


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A level's positions are many objects and no garbage, and they are freed when it ends."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def run_if_small(
    job: NewJob,
    spec: JobSpec,
    puzzle: Puzzle[Any],
    seconds: float = _MOST_SECONDS,
    states: int | None = None,
) -> bool:
    """Run the job to its end in memory, and return whether that worked.

    A job that is large, meets a limit or fails is left as it was.
    """
    has_low_limit = (spec.memory or _LEAST_MEMORY) < _LEAST_MEMORY
    if not (puzzle.is_self_contained or is_a_level(puzzle)) or spec.seen == "set" or has_low_limit:
        return False
    users_limit = spec.time_limit or math.inf
    guard: AbstractContextManager[None] = nullcontext()
    seconds = min(users_limit, seconds)
    states = states or _MOST_STATES
    most_states = min(spec.max_states or states, states)
    spec, searched = replace(spec, max_states=most_states, time_limit=seconds), puzzle
    if is_a_level(puzzle):
        if spec.strategy not in ("auto", "bfs") or spec.symmetry or spec.all_starts:
            return False
        searched = puzzle.stand_in(states, seconds)
        # A stand-in counts CPU time. By the clock, its rules must only not hang.
        spec = replace(spec, time_limit=(longest := min(users_limit, _BUSY_MACHINE * seconds)))
        guard = watchdog(longest)
    # It has one attempt and a store of its own, so its names need nothing random.
    context = PlanContext(spec, searched, job.record.token, _TUNING, salt="", set_name="")
    store = MemoryStore()
    engine = InlineEngine(Context(context.description(), searched, searched.kernel(), store), store)
    found = NewJob(job.record)
    # As a stored job, it will say what went wrong.
    with suppress(TaskError, PuzzleError, TooManyError, TimeoutError), guard:
        drive(engine, _MemoryRecorder(found, context, store))
        # A file that its rules first read just now is not yet a part of the job.
        if found.record.status == "done" and not puzzle.new_files():
            vars(job).update(vars(found))
    return job.record.status == "done"


class _MemoryRecorder(Recorder):
    """Holds the commits, and changes the job only when it is done."""

    def __init__(self, job: NewJob, context: PlanContext, store: Store) -> None:
        super().__init__(context.spec, context.token, store)
        self._job, self._context, self._checkpoint = job, context, first_checkpoint(context)
        self._levels: list[LevelCount] = []
        self._counts: dict[int, int] = {}
        self._pages: list[GraphPage] = []

    def open(self) -> Plan[None]:
        return plan(self._context, self._checkpoint)

    def commit(self, commit: Commit) -> None:
        if commit.levels and not commit.levels[0].cost:  # a new pass
            self._levels.clear()
        self._levels += (LevelCount(one.cost, one.size, one.partial) for one in commit.levels)
        self._counts |= commit.counts

    def add_pages(self, pages: Sequence[GraphPage]) -> None:
        self._pages += pages

    def finish(self, finish: Finish) -> None:
        job, puzzle = self._job, self._context.puzzle
        if isinstance(puzzle, StandIn):
            self._pages = real_pages(puzzle, self._pages)
        job.levels, job.counts, job.pages = self._levels, self._counts, self._pages
        job.distances = finish.distances
        job.record = replace(
            job.record,
            **self._checkpoint.columns(),
            **outcome(finish.goal_positions, job.counts),
            status="done",
            message=finish.reason,
            pages=len(self._pages),
            seconds=self.clock.seconds,
            finished_at=datetime.now(UTC),
        )
