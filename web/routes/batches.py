"""Many puzzles in one request. A batch is the jobs that have its tag, and its bad entries."""

import secrets
from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool

from plywave.client.local import LocalClient
from plywave.common.errors import InputError
from plywave.common.job_record import JobRecord
from plywave.common.pacing import take_a_step
from plywave.common.phrases import parts_of, phrase_of
from plywave.db.batches import BatchEntry, NewBatch
from plywave.db.listing import JobFilter
from plywave.formats.entries import Entry
from plywave.jobs.batch_entries import Result
from plywave.jobs.job import Job
from plywave.jobs.submission import entries_or_error
from plywave.jobs.tables import batch_table
from plywave.web.admission import Admission, check_batch_size
from plywave.web.config import MAX_BATCH
from plywave.web.downloads import Csv, csv_file
from plywave.web.lanes import TheLanes
from plywave.web.levels import check_rules, entries_of, source_of
from plywave.web.replies import Json, RefusedError
from plywave.web.schemas import requests, responses
from plywave.web.schemas.requests import IdempotencyKey, TheClient, TheConfig
from plywave.web.schemas.responses import shaped

router = APIRouter(prefix="/api/batches", tags=["batches"])

BatchId = Annotated[str, Path(pattern="^[0-9a-f]{12}$")]


@router.post("", **shaped(responses.AdmittedBatch, 201))
async def submit_batch(
    body: requests.BatchSubmission,
    config: TheConfig,
    client: TheClient,
    lanes: TheLanes,
    idempotency_key: IdempotencyKey = None,
) -> Json:
    """Queue a job for each puzzle. A bad one gets an error, and spoils no other."""
    admission = await run_in_threadpool(Admission, config, client, body, idempotency_key)
    batch_id = (admission.key or secrets.token_hex(6))[:12]
    entries = await lanes.run(lambda: _entries(body))
    batch, new = await lanes.run(lambda: _admitted(admission, entries, batch_id))
    jobs = iter(await run_in_threadpool(admission.queue, new, batch))
    results = [
        Result(source, None if error else next(jobs), error) for source, error, _ in batch.entries
    ]
    listed = list(map(_entry_json, results))
    return Json({"id": batch_id, "entries": listed, "lowered": admission.lowered}, 201)


@router.get("/{id}.csv", response_class=Csv)
async def batch_csv(id: BatchId, client: TheClient, lanes: TheLanes) -> Csv:
    """The table that `solve --csv` prints for a batch."""

    def table() -> Csv:
        results = _results(client, id)
        explores = any(result.job and result.job.mode == "explore" for result in results)
        return csv_file(f"batch-{id}.csv", batch_table(results, explores))

    return await lanes.run(table)


@router.get("/{id}", **shaped(responses.BatchStatus))
async def batch_status(id: BatchId, client: TheClient, lanes: TheLanes) -> Json:
    def status() -> Json:
        entries = list(map(_entry_json, _results(client, id)))
        jobs = [entry["job"] for entry in entries if entry["job"]]
        counts = Counter(job["status"] for job in jobs)
        return Json({"id": id, "counts": counts, "jobs": jobs, "entries": entries})

    return await lanes.run(status)


@router.delete("/{id}", **shaped(responses.DeletedBatch))
def delete_batch(id: BatchId, client: TheClient) -> Json:
    """Delete a batch's jobs, and its bad entries."""
    for result in _results(client, id):
        if result.job:
            client.jobs.delete(result.job.id)
    client.batches.delete_entries(id)
    return Json({"id": id, "deleted": True})


def _results(client: LocalClient, id: str) -> list[Result]:
    entries = client.batches.entries(id)
    tagged = client.jobs.matching(JobFilter(tag=(f"batch:{id}",), sort="id", limit=MAX_BATCH))
    jobs: dict[int | None, Job] = {job.id: job for job in client.jobs_of(tagged)}
    results = [
        Result(entry.source, jobs.pop(entry.job_id, None), entry.error)
        for entry in entries
        if entry.error or entry.job_id in jobs
    ]
    # An earlier release stored no entries, and anyone can give a job the tag.
    results += (Result(f"job {job.id}", job) for job in jobs.values())
    if not results:
        raise RefusedError(404, f"there is no batch {id}")
    return results


def _entry_json(result: Result) -> dict[str, Any]:
    job = result.job and result.job.brief_json()
    error = None if job else result.error or "its job has been deleted"
    return {"source": result.source, "job": job, "error": error, "error_parts": parts_of(error)}


def _admitted(
    admission: Admission, entries: list[Entry], batch_id: str
) -> tuple[NewBatch, list[JobRecord]]:
    jobs, outcomes = [], []
    for entry in entries:
        take_a_step()
        try:
            jobs.append(admission.job_for(entry, f"batch:{batch_id}", among=len(entries)))
            outcomes.append(BatchEntry(entry.place, error=None))
        except (InputError, RefusedError) as error:
            outcomes.append(BatchEntry(entry.place, phrase_of(error)))
    return NewBatch(batch_id, outcomes), jobs


def _entries(body: requests.BatchSubmission) -> list[Entry]:
    texts = [body.puzzles] if isinstance(body.puzzles, str) else body.puzzles
    source = source_of(body)
    check_rules(body)
    entries: list[Entry] = []
    for number, text in enumerate(texts, 1):
        take_a_step()
        origin = f"text {number}" if len(texts) > 1 else source
        entries += entries_or_error(origin, entries_of, text, body, origin)
        check_batch_size(len(entries))
    return entries
