"""Wait for many jobs at once."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from plywave.client.base import JOBS_A_PAGE, Client
from plywave.common.errors import InputError, PlywaveError
from plywave.common.status import UNENDED
from plywave.db.errors import DatabaseUnavailableError
from plywave.db.listing import JobFilter
from plywave.jobs.job import Job

_POLL_SECONDS = 0.02, 1.0  # at first, and at most; in between, a tenth of the wait so far


def wait_for_all(
    client: Client,
    ids: Sequence[int],
    tags: tuple[str, ...],
    tell: Callable[[int, int], None] | None = None,
) -> list[Job]:
    """These jobs, and then those with all of the tags, once every one has ended.

    It waits through pauses and outages, and also for jobs that get the tags meanwhile.
    """
    tagged, began = JobFilter(tag=tags, sort="id"), time.monotonic()
    ids = [client.job(job_id).id for job_id in dict.fromkeys(ids)]
    if tags and not client.ids(replace(tagged, limit=1)):
        raise InputError(f"no job has the tag {' and the tag '.join(tags)}")
    while True:
        with suppress(DatabaseUnavailableError):
            wanted = list(dict.fromkeys([*ids, *(client.ids(tagged) if tags else ())]))
            waiting = set(client.ids(JobFilter(status=UNENDED))).intersection(wanted)
            if tell:
                tell(len(wanted) - len(waiting), len(wanted))
            if not waiting:
                return _fetched(client, wanted, ids)
            client.tidy()
        time.sleep(min(max(_POLL_SECONDS[0], (time.monotonic() - began) / 10), _POLL_SECONDS[1]))


def _fetched(client: Client, wanted: Sequence[int], named: Sequence[int]) -> list[Job]:
    pages = (wanted[at : at + JOBS_A_PAGE] for at in range(0, len(wanted), JOBS_A_PAGE))
    jobs = [job for page in pages for job in client.jobs_with(page)]
    if deleted := set(named).difference(job.id for job in jobs):
        raise PlywaveError(f"job {min(deleted)} was deleted")
    return jobs
