"""Questions about a finished job."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from plywave.common.units import from_digits, to_digits
from plywave.jobs.job import Job
from plywave.web.config import MAX_MOVES, MAX_PAGE
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json, RefusedError
from plywave.web.schemas import requests, responses
from plywave.web.schemas.requests import Digits, TheJob
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/jobs/{id}", tags=["answers"])


class Chosen(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prefix: str = Field(default="", description="Only those that begin with these moves.")
    reduced: bool = Field(default=False, description="Only those that cubers would list.")


class SolutionCount(BaseModel):
    solution_count: Digits


class SolutionsPage(Chosen):
    offset: Digits = "0"
    limit: int = Field(default=10, ge=0, le=MAX_PAGE)
    random: bool = Field(
        default=False, description="Draw them uniformly, instead of from the offset."
    )
    seed: int | None = None


@router.get("/solutions", **shaped(list[responses.Solution]))
async def solutions(job: TheJob, page: Annotated[SolutionsPage, Query()], lanes: TheLanes) -> Json:
    """A page of a job's solutions, in rank order: cheapest first."""
    _require_done(job)
    return await lanes.run(lambda: _page_of_solutions(job, page))


@router.get("/solutions/count", **shaped(SolutionCount))
async def count_solutions(job: TheJob, chosen: Annotated[Chosen, Query()], lanes: TheLanes) -> Json:
    """How many solutions a listing has, without listing them."""
    _require_done(job)
    count = partial(job.count_solutions, chosen.prefix, reduced=chosen.reduced)
    return await lanes.run(lambda: Json({"solution_count": to_digits(count())}))


@router.post("/hint", **shaped(responses.Hint))
async def hint(job: TheJob, lanes: TheLanes, body: requests.Position | None = None) -> Json:
    """The distance and every best move. The job must have been explored with `keep`."""
    _require_done(job)
    return await lanes.run(lambda: Json((body or requests.Position()).hint_from(job).to_json()))


def _page_of_solutions(job: Job, page: SolutionsPage) -> Json:
    if page.random:
        found = job.random_solutions(
            page.limit, page.seed, prefix=page.prefix, reduced=page.reduced
        )
    else:
        found = job.solutions(
            from_digits(page.offset), page.limit, prefix=page.prefix, reduced=page.reduced
        )
    listed, wanted = [], min(page.limit, job.solution_count or 0)
    for solution in found:
        if wanted > (most := max(1, MAX_MOVES // max(1, len(solution.moves)))):
            raise RefusedError(413, f"these solutions are long; ask for at most {most:,} at once")
        listed.append(solution.to_json())
    return Json(listed)


def _require_done(job: Job) -> None:
    if job.status != "done":
        raise RefusedError(409, f"job {job.id} is {job.status}, not done")
