"""The distributed engine: tasks through Celery, states in Redis."""

import logging
import secrets
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, Self, cast

import msgspec
import redis
from kombu.exceptions import OperationalError

from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.engines.capacity import memory_limits, room_for_a_job
from plywave.scheduler.engines.own_cluster import Cluster
from plywave.store.backends.base import Store
from plywave.store.backends.redis_address import RedisAddress
from plywave.store.backends.redis_errors import as_store_errors, drop_idle_connections
from plywave.store.backends.redis_store import memory_of
from plywave.store.errors import FullError, LostDataError, UnavailableError
from plywave.worker.cluster import broker
from plywave.worker.cluster.roster import LEASE_SECONDS, Roster
from plywave.worker.cluster.servers import Servers
from plywave.worker.protocol.events import Event, Queued
from plywave.worker.protocol.messages import Envelope, Task
from plywave.worker.protocol.sealing import seal, unseal
from plywave.worker.protocol.status import bottleneck, refusal

log = logging.getLogger(__name__)

_EVENTS_AT_ONCE = 10_000
_REPLY_SECONDS = 4
_EVENT: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
_QUEUE_LOOK_SECONDS = 1.0
_SETS = 16  # a set cannot go to the archive, so it gets only this share of a server


class CeleryEngine:
    uses_redis = True
    lease_seconds: float = LEASE_SECONDS

    def __init__(self, servers: Servers, check: Callable[[], None] = lambda: None) -> None:
        """Connect to the servers. `check` raises EngineError if the workers are gone for good."""
        self._address, self._version, self._check = servers.redis, servers.version, check
        self.stores = servers.connect(_REPLY_SECONDS)
        self.redis, self.keys = self.stores.clients[0], self.stores.keys
        self.nudged = False  # a job has been queued since the listener last cleared this
        self._roster = Roster(self.redis, self.keys)
        self._name = secrets.token_hex(8)
        self._app = broker.make_app(servers, _REPLY_SECONDS)
        self._broker = self._connect_to_broker()
        self._warnings: set[str] = set()
        self._queue = f"{self.keys.prefix}{broker.queue_name(self._version)}"
        self._sent: deque[Queued] = deque()  # those that may still be in the queue, oldest first
        self._queue_looked_at = 0.0
        self._at_work: set[str] = set()  # the tasks that the roster last showed
        self._unwanted: set[str] = set()

    @classmethod
    def of_own(cls, cluster: Cluster) -> Self:
        servers = Servers(RedisAddress(cluster.redis_url))
        servers.wait_for_redis(cluster.check)
        return cls(servers, cluster.check)

    def capacity(self) -> Capacity:
        refused = None
        try:
            self._roster.announce_scheduler(self._version)
        except FullError as error:
            refused = str(error)
        workers = self._roster.workers()
        self._at_work = {worker.task for worker in workers if worker.task}
        strangers = (worker for worker in workers if worker.version != self._version)
        refusals = [refusal(worker.name, worker.version, self._version) for worker in strangers]
        memories = list(map(memory_of, self.stores.clients))
        warnings = set(refusals)
        if any(server.evicts for server in memories):
            warnings.add("Redis evicts keys; set noeviction, or jobs redo work")
        for warning in warnings - self._warnings:
            log.warning(warning)
        self._warnings = warnings
        limits = memory_limits(memories)
        room = room_for_a_job(self.stores, limits)
        capacity = Capacity(len(workers) - len(refusals), room, set_bytes=min(limits) // _SETS)
        capacity = capacity._replace(bottleneck=bottleneck(workers))
        if told := [server.free for server in memories if server.free is not None]:
            capacity = capacity._replace(free_bytes=len(memories) * min(told))
        if full := next((server.complaint for server in memories if server.complaint), refused):
            capacity = capacity._replace(bottleneck="redis", is_full=True)
            return capacity._replace(obstacle=full, refuses_all=bool(refused))
        if not capacity.workers:
            advice = "no worker is alive; start one with 'plywave worker'"
            return capacity._replace(obstacle=refusals[0] if refusals else advice)
        return capacity

    def store(self, job: str) -> Store:
        return self.stores.of(job)

    def send(self, task: Task, job_id: int) -> None:
        message = seal(Envelope(task, job_id, self._name)).decode()
        try:
            self._publish(message)
        except LostDataError:  # something else took the queue's key
            with as_store_errors(self.redis):
                self.redis.unlink(self._queue)
            self._publish(message)
        self._sent.append(Queued(task.job, task.name))

    def receive(self, timeout: float) -> list[Event]:
        self._check()
        key, events = self.keys.events(self._name), self._still_queued()
        lists = [key, self.keys.nudges]
        try:
            with as_store_errors(self.redis):
                first = cast(Any, self.redis.blpop(lists, timeout)) if timeout else ()
                rest = None if first is None else self._pop_all(key)
        except LostDataError:
            with as_store_errors(self.redis):
                self.redis.unlink(*lists)
            return []
        for data in [*(first or ())[1:], *(rest or ())]:
            self.nudged |= not data
            with suppress(LostDataError):  # its task's lease then lapses
                events.append(unseal(data, _EVENT))
        return events

    def keep_only(self, tasks: Collection[str]) -> None:
        unwanted = self._at_work.difference(tasks)
        if unwanted or self._unwanted:  # a resumed job wants the same tasks again
            with suppress(FullError):
                self._roster.mark_unwanted(unwanted)
                self._unwanted = unwanted

    def reconnect(self) -> None:
        for client in self.stores.clients:
            drop_idle_connections(client)
        self._broker.collect()
        self._broker = self._connect_to_broker()

    def close(self) -> None:
        self._broker.release()
        self._app.close()
        for client in self.stores.clients:
            client.close()

    def _pop_all(self, key: str) -> list[bytes]:
        """Take the waiting items of a list that nobody else takes from.

        LPOP would do, but it has a count only from Redis 6.2 on.
        """
        found = cast(list[bytes], self.redis.lrange(key, 0, _EVENTS_AT_ONCE - 1))
        if found:
            self.redis.ltrim(key, len(found), -1)
        return found

    def _still_queued(self) -> list[Event]:
        """An event for each task that no worker has taken yet.

        Workers take the oldest task first, so the queue's length tells which are left.
        """
        if not self._sent or time.monotonic() < self._queue_looked_at + _QUEUE_LOOK_SECONDS:
            return []
        self._queue_looked_at, length = time.monotonic(), 0
        with suppress(LostDataError), as_store_errors(self.redis):
            length = self.redis.llen(self._queue)
        while len(self._sent) > length:
            self._sent.popleft()
        return list(self._sent)

    def _connect_to_broker(self) -> Any:
        # By URL, because CELERY_* variables meant for another program override the app's own.
        url = broker.celery_url(self._address)
        return self._app.connection_for_write(url, transport_options={"max_retries": 0})

    def _publish(self, message: str) -> None:
        with as_store_errors(self.redis):
            try:
                self._app.send_task(
                    broker.TASK, [message], connection=self._broker, ignore_result=True
                )
            except OperationalError as error:
                self.reconnect()
                if isinstance(error.__cause__, redis.RedisError):
                    raise error.__cause__ from None
                raise UnavailableError(f"cannot send a task through {self._address}") from None
