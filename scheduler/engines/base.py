"""What the scheduler needs from whatever runs its tasks."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, Protocol

from plywave.common.progress import Bottleneck
from plywave.store.backends.base import Store
from plywave.worker.protocol.events import Event
from plywave.worker.protocol.messages import Task


class Capacity(NamedTuple):
    workers: int
    job_bytes: int  # the default limit on one job's states
    obstacle: str | None = None  # why no task should be sent now
    is_full: bool = False
    refuses_all: bool = False  # even the smallest write
    free_bytes: int | None = None  # until it is full, and negative from then on; None if not known
    set_bytes: int = 2**40  # what one job's seen set may take, before `auto` leaves it
    bottleneck: Bottleneck | None = None


class PythonWork(NamedTuple):
    """What a command's own engine must know of work that is done in Python."""

    file: Path | None = None  # for a private cluster's workers
    setup: Callable[[], None] | None = None  # for a worker process; None if it can have none
    is_tied: bool = False  # in this process, its code works only on the thread that loaded it


class Engine(Protocol):
    """Runs tasks, and tells of them in events. Any call may raise the store's UnavailableError."""

    uses_redis: bool
    lease_seconds: float

    def capacity(self) -> Capacity: ...

    def store(self, job: str) -> Store: ...

    def send(self, task: Task, job_id: int) -> None:
        """Give a task to the workers. It may then run once, twice or never."""

    def receive(self, timeout: float) -> list[Event]:
        """All events so far, after waiting up to `timeout` seconds for the first."""

    def keep_only(self, tasks: Collection[str]) -> None:
        """Name the tasks that are still needed. The engine may end any other that is at work."""

    def reconnect(self) -> None:
        """Make every connection anew, since one has failed and the others may be dead too."""
