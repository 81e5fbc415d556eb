"""What a plan asks its runner to do. Plans do no I/O themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from plywave.store.index import Run, total_size
from plywave.worker.messages import Report, Task

Encoding = Literal["set", "packed"]


@dataclass
class Level:
    cost: int
    runs: list[Run]  # in key order, with no key in common
    has_goal: bool
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.size = total_size(self.runs)


@dataclass
class Dispatch:
    """Run these tasks in any order. The runner fills in their reports, in the tasks' order."""

    tasks: Sequence[Task]
    reports: list[Report] = field(default_factory=list)


@dataclass
class CommitLevels:
    levels: list[Level]
    seen: Encoding


@dataclass
class CommitLayers:
    layers: dict[int, list[Run]]  # by remaining cost, in rising order


@dataclass
class KeepOnly:
    """Free the blobs of all finished tasks but these."""

    blobs: set[str]


@dataclass
class DropSeenSet:
    pass


@dataclass
class Finish:
    """The job is done. `counts` gives its solutions by cost, or is None if none were sought."""

    counts: dict[int, int] | None
    goal_positions: int = 0


@dataclass
class Stop:
    """The job has passed a limit."""

    reason: str


Instruction = Dispatch | CommitLevels | CommitLayers | KeepOnly | DropSeenSet | Finish | Stop
