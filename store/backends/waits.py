"""How long this thread has waited for each kind of server."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Server = Literal["redis", "archive"]


class _Waits(threading.local):
    def __init__(self) -> None:
        self.seconds: dict[Server, float] = defaultdict(float)


_waits = _Waits()


@contextmanager
def waiting_for(server: Server) -> Iterator[None]:
    began = time.perf_counter()
    try:
        yield
    finally:
        _waits.seconds[server] += time.perf_counter() - began


def take_waits() -> dict[Server, float]:
    """The seconds that this thread has waited for each kind of server since the last call."""
    seconds, _waits.seconds = _waits.seconds, defaultdict(float)
    return seconds
