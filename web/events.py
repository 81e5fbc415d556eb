"""Server-sent events. One reader polls the database for all watchers.

An event's id is the pass and the cost of the last level sent, which is all that resuming needs.
"""

import asyncio
import logging
import re
import time
from bisect import bisect_right
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, NamedTuple

from sse_starlette import ServerSentEvent

from plywave.client.local import LocalClient
from plywave.common.errors import NoSuchJobError, PlywaveError
from plywave.common.status import UNENDED
from plywave.jobs.job import Job
from plywave.queries.stats import level_json, level_of
from plywave.web.replies import encoded

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.02, 1.0  # at first, and at most; in between, a tenth of the newest feed's age
_LEVELS_A_WRITE = 2000


def event(name: str, data: Any, id: str | None = None) -> bytes:
    return ServerSentEvent(encoded(data).decode(), event=name, id=id, sep="\n").encode()


class _News(NamedTuple):
    passes: int
    levels: list[tuple[int, bytes]]  # the new ones, by cost
    status: bytes
    is_last: bool


class _Feed:
    """All that is known of one job, shared by its watchers."""

    def __init__(self) -> None:
        self.watchers, self.opened_at = 0, time.monotonic()
        self.now = _News(0, [], b"", False)
        self.changed = asyncio.Event()

    def take(self, news: _News | None) -> None:
        now = self.now
        if news and (news.levels or news._replace(levels=[]) != now._replace(levels=[])):
            levels = now.levels if news.passes == now.passes else []
            levels += news.levels
            self.now = news._replace(levels=levels)
            self.wake()

    def wake(self) -> None:
        changed, self.changed = self.changed, asyncio.Event()
        changed.set()


class EventStreams:
    def __init__(self, client: LocalClient) -> None:
        self._client = client
        self._feeds: dict[int, _Feed] = {}
        self._reader: asyncio.Task[None] | None = None
        self._opened = asyncio.Event()
        self._is_closed = False

    @property
    def watchers(self) -> int:
        return sum(feed.watchers for feed in self._feeds.values())

    def close(self) -> None:
        """End every stream, which a server that stops would wait for."""
        self._is_closed = True
        for feed in self._feeds.values():
            feed.wake()

    async def stream(self, job_id: int, last_id: str) -> AsyncIterator[bytes]:
        resumed = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,19})", last_id)
        passes, cost = map(int, resumed.groups()) if resumed else (0, -1)
        feed, status = self._open(job_id), b""
        try:
            yield ServerSentEvent(retry=1000, sep="\n").encode()
            while not self._is_closed:
                now, changed, text = feed.now, feed.changed, b""
                if now.passes and now.passes != passes:
                    text = event("reset", {}) if passes else b""
                    passes, cost = now.passes, -1
                first = bisect_right(now.levels, cost, key=lambda level: level[0])
                if levels := now.levels[first : first + _LEVELS_A_WRITE]:
                    text, cost = text + b"".join(data for _, data in levels), levels[-1][0]
                if first + len(levels) < len(now.levels):
                    yield text
                    continue
                if now.status != status:
                    text, status = text + now.status, now.status
                if text:
                    yield text
                if now.is_last:
                    return
                await changed.wait()
        finally:
            feed.watchers -= 1
            if not feed.watchers and self._feeds.get(job_id) is feed:
                del self._feeds[job_id]

    def _open(self, job_id: int) -> _Feed:
        feed = self._feeds.get(job_id)
        if feed is None or feed.now.is_last:  # a stopped job may have been resumed since
            feed = self._feeds[job_id] = _Feed()
            self._opened.set()
        feed.watchers += 1
        if self._reader is None or self._reader.done():
            self._reader = asyncio.create_task(self._read_on())
        return feed

    async def _read_on(self) -> None:
        shortest, longest = _POLL_SECONDS
        while feeds := {id: feed for id, feed in self._feeds.items() if not feed.now.is_last}:
            self._opened.clear()
            news: dict[int, _News] = {}
            try:
                news = await asyncio.to_thread(self._read, {i: f.now for i, f in feeds.items()})
            except PlywaveError as error:
                log.warning("watchers must wait", extra={"cause": str(error)})
                await asyncio.sleep(longest)
            for job_id, feed in feeds.items():
                feed.take(news.get(job_id))
            age = time.monotonic() - max(feed.opened_at for feed in feeds.values())
            await asyncio.sleep(shortest)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._opened.wait(), min(age / 10, longest - shortest))

    def _read(self, known: dict[int, _News]) -> dict[int, _News]:
        jobs = self._client.jobs_of(self._client.jobs.with_ids([*known]))
        news = {}
        for job in jobs:
            with suppress(NoSuchJobError):
                news[job.id] = self._news_of(job, known[job.id])
        # Levels that were read after the next pass began are not this one's.
        grown = [job_id for job_id, one in news.items() if one.levels]
        now = self._client.jobs.with_ids(grown) if grown else []
        stale = {job.id for job in now if job.passes != news[job.id].passes}
        gone = {i: _News(0, [], event("deleted", {"id": i}), True) for i in known.keys() - news}
        return gone | {job_id: one for job_id, one in news.items() if job_id not in stale}

    def _news_of(self, job: Job, known: _News) -> _News:
        passes, is_over = job.record.passes, job.status not in UNENDED
        first = known.levels[-1][0] + 1 if known.levels and passes == known.passes else 0
        status = _last_event(job) if is_over else event("job", job.brief_json())
        stored = self._client.results.levels(job.id, first) if status != known.status else []
        levels = [
            (c.cost, event("level", level_json(level_of(job.stored, c)), f"{passes}-{c.cost}"))
            for c in stored
        ]
        return _News(passes, levels, status, is_over)


def _last_event(job: Job) -> bytes:
    try:
        return event("end", job.to_json())
    except NoSuchJobError:
        raise
    except PlywaveError as error:  # damage to one job must not hold up the others' watchers
        return event("end", job.brief_json() | {"message": str(error)})
