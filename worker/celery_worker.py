"""A Celery worker process that takes one task at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import msgspec
import redis

from plywave.store.redis_store import connect
from plywave.worker import broker
from plywave.worker.context import Contexts
from plywave.worker.messages import Alive, Event, Task
from plywave.worker.tasks import perform


class Reporter:
    def __init__(self, client: redis.Redis) -> None:
        self._client = client

    def tell(self, event: Event) -> None:
        with suppress(redis.RedisError):  # the lease then lapses and the task is sent again
            self._client.rpush(broker.EVENTS, msgspec.json.encode(event))

    @contextmanager
    def holding_lease(self, task: Task) -> Iterator[None]:
        """Kernels release the GIL, so this thread is heard while they run."""
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(broker.RENEW_SECONDS):
                self.tell(Alive(task.job, task.name))

        self.tell(Alive(task.job, task.name))
        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def serve(redis_url: str) -> None:
    app = broker.make_app(redis_url)
    client = connect(redis_url)
    reporter = Reporter(client)
    contexts = Contexts(partial(broker.job_store, client))
    decoder: msgspec.json.Decoder[Task] = msgspec.json.Decoder(Task)

    @app.task(name=broker.TASK)
    def perform_message(message: str) -> None:
        task = decoder.decode(message)
        with reporter.holding_lease(task):
            perform(task, contexts, reporter.tell)

    quiet = ["--without-heartbeat", "--without-gossip", "--without-mingle", "--loglevel=warning"]
    app.worker_main(["--quiet", "worker", "--pool=solo", "--concurrency=1", *quiet])
