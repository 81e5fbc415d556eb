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

from plywave.common.costs import as_number
from plywave.common.errors import NoSuchJobError, PlywaveError
from plywave.common.status import UNENDED
from plywave.db.database import Database
from plywave.db.errors import DatabaseError, DeletedError
from plywave.job import Job, from_rows
from plywave.web.replies import encoded

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.02, 1.0  # at first, and at most; in between, a tenth of the newest feed's age
_QUIET_SECONDS = 10  # then a comment keeps proxies from closing the stream
_LEVELS_A_WRITE = 2000


def event(name: str, data: Any, id: str = "") -> bytes:
    head = f"event: {name}\n" + f"id: {id}\n" * bool(id)
    return head.encode() + b"data: " + encoded(data) + b"\n\n"


class _News(NamedTuple):
    passes: int
    levels: list[tuple[int, bytes]]  # the new ones, by cost
    status: bytes
    is_last: bool


class _Feed:
    def __init__(self) -> None:
        self.watchers, self.opened_at, self.woken_at = 0, time.monotonic(), 0.0
        self.now = _News(0, [], b"", False)
        self.changed = asyncio.Event()

    def take(self, news: _News | None) -> None:
        now = self.now
        if news and (news.levels or news._replace(levels=[]) != now._replace(levels=[])):
            levels = now.levels if news.passes == now.passes else []
            levels += news.levels
            self.now = news._replace(levels=levels)
        if self.now is not now or time.monotonic() > self.woken_at + _QUIET_SECONDS:
            self.wake()

    def wake(self) -> None:
        changed, self.changed, self.woken_at = self.changed, asyncio.Event(), time.monotonic()
        changed.set()


class Feeds:
    def __init__(self, database: Database) -> None:
        self._database = database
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
            yield b"retry: 1000\n\n"
            while not self._is_closed:
                now, changed, text = feed.now, feed.changed, b""
                if now.passes and now.passes != passes:
                    text, passes, cost = event("reset", {}) * bool(passes), now.passes, -1
                first = bisect_right(now.levels, cost, key=lambda level: level[0])
                if levels := now.levels[first : first + _LEVELS_A_WRITE]:
                    text, cost = text + b"".join(data for _, data in levels), levels[-1][0]
                if first + len(levels) < len(now.levels):
                    yield text
                    continue
                text, status = text + now.status * (now.status != status), now.status
                yield text or b":\n\n"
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
            except (DatabaseError, PlywaveError) as error:
                log.warning("watchers must wait", extra={"cause": str(error)})
                await asyncio.sleep(longest)
            for job_id, feed in feeds.items():
                feed.take(news.get(job_id))
            age = time.monotonic() - max(feed.opened_at for feed in feeds.values())
            await asyncio.sleep(shortest)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._opened.wait(), min(age / 10, longest - shortest))

    def _read(self, known: dict[int, _News]) -> dict[int, _News]:
        jobs = from_rows(self._database, self._database.jobs_with(id=[*known]))
        news = {}
        for job in jobs:
            with suppress(DeletedError, NoSuchJobError):
                news[job.id] = self._news_of(job, known[job.id])
        # Levels that were read after the next pass began are not this one's.
        grown = [job_id for job_id, one in news.items() if one.levels]
        rows = self._database.jobs_with(id=grown) if grown else []
        stale = {row.id for row in rows if row.passes != news[row.id].passes}
        gone = {i: _News(0, [], event("deleted", {"id": i}), True) for i in known.keys() - news}
        return gone | {job_id: one for job_id, one in news.items() if job_id not in stale}

    def _news_of(self, job: Job, known: _News) -> _News:
        passes, is_over = job._row.passes, job.status not in UNENDED
        first = known.levels[-1][0] + 1 if known.levels and passes == known.passes else 0
        status = _last_event(job) if is_over else event("job", job._summary())
        sizes = self._database.levels(job.id, first) if status != known.status else {}
        levels = [
            (c, event("level", {"cost": as_number(job._in_units(c)), "states": n}, f"{passes}-{c}"))
            for c, n in sizes.items()
        ]
        return _News(passes, levels, status, is_over)


def _last_event(job: Job) -> bytes:
    try:
        return event("end", job.to_json())
    except NoSuchJobError:
        raise
    except PlywaveError as error:  # damage to one job must not hold up the others' watchers
        return event("end", job._summary() | {"message": str(error)})
