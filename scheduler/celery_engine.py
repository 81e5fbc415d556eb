"""The distributed engine: tasks through Celery, states in Redis."""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import msgspec
import redis
from kombu.exceptions import OperationalError

from plywave.scheduler import machine
from plywave.scheduler.engine import Capacity
from plywave.scheduler.quantities import size_in_words
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.store.redis_address import RedisAddress, explained
from plywave.store.redis_store import RedisStore
from plywave.worker import broker
from plywave.worker.keys import Keys
from plywave.worker.messages import Event, Order, Task, seal, unseal
from plywave.worker.roster import LEASE_SECONDS, Roster
from plywave.worker.status import Worker
from plywave.worker.version import version

log = logging.getLogger(__name__)

_EVENTS_AT_ONCE = 10_000
_REPLY_SECONDS = 4
_EVENT: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
# At maxmemory Redis refuses even heartbeats, or evicts; so jobs are held back before that.
_FULL = 0.9
_ONE_JOB = 2 / 3  # Redis rounds each blob's size up, by as much as a quarter


class CeleryEngine:
    has_seen_set = True
    lease_seconds: float = LEASE_SECONDS

    def __init__(self, address: RedisAddress, check: Callable[[], None] = lambda: None) -> None:
        """`check` raises EngineError if the workers are gone for good."""
        self._address, self._check = address, check
        self.redis, self.keys = address.connect(_REPLY_SECONDS), Keys(address.prefix)
        self._roster = Roster(self.redis, self.keys)
        self._name = secrets.token_hex(8)
        self._app = broker.make_app(address, _REPLY_SECONDS)
        self._broker = self._connect_to_broker()
        self._warnings: set[str] = set()

    def capacity(self) -> Capacity:
        with suppress(StoreError):
            self._roster.announce_scheduler(version())
        workers = self._roster.workers()
        refusals = [_refusal(worker) for worker in workers if worker.version != version()]
        used, limit, evicts = self._memory()
        self._warn_once(
            refusals + ["Redis evicts keys; set noeviction, or jobs redo work"] * evicts
        )
        capacity = Capacity(len(workers) - len(refusals), int(limit * _ONE_JOB))
        if used > limit * _FULL:
            full = f"Redis is full, at over {_FULL:.0%} of {size_in_words(limit)}"
            advice = "raise its maxmemory or free keys"
            return capacity._replace(obstacle=f"{full}; {advice}", overfull_bytes=used)
        if not capacity.workers:
            advice = "no worker is alive; start one with 'plywave worker'"
            return capacity._replace(obstacle=refusals[0] if refusals else advice)
        return capacity

    def store(self, job: str) -> RedisStore:
        return self.keys.store(self.redis, job)

    def send(self, task: Task, job_id: int) -> None:
        message = seal(Order(task, job_id, self._name)).decode()
        try:
            self._publish(message)
        except LostDataError:  # something else took the queue's key
            with explained(self.redis):
                self.redis.unlink(f"{self.keys.prefix}{broker.queue_name()}")
            self._publish(message)

    def receive(self, timeout: float) -> list[Event]:
        self._check()
        key, events = self.keys.events(self._name), []
        try:
            with explained(self.redis):
                first = cast(Any, self.redis.blpop([key], timeout)) if timeout else ()
                rest = None if first is None else cast(Any, self.redis.lpop(key, _EVENTS_AT_ONCE))
        except LostDataError:
            with explained(self.redis):
                self.redis.unlink(key)
            return []
        for data in [*(first or ())[1:], *(rest or ())]:
            with suppress(LostDataError):  # its task's lease then lapses
                events.append(unseal(data, _EVENT))
        return events

    def close(self) -> None:
        self._broker.release()
        self._app.close()
        self.redis.close()

    def _connect_to_broker(self) -> Any:
        # By URL, because CELERY_* variables meant for another program override the app's own.
        url = broker.celery_url(self._address)
        return self._app.connection_for_write(url, transport_options={"max_retries": 0})

    def _publish(self, message: str) -> None:
        with explained(self.redis):
            try:
                self._app.send_task(
                    broker.TASK, [message], connection=self._broker, ignore_result=True
                )
            except OperationalError as error:
                self._broker.collect()
                self._broker = self._connect_to_broker()
                if isinstance(error.__cause__, redis.RedisError):
                    raise error.__cause__ from None
                raise UnavailableError(f"cannot send a task through {self._address}") from None

    def _memory(self) -> tuple[int, int, bool]:
        """What Redis uses, what it may use, and whether it evicts."""
        info: dict[str, Any] = {}
        with explained(self.redis), suppress(redis.ResponseError):  # some hosts forbid INFO
            info = self.redis.info("memory")
        limit = info.get("maxmemory", 0)
        evicts = bool(limit) and info.get("maxmemory_policy", "").startswith("allkeys")
        limit = limit or (info.get("total_system_memory") or machine.memory()) * 3 // 4
        return info.get("used_memory", 0), limit, evicts

    def _warn_once(self, warnings: list[str]) -> None:
        for warning in set(warnings) - self._warnings:
            log.warning(warning)
        self._warnings = set(warnings)


def _refusal(worker: Worker) -> str:
    return f"worker {worker.name} is refused: it is {worker.version}, the scheduler is {version()}"
