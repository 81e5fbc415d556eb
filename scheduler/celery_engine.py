"""The distributed engine: tasks through Celery, states in Redis."""

from collections.abc import Callable
from typing import Any, cast

import msgspec
from kombu.exceptions import OperationalError

from plywave.scheduler.engine import EngineError
from plywave.store.redis_store import RedisStore, connect, explained
from plywave.worker import broker
from plywave.worker.messages import Event, Task

_EVENTS_AT_ONCE = 10_000


class CeleryEngine:
    name = "celery"
    has_seen_set = True
    lease_seconds = 5 * broker.RENEW_SECONDS

    def __init__(self, redis_url: str, workers: int, check: Callable[[], None]) -> None:
        """`check` raises EngineError if the workers are gone for good."""
        self.workers = workers
        self._check = check
        self._redis = connect(redis_url)
        self._app = broker.make_app(redis_url)
        # By URL, because CELERY_* variables meant for another program override the app's own.
        self._broker = self._app.connection_for_write(broker.celery_url(redis_url))
        self._decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)

    def store(self, job: str) -> RedisStore:
        return broker.job_store(self._redis, job)

    def send(self, task: Task) -> None:
        message = msgspec.json.encode(task).decode()
        try:
            with explained():
                self._app.send_task(
                    broker.TASK, [message], connection=self._broker, ignore_result=True
                )
        except OperationalError as error:
            raise EngineError(f"cannot send a task through Redis: {error}") from error

    def receive(self, timeout: float) -> list[Event]:
        self._check()
        with explained():
            first = cast(Any, self._redis.blpop([broker.EVENTS], timeout))
            rest = cast(Any, first and self._redis.lpop(broker.EVENTS, _EVENTS_AT_ONCE))
        return [self._decoder.decode(event) for event in [first[1], *(rest or [])]] if first else []

    def close(self) -> None:
        self._broker.release()
        self._app.close()
        self._redis.close()
