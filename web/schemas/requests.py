"""What a request may hold. Only types are checked here; the Python API checks the values."""

from typing import Annotated, Any

from fastapi import Depends, Header, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from plywave.common.checks import MAX_NUMBER
from plywave.db.database import Database
from plywave.job import Job, fetch
from plywave.queries.hints import Hint, Pasted
from plywave.web.config import MAX_BATCH, Config

JobId = Annotated[int, Path(ge=0, le=MAX_NUMBER, examples=[1])]
Digits = Annotated[str, Field(pattern=r"^[0-9]+$", max_length=50_000)]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=200, description="A retry with the same key adds nothing."),
]
_PUZZLE = "A puzzle's text in any format, a catalogue name, or a family with a size."


async def _config(request: Request) -> Any:
    return request.app.state.config


async def _database(request: Request) -> Any:
    return request.app.state.database


TheConfig = Annotated[Config, Depends(_config)]
TheDatabase = Annotated[Database, Depends(_database)]


def _job(id: JobId, database: TheDatabase) -> Job:
    return fetch(database, id)


TheJob = Annotated[Job, Depends(_job)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Limits(Body):
    """Each is lowered to the server's own limit."""

    max_states: int | None = None
    memory: int | str | None = Field(default=None, examples=["8G"])
    time_limit: float | str | None = Field(default=None, examples=["30m"])


class Reading(Body):
    format: str | None = None
    entry: int | None = None
    metric: str | None = None
    goal: str | None = None
    scramble: str | None = None


class Options(Reading, Limits):
    """Those of `plywave submit`."""

    all: bool = False
    explore: bool = False
    keep: bool = False
    budget: int | float | str | None = None
    engine: str = "auto"
    workers: int | None = None
    seen: str = "auto"
    priority: int = 0
    strategy: str = "auto"
    symmetry: bool = False
    fresh: bool = False
    name: str | None = None
    tags: list[str] | str = []


class Submission(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"puzzle": "klotski"}]})

    puzzle: str = Field(description=_PUZZLE)


class BatchSubmission(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"puzzles": ["zurg", "jam"]}]})

    puzzles: Annotated[list[str], Field(min_length=1, max_length=MAX_BATCH)] | str = Field(
        description=f"{_PUZZLE} A text may hold many."
    )


class Draft(Reading):
    puzzle: str = Field(description=_PUZZLE, examples=["klotski"])


class Position(Body):
    position: str | None = Field(default=None, description="As text; by default the start.")
    after: list[str] | str = Field(default=[], description="Moves to make from there first.")

    def hint_from(self, job: Job) -> Hint:
        return job.hint(None if self.position is None else Pasted(self.position), after=self.after)


class Filters(BaseModel):
    """Those of `plywave jobs`."""

    model_config = ConfigDict(extra="forbid")

    family: list[str] = []
    status: list[str] = []
    tag: list[str] = []
    name: str | None = None
    min_cost: str | None = None
    max_cost: str | None = None
    since: str | None = None
    until: str | None = None
    sort: str = "-id"
    offset: int = Field(default=0, ge=0, le=MAX_NUMBER)
