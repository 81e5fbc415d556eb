"""The scheduler's own account of a batch of tasks. Messages may be lost, doubled or late."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from plywave.worker.messages import Done, Event, Failed, Report, Task

MAX_ATTEMPTS = 3


class TaskError(Exception):
    """A task failed on every attempt."""


@dataclass
class _Lease:
    task: Task
    ends: float
    started: bool = False


class Ledger:
    def __init__(self, tasks: Sequence[Task], slots: int, lease_seconds: float) -> None:
        self._tasks, self._slots, self._lease_seconds = tasks, slots, lease_seconds
        self._unsent = deque(tasks)
        self._leases: dict[tuple[str, str], _Lease] = {}
        self._failures: Counter[str] = Counter()
        self._reports: dict[str, Report] = {}

    @property
    def finished(self) -> bool:
        return len(self._reports) == len(self._tasks)

    @property
    def reports(self) -> list[Report]:
        return [self._reports[task.name] for task in self._tasks]

    def due(self, now: float) -> list[Task]:
        """The tasks to send now: those whose lease has lapsed, and new ones for free slots."""
        sending = []
        for lease in self._leases.values():
            if lease.ends <= now:
                # A task that nobody began was lost or is still queued, and is not to blame.
                if lease.started:
                    self._count_failure(lease.task, "its worker stopped answering")
                sending.append(lease.task)
        free_slots = self._slots - len(self._leases)
        sending += (self._unsent.popleft() for _ in range(min(free_slots, len(self._unsent))))
        for task in sending:
            self._leases[task.job, task.name] = _Lease(task, now + self._lease_seconds)
        return sending

    def note(self, event: Event, now: float) -> None:
        lease = self._leases.get((event.job, event.task))
        if lease is None:
            return  # from a copy of a task that is already done
        if isinstance(event, Done):
            self._reports[event.task] = event.report
            del self._leases[event.job, event.task]
        elif isinstance(event, Failed):
            self._count_failure(lease.task, event.cause)
            lease.ends, lease.started = now, False
        else:
            lease.ends, lease.started = now + self._lease_seconds, True

    def _count_failure(self, task: Task, cause: str) -> None:
        self._failures[task.name] += 1
        if self._failures[task.name] >= MAX_ATTEMPTS:
            raise TaskError(f"{cause} (task {task.name}, tried {MAX_ATTEMPTS} times)")
