"""What a request may hold. Only types are checked here; the Python API checks the values."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Depends, Header, Path, Request
from pydantic import BaseModel, ConfigDict, Field, create_model

from plywave.client.local import LocalClient
from plywave.common.checks import MAX_NUMBER
from plywave.common.job_spec import LIMITS, JobSpec, Reading
from plywave.common.options import options_of
from plywave.common.wish import Wish
from plywave.jobs.job import Job
from plywave.queries.hints import Hint, Pasted
from plywave.web.config import MAX_BATCH, Config
from plywave.web.replies import DIGITS

Number = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
JobId = Annotated[int, Path(ge=0, le=MAX_NUMBER, examples=[1])]
Digits = Annotated[str, Field(pattern=DIGITS, max_length=50_000)]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=200, description="A retry with the same key adds nothing."),
]
_PUZZLE = "A puzzle's text in any format, a catalogue name, or a family with a size."


async def _config(request: Request) -> Any:
    return request.app.state.config


async def _client(request: Request) -> Any:
    return request.app.state.client


TheConfig = Annotated[Config, Depends(_config)]
TheClient = Annotated[LocalClient, Depends(_client)]


def _job(id: JobId, client: TheClient) -> Job:
    return client.job(id)


TheJob = Annotated[Job, Depends(_job)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def _with_options(holder: type, names: Iterable[str]) -> Any:
    """A base class with those options of a dataclass as its fields."""
    fields: dict[str, Any] = {}
    for name in names:
        option = options_of(holder)[name]
        kind = option.value.accepts | None if option.default is None else option.value.accepts
        default = [] if option.default == () else option.default
        fields[name] = kind, Field(default=default, description=option.help)
    return create_model(holder.__name__, __base__=Body, **fields)


class Limits(_with_options(JobSpec, LIMITS)):  # type: ignore[misc]
    """A job's limits. Each is lowered to the server's cap."""


class _ModeFlags(Body):
    all: bool = False
    explore: bool = False


_Reading = _with_options(Reading, options_of(Reading))
_Searching = _with_options(JobSpec, (name for name in options_of(JobSpec) if name not in LIMITS))


class Options(_Searching, _ModeFlags, _Reading, Limits):  # type: ignore[misc, valid-type]
    """The options of `plywave submit`."""

    one_level: bool = Field(default=False, description="With `rules`: do not split the text.")
    source: str | None = Field(
        default=None, description="What to call a single text, such as its file's name."
    )


class Wishing(_with_options(Wish, options_of(Wish))):  # type: ignore[misc]
    census: bool = Field(default=False, description="Of a `puzzle` such as rush:5x5.")
    generate: bool = Field(default=False, description="A pack, of a `puzzle` such as rush:6x6.")
    like: bool = Field(default=False, description="With `generate`: vary `puzzle`, a level.")


class Submission(Wishing, Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"puzzle": "klotski"}]})

    puzzle: str = Field(description=_PUZZLE)


class BatchSubmission(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"puzzles": ["zurg", "jam"]}]})

    puzzles: Annotated[list[str], Field(min_length=1, max_length=MAX_BATCH)] | str = Field(
        description=f"{_PUZZLE} A text may hold many."
    )


class Position(Body):
    position: str | None = Field(default=None, description="As text; by default the start.")
    after: list[str] | str = Field(default=[], description="Moves to make from there first.")

    def hint_from(self, job: Job) -> Hint:
        return job.hint(None if self.position is None else Pasted(self.position), after=self.after)


class Filters(BaseModel):
    """The filters of `plywave jobs`."""

    model_config = ConfigDict(extra="forbid")

    family: list[str] = []
    status: list[str] = []
    tag: list[str] = []
    name: str | None = None
    search: str | None = None
    min_cost: str | None = None
    max_cost: str | None = None
    since: str | None = None
    until: str | None = None
    sort: str = "-id"
    offset: int = Field(default=0, ge=0, le=MAX_NUMBER)
