"""Run any number of jobs on one engine, a turn at a time."""

import logging
import math
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from plywave.common.progress import Bottleneck, Progress
from plywave.db.claim import Claim
from plywave.scheduler.engines.base import Capacity, Engine
from plywave.scheduler.plan.context import Tuning
from plywave.scheduler.run.fair_share import FairShare
from plywave.scheduler.run.job_run import JobRun
from plywave.scheduler.run.memory_pressure import MemoryPressure
from plywave.store.errors import FullError, LostDataError, StoreError, UnavailableError
from plywave.worker.protocol.events import Done, Failed, Fault, fault_of

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
_LISTEN_SECONDS = 0.1
_LOOK_SECONDS = 0.5
_TROUBLE_SHOWN_SECONDS = 3 * RETRY_SECONDS
_TASKS_A_WORKER = 2  # one at work and one queued
_LONG_TASK_SECONDS = 0.03


class Runner:
    def __init__(
        self,
        engine: Engine,
        tuning: Tuning | None = None,
        tell: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        self._engine, self._tuning, self._tell = engine, tuning or Tuning(), tell
        self._runs: dict[str, JobRun] = {}  # by token
        self._shares = FairShare()
        self.capacity = Capacity(0, 0)
        self._pressure = MemoryPressure()
        self._looked_at = self._doubled_at = self._troubled_at = self._refused_at = -float("inf")
        self._trouble = ""
        self._troubled_server: Bottleneck = "redis"
        self._logged_obstacle: str | None = None
        self._more_steps = False

    @property
    def job_ids(self) -> set[int]:
        return {run.claim.id for run in self._runs.values()}

    @property
    def tokens(self) -> Collection[str]:
        return self._runs.keys()

    @property
    def in_trouble(self) -> bool:
        """Whether the store has failed lately."""
        return time.monotonic() < self._troubled_at + _TROUBLE_SHOWN_SECONDS

    @property
    def is_full(self) -> bool:
        refused_lately = time.monotonic() < self._refused_at + _TROUBLE_SHOWN_SECONDS
        return self.capacity.is_full or refused_lately

    def start(self, claim: Claim) -> None:
        account = self._shares.open_account(claim.spec.priority)
        run = JobRun(claim, self._engine, account, self._tuning, self._tell)
        self._runs[claim.token], self._more_steps = run, True
        log.info("job started", extra={"job": claim.id})

    def keep_only(self, job_ids: Collection[int]) -> None:
        """Drop the jobs that were paused, cancelled or taken over."""
        for run in self._runs.values():
            if run.claim.id not in job_ids:
                run.drop()
        self._drop_ended()

    def progress(self) -> dict[Claim, dict[str, Any]]:
        return {run.claim: run.status_columns() for run in self._runs.values()}

    def turn(self) -> None:
        """Listen briefly, then move every job on.

        After DatabaseUnavailableError it may be called again. Any other error will not pass.
        """
        try:
            if time.monotonic() < self._troubled_at + RETRY_SECONDS:
                time.sleep(_LISTEN_SECONDS)
            else:
                self._work()
        except FullError as error:
            self._meet_trouble(str(error), "full")
        except (UnavailableError, LostDataError) as error:
            self._engine.reconnect()
            self._meet_trouble(str(error), fault_of(error))
        finally:
            self._observe()
            self._drop_ended()

    def make_room(self, only_sets: bool = False) -> None:
        with suppress(StoreError):
            self._pressure.relieve(self._runs.values(), only_sets, time.monotonic())

    def _work(self) -> None:
        # Leases are judged by the time before listening, so a pause of ours blames no worker.
        heard_until = time.monotonic()
        for event in self._engine.receive(0 if self._more_steps else _LISTEN_SECONDS):
            if isinstance(event, Failed) and event.fault in ("store", "archive", "full"):
                self._meet_trouble(event.cause, event.fault)
            elif isinstance(event, Done):
                self._pressure.note_progress()
            if run := self._runs.get(event.job):
                run.note(event, time.monotonic())
        pause = _LISTEN_SECONDS if self.capacity.obstacle else _LOOK_SECONDS
        if heard_until > self._looked_at + pause:
            self.capacity, self._looked_at = self._engine.capacity(), heard_until
            self._engine.keep_only(
                {task for run in self._runs.values() for task in run.ledger.open_tasks}
            )
            self._observe()
        self._more_steps = False
        for run in self._runs.values():
            self._more_steps |= run.advance(heard_until)
        if not self.capacity.obstacle and heard_until > self._troubled_at:
            self._send()
            self._double_stragglers(heard_until)
        for run in self._runs.values():
            run.store_commit()

    def _send(self) -> None:
        runs = [run for run in self._runs.values() if not run.has_ended]
        free = _TASKS_A_WORKER * self.capacity.workers - sum(run.ledger.in_flight for run in runs)
        for _ in range(free):
            # A long task gains little from being queued, and other jobs would wait behind it.
            slow = [run for run in runs if run.account.task_seconds > _LONG_TASK_SECONDS]
            all_busy = sum(run.ledger.in_flight for run in slow) >= self.capacity.workers
            held = slow if all_busy and len(runs) > 1 else []
            ready = [run for run in runs if run.ledger.has_task_to_send and run not in held]
            if not ready:
                break
            account = self._shares.charge_next(run.account for run in ready)
            run = next(run for run in ready if run.account is account)
            self._engine.send(run.ledger.take(time.monotonic()), run.claim.id)

    def _double_stragglers(self, now: float) -> None:
        """Only where a worker can be lost can one be slower than the rest."""
        if math.isinf(self._engine.lease_seconds) or now < self._doubled_at + _LISTEN_SECONDS:
            return
        self._doubled_at, runs = now, self._runs.values()
        idle = self.capacity.workers - sum(r.ledger.in_flight + r.ledger.spares for r in runs)
        for run in runs:
            for task in run.ledger.take_stragglers(now, idle) if idle > 0 else ():
                log.info("task is slow, and goes to an idle worker too", extra={"task": task.name})
                self._engine.send(task, run.claim.id)
                idle -= 1

    def _meet_trouble(self, cause: str, fault: Fault) -> None:
        self._trouble, self._troubled_at = cause, time.monotonic()
        self._troubled_server = "archive" if fault == "archive" else "redis"
        if fault == "full":
            self._refused_at = self._troubled_at

    def _observe(self) -> None:
        obstacle = self._trouble if self.in_trouble else self.capacity.obstacle
        capacity = self.capacity._replace(obstacle=obstacle, is_full=self.is_full)
        if self.in_trouble and capacity.bottleneck:
            capacity = capacity._replace(bottleneck=self._troubled_server)
        self._pressure.observe(capacity, self._runs.values(), time.monotonic())
        for run in self._runs.values():
            if self.in_trouble or self.is_full:
                run.ledger.excuse()
            run.observe(capacity, time.monotonic())
        if obstacle != self._logged_obstacle:
            self._logged_obstacle = obstacle
            if obstacle:
                log.warning("jobs must wait", extra={"cause": obstacle})
            else:
                log.info("jobs can go on")

    def _drop_ended(self) -> None:
        self._runs = {token: run for token, run in self._runs.items() if not run.has_ended}
