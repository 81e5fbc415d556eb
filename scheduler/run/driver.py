"""The one driver of tasks. It runs any number of jobs on one engine, a turn at a time."""

import logging
import math
import time
from collections.abc import Collection
from contextlib import suppress

from plywave.common.progress import Bottleneck
from plywave.scheduler.engines.base import Capacity, Engine
from plywave.scheduler.errors import EngineError
from plywave.scheduler.run.fair_share import FairShare
from plywave.scheduler.run.memory_pressure import MemoryPressure
from plywave.scheduler.run.recorder import Recorder
from plywave.scheduler.run.running_job import RunningJob
from plywave.store.errors import FullError, LostDataError, StoreError, UnavailableError
from plywave.worker.protocol.events import Done, Failed, Fault, fault_of

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
_LISTEN_SECONDS = 0.1
_LOOK_SECONDS = 0.5
_TROUBLE_SHOWN_SECONDS = 3 * RETRY_SECONDS
_TASKS_A_WORKER = 2  # one at work and one queued
_LONG_TASK_SECONDS = 0.03


class Driver:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._jobs: dict[str, RunningJob] = {}  # by token
        self._shares = FairShare()
        self.capacity = Capacity(0, 0)
        self._pressure = MemoryPressure()
        self._looked_at = self._doubled_at = self._troubled_at = self._refused_at = -float("inf")
        self.trouble = ""  # the store's last failure
        self._troubled_server: Bottleneck = "redis"
        self._logged_obstacle: str | None = None
        self._more_steps = False

    @property
    def job_ids(self) -> set[int]:
        return {job.recorder.job_id for job in self._jobs.values()}

    @property
    def tokens(self) -> Collection[str]:
        return self._jobs.keys()

    @property
    def recorders(self) -> list[Recorder]:
        return [job.recorder for job in self._jobs.values()]

    @property
    def in_trouble(self) -> bool:
        """Whether the store has failed lately."""
        return time.monotonic() < self._troubled_at + _TROUBLE_SHOWN_SECONDS

    @property
    def is_full(self) -> bool:
        refused_lately = time.monotonic() < self._refused_at + _TROUBLE_SHOWN_SECONDS
        return self.capacity.is_full or refused_lately

    def start(self, recorder: Recorder) -> None:
        account = self._shares.open_account(recorder.spec.priority)
        self._jobs[recorder.token] = RunningJob(recorder, account, self._engine.lease_seconds)
        self._more_steps = True

    def keep_only(self, job_ids: Collection[int]) -> None:
        """Drop every job but these: the others were paused, cancelled or taken over."""
        for job in self._jobs.values():
            if job.recorder.job_id not in job_ids:
                job.drop()
        self._drop_ended()

    def turn(self) -> None:
        """Listen briefly for events, then move every job on.

        After DatabaseUnavailableError it may be called again. Any other error is permanent.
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
            self._pressure.relieve(self._jobs.values(), only_sets, time.monotonic())

    def _work(self) -> None:
        # Leases are judged by the time before listening, so a pause of ours blames no worker.
        heard_until = time.monotonic()
        for event in self._engine.receive(0 if self._more_steps else _LISTEN_SECONDS):
            if isinstance(event, Failed) and event.fault in ("store", "archive", "full"):
                self._meet_trouble(event.cause, event.fault)
            elif isinstance(event, Done):
                self._pressure.note_progress()
            if job := self._jobs.get(event.job):
                job.note(event, time.monotonic())
        pause = _LISTEN_SECONDS if self.capacity.obstacle else _LOOK_SECONDS
        if heard_until > self._looked_at + pause:
            self.capacity, self._looked_at = self._engine.capacity(), heard_until
            self._engine.keep_only(
                {task for job in self._jobs.values() for task in job.ledger.open_tasks}
            )
            self._observe()
        self._more_steps = False
        for job in self._jobs.values():
            self._more_steps |= job.advance(heard_until)
        if not self.capacity.obstacle and heard_until > self._troubled_at:
            self._send()
            self._double_stragglers(heard_until)
        for job in self._jobs.values():
            job.flush()

    def _send(self) -> None:
        jobs = self._jobs.values()
        if not (ready := [job for job in jobs if job.ledger.has_task_to_send]):
            return
        free = _TASKS_A_WORKER * self.capacity.workers - sum(job.ledger.in_flight for job in jobs)
        # A long task gains little from being queued, and other jobs would wait behind it.
        slow = [job for job in jobs if job.account.task_seconds > _LONG_TASK_SECONDS]
        for _ in range(free):
            if len(jobs) > 1 and sum(job.ledger.in_flight for job in slow) >= self.capacity.workers:
                ready = [job for job in ready if job not in slow]
            if not ready:
                break
            account = self._shares.charge_next(job.account for job in ready)
            job = next(job for job in ready if job.account is account)
            self._engine.send(job.ledger.take(time.monotonic()), job.recorder.job_id)
            if not job.ledger.has_task_to_send:
                ready.remove(job)

    def _double_stragglers(self, now: float) -> None:
        """Send each straggler to an idle worker too, on an engine whose workers can be lost."""
        if math.isinf(self._engine.lease_seconds) or now < self._doubled_at + _LISTEN_SECONDS:
            return
        self._doubled_at, jobs = now, self._jobs.values()
        idle = self.capacity.workers - sum(j.ledger.in_flight + j.ledger.spares for j in jobs)
        for job in jobs:
            for task in job.ledger.take_stragglers(now, idle) if idle > 0 else ():
                log.info("task is slow, and goes to an idle worker too", extra={"task": task.name})
                self._engine.send(task, job.recorder.job_id)
                idle -= 1

    def _meet_trouble(self, cause: str, fault: Fault) -> None:
        self.trouble, self._troubled_at = cause, time.monotonic()
        self._troubled_server = "archive" if fault == "archive" else "redis"
        if fault == "full":
            self._refused_at = self._troubled_at

    def _observe(self) -> None:
        capacity, in_trouble, now = self.capacity, self.in_trouble, time.monotonic()
        if in_trouble:
            bottleneck = self._troubled_server if capacity.bottleneck else None
            capacity = capacity._replace(
                obstacle=self.trouble, is_full=self.is_full, bottleneck=bottleneck
            )
        self._pressure.observe(capacity, self._jobs.values(), now)
        for job in self._jobs.values():
            if in_trouble or capacity.is_full:
                job.ledger.excuse()
            job.observe(capacity, now)
        obstacle = capacity.obstacle
        if obstacle != self._logged_obstacle:
            self._logged_obstacle = obstacle
            if obstacle:
                log.warning("jobs must wait", extra={"cause": obstacle})
            else:
                log.info("jobs can go on")

    def _drop_ended(self) -> None:
        self._jobs = {token: job for token, job in self._jobs.items() if not job.has_ended}


def drive(engine: Engine, recorder: Recorder) -> None:
    """Run one job that is not stored to its end.

    Nobody could pause or resume it, so it does not wait for a store that fails.
    """
    driver = Driver(engine)
    driver.start(recorder)
    while driver.tokens:
        driver.turn()
        if driver.trouble:
            raise EngineError(driver.trouble)
