"""One job under way, a step at a time, through whatever goes wrong."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from plywave.common.progress import Progress
from plywave.common.units import size_in_words, time_in_words
from plywave.common.wording import on_one_line
from plywave.db.claim import Claim
from plywave.db.errors import DatabaseUnavailableError, SupersededError, UnstorableTextError
from plywave.scheduler.engines.base import Capacity, Engine
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan import instructions as do
from plywave.scheduler.plan.checkpoint import Checkpoint
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run.attempt import Attempt, columns_of
from plywave.scheduler.run.fair_share import Account
from plywave.scheduler.run.ledger import Ledger
from plywave.scheduler.run.meter import Meter
from plywave.scheduler.run.work_clock import WorkClock
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.worker.protocol.messages import Alive, Compiling, Done, Event, Failed, Task

log = logging.getLogger(__name__)

MAX_FRUITLESS_LOSSES = 12
_TRIES_FROM_A_CHECKPOINT = 2
_LONGEST_BACK_OFF_SECONDS = 10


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
        self.claim, self.job, self.account = claim, claim.job, account
        self.over = False
        self._engine, self._store = engine, engine.store(claim.job.token)
        self._tuning, self._tell = tuning, tell
        self._capacity = Capacity(0, 0)
        self._memory_limit = self.job.memory_limit or 0
        self._clock = WorkClock(self.job.seconds, time.monotonic())
        # Rates and estimates go by real time, since sharing the workers does slow a job down.
        self._elapsed, self._observed_at = 0.0, time.monotonic()
        self._attempt: Attempt | None = None
        self._meter = Meter(Checkpoint(states=self.job.states), None, self._elapsed, 0)
        self._ledger: Ledger | None = None
        self._step: Callable[[], None] = partial(self._begin, afresh=False)
        self._plan: Iterator[do.Instruction] = iter(())
        self._unsettled: Callable[[], None] | None = None
        self._failing = False
        self._preparing: dict[str, str] = {}  # what tasks are making for first use, by task
        self._giving_way_to: JobRun | None = None
        self._not_before = 0.0
        self._losses = 0  # since it last got farther than ever
        self._farthest = (self.job.passes, self.job.states, -1)
        self._tries_from_here = 0
        self._recomputing: str | None = None
        self._waiting_for: str | None = None

    @property
    def memory(self) -> int:
        return self._attempt.memory if self._attempt else 0

    @property
    def uses_set(self) -> bool:
        return bool(self._attempt and self._attempt.uses_set)

    @property
    def in_flight(self) -> int:
        return self._ledger.in_flight if self._ledger else 0

    @property
    def open_tasks(self) -> Collection[str]:
        return self._ledger.open_tasks if self._ledger else ()

    @property
    def has_task_to_send(self) -> bool:
        return self._ledger is not None and self._ledger.has_task_to_send

    @property
    def progress(self) -> Progress:
        progress = self._in_context(self._meter.progress)
        if self._waiting_for:
            return replace(progress, phase="waiting")
        if what := next(iter(self._preparing.values()), None):
            return replace(progress, phase="compiling", stage=what)
        return progress

    def status_fields(self) -> dict[str, Any]:
        progress = self.progress
        return {
            "progress": progress.to_json(),
            "seconds": self._clock.seconds,
            "message": progress.message,
        }

    def take_task(self, now: float) -> Task:
        assert self._ledger
        return self._ledger.take(now)

    def observe(self, capacity: Capacity, now: float) -> None:
        if not self._waiting_for:
            self._elapsed += now - self._observed_at
        self._capacity, self._observed_at = capacity, now
        if self.job.memory_limit is None:  # a store that shrinks holds a job back, not stops it
            self._memory_limit = max(self._memory_limit, capacity.job_bytes)
        other = self._giving_way_to
        giving_way = other and not other.over and f"Redis is full; job {other.job.id} goes first"
        if (reason := giving_way or capacity.obstacle) != self._waiting_for:
            self._waiting_for = reason
            self._tell(self.progress)

    def excuse_silence(self) -> None:
        if self._ledger:
            self._ledger.excuse()

    def give_way_to(self, other: "JobRun") -> None:
        """Free this job's states, and start over when the other has ended."""
        self._log(logging.WARNING, "job gives way", to=other.job.id)
        self._giving_way_to = other
        self._then(self._begin, afresh=True)

    def stop(self, reason: str) -> None:
        if not self._failing:
            self._then(self._carry_out, do.Stop(reason))

    def stored_bytes(self) -> int:
        """Unlike `memory`, with the blobs whose reports a full Redis has refused."""
        if not self.memory or self.uses_set:
            return self.memory
        return sum(self._store.contents().values())

    def note(self, event: Event, now: float) -> None:
        with self._handling_faults():
            if not (self._ledger and self._attempt and self._ledger.note(event, now)):
                return
            if isinstance(event, Alive | Done | Failed):
                # Compiling is free, since it serves later jobs too.
                self._clock.hear(event, now, is_free=bool(self._preparing))
            if isinstance(event, Done):
                self._preparing.pop(event.task, None)
                self._attempt.add_blob(event.blob_bytes)
                self.account.task_seconds = event.seconds
                self._meter.add_chunk(self._elapsed)
                self._tell(self.progress)
            elif isinstance(event, Compiling):
                self._preparing.pop(event.task, None)
                self._preparing |= {event.task: event.what} if event.what else {}
                self._tell(self.progress)
            elif isinstance(event, Failed) and event.fault == "data":
                raise LostDataError(event.cause)
            elif isinstance(event, Failed):
                self._log(logging.WARNING, "task failed", task=event.task, cause=event.cause)

    def advance(self, heard_until: float) -> bool:
        """Take a step. Returns True if another may follow at once."""
        before = self._step
        self.settle()
        if self.over:
            return False
        with self._handling_faults():
            if self._ledger and self._ledger.done < self._ledger.count:
                for task in self._ledger.expire(heard_until):
                    self._log(logging.WARNING, "task is overdue, and goes again", task=task.name)
                if reason := self._limit_passed():
                    self.stop(reason)
            elif time.monotonic() >= self._not_before:
                self._step()
        return self._step is not before and not self._ledger

    def settle(self) -> None:
        """Store the last commit. That waits until the next tasks are sent, so no worker idles."""
        if self._unsettled:
            with self._handling_faults():
                self._unsettled()
            self._unsettled = None

    def _then(self, step: Callable[..., None], *arguments: Any, **options: Any) -> None:
        self._step, self._ledger = partial(step, *arguments, **options), None
        self._preparing.clear()

    def _begin(self, afresh: bool) -> None:
        self._attempt = attempt = Attempt(
            self.claim, self._store, self._engine.has_seen_set, afresh
        )
        self._meter = Meter(attempt.state, attempt.total, self._elapsed, self.job.decimals)
        attempt.prepare(do.Commit(), **self.status_fields())()
        self._then(self._open, attempt)

    def _open(self, attempt: Attempt) -> None:
        if not self._waiting_for:
            room = min(self._memory_limit, self._capacity.job_bytes)
            tuning = attempt.with_a_set_within(self._capacity.set_bytes, self._tuning)
            self._plan = attempt.open(tuning, room, lambda: self._capacity.workers)
            self._then(self._take_next)

    def _take_next(self) -> None:
        instruction = next(self._plan)
        if isinstance(instruction, do.Dispatch):
            ledger = Ledger(instruction.count, instruction.tasks, self._engine.lease_seconds)
            self._then(self._hand_in, instruction, ledger)
            self._ledger = ledger
            self._meter.update(phase=instruction.phase, chunks=instruction.count, chunks_done=0)
            return
        if isinstance(instruction, do.Commit):
            untold = self._meter.add_levels(instruction.levels, self._elapsed)
            self._then(self._commit, instruction, untold)
        else:
            self._then(self._carry_out, instruction)

    def _hand_in(self, dispatch: do.Dispatch, ledger: Ledger) -> None:
        dispatch.reports = ledger.reports
        self._take_next()

    def _carry_out(self, instruction: do.Instruction) -> None:
        assert self._attempt
        match instruction:
            case do.CopyPages():
                self._attempt.copy_pages(instruction)
                self._then(self._take_next)
            case do.Stop(reason):
                self._attempt.stop(message=reason, seconds=self._clock.seconds)
                self._log(logging.INFO, "job stopped", cause=reason)
                self.over = True
            case do.Finish(goal_positions, cause, distances, pages):
                fields = columns_of(self._attempt.state) | {"message": cause, "pages": pages}
                self.claim.finish(goal_positions, distances, seconds=self._clock.seconds, **fields)
                self._free("job done")

    def _commit(self, commit: do.Commit, untold: list[Progress]) -> None:
        attempt = self._attempt
        assert attempt
        state, back = attempt.state, attempt.state.counting
        if back:
            self._meter.reach(back.done)
        from_goal = len(state.goal_side.levels) if state.is_measuring and state.goal_side else -1
        reached = (state.passes, state.states, back.done if back else from_goal)
        if reached > self._farthest:
            self._farthest, self._losses, self._recomputing = reached, 0, None
        store = attempt.prepare(commit, **self.status_fields())

        def store_and_tell() -> None:
            store()
            self._tries_from_here = 0
            self._log(logging.INFO, "committed", cost=self.progress.cost, states=reached[1])
            for progress in untold:
                self._tell(self._in_context(progress))

        self._unsettled = store_and_tell
        self._take_next()

    def _limit_passed(self) -> str | None:
        if self.job.time_limit is not None and self._clock.seconds > self.job.time_limit:
            return f"passed the time limit of {time_in_words(self.job.time_limit)}"
        if self.memory > self._memory_limit:
            default = "default " * (self.job.memory_limit is None)
            return f"passed the {default}memory limit of {size_in_words(self._memory_limit)}"
        return None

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
            self.over = True
        except LostDataError as error:
            self._recover(str(error))
        except Exception as error:
            if self._failing:  # not even the failure can be stored
                self.over = True
                raise
            expected = isinstance(error, StoreError | TaskError)
            self._fail_later(str(error) if expected else f"{type(error).__name__}: {error}")

    def _recover(self, cause: str) -> None:
        """Go back to the checkpoint; or to the start, if that has not helped or is in doubt."""
        self._losses += 1
        if self._losses > MAX_FRUITLESS_LOSSES:
            self._fail_later(f"{cause}, {self._losses} times without progress")
            return
        # A damaged set shows only in its size, perhaps a level after it has misled a merge.
        afresh = self.uses_set or self._tries_from_here >= _TRIES_FROM_A_CHECKPOINT
        self._tries_from_here += 1
        self._recomputing = f"recomputing, since {cause}"
        self._log(logging.WARNING, "states were lost", cause=cause, from_the_start=afresh)
        if self._losses > 3:
            wait = min(2 ** (self._losses - 5), _LONGEST_BACK_OFF_SECONDS)
            self._not_before = time.monotonic() + wait
        self._then(self._begin, afresh=afresh)

    def _fail_later(self, cause: str) -> None:
        self._failing = True
        self._then(self._fail, on_one_line(cause[:1000]))

    def _fail(self, cause: str) -> None:
        try:
            self.claim.end("failed", message=cause, seconds=self._clock.seconds)
        except UnstorableTextError:
            self.claim.end("failed", message=ascii(cause)[1:-1], seconds=self._clock.seconds)
        self._free("job failed", cause=cause)

    def _free(self, event: str, **facts: object) -> None:
        self._log(logging.INFO, event, seconds=round(self._clock.seconds, 3), **facts)
        self.over = True
        with suppress(StoreError):  # a sweep frees what is left
            self._store.destroy()

    def _in_context(self, progress: Progress) -> Progress:
        return replace(
            progress,
            memory=self.memory,
            memory_limit=self._memory_limit,
            workers=self._capacity.workers,
            chunks_in_flight=self.in_flight,
            message=self._waiting_for or self._recomputing,
        )

    def _log(self, severity: int, event: str, **facts: object) -> None:
        log.log(severity, event, extra={"job": self.job.id, **facts})
