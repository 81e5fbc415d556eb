"""Run the work of requests so that slow ones hold up only each other.

Python runs one thread at a time, so every busy thread slows all the rest, and few are allowed. Work
starts in the quick lane. If it outlasts a lane, it starts again in the next, where it may find what
the request before it has stored. It ends as soon as its client has left.
"""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, TypeVar
from weakref import WeakValueDictionary

import anyio
from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from plywave.common.pacing import on_step

Result = TypeVar("Result")


class Lane:
    def __init__(self, threads: int, cpu_seconds: float) -> None:
        self.cpu_seconds, self._threads = cpu_seconds, anyio.CapacityLimiter(threads)
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run(self, path: str, work: Callable[[], Result]) -> Result:
        """Do work on one of the lane's threads.

        Requests for one path queue up, so a crowd of them is no more in the way than one.
        """
        async with self._queues.setdefault(path, asyncio.Lock()):
            return await anyio.to_thread.run_sync(work, limiter=self._threads)


def new_lanes() -> list[Lane]:
    return [Lane(3, cpu_seconds=0.05), Lane(1, cpu_seconds=0.5), Lane(1, cpu_seconds=math.inf)]


class _TooSlowError(Exception):
    pass


class RequestLanes:
    """One request's use of the lanes."""

    def __init__(self, request: Request) -> None:
        self._request, self._has_left = request, False

    async def run(self, work: Callable[[], Result]) -> Result:
        """Do work in the first lane that it does not outlast.

        `work` must be safe to cut short and to repeat.
        """
        lanes: list[Lane] = self._request.app.state.lanes
        watcher, path = asyncio.create_task(self._watch()), self._request.scope["path"]
        try:
            for lane in lanes:
                with suppress(_TooSlowError):
                    return await lane.run(path, partial(self._attempt, work, lane.cpu_seconds))
        finally:
            watcher.cancel()
        raise AssertionError("the last lane has no limit")

    async def _watch(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass
        self._has_left = True

    def _attempt(self, work: Callable[[], Result], cpu_seconds: float) -> Result:
        deadline = time.thread_time() + cpu_seconds

        def look_in() -> None:
            if self._has_left:
                raise ClientDisconnect
            if time.thread_time() > deadline:
                raise _TooSlowError

        on_step.set(look_in)  # each call on a thread has a context of its own
        look_in()
        return work()


async def _lanes_of(request: Request) -> RequestLanes:
    return RequestLanes(request)


TheLanes = Annotated[RequestLanes, Depends(_lanes_of)]
