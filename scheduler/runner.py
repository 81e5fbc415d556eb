"""Carry out a job's plan: send its tasks to an engine and commit their results to SQL."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import msgspec

from plywave.db.connection import DatabaseError
from plywave.db.database import Database, GraphPage
from plywave.db.models import JobRow
from plywave.puzzles.protocol import Puzzle
from plywave.scheduler import instructions as do
from plywave.scheduler.brief import Brief, SeenChoice, Tuning
from plywave.scheduler.engine import Engine, EngineError
from plywave.scheduler.ledger import Ledger, TaskError
from plywave.scheduler.plan import plan
from plywave.scheduler.progress import Progress
from plywave.store.backend import StoreError
from plywave.store.index import Run
from plywave.worker.messages import Compiling, Mode, Report, Search, Task

_POLL_SECONDS = 0.25
_TASKS_A_WORKER = 2  # one at work and one queued
_PAGES_A_TRANSACTION = 256


class Runner:
    def __init__(
        self,
        job: JobRow,
        puzzle: Puzzle[Any],
        engine: Engine,
        database: Database,
        on_progress: Callable[[Progress], None] | None = None,
        tuning: Tuning | None = None,
    ) -> None:
        self._job, self._engine, self._database = job, engine, database
        self._on_progress = on_progress
        self._brief = _brief(job, puzzle, engine, tuning or Tuning())
        self._store = engine.store(job.token)
        self._blobs: set[str] = set()
        self._last_commit = time.perf_counter()
        self._progress = Progress()
        self._told_of_compiling = False

    def run(self) -> None:
        """Store the job and run it. However this ends, the job is not left running."""
        job, brief = self._job, self._brief
        job.status, job.engine = "running", self._engine.name
        job.seen = brief.first_encoding
        page_size = min(brief.tuning.page_size, brief.chunk_size)
        search = Search(job.puzzle, brief.mode, job.budget, brief.chunk_size, page_size)
        try:
            self._database.add_job(job)
            self._store.create(msgspec.json.encode(search))
            for instruction in plan(brief):
                self._carry_out(instruction)
        except (EngineError, StoreError, TaskError) as error:
            self._end("failed", str(error))
        except BaseException as error:
            with suppress(DatabaseError):
                if isinstance(error, KeyboardInterrupt | SystemExit):
                    self._end("cancelled", "interrupted")
                else:
                    self._end("failed", f"{type(error).__name__}: {error}")
            raise

    def _carry_out(self, instruction: do.Instruction) -> None:
        match instruction:
            case do.Dispatch(tasks):
                instruction.reports = self._dispatch(tasks)
                self._blobs.update(task.name for task in tasks)
            case do.CommitLevels(levels, seen):
                sizes = {level.cost: level.size for level in levels}
                self._database.commit_levels(self._job.id, sizes, seen)
                self._tell_of_levels(sizes)
            case do.CommitLayers(layers):
                self._copy_to_sql(layers)
                if layers:
                    self._tell(replace(self._progress, phase="counting", cost=max(layers)))
            case do.KeepOnly(blobs):
                self._store.delete(self._blobs - blobs)
                self._blobs &= blobs
            case do.DropSeenSet():
                self._store.seen_set.drop()
            case do.Stop(reason):
                self._end("stopped", reason)
            case do.Finish(None):
                self._end("done")
            case do.Finish(dict(counts), goal_positions):
                self._end(
                    "done",
                    counts=counts,
                    solved=bool(counts),
                    cost=min(counts, default=None),
                    goal_positions=goal_positions,
                    solution_count=sum(counts.values()),
                )

    def _dispatch(self, tasks: Sequence[Task]) -> list[Report]:
        engine = self._engine
        ledger = Ledger(tasks, _TASKS_A_WORKER * engine.workers, engine.lease_seconds)
        now = time.monotonic()
        while not ledger.finished:
            for task in ledger.due(now):
                engine.send(task)
            # Leases are judged by the time before listening, so a pause of ours blames no worker.
            now = time.monotonic()
            for event in engine.receive(_POLL_SECONDS):
                ledger.note(event, time.monotonic())
                if isinstance(event, Compiling) and not self._told_of_compiling:
                    self._told_of_compiling = True
                    self._tell(replace(self._progress, phase="compiling"))
        return ledger.reports

    def _copy_to_sql(self, layers: dict[int, list[Run]]) -> None:
        pages = [
            (remaining, key, run.pages(number, number + 1))
            for remaining, runs in layers.items()
            for run in runs
            for number, key in enumerate(run.first_keys)
        ]
        for start in range(0, len(pages), _PAGES_A_TRANSACTION):
            remainders, keys, pieces = zip(
                *pages[start : start + _PAGES_A_TRANSACTION], strict=True
            )
            batch = list(map(GraphPage, remainders, keys, self._store.read(pieces)))
            self._database.add_graph_pages(self._job.id, batch)

    def _tell_of_levels(self, sizes: dict[int, int]) -> None:
        began, self._last_commit = self._last_commit, time.perf_counter()
        rate = sum(sizes.values()) / (self._last_commit - began)
        for cost, size in sizes.items():
            last = self._progress
            self._tell(Progress("searching", cost, last.new_states, size, last.states + size, rate))

    def _tell(self, progress: Progress) -> None:
        self._progress = progress
        if self._on_progress:
            self._on_progress(self._progress)

    def _end(
        self,
        status: str,
        message: str | None = None,
        counts: dict[int, int] | None = None,
        **result: object,
    ) -> None:
        # States go first: on a full disk, that makes room for the record.
        with suppress(StoreError):
            self._store.destroy()
        self._database.finish(self._job.id, counts or {}, status=status, message=message, **result)


def _brief(job: JobRow, puzzle: Puzzle[Any], engine: Engine, tuning: Tuning) -> Brief:
    merge_size = max(1, tuning.task_words // puzzle.words)
    return Brief(
        job=job.token,
        mode=cast(Mode, job.mode),
        budget=job.budget,
        max_states=job.max_states,
        seen=cast(SeenChoice, job.seen) if engine.has_seen_set else "packed",
        lookback=puzzle.lookback,
        chunk_size=tuning.chunk_size or max(1, merge_size // max(1, puzzle.max_moves)),
        merge_size=merge_size,
        workers=engine.workers,
        tuning=tuning,
    )
