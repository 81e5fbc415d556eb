"""For the list of jobs: how long it is."""

from typing import Annotated

from fastapi import APIRouter, Query

from plywave.jobs.filters import check_filters
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json
from plywave.web.schemas.requests import Filters, TheClient

router = APIRouter()


@router.get("/job-count")
async def job_count(
    wanted: Annotated[Filters, Query()], client: TheClient, lanes: TheLanes
) -> Json:
    which = check_filters(wanted.model_dump())
    return await lanes.run(lambda: Json(len(client.ids(which))))
