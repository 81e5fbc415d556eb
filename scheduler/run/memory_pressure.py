"""Make room in a full Redis, where jobs would otherwise wait for each other for ever."""

import math
from collections.abc import Collection

from plywave.common.units import size_in_words
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.plan.instructions import Stop
from plywave.scheduler.plan.limits import CAPACITY
from plywave.scheduler.run.recorder import Recorder
from plywave.scheduler.run.running_job import RunningJob

_OVERHEAD = 1.5  # Redis rounds each blob's size up, and has others in transit
_SETTLE_SECONDS = 2.0  # by then nothing is in transit
PATIENCE_SECONDS = 10.0  # for someone else's keys to go
_BLIND_SECONDS = 60.0  # the same, where nothing tells whose keys fill it


class MemoryPressure:
    def __init__(self) -> None:
        # Only a finished task ends a spell: between two refusals, Redis may seem to have room.
        self._full_since = math.inf
        self._free_bytes: int | None = None
        self._refuses_all = False
        self._most_room: dict[RunningJob, int] = {}  # the most that each job could have filled

    def observe(self, capacity: Capacity, jobs: Collection[RunningJob], now: float) -> None:
        free = capacity.free_bytes
        if not jobs:
            self._full_since = math.inf
        elif capacity.is_full:
            self._full_since = min(self._full_since, now)
            self._refuses_all = capacity.refuses_all
            # If it refuses writes with room to spare, its figures mean nothing.
            self._free_bytes = free if free and free < 0 else None
        self._most_room = {
            job: max(self._most_room.get(job, 0), (free or 0) + job.recorder.memory) for job in jobs
        }

    def note_progress(self) -> None:
        self._full_since = math.inf

    def relieve(self, jobs: Collection[RunningJob], only_sets: bool, now: float) -> None:
        """Make one of the jobs that fill Redis give way, or stop a job that fills it alone."""
        sizes = {
            job: _stored_bytes(job.recorder)
            for job in jobs
            if job.recorder.uses_set or not only_sets
        }
        holders = [job for job in sizes if sizes[job]]
        if not (holders and self._would_help(holders, sum(sizes.values()), now)):
            return
        first = max(holders, key=lambda job: (job.account.priority, sizes[job]))
        holders.remove(first)
        if holders:
            min(holders, key=lambda job: (job.account.priority, -sizes[job])).give_way_to(first)
        elif now > self._full_since + self._seconds_to_wait(first, sizes[first], len(jobs) > 1):
            reason = (
                f"filled the room that Redis had left, with {size_in_words(sizes[first])}; "
                "raise its maxmemory or free keys"
            )
            first.request_stop(Stop(CAPACITY, reason))

    def _would_help(self, holders: Collection[RunningJob], size: int, now: float) -> bool:
        """Whether freeing these jobs' states would make room, or others' keys alone fill Redis."""
        if self._free_bytes is not None:
            return _OVERHEAD * size + self._free_bytes >= 0
        # A blob that does not fit is refused whole, so ours seldom fill the last byte. A set does.
        may_be_ours = not self._refuses_all or any(job.recorder.uses_set for job in holders)
        return may_be_ours or now > self._full_since + _BLIND_SECONDS

    def _seconds_to_wait(self, job: RunningJob, size: int, holds_up_others: bool) -> float:
        if self._free_bytes is None:
            return PATIENCE_SECONDS
        if _OVERHEAD * size >= self._most_room.get(job, 0):
            return _SETTLE_SECONDS
        return PATIENCE_SECONDS if holds_up_others else math.inf  # its room shrank, and may return


def _stored_bytes(job: Recorder) -> int:
    """The job's memory, with the blobs whose reports a full Redis has refused."""
    if not job.memory or job.uses_set:
        return job.memory
    return sum(job.store.contents().values())
