"""Many puzzles in one request. A batch is the jobs that have its tag."""

import secrets
from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool

from plywave.client.local import LocalClient
from plywave.common.errors import InputError
from plywave.common.pacing import take_a_step
from plywave.db.listing import JobFilter
from plywave.db.models import JobRow
from plywave.puzzles.input import sources
from plywave.puzzles.input.formats.entries import Entry
from plywave.submission import entries_or_error
from plywave.web.admission import Admission
from plywave.web.config import MAX_BATCH
from plywave.web.lanes import TheTurn
from plywave.web.replies import Json, RefusedError
from plywave.web.schemas import requests, responses
from plywave.web.schemas.requests import IdempotencyKey, TheClient, TheConfig
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/batches", tags=["batches"])


@router.post("", **shaped(responses.Batch, 201))
async def submit_batch(
    body: requests.BatchSubmission,
    config: TheConfig,
    client: TheClient,
    turn: TheTurn,
    idempotency_key: IdempotencyKey = None,
) -> Json:
    """Queue a job for each puzzle. A bad one gets an error, and spoils no other."""
    admission = await run_in_threadpool(Admission, config, client, body, idempotency_key)
    batch_id = (admission.key or secrets.token_hex(6))[:12]
    entries = await turn.run(lambda: _entries(body))
    rows, errors = await turn.run(lambda: _rows(admission, entries, batch_id))
    queued = await run_in_threadpool(admission.queue, [*rows.values()])
    jobs = dict(zip(rows, queued, strict=True))
    listed = [
        {
            "source": entry.place,
            "job": (job := jobs.get(place)) and job._summary(),
            "error": None if job else errors.get(place, "its job has been deleted"),
        }
        for place, entry in enumerate(entries)
    ]
    return Json({"id": batch_id, "entries": listed}, 201)


@router.get("/{id}", **shaped(responses.BatchStatus))
async def batch_status(
    id: Annotated[str, Path(pattern="^[0-9a-f]{12}$")], client: TheClient, turn: TheTurn
) -> Json:
    return await turn.run(lambda: _status(client, id))


def _status(client: LocalClient, id: str) -> Json:
    rows = client.rows(JobFilter(tag=(f"batch:{id}",), sort="id", limit=MAX_BATCH))
    if not rows:
        raise RefusedError(404, f"there is no batch {id}")
    jobs = [job._summary() for job in client.jobs_of(rows)]
    return Json({"id": id, "counts": Counter(row.status for row in rows), "jobs": jobs})


def _rows(
    admission: Admission, entries: list[Entry], batch_id: str
) -> tuple[dict[int, JobRow], dict[int, str]]:
    """The good entries' rows and the bad ones' errors, by place."""
    rows, errors = {}, {}
    for place, entry in enumerate(entries):
        take_a_step()
        try:
            rows[place] = admission.row_for(entry, f"batch:{batch_id}")
        except (InputError, RefusedError) as error:
            errors[place] = str(error)
    return rows, errors


def _entries(body: requests.BatchSubmission) -> list[Entry]:
    texts = [body.puzzles] if isinstance(body.puzzles, str) else body.puzzles
    entries: list[Entry] = []
    for number, text in enumerate(texts, 1):
        take_a_step()
        origin = f"text {number}" if len(texts) > 1 else "the puzzle"
        entries += entries_or_error(
            origin, sources.from_text, text, body.format, body.entry, origin
        )
        if len(entries) > MAX_BATCH:
            raise RefusedError(413, f"too many puzzles; a batch may have {MAX_BATCH:,}")
    return entries
