"""Follow an exploration for a few seconds, with no job in SQL, to see how it goes."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from plywave.common.job_spec import JobSpec
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.engines.base import Engine
from plywave.scheduler.plan.context import PlanContext, Tuning
from plywave.scheduler.plan.instructions import Commit, Finish, Plan
from plywave.scheduler.plan.job_plan import first_checkpoint, plan
from plywave.scheduler.run.recorder import Recorder
from plywave.worker.protocol.sealing import seal

_TOKEN = "probe"
_TASK_WORDS, _TASK_SECONDS = 4_000_000, 0.2  # short tasks, since the end must wait for them


class Sample(NamedTuple):
    """The probe's figures after one level."""

    seconds: float
    states: int
    expanded: int
    peak_bytes: int  # of stored states, so far


class Probe(Recorder):
    """A recorder that takes a sample at each commit, and stores none of them."""

    def __init__(self, spec: JobSpec, puzzle: Puzzle[Any], engine: Engine, seconds: float) -> None:
        super().__init__(replace(spec, time_limit=seconds), _TOKEN, engine.store(_TOKEN))
        self.samples, self.is_done = [Sample(0, 1, 0, 0)], False
        workers = engine.capacity().workers
        self._context = PlanContext(spec, puzzle, _TOKEN, _tuning(puzzle), workers=lambda: workers)
        self._checkpoint = first_checkpoint(self._context)
        self._reported: set[str] = set()  # any other blob is an early task's, and is still needed

    @property
    def has_partitions(self) -> bool:
        return self._checkpoint.partitioning is not None

    def open(self) -> Plan[None]:
        self.store.open(seal(self._context.description()))
        return plan(self._context, self._checkpoint)

    def hand_in(self, blobs: set[str]) -> None:
        self._reported |= blobs

    def commit(self, commit: Commit) -> None:
        checkpoint, needed = self._checkpoint, self._checkpoint.blobs()
        peak = max(self.samples[-1].peak_bytes, sum(self.store.contents().values()))
        self.samples.append(
            Sample(self.clock.seconds, checkpoint.states, checkpoint.tally.expanded, peak)
        )
        self.store.delete(self._reported - needed)
        self._reported &= needed

    def finish(self, finish: Finish) -> None:
        self.commit(Commit())
        self.is_done = True


def _tuning(puzzle: Puzzle[Any]) -> Tuning:
    """Task sizes that keep a probe's tasks short. Plain Python is timed, since it may be slow."""
    if puzzle.effort == 1:
        return Tuning(_TASK_WORDS)
    began = time.perf_counter()
    list(puzzle.moves(puzzle.start))
    return Tuning(_TASK_WORDS, chunk_size=1 + int(_TASK_SECONDS / (time.perf_counter() - began)))
