"""All that is known of a job at one moment: what was asked, where it stands and what it found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from plywave.common.job_spec import JobSpec
from plywave.common.progress import Progress


@dataclass(frozen=True, slots=True, kw_only=True)
class JobRecord:
    """A job as it is stored. Its costs are in the whole numbers that the engine counts in."""

    spec: JobSpec
    # Options that only a newer plywave can use, and that `spec` therefore lacks.
    unknown_options: Mapping[str, Any] = field(default_factory=dict)

    id: int = 0  # until it is stored
    token: str = ""  # names its states in any store
    service: bool = False  # else a command runs it by itself
    request_key: str | None = None  # a request that is repeated with this key adds no second job
    request_digest: str | None = None

    status: str = "queued"
    owner: str | None = None  # the scheduler that may write it
    message: str | None = None
    stopped_by: str | None = None  # the limit that it passed
    progress: Progress | None = None
    seconds: float = 0.0  # of running, without waits and pauses
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    finished_at: datetime | None = None

    # How it is searched, which `spec` may leave to "auto".
    seen: str
    strategy: str
    symmetries: int = 1  # if more, each state stands for a class
    reason: str = ""  # for the strategy
    passes: int = 1
    solver: str | None = None  # the code's checksum; None if imported, or two versions took turns

    source_id: int | None = None  # the job that stores its answer, if another does
    solved: bool | None = None
    cost: int | None = None
    goal_positions: int | None = None
    solution_count: int | None = None
    states: int = 0
    expanded: int = 0  # the states that `moves` and `stuck` tell of
    moves: int = 0
    stuck: int = 0
    pages: int = 0  # of its solution graph or table, so that a lost one is noticed
    piece_sets: int | None = None  # only a census counts these two
    components: int | None = None

    @classmethod
    def queued(cls, spec: JobSpec, token: str = "", service: bool = False) -> Self:
        """A new job, which waits for the `service` or else for the command that adds it."""
        strategy = "bfs" if spec.strategy == "auto" else spec.strategy
        return cls(spec=spec, token=token, service=service, seen=spec.seen, strategy=strategy)

    @property
    def name(self) -> str:
        return self.spec.name or ""

    @property
    def kind(self) -> str:
        return str(self.spec.puzzle.definition["kind"])


def outcome(goal_positions: int | None, counts: Mapping[int, int]) -> dict[str, Any]:
    """The fields that tell of a job's solutions. `goal_positions` is None if none was sought."""
    if goal_positions is None:
        return {}
    return {
        "goal_positions": goal_positions,
        "solved": bool(counts),
        "cost": min(counts, default=None),
        "solution_count": sum(counts.values()),
    }
