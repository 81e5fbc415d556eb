"""The distributed engine: tasks through Celery, states in Redis."""

import logging
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, cast

import msgspec
import redis
from kombu.exceptions import OperationalError

from plywave.scheduler import machine
from plywave.scheduler.engine import Capacity
from plywave.scheduler.quantities import size_in_words
from plywave.store.backend import Store
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.store.redis_address import explained
from plywave.store.redis_store import memory_of
from plywave.worker import broker
from plywave.worker.backing import Backing, Stores
from plywave.worker.messages import Event, Order, Task, seal, unseal
from plywave.worker.roster import LEASE_SECONDS, Roster
from plywave.worker.status import refusal

log = logging.getLogger(__name__)

_EVENTS_AT_ONCE = 10_000
_REPLY_SECONDS = 4
_EVENT: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
# At maxmemory Redis refuses even heartbeats, or evicts; so jobs are held back before that.
_FULL = 0.9
_SETS = 16  # a set cannot go to the archive, so it gets only this share of a server
_ONE_JOB = 2 / 3  # Redis rounds each blob's size up, by as much as a quarter


def default_memory_limit(backing: Backing) -> int:
    """That of a job with none of its own."""
    stores = backing.connect(_REPLY_SECONDS)
    try:
        return _room_for_a_job(stores, _limits(map(memory_of, stores.clients)))
    finally:
        for client in stores.clients:
            client.close()


def _limits(servers: Iterable[Any]) -> list[int]:
    return [server.limit or machine.memory() * 3 // 4 for server in servers]


def _room_for_a_job(stores: Stores, limits: list[int]) -> int:
    in_archive = stores.archive.room() if stores.archive else 0
    return int(len(limits) * min(limits) * _ONE_JOB) + in_archive


class CeleryEngine:
    has_seen_set = True
    lease_seconds: float = LEASE_SECONDS

    def __init__(self, backing: Backing, check: Callable[[], None] = lambda: None) -> None:
        """`check` raises EngineError if the workers are gone for good."""
        self._address, self._version, self._check = backing.redis, backing.version, check
        self.stores = backing.connect(_REPLY_SECONDS)
        self.redis, self.keys = self.stores.clients[0], self.stores.keys
        self.nudged = False  # a job has been queued since the listener last cleared this
        self._roster = Roster(self.redis, self.keys)
        self._name = secrets.token_hex(8)
        self._app = broker.make_app(backing, _REPLY_SECONDS)
        self._broker = self._connect_to_broker()
        self._warnings: set[str] = set()

    def capacity(self) -> Capacity:
        with suppress(StoreError):
            self._roster.announce_scheduler(self._version)
        workers = self._roster.workers()
        strangers = (worker for worker in workers if worker.version != self._version)
        refusals = [refusal(worker.name, worker.version, self._version) for worker in strangers]
        servers = list(map(memory_of, self.stores.clients))
        evicts = any(server.evicts for server in servers)
        self._warn_once(
            refusals + ["Redis evicts keys; set noeviction, or jobs redo work"] * evicts
        )
        limits = _limits(servers)
        room = _room_for_a_job(self.stores, limits)
        capacity = Capacity(len(workers) - len(refusals), room, set_bytes=min(limits) // _SETS)
        if full_at := [n for s, n in zip(servers, limits, strict=True) if s.used > n * _FULL]:
            used = sum(server.used for server in servers)
            full = f"Redis is full, at over {_FULL:.0%} of {size_in_words(full_at[0])}"
            advice = "raise its maxmemory, free keys, or cancel the largest job"
            return capacity._replace(obstacle=f"{full}; {advice}", overfull_bytes=used)
        if not capacity.workers:
            advice = "no worker is alive; start one with 'plywave worker'"
            return capacity._replace(obstacle=refusals[0] if refusals else advice)
        return capacity

    def store(self, job: str) -> Store:
        return self.stores.of(job)

    def send(self, task: Task, job_id: int) -> None:
        message = seal(Order(task, job_id, self._name)).decode()
        try:
            self._publish(message)
        except LostDataError:  # something else took the queue's key
            with explained(self.redis):
                self.redis.unlink(f"{self.keys.prefix}{broker.queue_name(self._version)}")
            self._publish(message)

    def receive(self, timeout: float) -> list[Event]:
        self._check()
        key, events = self.keys.events(self._name), []
        lists = [key, self.keys.nudges]
        try:
            with explained(self.redis):
                first = cast(Any, self.redis.blpop(lists, timeout)) if timeout else ()
                rest = None if first is None else cast(Any, self.redis.lpop(key, _EVENTS_AT_ONCE))
        except LostDataError:
            with explained(self.redis):
                self.redis.unlink(*lists)
            return []
        for data in [*(first or ())[1:], *(rest or ())]:
            self.nudged |= not data
            with suppress(LostDataError):  # its task's lease then lapses
                events.append(unseal(data, _EVENT))
        return events

    def close(self) -> None:
        self._broker.release()
        self._app.close()
        for client in self.stores.clients:
            client.close()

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

    def _warn_once(self, warnings: list[str]) -> None:
        for warning in set(warnings) - self._warnings:
            log.warning(warning)
        self._warnings = set(warnings)
