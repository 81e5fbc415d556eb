"""Submit, find, watch and steer jobs."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from plywave import control
from plywave.common.errors import InputError, NoSuchJobError
from plywave.common.status import ACTIVE
from plywave.job import Job, fetch, from_rows, jobs_to_json
from plywave.limits import limit_columns
from plywave.puzzles.input import sources
from plywave.puzzles.input.formats.entries import Entry
from plywave.services.job_filters import wanted
from plywave.web.admission import LIMITS, Intake, capped, check_room
from plywave.web.config import MAX_PAGE, MAX_WATCHERS, MAX_WHOLE_JOBS
from plywave.web.lanes import TheTurn
from plywave.web.replies import Json, RefusedError
from plywave.web.schemas import requests, responses
from plywave.web.schemas.requests import IdempotencyKey, JobId, TheConfig, TheDatabase, TheJob
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/jobs", tags=["jobs"])


class JobsPage(requests.Filters):
    limit: int = Field(default=50, ge=0, le=MAX_PAGE)
    brief: bool = Field(
        default=False,
        description=f"Without levels and a solution; needed past {MAX_WHOLE_JOBS} jobs.",
    )


class Events(StreamingResponse):
    media_type = "text/event-stream"


@router.post("", **shaped(responses.Job, 201))
async def submit(
    body: requests.Submission,
    config: TheConfig,
    database: TheDatabase,
    turn: TheTurn,
    idempotency_key: IdempotencyKey = None,
) -> Json:
    """Queue a job. One whose answer is stored is done at once."""
    intake = await run_in_threadpool(Intake, config, database, body, idempotency_key)
    request = await turn.run(lambda: intake.request(_only_entry(body)))
    [job] = await run_in_threadpool(intake.queue, [request])
    assert job
    return await turn.run(lambda: Json(job.to_json(), 201, {"Location": f"jobs/{job.id}"}))


@router.get("", **shaped(list[responses.Job | responses.BriefJob]))
async def list_jobs(
    page: Annotated[JobsPage, Query()], database: TheDatabase, turn: TheTurn
) -> Json:
    """Newest first by default."""
    if page.limit > MAX_WHOLE_JOBS and not page.brief:
        raise InputError(f"a limit over {MAX_WHOLE_JOBS} needs brief=true")
    which = wanted(page.model_dump(exclude={"brief"}))  # type: ignore[arg-type]

    def listed() -> Json:
        jobs = from_rows(database, database.jobs(which))
        return Json([job._summary() for job in jobs] if page.brief else jobs_to_json(jobs))

    return await turn.run(listed)


@router.get("/{id}", **shaped(responses.Job))
async def status(id: JobId, database: TheDatabase, turn: TheTurn) -> Json:
    return await turn.run(lambda: Json(fetch(database, id).to_json()))


@router.get("/{id}/events", response_class=Events, status_code=200)
async def events(
    job: TheJob, request: Request, last_event_id: Annotated[str, Header()] = ""
) -> Events:
    """`level` for each level, `job` for each change, and at last `end` or `deleted`.

    After `reset` the levels begin again, for another pass of the search.
    """
    feeds = request.app.state.feeds
    if feeds.watchers >= MAX_WATCHERS:
        raise RefusedError(429, f"too many watchers; the limit is {MAX_WATCHERS:,}")
    return Events(feeds.stream(job.id, last_event_id), headers={"X-Accel-Buffering": "no"})


@router.post("/{id}/pause", **shaped(responses.Job))
def pause(id: JobId) -> Json:
    return _steered(lambda: control.pause(id))


@router.post("/{id}/resume", **shaped(responses.Job))
def resume(
    job: TheJob, config: TheConfig, database: TheDatabase, body: requests.Limits | None = None
) -> Json:
    """A limit that is given replaces the job's own."""
    given = limit_columns(**(body or requests.Limits()).model_dump())
    own = {column: getattr(job, column) for column in LIMITS}
    limits = {c: n for c, n in capped(config, own | given).items() if n != own[c]}
    if not job.service:  # it would run in this process
        raise RefusedError(409, f"a command ran job {job.id} by itself; resume it on that machine")
    if job.status not in ACTIVE:
        check_room(config, database, 1)
    limits["memory"] = limits.pop("memory_limit", None)
    return _steered(lambda: control.resume(job.id, **limits))


@router.post("/{id}/cancel", **shaped(responses.Job))
def cancel(id: JobId) -> Json:
    return _steered(lambda: control.cancel(id))


@router.delete("/{id}", **shaped(responses.Deleted))
def delete(id: JobId) -> Json:
    control.delete(id)
    return Json({"id": id, "deleted": True})


def _only_entry(body: requests.Submission) -> Entry:
    first, *others = sources.from_text(body.puzzle, body.format, body.entry)
    if others:
        raise InputError(
            f"{others[0].place}: a second puzzle; choose one with 'entry', or use /api/batches"
        )
    return first


def _steered(change: Callable[[], Job]) -> Json:
    try:
        job = change()
    except NoSuchJobError:
        raise
    except InputError as error:
        raise RefusedError(409, str(error)) from None
    return Json(job.to_json())
