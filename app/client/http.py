"""A plywave server, in place of the database.

Stored pages are fetched as they are, so every query runs here on the same code as with a database.
"""

import secrets
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from functools import lru_cache
from json import dumps, loads
from typing import Any

import httpx

from plywave.common.costs import in_units
from plywave.common.errors import InputError, NoSuchJobError, PlywaveError
from plywave.common.units import from_digits
from plywave.common.wording import on_one_line
from plywave.db.errors import DatabaseUnavailableError
from plywave.db.listing import Wanted
from plywave.db.models import JobRow
from plywave.db.records import PageEntry, from_record
from plywave.worker.protocol.status import Worker

MAX_PAGE = 1000  # jobs in one answer
_SECONDS = httpx.Timeout(60, connect=4)


@lru_cache(maxsize=4)
def connect(url: str, token: str) -> "Server":
    try:
        base = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        base = httpx.URL()
    if base.scheme not in ("http", "https") or not base.host or base.userinfo or base.query:
        raise InputError(
            "PLYWAVE_URL must be like https://host:8700; the token goes in PLYWAVE_TOKEN"
        )
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # A proxy that the environment names could not reach this machine's own server.
    is_near = base.host in ("localhost", "127.0.0.1", "::1")
    return Server(
        httpx.Client(base_url=base, headers=headers, timeout=_SECONDS, trust_env=not is_near)
    )


class Server:
    def __init__(self, client: httpx.Client) -> None:
        self._client, self._name = client, f"the server {str(client.base_url).rstrip('/')}"

    def submit(self, job: JobRow) -> int:
        if job.kind == "python":
            raise InputError("a server takes no Python puzzles; unset PLYWAVE_URL to run it here")
        same = ("priority", "symmetry", "keep", "fresh")
        body = {name: getattr(job, name) for name in same} | _limits(vars(job))
        body |= {"puzzle": dumps(job.puzzle), "format": "json", "tags": job.tags.split()}
        body |= {"strategy": job.strategy_choice, "seen": job.seen_choice}
        body |= {"all": job.mode == "all", "explore": job.mode == "explore"}
        if job.budget is not None:
            body["budget"] = str(in_units(job.budget, job.decimals))
        once = {"Idempotency-Key": secrets.token_hex(16)}
        with suppress(DatabaseUnavailableError):  # perhaps only the answer was lost
            return int(self._call("POST", "jobs", json=body, headers=once)["id"])
        return int(self._call("POST", "jobs", json=body, headers=once)["id"])

    def events(self, job_id: int, last_id: str) -> Iterator[tuple[str, str, Any]]:
        """The name, id and data of each, until the job ends or the connection does."""
        path, parts = f"api/jobs/{job_id}/events", dict[str, str]()
        with (
            self._reaching(),
            self._client.stream("GET", path, headers={"Last-Event-ID": last_id}) as response,
        ):
            if not response.is_success:
                response.read()
                raise self._refusal(response)
            for line in response.iter_lines():
                name, _, value = line.partition(":")
                parts[name] = value.strip()
                if not line:
                    if "data" in parts:
                        yield parts["event"], parts.get("id", ""), loads(parts["data"])
                    parts.clear()

    def steer(self, job_id: int, action: str, limits: Mapping[str, Any] = {}) -> int:
        return int(self._call("POST", f"jobs/{job_id}/{action}", json=_limits(limits))["id"])

    def delete(self, job_id: int) -> None:
        self._call("DELETE", f"jobs/{job_id}")

    def workers(self) -> list[Worker]:
        known = [field.name for field in fields(Worker)]
        return [
            Worker(**{name: one[name] for name in known}) for one in self._call("GET", "workers")
        ]

    def job(self, job_id: int) -> JobRow | None:
        try:
            return from_record(self._call("GET", f"records/{job_id}"))
        except NoSuchJobError:
            return None

    def jobs(self, wanted: Wanted) -> Sequence[JobRow]:
        query = {
            k: v if isinstance(v, tuple) else str(v)
            for k, v in asdict(wanted).items()
            if v is not None
        }
        rows: list[JobRow] = []
        while size := min(MAX_PAGE, MAX_PAGE if wanted.limit is None else wanted.limit - len(rows)):
            window = {"offset": str(wanted.offset + len(rows)), "limit": str(size)}
            rows += map(from_record, page := self._call("GET", "records", params=query | window))
            if len(page) < size:
                break
        return list({row.id: row for row in rows}.values())  # a new job shifts the pages

    def has_scheduler(self) -> bool:
        return bool(self._call("GET", "service")["scheduler"])

    def levels(self, job_id: int, from_cost: int = 0) -> dict[int, int]:
        return self._pairs(job_id, "levels", from_cost)

    def solution_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, "solution_counts")

    def distance_counts(self, job_id: int) -> dict[int, int]:
        return self._pairs(job_id, "distance_counts")

    def first_solution(self, job_id: int) -> dict[str, Any] | None:
        solution: dict[str, Any] | None = self._call("GET", f"jobs/{job_id}")["solution"]
        return solution

    def keep_first_solution(self, job_id: int, solution: dict[str, Any]) -> None:
        """The server keeps its own."""

    def page_index(self, job_id: int, numbers: range) -> list[PageEntry]:
        query = {"first": numbers.start, "count": len(numbers), "step": numbers.step}
        found = self._call("GET", f"records/{job_id}/index", params=query)
        return [PageEntry(number, left, b64decode(key), size) for number, left, key, size in found]

    def pages(self, job_id: int, numbers: Sequence[int]) -> dict[int, bytes]:
        found = self._call("GET", f"records/{job_id}/pages", params={"number": list(numbers)})
        return {number: b64decode(data) for number, data in found}

    def _pairs(self, job_id: int, table: str, least: int = 0) -> dict[int, int]:
        found = self._call("GET", f"records/{job_id}/counts/{table}", params={"least": least})
        return {cost: from_digits(digits) for cost, digits in found}

    def _call(self, method: str, path: str, **request: Any) -> Any:
        with self._reaching():
            response = self._client.request(method, f"api/{path}", **request)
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


def _limits(columns: Mapping[str, Any]) -> dict[str, Any]:
    names = {"max_states": "max_states", "memory_limit": "memory", "time_limit": "time_limit"}
    return {names[column]: columns[column] for column in names if columns.get(column) is not None}
