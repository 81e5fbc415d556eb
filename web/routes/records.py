"""Stored jobs and pages as they are. With PLYWAVE_URL set, plywave reads these for a database."""

from base64 import b64encode
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from plywave.client.base import JOBS_A_PAGE
from plywave.common.checks import MAX_NUMBER
from plywave.common.errors import InputError
from plywave.common.units import to_digits
from plywave.db import job_json
from plywave.jobs.filters import check_filters
from plywave.queries.boards import BOARDS_A_READ
from plywave.web.lanes import TheLanes
from plywave.web.replies import Json
from plywave.web.schemas import requests
from plywave.web.schemas.requests import JobId, Number, TheClient, TheJob
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/records", tags=["records"])

_MOST_PAGES = 256
_ROWS = list[list[int | str]]
PageNumber = Annotated[int, Field(ge=0, le=2**40)]


class RecordsFilter(requests.Filters):
    limit: int | None = Field(default=None, ge=0, le=MAX_NUMBER)
    fingerprint: str | None = Field(default=None, pattern="^[0-9a-f]{32}$")


@router.get("/ids", **shaped(list[int]))
async def matching_ids(
    wanted: Annotated[RecordsFilter, Query()], client: TheClient, lanes: TheLanes
) -> Json:
    which = check_filters(wanted.model_dump(exclude={"fingerprint"}))
    which = replace(which, fingerprint=wanted.fingerprint)
    return await lanes.run(lambda: Json(list(client.ids(which))))


@router.get("", **shaped(list[dict[str, Any]]))
async def list_records(
    id: Annotated[list[Number], Query(max_length=JOBS_A_PAGE)], client: TheClient, lanes: TheLanes
) -> Json:
    return await lanes.run(lambda: Json(list(map(job_json.to_json, client.records(id)))))


@router.get("/{id}", **shaped(dict[str, Any]))
def record(job: TheJob) -> Json:
    return Json(job_json.to_json(job.record))


@router.get("/{id}/levels", **shaped(list[list[int | bool]]))
async def level_counts(
    id: JobId,
    client: TheClient,
    lanes: TheLanes,
    least: Annotated[int, Query(ge=0, le=MAX_NUMBER)] = 0,
) -> Json:
    """Each level's cost and states, and whether it is partial."""
    return await lanes.run(lambda: Json(client.results.levels(id, least)))


@router.get("/{id}/counts/{table}", **shaped(_ROWS))
async def counts(
    id: JobId,
    table: Literal["solution_counts", "distance_counts"],
    client: TheClient,
    lanes: TheLanes,
) -> Json:
    def read() -> Json:
        found = getattr(client.results, table)(id)
        return Json([(cost, to_digits(count)) for cost, count in found.items()])

    return await lanes.run(read)


@router.get("/{id}/index", **shaped(_ROWS))
async def index(
    id: JobId,
    client: TheClient,
    lanes: TheLanes,
    first: Annotated[PageNumber, Query()],
    count: Annotated[int, Query(ge=0, le=30_000)],
    step: Annotated[int, Query(ge=1, le=_MOST_PAGES)] = 1,
) -> Json:
    """Each page's number, layer, first key in Base64, and length."""

    def read() -> Json:
        entries = client.results.page_index(id, range(first, first + count * step, step))
        return Json([entry._replace(first_key=_text(entry.first_key)) for entry in entries])

    return await lanes.run(read)


@router.get("/{id}/pages", **shaped(_ROWS))
async def pages(
    id: JobId,
    client: TheClient,
    lanes: TheLanes,
    number: Annotated[list[PageNumber], Query(max_length=_MOST_PAGES)],
) -> Json:
    def read() -> Json:
        return Json([(n, _text(data)) for n, data in client.results.pages(id, number).items()])

    return await lanes.run(read)


@router.get("/{id}/board_counts", **shaped(list[list[int | None]]))
async def board_counts(id: JobId, client: TheClient, lanes: TheLanes) -> Json:
    """For each cost, the components of a census, and the boards that are stored."""
    return await lanes.run(lambda: Json(client.results.board_counts(id)))


@router.get("/{id}/boards", **shaped(list[list[int | str | None]]))
async def boards(
    job: TheJob,
    client: TheClient,
    lanes: TheLanes,
    first: Annotated[PageNumber, Query()],
    count: Annotated[int, Query(ge=0, le=BOARDS_A_READ)],
    cost: Annotated[PageNumber | None, Query(description="A census needs this.")] = None,
) -> Json:
    """Each board's cost, number, text and positions. With no cost, in a pack's order."""
    if cost is None and job.mode == "census":
        raise InputError("the boards of a census are read by their cost; give one")
    numbers = range(first, first + count)
    return await lanes.run(lambda: Json(client.results.boards(job.id, cost, numbers)))


def _text(data: bytes) -> Any:
    return b64encode(data).decode()
