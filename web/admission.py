"""Turn a submission into queued jobs: within the server's limits, and once for each key."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from typing import Any, cast

from plywave import api, settings
from plywave.common.errors import PlywaveError
from plywave.common.status import ACTIVE
from plywave.db.database import Database
from plywave.job import Job, from_rows
from plywave.puzzles.input.formats.entries import Entry
from plywave.services.submission import Request, check_options, check_request, mode_of
from plywave.web.config import Config
from plywave.web.replies import RefusedError
from plywave.web.schemas.requests import Options

LIMITS = ("max_states", "memory_limit", "time_limit")
_counting = threading.Lock()  # or many at once would each find room in the queue


class Intake:
    def __init__(self, config: Config, database: Database, asked: Options, key: str | None) -> None:
        self._config, self._database = config, database
        self._options: dict[str, Any] = asked.model_dump(include={*Options.model_fields})
        all, explore = self._options.pop("all"), self._options.pop("explore")
        self._mode = mode_of(all, explore or (asked.keep and not all))
        self._limits = capped(config, check_options(self._mode, **self._options))
        self.key = None if key is None else _digest(key)
        self._digest = _digest(ascii(asked.model_dump()))

    def request(self, entry: Entry) -> Request:
        request = check_request(entry, self._mode, **self._options)
        job, reachable, most = request.job, request.puzzle.reachable, self._config.max_states
        api.give_to_service(job)
        api.check_storable(self._database, job, entry.place)
        is_whole = job.mode == "explore" and job.budget is None and not job.symmetry
        if is_whole and not job.max_states and (reachable or 0) > most:
            raise RefusedError(
                413,
                f"{job.name} has more positions than this server's limit of {most:,}; "
                "give max_states to explore only its first levels",
            )
        for column, limit in self._limits.items():
            setattr(job, column, limit)
        return request

    def queue(self, requests: Sequence[Request]) -> list[Job | None]:
        """All or none. In the answer to a retry, a job that was deleted since is None."""
        for place, request in enumerate(requests if self.key else ()):
            request.job.request_key = f"{self.key}:{place}"
            request.job.request_digest = self._digest
        with _counting:
            if earlier := self._earlier(len(requests)):
                return earlier
            check_room(self._config, self._database, len(requests))
            try:
                return cast(list[Job | None], api.queue_here(self._database, requests))
            except PlywaveError:
                if earlier := self._earlier(len(requests)):  # another server had the same request
                    return earlier
                raise

    def _earlier(self, count: int) -> list[Job | None]:
        keys = [f"{self.key}:{place}" for place in range(count)]
        rows = self._database.jobs_with(request_key=keys) if self.key else []
        if any(row.request_digest != self._digest for row in rows):
            raise RefusedError(409, "that idempotency key was used for another request")
        jobs = {job._row.request_key: job for job in from_rows(self._database, rows)}
        return list(map(jobs.get, keys)) if rows else []


def capped(config: Config, asked: Mapping[str, Any]) -> dict[str, Any]:
    """A job's limits, each lowered to the server's."""
    most = {column: getattr(config, column) for column in LIMITS}
    if (
        asked.get("memory_limit")
        and not config.memory_limit
        and (redis := settings.redis_address())
    ):
        from plywave.scheduler.engines.celery_engine import default_memory_limit

        most["memory_limit"] = default_memory_limit(settings.backing(redis))
    return {c: min(filter(None, (asked.get(c), most[c])), default=None) for c in LIMITS}


def check_room(config: Config, database: Database, more: int) -> None:
    if sum(database.jobs_by_status(ACTIVE).values()) + more > config.max_queue:
        raise RefusedError(
            429, f"the queue is full, at its limit of {config.max_queue:,} jobs; try again later"
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
