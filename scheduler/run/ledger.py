"""The scheduler's own account of a batch of tasks. Messages may be lost, doubled or late."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from plywave.scheduler.errors import TaskError
from plywave.worker.protocol.events import Alive, Done, Event, Failed, Queued, Report
from plywave.worker.protocol.messages import Task

MAX_ERRORS = 3
MAX_LOST_WORKERS = 6  # more, since a worker can die for reasons of its own
# A task is a straggler once it has taken this many times the mean, and then some seconds more.
_SLOW, _GRACE_SECONDS = 1.2, 0.25


@dataclass
class _Entry:
    number: int
    task: Task
    lease_ends: float | None = None  # None while it waits to be sent again
    started: bool = False
    began: float = math.inf  # until a worker is at it
    has_spare: bool = False
    errors: int = 0
    lost_workers: int = 0


class Ledger:
    def __init__(self, count: int, tasks: Iterator[Task], lease_seconds: float) -> None:
        self.count, self._lease_seconds = count, lease_seconds
        self._unsent = enumerate(tasks)
        self._open: dict[str, _Entry] = {}
        self._again: dict[str, _Entry] = {}  # those of them that wait to be sent again
        self._reports: dict[int, Report] = {}
        self.spares = 0  # open tasks that have a second copy
        self._seconds, self._first_lease_ends = 0.0, math.inf  # the latter is never too late

    @property
    def done(self) -> int:
        return len(self._reports)

    @property
    def is_waiting(self) -> bool:
        return self.done < self.count

    @property
    def in_flight(self) -> int:
        return len(self._open) - len(self._again)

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
        if self._again:
            entry = self._again.pop(next(iter(self._again)))
        else:
            entry = _Entry(*next(self._unsent))
            self._open[entry.task.name] = entry
        entry.lease_ends, entry.started, entry.began = now + self._lease_seconds, False, math.inf
        self._first_lease_ends = min(self._first_lease_ends, entry.lease_ends)
        return entry.task

    def take_stragglers(self, now: float, most: int) -> list[Task]:
        """Tasks that hold up the batch, for idle workers to do as well. The first result counts."""
        if self.has_task_to_send or not self.done:
            return []
        late = now - _SLOW * self._seconds / self.done - _GRACE_SECONDS
        slow = [e for e in self._open.values() if e.began < late and not e.has_spare][:most]
        for entry in slow:
            entry.has_spare = True
        self.spares += len(slow)
        return [entry.task for entry in slow]

    def expire(self, now: float) -> list[Task]:
        """End the leases that have lapsed, and return their tasks."""
        if now < self._first_lease_ends:
            return []
        leases = [(e.lease_ends, e) for e in self._open.values() if e.lease_ends is not None]
        self._first_lease_ends = min((end for end, _ in leases if end > now), default=math.inf)
        lapsed = [entry for end, entry in leases if end <= now]
        for entry in lapsed:
            self._send_again(entry)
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
            self._seconds, self.spares = (
                self._seconds + event.seconds,
                self.spares - entry.has_spare,
            )
            del self._open[event.task]
            self._again.pop(event.task, None)
        elif isinstance(event, Failed):
            self._send_again(entry)
            if event.fault == "task":
                entry.errors += 1
            if entry.errors >= MAX_ERRORS:
                raise _gave_up(entry, event.cause, MAX_ERRORS)
        elif entry.lease_ends is not None:
            entry.lease_ends = now + self._lease_seconds
            entry.started |= not isinstance(event, Queued)
            if isinstance(event, Alive):
                entry.began = min(entry.began, now - event.seconds)
        return True

    def _send_again(self, entry: _Entry) -> None:
        entry.lease_ends, self._again[entry.task.name] = None, entry


def _gave_up(entry: _Entry, cause: str, tries: int) -> TaskError:
    return TaskError(f"{cause} (task {entry.task.name}, tried {tries} times)")
