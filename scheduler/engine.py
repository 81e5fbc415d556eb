"""What the scheduler needs from whatever runs its tasks."""

from typing import Protocol

from plywave.store.backend import Store
from plywave.worker.messages import Event, Task


class EngineError(Exception):
    """The engine cannot start or cannot go on."""


class Engine(Protocol):
    name: str
    workers: int
    has_seen_set: bool
    lease_seconds: float

    def store(self, job: str) -> Store: ...

    def send(self, task: Task) -> None:
        """The task may then run once, twice or never."""

    def receive(self, timeout: float) -> list[Event]:
        """All events so far, after waiting up to `timeout` seconds for the first."""
