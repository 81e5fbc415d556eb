"""The recorder of a stored job. Its commits go to SQL, so it can go on after any fault."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from plywave.common.costs import in_units
from plywave.common.progress import Progress
from plywave.db.errors import DatabaseUnavailableError, UnstorableTextError
from plywave.db.ownership import Ownership
from plywave.db.results import GraphPage
from plywave.scheduler.engines.base import Capacity, Engine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.plan.instructions import Commit, Dispatch, Finish, Plan, Stop
from plywave.scheduler.plan.job_plan import least_cost_of
from plywave.scheduler.run.attempt import Attempt
from plywave.scheduler.run.board_meter import BoardMeter
from plywave.scheduler.run.ledger import Ledger
from plywave.scheduler.run.meter import Meter
from plywave.scheduler.run.recorder import Recorder
from plywave.scheduler.run.recovery import Recovery
from plywave.store.errors import StoreError, UnavailableError
from plywave.worker.protocol.events import Compiling, Done, Event

log = logging.getLogger(__name__)


class SqlRecorder(Recorder):
    def __init__(
        self,
        ownership: Ownership,
        engine: Engine,
        tuning: Tuning | None = None,
        tell: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        job = ownership.record
        super().__init__(job.spec, job.token, engine.store(job.token), job.id, job.seconds)
        self.ownership, self._uses_redis = ownership, engine.uses_redis
        self._tuning, self._tell = tuning or Tuning(), tell
        self._meter = BoardMeter(job) if job.spec.wish else Meter(job.spec, job.states)
        self._recovery = Recovery(job.passes, job.states)
        self._attempt: Attempt | None = None
        self._ledger: Ledger | None = None
        self._unwritten_commit: Callable[[], None] | None = None
        self._log(logging.INFO, "job started")

    @property
    def progress(self) -> Progress:
        return self._in_context(self._meter.current(self.clock.compiling))

    def status_columns(self) -> dict[str, Any]:
        progress, seconds = self.progress, self.clock.seconds
        return {"progress": progress.to_json(), "seconds": seconds, "message": progress.message}

    def load(self) -> None:
        self._ledger = None
        self._attempt = attempt = Attempt(
            self.ownership, self.store, self._tuning, self._uses_redis, self._recovery
        )
        self._meter.start(attempt.checkpoint, attempt.context.puzzle, self.clock.seconds)
        attempt.prepare(Commit())(self.status_columns())

    def open(self) -> Plan[None]:
        assert self._attempt
        meter = self._meter
        room = min(meter.memory_limit, meter.capacity.job_bytes)
        return self._attempt.open(room, meter.capacity.set_bytes, lambda: meter.capacity.workers)

    def close(self) -> None:
        self._unwritten_commit = self._ledger = None
        self._meter.close()

    def dispatch(self, dispatch: Dispatch, ledger: Ledger) -> None:
        self._ledger = ledger
        self._meter.begin_round(dispatch, ledger.done)

    def hand_in(self, blobs: set[str]) -> None:
        assert self._attempt
        self._attempt.reported |= blobs

    def commit(self, commit: Commit) -> None:
        assert self._attempt
        self.flush()
        write = self._attempt.prepare(commit)
        self._recovery.note_commit(self._attempt.checkpoint)
        reports, columns = self._meter.add_levels(commit.levels), self.status_columns()
        facts = {"cost": self.progress.cost, "states": self._attempt.checkpoint.states}

        def write_and_tell() -> None:
            write(columns)
            self._log(logging.INFO, "committed", **facts)
            for progress in reports:
                self._tell(self._in_context(progress))

        self._unwritten_commit = write_and_tell

    @property
    def must_flush(self) -> bool:
        return self._unwritten_commit is not None

    def flush(self) -> None:
        write, self._unwritten_commit = self._unwritten_commit, None
        try:
            if write:
                write()
        except (UnavailableError, DatabaseUnavailableError):
            self._unwritten_commit = write
            raise

    def add_pages(self, pages: Sequence[GraphPage]) -> None:
        self.flush()
        self.ownership.add_graph_pages(pages)

    def finish(self, finish: Finish) -> None:
        assert self._attempt
        self.flush()
        columns = self._attempt.columns()
        columns |= {"message": finish.reason, "pages": finish.pages, "seconds": self.clock.seconds}
        self.ownership.finish(finish.goal_positions, finish.distances, **columns)
        self._free("job done")

    def stop(self, stop: Stop) -> None:
        assert self._attempt
        self.flush()
        reason, least = stop.reason, least_cost_of(self._attempt.checkpoint)
        if least is not None:
            reason += f"; no solution costs less than {in_units(least, self.spec.puzzle.decimals)}"
        columns = {"message": reason, "stopped_by": stop.limit, "seconds": self.clock.seconds}
        self._attempt.stop(spares_tasks=stop.limit == "time", **columns)
        self._log(logging.INFO, "job stopped", cause=stop.reason)

    def hear(self, event: Event) -> None:
        assert self._attempt
        assert self._ledger
        if isinstance(event, Done):
            self._attempt.add_files(event.report.files)
            self._attempt.blob_bytes += event.blob_bytes
            self._meter.count_tasks(self._ledger.done, event.report.visited)
        if isinstance(event, Done | Compiling):
            self._tell(self.progress)

    def observe(self, capacity: Capacity, now: float) -> None:
        obstacle_before = self._meter.capacity.obstacle
        self._meter.observe(capacity, now)
        if capacity.obstacle != obstacle_before:
            self._tell(self.progress)

    def recover(self, cause: str) -> None:
        recovery, self._ledger = self._recovery, None
        # A damaged set shows only in its size, perhaps a level after it has misled a merge.
        if not recovery.note_loss(cause, is_in_doubt=self.uses_set):
            raise TaskError(f"{cause}, {recovery.losses} times without progress")
        self._log(logging.WARNING, "states were lost", cause=cause, from_the_start=recovery.afresh)

    def start_over(self) -> None:
        self._recovery.afresh = True

    @property
    def not_before(self) -> float:
        return self._recovery.not_before

    def fail(self, cause: str) -> None:
        try:
            self.ownership.end("failed", message=cause, seconds=self.clock.seconds)
        except UnstorableTextError:
            self.ownership.end("failed", message=ascii(cause)[1:-1], seconds=self.clock.seconds)
        self._free("job failed", cause=cause)

    @property
    def memory(self) -> int:
        return self._attempt.memory if self._attempt else 0

    @property
    def memory_limit(self) -> int:
        return self._meter.memory_limit

    @property
    def uses_set(self) -> bool:
        return bool(self._attempt and self._attempt.uses_set)

    def _free(self, event: str, **facts: object) -> None:
        self._log(logging.INFO, event, seconds=round(self.clock.seconds, 3), **facts)
        with suppress(StoreError):  # garbage collection frees what is left
            self.store.destroy()

    def _in_context(self, progress: Progress) -> Progress:
        meter = self._meter
        return replace(
            progress,
            memory=self.memory,
            memory_limit=meter.memory_limit,
            workers=meter.capacity.workers,
            waiting_for=meter.waiting_for(),
            chunks_in_flight=self._ledger.in_flight if self._ledger else 0,
            message=meter.capacity.obstacle or self._recovery.message,
        )

    def _log(self, severity: int, event: str, **facts: object) -> None:
        log.log(severity, event, extra={"job": self.job_id, **facts})


def progress_of(recorders: Iterable[Recorder]) -> dict[Ownership, dict[str, Any]]:
    """The progress to write to the row of each stored job among these recorders."""
    return {
        one.ownership: one.status_columns() for one in recorders if isinstance(one, SqlRecorder)
    }
