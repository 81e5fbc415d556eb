"""Look at each part of the service as a job would, and answer in time whatever hangs."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Literal, NamedTuple

from plywave.client.local import LocalClient
from plywave.common.errors import PlywaveError
from plywave.home.folder import find_redis
from plywave.store.backends.archive import check_archive
from plywave.store.errors import StoreError
from plywave.worker.cluster.servers import Servers, archive_of
from plywave.worker.protocol.status import Worker

State = Literal["ok", "down", "unknown"]  # unknown if what would tell is down

_ANSWER_SECONDS = 0.5
_SILENT_SECONDS = 2.0  # a look that takes longer has met a part that does not answer
_ARCHIVE_SECONDS = 10  # a bucket charges for each request


class Health(NamedTuple):
    parts: dict[str, State]
    workers: list[Worker]


class Monitor:
    def __init__(self, client: LocalClient) -> None:
        self._client = client
        self._checks = [
            _PartCheck(self._look_at_database, {"database": "down", "scheduler": "unknown"}),
            _PartCheck(self._look_at_redis, {"redis": "down", "workers": "unknown"}),
        ]
        if client.settings.archive_url:
            self._checks.append(
                _PartCheck(self._look_at_archive, {"archive": "down"}, _ARCHIVE_SECONDS)
            )

    async def look(self) -> Health:
        looks = [asyncio.wrap_future(check.start()) for check in self._checks]
        await asyncio.wait(looks, timeout=_ANSWER_SECONDS)
        found = [check.latest() for check in self._checks]
        return Health(
            {part: state for health in found for part, state in health.parts.items()},
            [worker for health in found for worker in health.workers],
        )

    def _look_at_database(self) -> Health:
        return Health({"database": "ok", "scheduler": _word(self._client.has_scheduler())}, [])

    def _look_at_redis(self) -> Health:
        settings = self._client.settings
        if not (url := find_redis(settings)):
            raise PlywaveError("there is no Redis")
        workers = [worker for worker in self._client.workers() if not worker.refused]
        parts: dict[str, State] = {"redis": "down", "workers": _word(bool(workers))}
        with suppress(StoreError):
            Servers.from_settings(settings, url, with_archive=False).check(now=True)
            parts["redis"] = "ok"
        return Health(parts, workers)

    def _look_at_archive(self) -> Health:
        if archive := archive_of(self._client.settings):
            check_archive(archive)
        return Health({"archive": "ok"}, [])


class _PartCheck:
    """Checks one part's health, once at a time, on a thread that no request can take."""

    def __init__(
        self, look: Callable[[], Health], if_down: dict[str, State], rest_seconds: float = 0
    ) -> None:
        self._look, self._if_down, self._rest_seconds = look, Health(if_down, []), rest_seconds
        self._found = Health(dict.fromkeys(if_down, "unknown"), [])
        self._ending: Future[None] | None = None
        self._began = 0.0

    def start(self) -> Future[None]:
        is_due = time.monotonic() >= self._began + self._rest_seconds
        if self._ending is None or (self._ending.done() and is_due):
            self._ending, self._began = Future(), time.monotonic()
            Thread(target=self._run, args=[self._ending], daemon=True).start()
        return self._ending

    def latest(self) -> Health:
        is_under_way = self._ending and not self._ending.done()
        is_silent = is_under_way and time.monotonic() > self._began + _SILENT_SECONDS
        return self._if_down if is_silent else self._found

    def _run(self, ending: Future[None]) -> None:
        found = self._if_down
        try:
            with suppress(PlywaveError):
                found = self._look()
        finally:
            self._found = found
            ending.set_result(None)


def _word(is_well: bool) -> State:
    return "ok" if is_well else "down"
