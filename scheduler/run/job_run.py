"""One job under way, a step at a time, through whatever goes wrong."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any

from plywave.common.progress import Progress
from plywave.common.status import Limit
from plywave.common.units import size_in_words, time_in_words
from plywave.common.wording import on_one_line
from plywave.db.claim import Claim
from plywave.db.errors import DatabaseUnavailableError, SupersededError, UnstorableTextError
from plywave.db.results import GraphPage
from plywave.scheduler.engines.base import Capacity, Engine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.plan.instructions import Commit, Dispatch, Finish, Stop
from plywave.scheduler.run.attempt import Attempt
from plywave.scheduler.run.fair_share import Account
from plywave.scheduler.run.interpreter import Interpreter
from plywave.scheduler.run.ledger import Ledger
from plywave.scheduler.run.meter import Meter
from plywave.scheduler.run.recovery import Recovery
from plywave.scheduler.run.work_clock import WorkClock
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.worker.protocol.events import Alive, Compiling, Done, Event, Failed

log = logging.getLogger(__name__)


class State(Enum):
    STARTING = auto()  # it must load its checkpoint, for a new attempt
    READY = auto()  # it waits for workers, and for room in the store
    PLANNING = auto()  # the interpreter is at an instruction that needs no worker
    WORKING = auto()  # tasks are out
    STOPPING = auto()  # it has passed a limit, which is not yet stored
    FAILING = auto()  # it has failed, which is not yet stored
    ENDED = auto()  # or it is no longer ours


_SETBACKS = {State.STARTING, State.STOPPING, State.FAILING, State.ENDED}
TRANSITIONS = {
    State.STARTING: {State.READY, *_SETBACKS},
    State.READY: {State.PLANNING, *_SETBACKS},
    State.PLANNING: {State.WORKING, *_SETBACKS},
    State.WORKING: {State.PLANNING, *_SETBACKS},
    State.STOPPING: _SETBACKS,
    State.FAILING: {State.ENDED},
    State.ENDED: {State.ENDED},
}


class JobRun:
    """A step that meets an unavailable store or database raises, and is taken again next time."""

    def __init__(
        self,
        claim: Claim,
        engine: Engine,
        account: Account,
        tuning: Tuning,
        tell: Callable[[Progress], None],
    ) -> None:
        self.claim, self.account, self.state = claim, account, State.STARTING
        self.ledger = Ledger(engine.lease_seconds)
        self._engine, self._store = engine, engine.store(claim.token)
        self._tuning, self._tell = tuning, tell
        self._meter = Meter(claim.spec, claim.record.states)
        self._clock = WorkClock(claim.record.seconds, time.monotonic())
        self._recovery = Recovery(claim.record.passes, claim.record.states)
        self._attempt: Attempt | None = None
        self._interpreter: Interpreter | None = None
        self._unstored_commit: Callable[[], None] | None = None
        self._store_the_end: Callable[[], None] = lambda: None  # if STOPPING or FAILING
        self._giving_way_to: JobRun | None = None

    @property
    def has_ended(self) -> bool:
        return self.state is State.ENDED

    @property
    def memory(self) -> int:
        return self._attempt.memory if self._attempt else 0

    @property
    def uses_set(self) -> bool:
        return bool(self._attempt and self._attempt.uses_set)

    @property
    def progress(self) -> Progress:
        return self._in_context(self._meter.current())

    def status_columns(self) -> dict[str, Any]:
        progress, seconds = self.progress, self._clock.seconds
        return {"progress": progress.to_json(), "seconds": seconds, "message": progress.message}

    def stored_bytes(self) -> int:
        """Like `memory`, but with the blobs whose reports a full Redis has refused."""
        if not self.memory or self.uses_set:
            return self.memory
        return sum(self._store.contents().values())

    def observe(self, capacity: Capacity, now: float) -> None:
        if (other := self._giving_way_to) and not other.has_ended:
            capacity = capacity._replace(obstacle=f"Redis is full; job {other.claim.id} goes first")
        obstacle_before = self._meter.capacity.obstacle
        self._meter.observe(capacity, now)
        if capacity.obstacle != obstacle_before:
            self._tell(self.progress)

    def give_way_to(self, other: "JobRun") -> None:
        """Free this job's states, and start over when the other has ended."""
        if State.STARTING in TRANSITIONS[self.state]:
            self._log(logging.WARNING, "job gives way", to=other.claim.id)
            self._giving_way_to, self._recovery.afresh = other, True
            self._enter(State.STARTING)

    def request_stop(self, stop: Stop) -> None:
        if State.STOPPING in TRANSITIONS[self.state]:
            self._store_the_end = partial(self.stop, stop)
            self._enter(State.STOPPING)

    def drop(self) -> None:
        """Let go of a job that was paused, cancelled or taken over."""
        self._enter(State.ENDED)

    def note(self, event: Event, now: float) -> None:
        with self._handling_faults():
            if not (self._attempt and self.ledger.note(event, now)):
                return
            if isinstance(event, Alive | Done | Failed):
                # Compiling is free, since it serves later jobs too.
                self._clock.hear(event, now, is_free=bool(self._meter.compiling))
            if isinstance(event, Done):
                self._attempt.add_files(event.report.files)
                self._attempt.blob_bytes += event.blob_bytes
                self._meter.update(chunks_done=self.ledger.done)
                self.account.task_seconds = event.seconds
            if isinstance(event, Done | Compiling):
                self._meter.hear(event)
                self._tell(self.progress)
            elif isinstance(event, Failed) and event.fault in ("data", "damage"):
                raise LostDataError(event.cause)
            elif isinstance(event, Failed) and event.fault != "unwanted":
                self._log(logging.WARNING, "task failed", task=event.task, cause=event.cause)

    def advance(self, heard_until: float) -> bool:
        """Take a step. Returns True if another may follow at once."""
        self.store_commit()
        if time.monotonic() < self._recovery.not_before:
            return False
        with self._handling_faults():
            match self.state:
                case State.STARTING:
                    self._start()
                case State.READY:
                    self._open()
                case State.PLANNING:
                    self._follow_the_plan()
                case State.WORKING:
                    self._watch_the_tasks(heard_until)
                case State.STOPPING | State.FAILING:
                    self._store_the_end()
        if self.state is State.READY:
            return not self._meter.capacity.obstacle
        return not (self.has_ended or self.ledger.is_waiting)

    def store_commit(self) -> None:
        """Write the last commit. That waits until the next tasks are sent, so no worker idles."""
        if self._unstored_commit:
            with self._handling_faults():
                self._flush()

    # These four make it the recorder of its interpreter.

    def commit(self, commit: Commit) -> None:
        assert self._attempt
        self._flush()
        store = self._attempt.prepare(commit)
        self._recovery.note_commit(self._attempt.checkpoint)
        reports, columns = self._meter.add_levels(commit.levels), self.status_columns()
        facts = {"cost": self.progress.cost, "states": self._attempt.checkpoint.states}

        def store_and_tell() -> None:
            store(columns)
            self._log(logging.INFO, "committed", **facts)
            for progress in reports:
                self._tell(self._in_context(progress))

        self._unstored_commit = store_and_tell

    def add_pages(self, pages: Sequence[GraphPage]) -> None:
        self._flush()
        self.claim.add_graph_pages(pages)

    def finish(self, finish: Finish) -> None:
        assert self._attempt
        self._flush()
        columns = self._attempt.columns()
        columns |= {"message": finish.reason, "pages": finish.pages, "seconds": self._clock.seconds}
        self.claim.finish(finish.goal_positions, finish.distances, **columns)
        self._free("job done")

    def stop(self, stop: Stop) -> None:
        assert self._attempt
        self._flush()
        columns = {"message": stop.reason, "stopped_by": stop.limit, "seconds": self._clock.seconds}
        self._attempt.stop(keeps_tasks=stop.limit is Limit.TIME, **columns)
        self._log(logging.INFO, "job stopped", cause=stop.reason)
        self._enter(State.ENDED)

    def _enter(self, state: State) -> None:
        assert state in TRANSITIONS[self.state], f"{self.state} cannot lead to {state}"
        self.state = state
        if state not in (State.PLANNING, State.WORKING):
            self.ledger = Ledger(self._engine.lease_seconds)
        self._meter.compiling.clear()
        if state is State.ENDED:
            self._unstored_commit = None
            self._meter.close()

    def _start(self) -> None:
        self._attempt = attempt = Attempt(
            self.claim, self._store, self._tuning, self._engine.uses_redis, self._recovery
        )
        self._meter.start(attempt.checkpoint, attempt.context.puzzle)
        attempt.prepare(Commit())(self.status_columns())
        self._enter(State.READY)

    def _open(self) -> None:
        assert self._attempt
        meter = self._meter
        if not meter.capacity.obstacle:
            room = min(meter.memory_limit, meter.capacity.job_bytes)
            plan = self._attempt.open(
                room, meter.capacity.set_bytes, lambda: meter.capacity.workers
            )
            self._interpreter = Interpreter(plan, self._store, recorder=self)
            self._enter(State.PLANNING)

    def _follow_the_plan(self) -> None:
        assert self._interpreter
        while isinstance(instruction := self._interpreter.step(), Commit):
            pass
        if isinstance(instruction, Dispatch):
            self._enter(State.WORKING)
            self.ledger.begin(instruction)
            self._meter.update(
                phase=instruction.phase, chunks=instruction.count, chunks_done=self.ledger.done
            )

    def _watch_the_tasks(self, heard_until: float) -> None:
        assert self._interpreter
        assert self._attempt
        if not self.ledger.is_waiting:
            self._attempt.reported |= self.ledger.blobs
            self._interpreter.hand_in(self.ledger.reports)
            self._enter(State.PLANNING)
            self._follow_the_plan()
        else:
            for task in self.ledger.expire(heard_until):
                self._log(logging.WARNING, "task is overdue, and goes again", task=task.name)
        if self.state is State.WORKING:  # also between tasks, since quick ones end within a turn
            self._check_the_limits()

    def _check_the_limits(self) -> None:
        spec, memory_limit = self.claim.spec, self._meter.memory_limit
        if spec.time_limit is not None and self._clock.seconds > spec.time_limit:
            reason = f"passed the time limit of {time_in_words(spec.time_limit)}"
            self.request_stop(Stop(Limit.TIME, reason))
        elif self.memory > memory_limit:
            which = "memory limit" if spec.memory else "default memory limit"
            reason = f"passed the {which} of {size_in_words(memory_limit)}"
            self.request_stop(Stop(Limit.MEMORY if spec.memory else Limit.CAPACITY, reason))

    def _flush(self) -> None:
        store, self._unstored_commit = self._unstored_commit, None
        try:
            if store:
                store()
        except (UnavailableError, DatabaseUnavailableError):
            self._unstored_commit = store
            raise

    @contextmanager
    def _handling_faults(self) -> Iterator[None]:
        began = time.thread_time()
        try:
            yield
            self._clock.add(time.thread_time() - began, time.monotonic())
        except (UnavailableError, DatabaseUnavailableError):
            raise
        except SupersededError:
            self._log(logging.INFO, "job is no longer ours")
            self._enter(State.ENDED)
        except LostDataError as error:
            if State.STARTING in TRANSITIONS[self.state]:
                self._recover(str(error))
        except Exception as error:
            if State.FAILING not in TRANSITIONS[self.state]:  # not even the failure can be stored
                self._enter(State.ENDED)
                raise
            is_expected = isinstance(error, StoreError | TaskError)
            self._give_up(str(error) if is_expected else f"{type(error).__name__}: {error}")

    def _recover(self, cause: str) -> None:
        recovery = self._recovery
        # A damaged set shows only in its size, perhaps a level after it has misled a merge.
        if recovery.note_loss(cause, is_in_doubt=self.uses_set):
            self._log(
                logging.WARNING, "states were lost", cause=cause, from_the_start=recovery.afresh
            )
            self._enter(State.STARTING)
        else:
            self._give_up(f"{cause}, {recovery.losses} times without progress")

    def _give_up(self, cause: str) -> None:
        self._store_the_end = partial(self._fail, on_one_line(cause[:1000]))
        self._enter(State.FAILING)

    def _fail(self, cause: str) -> None:
        try:
            self.claim.end("failed", message=cause, seconds=self._clock.seconds)
        except UnstorableTextError:
            self.claim.end("failed", message=ascii(cause)[1:-1], seconds=self._clock.seconds)
        self._free("job failed", cause=cause)

    def _free(self, event: str, **facts: object) -> None:
        self._log(logging.INFO, event, seconds=round(self._clock.seconds, 3), **facts)
        self._enter(State.ENDED)
        with suppress(StoreError):  # garbage collection frees what is left
            self._store.destroy()

    def _in_context(self, progress: Progress) -> Progress:
        meter = self._meter
        return replace(
            progress,
            memory=self.memory,
            memory_limit=meter.memory_limit,
            workers=meter.capacity.workers,
            waiting_for=meter.waiting_for(),
            chunks_in_flight=self.ledger.in_flight,
            message=meter.capacity.obstacle or self._recovery.message,
        )

    def _log(self, severity: int, event: str, **facts: object) -> None:
        log.log(severity, event, extra={"job": self.claim.id, **facts})
