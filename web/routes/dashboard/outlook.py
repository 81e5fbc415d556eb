"""For a job that has ended: which next steps would work, and whether it can be won."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query

from plywave.client.base import JOBS_A_PAGE
from plywave.client.local import LocalClient
from plywave.common.costs import as_number, in_units
from plywave.common.errors import NoSuchJobError
from plywave.common.job_spec import LIMITS
from plywave.common.pacing import take_a_step
from plywave.db.jobs import Jobs
from plywave.jobs.job import Job
from plywave.queries.hints import distance_counts
from plywave.queries.lost_starts import LostStart, lost_start
from plywave.scheduler.plan.checkpoint import restore
from plywave.scheduler.plan.job_plan import least_cost_of
from plywave.store.errors import LostDataError
from plywave.web.caps import Caps
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json
from plywave.web.routes.dashboard.job import exploration_of
from plywave.web.schemas.requests import Number, TheClient, TheConfig, TheJob

router = APIRouter()


@router.get("/jobs/{id}/outlook")
async def outlook(job: TheJob, config: TheConfig, client: TheClient, lanes: TheLanes) -> Json:
    """For a stopped job, its least cost and the caps; for an exploration, if it can be won."""

    def found() -> Json:
        if job.status == "stopped":
            stopped: dict[str, object] = {"least_cost": _least_cost(job, client)}
            if job.service:
                caps = Caps(config, client.settings)
                most = {name: caps.most(name) for name in LIMITS}
                stopped |= {"caps": most, "capped": caps.in_the_way_of(job.record)}
            return Json(stopped)
        if not _can_tell(job):
            return Json({})
        lost = _lost_start(job, client)
        return Json(
            {
                "is_unsolvable": lost is not None,
                "missed_budget": as_number(lost.missed_budget if lost else None),
                "has_hardest": job.keep and bool(distance_counts(job.stored)),
            }
        )

    return await lanes.run(found)


@router.get("/unsolvable")
async def unsolvable(
    id: Annotated[list[Number], Query(max_length=JOBS_A_PAGE)], client: TheClient, lanes: TheLanes
) -> Json:
    """For a table of jobs: those among these explorations that are known to have no solution."""

    def found() -> Json:
        ids = []
        for job in client.jobs_with(id):
            take_a_step()
            with suppress(NoSuchJobError, LostDataError):  # which its own page reports
                if _can_tell(job) and _lost_start(job, client):
                    ids.append(job.id)
        return Json(ids)

    return await lanes.run(found)


def _least_cost(job: Job, client: LocalClient) -> float | None:
    checkpoint = restore(Jobs(client.database).checkpoint(job.id))
    least = least_cost_of(checkpoint) if checkpoint else None
    return None if least is None else as_number(in_units(least, job.record.spec.puzzle.decimals))


def _can_tell(job: Job) -> bool:
    return (job.mode, job.status) == ("explore", "done") and not job.stored.lack_of_rules


def _lost_start(job: Job, client: LocalClient) -> LostStart | None:
    """By the job's own distances, or by those of another job of the same puzzle."""
    other = None if job.keep else exploration_of(job, client)
    measured = client.job(other["id"]) if other and other["status"] == "done" else job
    return lost_start(measured.stored)
