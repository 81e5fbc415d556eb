"""The statuses of a job, and the limits that can stop one."""

from enum import StrEnum
from typing import Literal, get_args

Status = Literal["queued", "running", "paused", "stopped", "done", "cancelled", "failed"]
STATUSES: tuple[str, ...] = get_args(Status)
ACTIVE = ("queued", "running")
UNENDED = (*ACTIVE, "paused")
RESTING = ("paused", "stopped")  # these keep their states, to go on from


class Limit(StrEnum):
    STATES = "states"
    MEMORY = "memory"
    TIME = "time"
    CAPACITY = "capacity"  # not the job's own limit, but one of the store or of plywave
