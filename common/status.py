"""The statuses of a job."""

from typing import Literal, get_args

Status = Literal["queued", "running", "paused", "stopped", "done", "cancelled", "failed"]
STATUSES: tuple[str, ...] = get_args(Status)
ACTIVE = ("queued", "running")
UNENDED = (*ACTIVE, "paused")
RESTING = ("paused", "stopped")  # these keep their states, to go on from
