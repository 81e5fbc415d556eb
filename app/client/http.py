"""The client of a plywave server.

Stored pages are fetched as they are, so every query runs here on the same code as with a database.
"""

import json
import secrets
import time
import warnings
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any

import httpx
import msgspec
from httpx_sse import ServerSentEvent, connect_sse

from plywave.client.base import (
    NO_LEVEL,
    Client,
    for_the_service,
    level_report,
    waiting_report,
)
from plywave.common.checks import MAX_NAME
from plywave.common.errors import InputError, NoSuchJobError, PlywaveError, PlywaveWarning
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import LIMITS, JobSpec
from plywave.common.options import options_of
from plywave.common.progress import Listener, Progress
from plywave.common.units import from_digits
from plywave.common.wish import Wish
from plywave.common.wording import on_one_line, printable
from plywave.db import job_json
from plywave.db.boards import BoardCount
from plywave.db.errors import DatabaseUnavailableError
from plywave.db.listing import JobFilter
from plywave.db.results import LevelCount, PageEntry, StoredBoard
from plywave.jobs.job import Job
from plywave.puzzles.families import needs_plugin
from plywave.puzzles.model.puzzle import UNCONFINED
from plywave.worker.protocol.status import Worker

_RECONNECT_SECONDS = 0.5
_SECONDS = httpx.Timeout(60, connect=4)


@lru_cache(maxsize=4)
def connect(url: str, token: str) -> "HttpClient":
    try:
        base = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        base = httpx.URL()
    if base.scheme not in ("http", "https") or not base.host or base.userinfo or base.query:
        raise InputError(
            "PLYWAVE_URL must be like https://host:8700; the token goes in PLYWAVE_TOKEN"
        )
    is_near = base.host in ("localhost", "127.0.0.1", "::1")
    if "://" not in url and not is_near:
        raise InputError("PLYWAVE_URL must begin with https://, or with http:// to go unencrypted")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # A proxy that the environment names could not reach this machine's own server.
    return HttpClient(
        httpx.Client(base_url=base, headers=headers, timeout=_SECONDS, trust_env=not is_near)
    )


def _puzzle_in_a_request(definition: Mapping[str, Any]) -> dict[str, Any]:
    """A level goes with the name of its rules, of which the server needs its own copy."""
    if not needs_plugin(definition):
        keys = {key: value for key, value in definition.items() if key != UNCONFINED}
        return {"puzzle": json.dumps(keys), "format": "json"}
    if "level" not in definition:
        raise InputError(
            "a server takes no Python puzzles, only levels; unset PLYWAVE_URL to run it here"
        )
    source = printable(definition["level_label"])[-MAX_NAME:]
    level = {"puzzle": definition["level"], "source": source}
    return level | {"rules": definition["plugin"], "one_level": True}


def _wish_in_a_request(spec: JobSpec) -> dict[str, Any]:
    if not (wish := spec.wish):
        return {}
    body = {spec.mode: True} | {
        name: getattr(wish, name) for name in options_of(Wish) if getattr(wish, name) is not None
    }
    body |= {"max_states": wish.max_states} if wish.max_states else {}
    if size := wish.size:
        return body | {"puzzle": str(size), "metric": size.metric, "format": None}
    return body | {"like": True}


class HttpClient(Client):
    """The client of one server, and also the ResultReader of that server."""

    def __init__(self, http: httpx.Client) -> None:
        self._http, self._name = http, f"the server {str(http.base_url).rstrip('/')}"
        self.results = self

    def submit(self, spec: JobSpec) -> Job:
        definition = spec.puzzle.definition
        body = _puzzle_in_a_request(definition)
        for_the_service(spec)
        body |= msgspec.to_builtins(spec.changed_options())
        body |= {"all": spec.mode == "all", "explore": spec.mode == "explore"}
        body |= _wish_in_a_request(spec)
        once = {"Idempotency-Key": secrets.token_hex(16)}
        try:
            added = self._call("POST", "jobs", json=body, headers=once)
        except DatabaseUnavailableError:  # perhaps only the answer was lost
            added = self._call("POST", "jobs", json=body, headers=once)
        _warn_of_lowered_limits(added)
        job = self.job(added["id"])
        theirs = job.record.spec.puzzle.definition
        if "rules" in body and any(theirs[key] != definition[key] for key in ("version", "files")):
            self.delete(job.id)
            raise InputError(
                f"{self._name} has other rules named {body['rules']!r}; give it your files, "
                "or unset PLYWAVE_URL to run the level here"
            )
        return job

    def progress(self, job_id: int, with_levels: bool) -> Iterator[Progress]:
        level, now, last_id = NO_LEVEL, None, ""
        while True:
            try:
                for event in self._events(job_id, last_id):
                    if event.event == "reset":
                        level, last_id = NO_LEVEL, ""
                    elif event.event == "level":
                        data, last_id = event.json(), event.id
                        yield (level := level_report(level, data, now))
                    elif event.event == "job":
                        data = event.json()
                        now = data["progress"] and Progress.from_json(data["progress"])
                        yield now or waiting_report(data)
                    elif event.event in ("end", "deleted"):
                        return
            except NoSuchJobError:
                return
            except DatabaseUnavailableError as error:
                yield Progress("waiting", message=str(error))
            time.sleep(_RECONNECT_SECONDS)

    def pause(self, job_id: int, message: str | None = None) -> Job:
        return self._steer(job_id, "pause", {})

    def resume(self, job_id: int, options: Mapping[str, Any], listener: Listener | None) -> Job:
        return self._steer(job_id, "resume", {k: options[k] for k in LIMITS if k in options})

    def cancel(self, job_id: int) -> Job:
        return self._steer(job_id, "cancel", {})

    def delete(self, job_id: int) -> None:
        self._call("DELETE", f"jobs/{self.job(job_id).id}")

    def workers(self) -> list[Worker]:
        known = [field.name for field in fields(Worker)]
        return [
            Worker(**{name: one[name] for name in known}) for one in self._call("GET", "workers")
        ]

    def record(self, job_id: int) -> JobRecord | None:
        try:
            return job_json.from_json(self._call("GET", f"records/{job_id}"))
        except NoSuchJobError:
            return None

    def ids(self, wanted: JobFilter) -> Sequence[int]:
        query = {
            k: v if isinstance(v, tuple) else str(v)
            for k, v in asdict(wanted).items()
            if v is not None
        }
        return list(self._call("GET", "records/ids", params=query))

    def records(self, ids: Sequence[int]) -> Sequence[JobRecord]:
        return list(map(job_json.from_json, self._call("GET", "records", params={"id": list(ids)})))

    def has_scheduler(self) -> bool:
        return bool(self._call("GET", "service")["scheduler"])

    def levels(self, job_id: int, from_cost: int = 0) -> list[LevelCount]:
        found = self._call("GET", f"records/{job_id}/levels", params={"least": from_cost})
        return list(map(LevelCount._make, found))

    def solution_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, "solution_counts")

    def distance_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, "distance_counts")

    def first_solution(self, job_id: int) -> dict[str, Any] | None:
        solution: dict[str, Any] | None = self._call("GET", f"jobs/{job_id}")["solution"]
        return solution

    def keep_first_solution(self, job_id: int, solution: dict[str, Any]) -> None:
        """Nothing is kept here, since the server keeps its own copy."""

    def page_index(self, job_id: int, numbers: range) -> list[PageEntry]:
        query = {"first": numbers.start, "count": len(numbers), "step": numbers.step}
        found = self._call("GET", f"records/{job_id}/index", params=query)
        return [PageEntry(number, left, b64decode(key), size) for number, left, key, size in found]

    def pages(self, job_id: int, numbers: Sequence[int]) -> dict[int, bytes]:
        found = self._call("GET", f"records/{job_id}/pages", params={"number": list(numbers)})
        return {number: b64decode(data) for number, data in found}

    def board_counts(self, job_id: int) -> list[BoardCount]:
        return list(map(BoardCount._make, self._call("GET", f"records/{job_id}/board_counts")))

    def boards(self, job_id: int, cost: int | None, numbers: range) -> list[StoredBoard]:
        query = {"first": numbers.start, "count": len(numbers)}
        query |= {} if cost is None else {"cost": cost}
        found = self._call("GET", f"records/{job_id}/boards", params=query)
        return list(map(StoredBoard._make, found))

    def _steer(self, job_id: int, action: str, body: dict[str, Any]) -> Job:
        steered = self._call("POST", f"jobs/{self.job(job_id).id}/{action}", json=body)
        _warn_of_lowered_limits(steered)
        return self.job(job_id)

    def _events(self, job_id: int, last_id: str) -> Iterator[ServerSentEvent]:
        """A job's events, until it ends or the connection does."""
        path, headers = f"api/jobs/{job_id}/events", {"Last-Event-ID": last_id}
        with self._reaching(), connect_sse(self._http, "GET", path, headers=headers) as source:
            if not source.response.is_success:
                source.response.read()
                raise self._refusal(source.response)
            yield from source.iter_sse()

    def _pairs(self, job_id: int, table: str) -> dict[int, int]:
        found = self._call("GET", f"records/{job_id}/counts/{table}")
        return {cost: from_digits(digits) for cost, digits in found}

    def _call(self, method: str, path: str, **request: Any) -> Any:
        with self._reaching():
            response = self._http.request(method, f"api/{path}", **request)
        with suppress(ValueError):
            if response.is_success:
                return response.json()
        raise self._refusal(response)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            raise DatabaseUnavailableError(f"cannot reach {self._name}: {error}") from None

    def _refusal(self, response: httpx.Response) -> Exception:
        status = response.status_code
        try:
            message, code = on_one_line(response.json()["error"]), str(response.json()["code"])
        except (ValueError, LookupError, TypeError):
            message, code = f"{self._name} answered {status}, and not as plywave does", ""
        if status in (502, 503, 504):
            return DatabaseUnavailableError(message)
        if code == "no_such_job":
            return NoSuchJobError(message)
        is_our_fault = code in ("bad_input", "too_large", "conflict")
        return InputError(message) if is_our_fault else PlywaveError(message)


def _warn_of_lowered_limits(answer: Mapping[str, Any]) -> None:
    """Python shows a repeated warning once, so a batch does not get one for each job."""
    for limit in answer.get("lowered", ()):
        warnings.warn(on_one_line(limit["message"]), PlywaveWarning, stacklevel=1)
