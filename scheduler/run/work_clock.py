"""A job's own time, which its time limit bounds."""

from plywave.worker.protocol.events import Alive, Compiling, Done, Event, Failed

# A worker tells of its task every second. A longer gap is a freeze or an outage, not work.
_LONGEST_GAP_SECONDS = 1.5


class WorkClock:
    """Counts the work that tasks report, but never runs faster than real time.

    So tasks that run side by side count once, and a wait for a worker or the scheduler is free.
    So is compiling, since it serves later jobs too.
    """

    def __init__(self, seconds: float, now: float) -> None:
        self.seconds = seconds
        self.compiling: dict[str, str] = {}  # what tasks are making for first use, by task
        self._counted_until = now
        self._tasks: dict[str, tuple[float, float]] = {}  # the seconds reported and counted so far

    def add(self, work_seconds: float, now: float) -> float:
        """Add work that has just ended. Returns how much of it counts."""
        since = max(self._counted_until, now - _LONGEST_GAP_SECONDS)
        counted = max(0, min(work_seconds, now - since))
        self.seconds, self._counted_until = self.seconds + counted, since + counted
        return counted

    def hear(self, event: Event, now: float) -> None:
        if isinstance(event, Alive | Done | Failed):
            self._count(event, now)
        if isinstance(event, Compiling | Done):
            self.compiling.pop(event.task, None)
        if isinstance(event, Compiling) and event.what:
            self.compiling[event.task] = event.what

    def _count(self, event: Alive | Done | Failed, now: float) -> None:
        reported, counted = self._tasks.pop(event.task, (0, 0))
        if isinstance(event, Failed):
            if event.fault != "task":  # a server has wasted that time
                self.seconds -= counted
            return
        if self.compiling:
            self._counted_until = now  # or later tasks, side by side, would make up for this time
        else:
            counted += self.add(event.seconds - reported, now)
        if isinstance(event, Alive):
            self._tasks[event.task] = event.seconds, counted
