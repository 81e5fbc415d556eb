"""Many puzzles in one request. A batch is the jobs that have its tag."""

import secrets
from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool

from plywave.common.errors import InputError
from plywave.common.pacing import take_a_step
from plywave.db.database import Database
from plywave.db.listing import Wanted
from plywave.job import from_rows
from plywave.puzzles.input import sources
from plywave.puzzles.input.formats.entries import Entry
from plywave.services.batch import entries_or_error
from plywave.services.submission import Request
from plywave.web.admission import Intake
from plywave.web.config import MAX_BATCH
from plywave.web.lanes import TheTurn
from plywave.web.replies import Json, RefusedError
from plywave.web.schemas import requests as asked
from plywave.web.schemas import responses
from plywave.web.schemas.requests import IdempotencyKey, TheConfig, TheDatabase
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/batches", tags=["batches"])


@router.post("", **shaped(responses.Batch, 201))
async def submit_batch(
    body: asked.BatchSubmission,
    config: TheConfig,
    database: TheDatabase,
    turn: TheTurn,
    idempotency_key: IdempotencyKey = None,
) -> Json:
    """Queue a job for each puzzle. A bad one gets an error, and spoils no other."""
    intake = await run_in_threadpool(Intake, config, database, body, idempotency_key)
    batch_id = (intake.key or secrets.token_hex(6))[:12]
    entries = await turn.run(lambda: _entries(body))
    requests, errors = await turn.run(lambda: _requests(intake, entries, batch_id))
    queued = await run_in_threadpool(intake.queue, [*requests.values()])
    jobs = dict(zip(requests, queued, strict=True))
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
    id: Annotated[str, Path(pattern="^[0-9a-f]{12}$")], database: TheDatabase, turn: TheTurn
) -> Json:
    return await turn.run(lambda: _status(database, id))


def _status(database: Database, id: str) -> Json:
    rows = database.jobs(Wanted(tag=(f"batch:{id}",), sort="id", limit=MAX_BATCH))
    if not rows:
        raise RefusedError(404, f"there is no batch {id}")
    jobs = [job._summary() for job in from_rows(database, rows)]
    return Json({"id": id, "counts": Counter(row.status for row in rows), "jobs": jobs})


def _requests(
    intake: Intake, entries: list[Entry], batch_id: str
) -> tuple[dict[int, Request], dict[int, str]]:
    """The good entries' requests and the bad ones' errors, by place."""
    requests, errors = {}, {}
    for place, entry in enumerate(entries):
        take_a_step()
        try:
            requests[place] = intake.request(entry)
            requests[place].job.tags += f"batch:{batch_id} "
        except (InputError, RefusedError) as error:
            errors[place] = str(error)
    return requests, errors


def _entries(body: asked.BatchSubmission) -> list[Entry]:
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
