"""For the page of a job that has ended: which next steps would work."""

from typing import Any

from fastapi import APIRouter

from plywave.client.local import LocalClient
from plywave.common.costs import as_number, in_units
from plywave.common.job_spec import LIMITS
from plywave.jobs.job import Job
from plywave.queries.hints import distance_counts
from plywave.web.caps import Caps
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json
from plywave.web.routes.dashboard.job import exploration_of
from plywave.web.schemas.requests import TheClient, TheConfig, TheJob

router = APIRouter(prefix="/jobs/{id}")


@router.get("/outlook")
async def outlook(job: TheJob, config: TheConfig, client: TheClient, lanes: TheLanes) -> Json:
    """For a stopped job, the server's caps; for a finished exploration, whether it can be won."""

    def found() -> Json:
        if job.status == "stopped" and job.service:
            caps = Caps(config, client.settings)
            most = {name: caps.most(name) for name in LIMITS}
            return Json({"caps": most, "capped": caps.in_the_way_of(job.record)})
        is_explored = (job.mode, job.status) == ("explore", "done")
        return Json(_chances(job, client) if is_explored and not job.stored.lack_of_rules else {})

    return await lanes.run(found)


def _chances(job: Job, client: LocalClient) -> dict[str, Any]:
    """Whether an explored puzzle can be won, by this job's distances or another's.

    Levels alone do not tell whether they hold a goal.
    """
    other = None if job.keep else exploration_of(job, client)
    measured = client.job(other["id"]) if other and other["status"] == "done" else job
    puzzle = job.stored.playable
    if not measured.keep:
        return {"is_unsolvable": bool(puzzle.unsolvable_reason)}
    best = measured.hint().distance
    budget = None if puzzle.budget is None else in_units(puzzle.budget, puzzle.decimals)
    missed = budget if best is not None and budget is not None and best > budget else None
    return {
        "is_unsolvable": best is None or missed is not None,
        "missed_budget": missed and as_number(missed),
        "has_hardest": job.keep and bool(distance_counts(job.stored)),
    }
