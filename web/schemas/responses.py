"""The shapes of answers, for OpenAPI. The Python API's `to_json` methods fill them."""

from typing import Any, Literal

from pydantic import BaseModel

from plywave.common.job_spec import Mode
from plywave.common.progress import Bottleneck, Phase
from plywave.common.status import Status


def shaped(model: Any, status: int = 200) -> dict[str, Any]:
    """A route's arguments for an answer of this shape."""
    return {"response_model": model, "status_code": status}


class Place(BaseModel):
    name: str
    line: int | None
    column: int | None
    remark: str


class Mention(BaseModel):
    text: str
    option: str | None = None
    value: str | None = None
    action: str | None = None
    place: Place | None = None


class Error(BaseModel):
    error: str
    code: str
    field: str | None
    place: Place | None
    parts: list[str | Mention]


class Level(BaseModel):
    cost: float
    states: int
    partial: bool = False


class Solution(BaseModel):
    rank: str
    cost: float
    moves: list[str]


class Progress(BaseModel):
    phase: Phase
    cost: float
    frontier: int
    new_states: int
    partial: bool
    states: int
    rate: float
    chunks_done: int
    chunks: int
    memory: int
    memory_limit: int
    workers: int
    total: str | None
    seconds_left: float | None
    message: str | None
    stage: str | None
    chunks_in_flight: int
    waiting_for: Bottleneck | None
    boards: int
    job: int | None


class BriefJob(BaseModel):
    id: int
    name: str
    kind: str
    mode: Mode
    metric: str | None
    budget: float | None
    engine: str
    seen: str
    status: Status
    message: str | None
    solved: bool | None
    cost: float | None
    goal_positions: int | None
    solution_count: str | None
    states: int
    service: bool
    priority: int
    max_states: int | None
    memory_limit: int | None
    time_limit: float | None
    seconds: float
    tags: list[str]
    keep: bool
    all_starts: bool
    strategy: str
    symmetries: int
    reason: str | None
    answered_from: int | None
    created_at: str
    finished_at: str | None
    progress: Progress | None
    stopped_by: str | None
    options: dict[str, Any]
    wish: dict[str, Any] | None


class Census(BaseModel):
    piece_sets: int
    positions: int
    components: int
    solvable: int
    hardest: list[int]


class Job(BriefJob):
    note: str | None
    farthest: float | None
    census: Census | None
    boards: int | None
    levels: list[Level]
    solution: Solution | None


class LoweredLimit(BaseModel):
    option: str
    most: float
    setting: str
    message: str
    parts: list[str | Mention]


class AdmittedJob(Job):
    lowered: list[LoweredLimit]


class Deleted(BaseModel):
    id: int
    deleted: bool


class BatchEntry(BaseModel):
    source: str
    job: BriefJob | None
    error: str | None
    error_parts: list[str | Mention]


class Batch(BaseModel):
    id: str
    entries: list[BatchEntry]


class AdmittedBatch(Batch):
    lowered: list[LoweredLimit]


class DeletedBatch(BaseModel):
    id: str
    deleted: bool


class BatchStatus(Batch):
    counts: dict[Status, int]
    jobs: list[BriefJob]


class Hint(BaseModel):
    status: Literal["solvable", "lost", "unreachable"]
    distance: float | None
    moves: list[str]


class Puzzle(BaseModel):
    name: str
    kind: str
    about: str
    text: str


class Health(BaseModel):
    status: Literal["ok", "down"]
    parts: dict[str, Literal["ok", "down", "unknown"]]


class Service(BaseModel):
    version: str
    scheduler: bool
    queue: dict[Status, int]
    read_only: bool
    limits: dict[str, float | None]
