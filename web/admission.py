"""Turn a submission into queued jobs: within the server's limits, and once for each key."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from plywave.client.base import for_the_service
from plywave.client.local import LocalClient
from plywave.common.errors import InputError, PlywaveError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import ONLY_EXPLORING, JobSpec, mode_of
from plywave.common.phrases import Phrase, option_named
from plywave.common.status import ACTIVE
from plywave.db.batches import NewBatch
from plywave.db.jobs import NewJob, why_unstorable
from plywave.formats.entries import Entry
from plywave.jobs.batch_entries import submission_among
from plywave.jobs.job import Job
from plywave.jobs.submission import check_all_options
from plywave.jobs.wishes import wish_submission, without_a_wish
from plywave.puzzles.errors import placed
from plywave.puzzles.families import census_for
from plywave.web import levels
from plywave.web.caps import Caps
from plywave.web.config import CAP_SETTINGS, MAX_BATCH, Config
from plywave.web.replies import RefusedError
from plywave.web.schemas.requests import Options, Wishing

_counting = threading.Lock()  # or many at once would each find room in the queue


class Admission:
    """The admission of one request's jobs."""

    def __init__(self, config: Config, client: LocalClient, body: Options, key: str | None) -> None:
        self._config, self._client = config, client
        options: dict[str, Any] = body.model_dump(
            include={*Options.model_fields} - {"one_level", "source"}
        )
        keeps = any(map(options.get, ONLY_EXPLORING))
        wish = body.model_dump(include={*Wishing.model_fields}, exclude_defaults=True)
        kinds = wish.pop("census", False), wish.pop("generate", False)
        mode = mode_of(options.pop("all"), options.pop("explore"), keeps, *kinds)
        self._wish_options = options | wish if any(kinds) else without_a_wish(wish)
        if mode == "generate":  # to a pack, this option means something else
            options["max_states"] = None
        self._spec, self._reading = check_all_options(mode, options)
        caps = Caps(config, client.settings)
        self._limits = caps.applied_to(vars(self._spec))
        self.lowered = caps.lowered(vars(self._spec))
        self.key = None if key is None else _digest(key)
        self._digest = _digest(ascii(body.model_dump()))

    def job_for(self, entry: Entry, *more_tags: str, among: int = 1) -> JobRecord:
        read = partial(submission_among, among, entry, self._spec, self._reading)
        spec, puzzle = levels.in_time(entry.place, read) if self._reading.rules else read()
        spec, most = for_the_service(spec), self._config.limits["max_states"]
        if spec.counts_every_position and not spec.max_states and (puzzle.reachable or 0) > most:
            raise _over_the_cap(spec, most, " to explore only its first levels")
        return self._queued(replace(spec, tags=spec.tags + more_tags), entry.place)

    def job_for_a_wish(self, board: str | None, like: Entry | None) -> JobRecord:
        options = {name: value for name, value in self._wish_options.items() if name != "like"}
        read = partial(wish_submission, self._spec.mode, board, like, options)
        spec = for_the_service((levels.in_time(like.place, read) if like else read()).spec)
        census, most = census_for(spec.wish), self._config.limits["max_states"]
        if census and spec.mode == "census" and not spec.max_states and census.positions > most:
            raise _over_the_cap(spec, most, " to take only a part of it")
        return self._queued(spec, "the job")

    def _queued(self, spec: JobSpec, place: str) -> JobRecord:
        spec = replace(spec, **self._limits)
        if why := why_unstorable(self._client.database, spec):
            raise InputError(placed(place, why))
        return JobRecord.queued(spec, service=True)

    def queue(
        self, jobs: Sequence[JobRecord], batch: NewBatch | None = None
    ) -> Sequence[Job | None]:
        """Queue all of the jobs or none.

        A repeated request gets the jobs of the first, with None for any that was deleted since.
        """
        if self._reading.rules and self._spec.engine != "celery" and not self._wish_options:
            new = levels.with_small_ones_solved(jobs)
        else:
            new = list(map(NewJob, jobs))
        for place, job in enumerate(new if self.key else ()):
            key = f"{self.key}:{place}"
            job.record = replace(job.record, request_key=key, request_digest=self._digest)
        with _counting:
            if earlier := self._earlier(len(jobs)):
                return earlier
            check_room(self._config, self._client, len(jobs))
            try:
                return self._client.queue(new, batch)
            except PlywaveError:
                if earlier := self._earlier(len(jobs)):  # another server had the same request
                    return earlier
                raise

    def _earlier(self, count: int) -> list[Job | None]:
        keys = [f"{self.key}:{place}" for place in range(count)]
        jobs = self._client.jobs.with_request_keys(keys) if self.key else []
        if any(job.request_digest != self._digest for job in jobs):
            raise RefusedError(409, "that idempotency key was used for another request")
        by_key = {job.record.request_key: job for job in self._client.jobs_of(jobs)}
        return list(map(by_key.get, keys)) if jobs else []


def _over_the_cap(spec: JobSpec, most: int, purpose: str) -> RefusedError:
    problem = (
        f"{spec.name} has more positions than this server's limit of {most:,}, which "
        f"{CAP_SETTINGS['max_states']} sets; give "
    )
    return RefusedError(
        413, Phrase(problem, option_named("max_states", text="max_states"), purpose)
    )


def check_batch_size(count: int) -> None:
    if count > MAX_BATCH:
        raise RefusedError(413, f"too many puzzles; a batch may have {MAX_BATCH:,}")


def check_room(config: Config, client: LocalClient, more: int) -> None:
    if sum(client.jobs.count_by_status(ACTIVE).values()) + more > config.max_queue:
        raise RefusedError(
            429, f"the queue is full, at its limit of {config.max_queue:,} jobs; try again later"
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
