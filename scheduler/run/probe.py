"""Follow an exploration for a few seconds, with no job in SQL, to see how it goes."""

import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from plywave.common.job_spec import JobSpec
from plywave.db.results import GraphPage
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.engines.base import Engine
from plywave.scheduler.plan.context import PlanContext, Tuning
from plywave.scheduler.plan.instructions import Commit, Dispatch, Finish, Stop
from plywave.scheduler.plan.job_plan import first_checkpoint, plan
from plywave.scheduler.run.interpreter import Interpreter
from plywave.scheduler.run.ledger import Ledger
from plywave.worker.protocol.events import Compiling
from plywave.worker.protocol.sealing import seal

_TOKEN = "probe"
_POLL_SECONDS = 0.02
_TASK_WORDS, _TASK_SECONDS = 4_000_000, 0.2  # short tasks, since the end must wait for them


class Sample(NamedTuple):
    """How things stood after a level."""

    seconds: float
    states: int
    expanded: int
    peak_bytes: int  # of stored states, so far


class Probe:
    """It is the recorder of its interpreter."""

    def __init__(self, spec: JobSpec, puzzle: Puzzle[Any], engine: Engine) -> None:
        self.samples, self.is_done = [Sample(0, 1, 0, 0)], False
        self._engine, self._store = engine, engine.store(_TOKEN)
        self._workers = engine.capacity().workers
        self._context = PlanContext(
            spec, puzzle, _TOKEN, _tuning(puzzle), workers=lambda: self._workers
        )
        self._checkpoint = first_checkpoint(self._context)
        self._compiling: set[str] = set()
        self._seconds, self._noted_at = 0.0, time.monotonic()

    @property
    def has_partitions(self) -> bool:
        return self._checkpoint.partitioning is not None

    def run(self, seconds: float) -> None:
        """The time that kernels take to compile is not counted: later jobs skip that."""
        self._store.open(seal(self._context.description()))
        interpreter = Interpreter(plan(self._context, self._checkpoint), self._store, self)
        ledger = Ledger(math.inf)
        while not self.is_done and self._clock() < seconds:
            if isinstance(dispatch := interpreter.step(), Dispatch):
                ledger.begin(dispatch)
                while ledger.is_waiting and self._clock() < seconds:
                    self._work(ledger)
                if not ledger.is_waiting:
                    interpreter.hand_in(ledger.reports)

    def commit(self, commit: Commit) -> None:
        checkpoint, held = self._checkpoint, self._store.contents()
        peak = max(self.samples[-1].peak_bytes, sum(held.values()))
        self.samples.append(
            Sample(self._clock(), checkpoint.states, checkpoint.tally.expanded, peak)
        )
        self._store.delete(held.keys() - checkpoint.blobs())

    def add_pages(self, pages: Sequence[GraphPage]) -> None:
        """An exploration has none."""

    def finish(self, finish: Finish) -> None:
        self.commit(Commit())
        self.is_done = True

    def stop(self, stop: Stop) -> None:
        raise AssertionError("a probe has no limits")

    def _work(self, ledger: Ledger) -> None:
        while ledger.has_task_to_send and ledger.in_flight < self._workers:
            self._engine.send(ledger.take(0), 0)
        for event in self._engine.receive(_POLL_SECONDS):
            ledger.note(event, 0)
            if isinstance(event, Compiling):
                self._clock()
                (self._compiling.add if event.what else self._compiling.discard)(event.task)
        self._compiling.intersection_update(ledger.open_tasks)

    def _clock(self) -> float:
        now = time.monotonic()
        self._seconds += 0 if self._compiling else now - self._noted_at
        self._noted_at = now
        return self._seconds


def _tuning(puzzle: Puzzle[Any]) -> Tuning:
    """Rules in plain Python may take any time, so theirs is measured."""
    if puzzle.effort == 1:
        return Tuning(_TASK_WORDS)
    began = time.perf_counter()
    list(puzzle.moves(puzzle.start))
    return Tuning(_TASK_WORDS, chunk_size=1 + int(_TASK_SECONDS / (time.perf_counter() - began)))
