"""The scheduler's own account of its tasks. Messages may be lost, doubled or late."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.instructions import Dispatch
from plywave.worker.protocol.events import Alive, Done, Event, Failed, Queued, Report
from plywave.worker.protocol.messages import Task

MAX_ERRORS = 3
MAX_LOST_WORKERS = 6  # more, since a worker can die for reasons of its own
# A task is a straggler once it has taken this many times the mean, and then some seconds more.
_SLOW, _GRACE_SECONDS = 1.2, 0.25
_MOST_AHEAD = 1024  # tasks, of a plan that takes them one by one; each one's blob waits for it


@dataclass
class _Round:
    """The tasks of one Dispatch."""

    count: int = 0
    taken: int = 0
    ready: deque[Task] = field(default_factory=deque)  # early ones, which go before the `rest`
    rest: Iterator[Task] = field(default_factory=lambda: iter(()))
    done: dict[int, Done] = field(default_factory=dict)
    awaited: int | None = None  # the one task that the plan waits for, if it takes them one by one
    seconds: float = 0.0


@dataclass
class _Entry:
    round: _Round
    number: int
    task: Task
    lease_ends: float | None = None  # None while it waits to be sent again
    started: bool = False
    began: float = math.inf  # until a worker is at it
    has_spare: bool = False
    errors: int = 0
    lost_workers: int = 0


class Ledger:
    def __init__(self, lease_seconds: float) -> None:
        self._lease_seconds = lease_seconds
        self._round, self._next = _Round(), _Round()
        self._dispatch: Dispatch | None = None
        self._open: dict[str, _Entry] = {}
        self._again: dict[str, _Entry] = {}  # those of them that wait to be sent again
        self.spares = 0  # open tasks that have a second copy
        self._first_lease_ends = math.inf  # it is never too late

    def begin(self, dispatch: Dispatch) -> None:
        """Start on a dispatch's tasks. The one before must have had the reports that it awaited."""
        if dispatch is self._dispatch and self._round.awaited is not None:
            self._round.seconds -= self._round.done.pop(self._round.awaited).seconds
            self._round.awaited += 1
            return
        if not dispatch.early:
            self._next, self._open, self._again, self.spares = _Round(), {}, {}, 0
        assert self._next.count == dispatch.early
        self._round, self._next, self._dispatch = self._next, _Round(), dispatch
        self._round.count, self._round.rest = dispatch.count, dispatch.tasks
        self._round.awaited = 0 if dispatch.one_by_one else None
        for number, event in self._round.done.items():
            self._pass_on(number, event.report)

    @property
    def done(self) -> int:
        return len(self._round.done)

    @property
    def is_waiting(self) -> bool:
        if self._round.awaited is not None:
            return self._round.awaited not in self._round.done
        return self.done < self._round.count

    @property
    def in_flight(self) -> int:
        return len(self._open) - len(self._again)

    @property
    def has_task_to_send(self) -> bool:
        own = self._round
        most = own.count if own.awaited is None else min(own.count, own.awaited + _MOST_AHEAD)
        return bool(self._again or self._next.ready) or own.taken < most

    @property
    def open_tasks(self) -> Collection[str]:
        return self._open.keys()

    @property
    def reports(self) -> list[Report]:
        return [event.report for event in self._awaited_events()]

    @property
    def blobs(self) -> set[str]:
        """The names of the blobs that `reports` tell of."""
        return {event.task for event in self._awaited_events()}

    def take(self, now: float) -> Task:
        """The next task to send. One that must go again comes first, and an early one last."""
        if self._again:
            entry = self._again.pop(next(iter(self._again)))
        else:
            own = self._round if self._round.taken < self._round.count else self._next
            entry = _Entry(own, own.taken, own.ready.popleft() if own.ready else next(own.rest))
            self._open[entry.task.name], own.taken = entry, own.taken + 1
        entry.lease_ends, entry.started, entry.began = now + self._lease_seconds, False, math.inf
        self._first_lease_ends = min(self._first_lease_ends, entry.lease_ends)
        return entry.task

    def take_stragglers(self, now: float, most: int) -> list[Task]:
        """Tasks that hold up the round, for idle workers to do as well. The first result counts."""
        if self.has_task_to_send or not self.done:
            return []
        late = now - _SLOW * self._round.seconds / self.done - _GRACE_SECONDS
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
        """Blame no task for a lapsed lease, since no worker can be heard just now."""
        for entry in self._open.values():
            entry.started = False

    def note(self, event: Event, now: float) -> bool:
        """Record an event, and return whether it is news.

        It is not if it comes from another attempt, or from a copy of a task that is done.
        """
        entry = self._open.get(event.task)
        if entry is None:
            return False
        if isinstance(event, Done):
            entry.round.done[entry.number] = event
            entry.round.seconds += event.seconds
            self.spares -= entry.has_spare
            if entry.round is self._round:
                self._pass_on(entry.number, event.report)
            del self._open[event.task]
            self._again.pop(event.task, None)
        elif isinstance(event, Failed):
            self._send_again(entry)
            if event.fault == "task":
                entry.errors += 1
            if entry.errors >= MAX_ERRORS:
                if event.is_in_the_rules:
                    raise TaskError(event.cause)
                raise _gave_up(entry, event.cause, MAX_ERRORS)
        elif entry.lease_ends is not None:
            entry.lease_ends = now + self._lease_seconds
            entry.started |= not isinstance(event, Queued)
            if isinstance(event, Alive):
                entry.began = min(entry.began, now - event.seconds)
        return True

    def _awaited_events(self) -> list[Done]:
        own = self._round
        numbers = range(own.count) if own.awaited is None else [own.awaited]
        return [own.done[number] for number in numbers]

    def _pass_on(self, number: int, report: Report) -> None:
        onward = self._dispatch.onward if self._dispatch else None
        for task in onward(number, report) if onward else ():
            self._next.ready.append(task)
            self._next.count += 1

    def _send_again(self, entry: _Entry) -> None:
        entry.lease_ends, self._again[entry.task.name] = None, entry


def _gave_up(entry: _Entry, cause: str, tries: int) -> TaskError:
    return TaskError(f"{cause} (task {entry.task.name}, tried {tries} times)")
