"""How a worker is heard: its events, the lease on its task, and its line in the roster."""

import logging
import os
import resource
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Self

import redis

from plywave.store.backends.redis_errors import as_store_errors
from plywave.store.backends.waits import Server, take_waits
from plywave.store.errors import StoreError
from plywave.store.index import total_size
from plywave.worker.cluster.keys import Keys
from plywave.worker.cluster.roster import RENEW_SECONDS, Roster
from plywave.worker.protocol.events import Alive, Done, Event, Failed
from plywave.worker.protocol.messages import Envelope
from plywave.worker.protocol.sealing import seal
from plywave.worker.protocol.status import LATELY_SECONDS, Worker, refusal
from plywave.worker.tasks.interrupts import interrupt

log = logging.getLogger(__name__)

_EVENTS_KEPT_SECONDS = 60


class _Finished(NamedTuple):
    at: float
    seconds: float
    states: int
    waits: Mapping[Server, float]


class Heartbeat:
    """Tells the scheduler that a worker lives.

    It has a thread of its own, which runs while a kernel does: kernels release the GIL.
    """

    def __init__(self, client: redis.Redis, keys: Keys, version: str) -> None:
        self._version = version
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self._client, self._keys, self._roster = client, keys, Roster(client, keys)
        self._envelope: Envelope | None = None
        self._began = 0.0
        self._lately: deque[_Finished] = deque()
        self._tasks_done = 0
        self._complaint: str | None = None
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._keep_beating, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._thread.join(RENEW_SECONDS)
        with suppress(StoreError):
            self._roster.leave(self.name)

    def begin(self, envelope: Envelope) -> None:
        take_waits()
        self._began, self._envelope = time.monotonic(), envelope
        self._renew_lease()

    def tell(self, envelope: Envelope, event: Event) -> None:
        about = {"job": envelope.job_id, "task": event.task}
        if isinstance(event, Done):
            report = event.report
            runs = [part.run for part in report.levels] + [part.run for part in report.layers]
            states = total_size([*runs, *report.waiting.values()])
            self._lately.append(_Finished(time.monotonic(), event.seconds, states, take_waits()))
            self._envelope, self._tasks_done = None, self._tasks_done + 1
            log.info("task done", extra=about | {"seconds": round(event.seconds, 3)})
        elif isinstance(event, Failed):
            self._envelope = None
            # A task that outlives its job's attempt finds its input gone, which is no fault.
            level = logging.INFO if event.fault in ("data", "unwanted") else logging.WARNING
            log.log(level, "task failed", extra=about | {"cause": event.cause})
        key = self._keys.events(envelope.scheduler)
        # If this is lost, the lease lapses and the task is sent again.
        with (
            suppress(StoreError),
            as_store_errors(self._client),
            self._client.pipeline(transaction=False) as pipeline,
        ):
            pipeline.rpush(key, seal(event))
            pipeline.expire(key, _EVENTS_KEPT_SECONDS)
            pipeline.execute()

    def _renew_lease(self) -> None:
        if envelope := self._envelope:
            self.tell(
                envelope,
                Alive(envelope.task.job, envelope.task.name, time.monotonic() - self._began),
            )

    def _keep_beating(self) -> None:
        while not self._leaving.is_set():
            self._renew_lease()
            complaint = self._sign_the_roster()
            if complaint and complaint != self._complaint:
                log.error(complaint)
            self._complaint = complaint
            self._leaving.wait(RENEW_SECONDS)

    def _sign_the_roster(self) -> str | None:
        try:
            self._roster.sign(self._status())
            wanted = self._roster.scheduler_version()
            if (envelope := self._envelope) and self._roster.is_unwanted(envelope.task.name):
                interrupt(envelope.task.name)
        except StoreError as error:
            return str(error)
        if wanted not in (None, self._version):
            return refusal(self.name, self._version, wanted)
        return None

    def _status(self) -> Worker:
        while self._lately and self._lately[0].at < time.monotonic() - LATELY_SECONDS:
            self._lately.popleft()
        envelope, lately = self._envelope, self._lately.copy()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        at_work = time.monotonic() - self._began if envelope else 0.0
        seconds = at_work + sum(task.seconds for task in lately)
        span = max(LATELY_SECONDS, seconds)  # a long task may have begun earlier
        return Worker(
            name=self.name,
            version=self._version,
            job=envelope.job_id if envelope else None,
            task=envelope.task.name if envelope else None,
            tasks_done=self._tasks_done,
            rate=sum(task.states for task in lately) / LATELY_SECONDS,
            busy=seconds / span,
            memory=peak if sys.platform == "darwin" else peak * 1024,
            on_redis=sum(task.waits.get("redis", 0) for task in lately) / span,
            on_archive=sum(task.waits.get("archive", 0) for task in lately) / span,
        )
