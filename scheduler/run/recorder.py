"""The one thing in which jobs differ for their driver: where their commits go."""

# ruff: noqa: B027  (doing nothing is the default)

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

from plywave.common.job_spec import JobSpec
from plywave.db.results import GraphPage
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.instructions import Commit, Dispatch, Finish, Plan, Stop
from plywave.scheduler.run.ledger import Ledger
from plywave.scheduler.run.work_clock import WorkClock
from plywave.store.backends.base import Store
from plywave.worker.protocol.events import Event


class Recorder(ABC):
    """Gives the driver a job's plan, and takes what comes of it. By default that goes nowhere.

    Each method may be called again after it has raised.
    """

    def __init__(
        self, spec: JobSpec, token: str, store: Store, job_id: int = 0, seconds: float = 0.0
    ) -> None:
        """Only a stored job has an id, or `seconds` of work behind it."""
        self.spec, self.token, self.store, self.job_id = spec, token, store, job_id
        self.clock = WorkClock(seconds, time.monotonic())
        self.ending: Finish | Stop | None = None

    def load(self) -> None:
        """Begin an attempt. It may then have to wait for workers, or for room."""

    @abstractmethod
    def open(self) -> Plan[None]:
        """Let tasks write to the store, and return the attempt's plan."""

    def close(self) -> None:
        """Let go of a job that has ended, or is no longer ours."""

    # The plan's instructions.

    def dispatch(self, dispatch: Dispatch, ledger: Ledger) -> None:
        """Note that a round's tasks are going out. The ledger tells how they stand."""

    def hand_in(self, blobs: set[str]) -> None:
        """Note that the plan now has the reports on these blobs."""

    def commit(self, commit: Commit) -> None:
        """Record a commit. A slow write may be left to `flush`, once the next tasks are out."""

    @property
    def must_flush(self) -> bool:
        return False

    def flush(self) -> None:
        """Do the write that `commit` has left."""

    def add_pages(self, pages: Sequence[GraphPage]) -> None:
        """Add to the solution graph, or to the table of distances."""

    def finish(self, finish: Finish) -> None:
        self.ending = finish

    def stop(self, stop: Stop) -> None:
        self.ending = stop

    # Progress.

    def hear(self, event: Event) -> None:
        """Note an event of a task that is still awaited."""

    def observe(self, capacity: Capacity, now: float) -> None:
        """Note the engine's present capacity."""

    # Faults.

    def recover(self, cause: str) -> None:
        """Stored states were lost. Prepare for another attempt, or raise TaskError."""
        raise TaskError(cause)

    def start_over(self) -> None:
        """Make the next attempt do without any of the states that are now stored."""

    @property
    def not_before(self) -> float:
        """When the job may go on after a loss, by `time.monotonic`."""
        return 0.0

    def fail(self, cause: str) -> None:
        """Record that the job has failed. If this raises, the driver's caller gets the error."""
        raise TaskError(cause)

    # Room. A job that does not count its states is held to no limit on memory.

    @property
    def memory(self) -> int:
        """The bytes that the job's states take in the store."""
        return 0

    @property
    def memory_limit(self) -> int:
        """The job's own limit, or else the engine's default."""
        return sys.maxsize

    @property
    def uses_set(self) -> bool:
        return False
