"""Submit, find, watch and steer jobs."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field
from sse_starlette import EventSourceResponse
from starlette.requests import ClientDisconnect

from plywave.common.checks import MAX_NUMBER
from plywave.common.errors import InputError, NoSuchJobError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import JobSpec
from plywave.common.options import check_options
from plywave.common.phrases import Phrase, option_named, phrase_of
from plywave.common.status import ACTIVE
from plywave.formats.entries import Entry
from plywave.jobs.filters import check_filters
from plywave.jobs.job import Job
from plywave.jobs.tables import jobs_table, of_each
from plywave.web.admission import Admission, check_room
from plywave.web.caps import Caps
from plywave.web.config import MAX_PAGE, MAX_WATCHERS, MAX_WHOLE_JOBS
from plywave.web.downloads import Csv, attachment, csv_text
from plywave.web.lanes import TheLanes
from plywave.web.levels import entries_of
from plywave.web.replies import Json, RefusedError
from plywave.web.schemas import requests, responses
from plywave.web.schemas.requests import IdempotencyKey, JobId, TheClient, TheConfig, TheJob
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/jobs", tags=["jobs"])

_PING_SECONDS = 10  # a comment this often keeps proxies from closing an event stream


class JobsPage(requests.Filters):
    limit: int = Field(default=50, ge=0, le=MAX_PAGE)
    brief: bool = Field(
        default=False,
        description=f"Without levels and a solution; needed past {MAX_WHOLE_JOBS} jobs.",
    )


class JobsTable(requests.Filters):
    limit: int | None = Field(default=None, ge=0, le=MAX_NUMBER, description="By default, all.")


class Events(EventSourceResponse):
    media_type = "text/event-stream"  # for OpenAPI


@router.post("", **shaped(responses.AdmittedJob, 201))
async def submit(
    body: requests.Submission,
    config: TheConfig,
    client: TheClient,
    lanes: TheLanes,
    idempotency_key: IdempotencyKey = None,
) -> Json:
    """Queue a job. One whose answer is stored is done at once."""
    admission = await run_in_threadpool(Admission, config, client, body, idempotency_key)
    new = await lanes.run(lambda: _job_for(body, admission))
    [job] = await run_in_threadpool(admission.queue, [new])
    assert job
    more, headers = {"lowered": admission.lowered}, {"Location": f"jobs/{job.id}"}
    return await lanes.run(lambda: Json(job.to_json() | more, 201, headers))


@router.get("", **shaped(list[responses.Job | responses.BriefJob]))
async def list_jobs(page: Annotated[JobsPage, Query()], client: TheClient, lanes: TheLanes) -> Json:
    """The jobs that match, by default newest first."""
    if page.limit > MAX_WHOLE_JOBS and not page.brief:
        raise InputError(f"a limit over {MAX_WHOLE_JOBS} needs brief=true")
    which = check_filters(page.model_dump(exclude={"brief"}))

    def listed() -> Json:
        read = Job.brief_json if page.brief else Job.to_json
        return Json(list(of_each(client.matching(which), read)))

    return await lanes.run(listed)


@router.get(".csv", response_class=Csv)
async def jobs_csv(
    wanted: Annotated[JobsTable, Query()], client: TheClient, lanes: TheLanes
) -> StreamingResponse:
    """The table of `plywave jobs --csv`."""
    which = check_filters(wanted.model_dump())
    pages = await lanes.run(lambda: client.pages_of_ids(which))

    def lines_of(ids: Sequence[int]) -> str:
        return csv_text(jobs_table(client.jobs_with(ids)).rows)

    async def parts() -> AsyncIterator[str]:
        yield csv_text([jobs_table([]).header])
        with suppress(ClientDisconnect):
            for ids in pages:
                yield await lanes.run(partial(lines_of, ids))

    return StreamingResponse(parts(), media_type=Csv.media_type, headers=attachment("jobs.csv"))


@router.get("/{id}", **shaped(responses.Job))
async def status(id: JobId, client: TheClient, lanes: TheLanes) -> Json:
    return await lanes.run(lambda: Json(client.job(id).to_json()))


@router.get("/{id}/events", response_class=Events, status_code=200)
async def events(
    job: TheJob, request: Request, last_event_id: Annotated[str, Header()] = ""
) -> Events:
    """A job's events: `level` for each level, `job` for each change, and last `end` or `deleted`.

    After `reset` the levels begin again, for another pass of the search.
    """
    streams = request.app.state.streams
    if streams.watchers >= MAX_WATCHERS:
        raise RefusedError(429, f"too many watchers; the limit is {MAX_WATCHERS:,}")
    return Events(streams.stream(job.id, last_event_id), ping=_PING_SECONDS, sep="\n")


@router.post("/{id}/pause", **shaped(responses.Job))
def pause(id: JobId, client: TheClient) -> Json:
    return _steered(lambda: client.pause(id))


@router.post("/{id}/resume", **shaped(responses.AdmittedJob))
def resume(
    job: TheJob, config: TheConfig, client: TheClient, body: requests.Limits | None = None
) -> Json:
    """Go on with a paused, stopped or failed job. A limit that is given replaces the job's own."""
    given = check_options(JobSpec, body.model_dump() if body else {})
    caps, own = Caps(config, client.settings), job.options
    limits = {k: v for k, v in caps.applied_to(own | given).items() if v != own[k]}
    if not job.service:  # it would run in this process
        raise RefusedError(409, f"a command ran job {job.id} by itself; resume it on that machine")
    if job.status not in ACTIVE:
        check_room(config, client, 1)
    if job.status == "stopped" and (option := caps.in_the_way_of(job.record)):
        problem = f"job {job.id} would stop again at once, since "
        cap = f" cannot be over {caps.in_words(option)}"
        raise RefusedError(409, Phrase(problem, option_named(option), cap))
    return _steered(lambda: client.resume(job.id, limits, None), lowered=caps.lowered(own | given))


@router.post("/{id}/cancel", **shaped(responses.Job))
def cancel(id: JobId, client: TheClient) -> Json:
    return _steered(lambda: client.cancel(id))


@router.delete("/{id}", **shaped(responses.Deleted))
def delete(id: JobId, client: TheClient) -> Json:
    client.delete(id)
    return Json({"id": id, "deleted": True})


def _job_for(body: requests.Submission, admission: Admission) -> JobRecord:
    if not (body.census or body.generate):
        return admission.job_for(_only_entry(body))
    if body.like:
        return admission.job_for_a_wish(None, _only_entry(body))
    return admission.job_for_a_wish(body.puzzle, None)


def _only_entry(body: requests.Submission) -> Entry:
    first, *others = entries_of(body.puzzle, body)
    if others:
        raise InputError(
            f"{others[0].place}: a second puzzle; choose one with 'entry', or use /api/batches"
        )
    return first


def _steered(change: Callable[[], Job], **more: Any) -> Json:
    try:
        job = change()
    except NoSuchJobError:
        raise
    except InputError as error:
        raise RefusedError(409, phrase_of(error)) from None
    return Json(job.to_json() | more)
