"""The scheduler's own account of a batch of tasks. Messages may be lost, doubled or late."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from plywave.scheduler.errors import TaskError
from plywave.worker.protocol.events import Done, Event, Failed, Queued, Report
from plywave.worker.protocol.messages import Task

MAX_ERRORS = 3
MAX_LOST_WORKERS = 6  # more, since a worker can die for reasons of its own


@dataclass
class _Entry:
    number: int
    task: Task
    lease_ends: float | None = None  # None while it waits to be sent again
    started: bool = False
    errors: int = 0
    lost_workers: int = 0


class Ledger:
    def __init__(self, count: int, tasks: Iterator[Task], lease_seconds: float) -> None:
        self.count, self._lease_seconds = count, lease_seconds
        self._unsent = enumerate(tasks)
        self._open: dict[str, _Entry] = {}
        self._reports: dict[int, Report] = {}

    @property
    def done(self) -> int:
        return len(self._reports)

    @property
    def is_waiting(self) -> bool:
        return self.done < self.count

    @property
    def in_flight(self) -> int:
        return sum(entry.lease_ends is not None for entry in self._open.values())

    @property
    def has_task_to_send(self) -> bool:
        return self.done + self.in_flight < self.count

    @property
    def open_tasks(self) -> Collection[str]:
        return self._open.keys()

    @property
    def reports(self) -> list[Report]:
        return [self._reports[number] for number in range(self.count)]

    def take(self, now: float) -> Task:
        """The next task to send. One that must go again comes first."""
        entry = next((entry for entry in self._open.values() if entry.lease_ends is None), None)
        if entry is None:
            entry = _Entry(*next(self._unsent))
            self._open[entry.task.name] = entry
        entry.lease_ends, entry.started = now + self._lease_seconds, False
        return entry.task

    def expire(self, now: float) -> list[Task]:
        """End the leases that have lapsed, and return their tasks."""
        lapsed = [
            e for e in self._open.values() if e.lease_ends is not None and e.lease_ends <= now
        ]
        for entry in lapsed:
            entry.lease_ends = None
            # A task that nobody began was lost on its way, and is not to blame.
            if entry.started:
                entry.lost_workers += 1
            if entry.lost_workers >= MAX_LOST_WORKERS:
                raise _gave_up(entry, "its worker died, perhaps out of memory", MAX_LOST_WORKERS)
        return [entry.task for entry in lapsed]

    def excuse(self) -> None:
        """Workers cannot be heard just now, so their silence blames no task."""
        for entry in self._open.values():
            entry.started = False

    def note(self, event: Event, now: float) -> bool:
        """Returns False for old news: from a copy of a task that is done, or another attempt."""
        entry = self._open.get(event.task)
        if entry is None:
            return False
        if isinstance(event, Done):
            self._reports[entry.number] = event.report
            del self._open[event.task]
        elif isinstance(event, Failed):
            entry.lease_ends = None
            if event.fault == "task":
                entry.errors += 1
            if entry.errors >= MAX_ERRORS:
                raise _gave_up(entry, event.cause, MAX_ERRORS)
        elif entry.lease_ends is not None:
            entry.lease_ends = now + self._lease_seconds
            entry.started |= not isinstance(event, Queued)
        return True


def _gave_up(entry: _Entry, cause: str, tries: int) -> TaskError:
    return TaskError(f"{cause} (task {entry.task.name}, tried {tries} times)")
