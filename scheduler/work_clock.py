"""A job's own time, which its time limit bounds."""

from plywave.worker.messages import Alive, Done

# A worker tells of its task every second. A longer gap is a freeze or an outage, not work.
_LONGEST_GAP_SECONDS = 1.5


class WorkClock:
    """It counts the work that is reported, but never runs faster than real time.

    So tasks that run side by side count once, and a wait for a worker or the scheduler is free.
    """

    def __init__(self, seconds: float, now: float) -> None:
        self.seconds = seconds
        self._counted_until = now
        self._reported: dict[str, float] = {}  # for each task under way

    def add(self, work_seconds: float, now: float) -> None:
        since = max(self._counted_until, now - _LONGEST_GAP_SECONDS)
        counted = max(0, min(work_seconds, now - since))
        self.seconds, self._counted_until = self.seconds + counted, since + counted

    def hear(self, event: Alive | Done, now: float, is_free: bool) -> None:
        before = self._reported.pop(event.task, 0)
        if isinstance(event, Alive):
            self._reported[event.task] = event.seconds
        if not is_free:
            self.add(event.seconds - before, now)
