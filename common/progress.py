"""What a running job reports."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Self

Phase = Literal[
    "waiting", "compiling", "expanding", "merging", "diving", "searching", "counting", "surveying"
]
Bottleneck = Literal["workers", "redis", "archive", "scheduler"]


@dataclass(frozen=True)
class Progress:
    """Where a running job stands. In the phase "searching" there is one for each level."""

    phase: Phase = "expanding"
    cost: float = 0  # of the newest level; while counting, the cost counted back from the goal
    frontier: int = 0  # the states of the level before it
    new_states: int = 0
    partial: bool = False  # the newest level may lack some of the positions at its cost
    states: int = 0
    rate: float = 0.0  # new states a second, in the newest level; after a pause, at first the mean
    chunks_done: int = 0
    chunks: int = 0  # in this phase of the level under way
    memory: int = 0  # the bytes that its states take
    memory_limit: int = 0
    workers: int = 0
    total: int | None = None  # the states that it will end with, if a formula or a group tells
    seconds_left: float | None = None
    message: str | None = None  # what it waits for
    stage: str | None = None  # what the search is at, unless it is plain breadth-first search
    chunks_in_flight: int = 0  # sent to workers, and not yet done
    waiting_for: Bottleneck | None = None  # on Celery, what holds it back most
    boards: int = 0  # that a census or a pack has stored
    job: int | None = None  # the id of that job

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"total": self.total and str(self.total)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        known = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        known["total"] = known.get("total") and int(known["total"])
        return cls(**known)


Listener = Callable[[Progress], None]


def paused_message(job_id: int) -> str:
    return f"paused; 'plywave resume {job_id}' goes on"
