"""What reading a stored job needs. A database offers it, and so does a server."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from plywave.common.units import from_digits, to_digits
from plywave.db.listing import Wanted
from plywave.db.models import JobRow

# They mean something only in the job's own database.
_PRIVATE = ("token", "owner", "commits", "request_key", "request_digest", "solver")


class PageEntry(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    length: int


class Records(Protocol):
    """What a job stored is read whole; or if the job is deleted, the read raises."""

    def job(self, job_id: int) -> JobRow | None: ...

    def jobs(self, wanted: Wanted) -> Sequence[JobRow]: ...

    def has_scheduler(self) -> bool: ...

    def levels(self, job_id: int, from_cost: int = 0) -> dict[int, int]:
        """The number of states at each cost, cheapest first."""

    def solution_counts(self, job_id: int) -> dict[int, int]:
        """The number of solutions at each cost, cheapest first."""

    def distance_counts(self, job_id: int) -> dict[int, int]:
        """The number of states at each distance from the goal, nearest first."""

    def first_solution(self, job_id: int) -> dict[str, Any] | None:
        """The JSON of the solution of rank 0, if a copy is kept."""

    def keep_first_solution(self, job_id: int, solution: dict[str, Any]) -> None:
        """It may come to nothing, as on a database that is locked or read-only."""

    def page_index(self, job_id: int, numbers: range) -> list[PageEntry]: ...

    def pages(self, job_id: int, numbers: Sequence[int]) -> dict[int, bytes]: ...


def to_record(job: JobRow) -> dict[str, Any]:
    """Its columns, as JSON."""
    record = {c.name: getattr(job, c.name) for c in JobRow.__table__.c if c.name not in _PRIVATE}
    times = {name: time.isoformat() for name, time in record.items() if isinstance(time, datetime)}
    count = job.solution_count
    return record | times | {"solution_count": None if count is None else to_digits(count)}


def from_record(record: Any) -> JobRow:
    """Raises ValueError unless each value fits its column. Unknown ones are left out."""
    if not isinstance(record, dict):
        raise ValueError("a job must be a JSON object")
    values = {}
    for column in (column for column in JobRow.__table__.c if column.name not in _PRIVATE):
        value = record.get(column.name)
        if value is None and column.name not in record and column.default is not None:
            value = getattr(column.default, "arg", None)
        if value is not None or not column.nullable:
            values[column.name] = _checked(column.name, column.type, value)
    return JobRow(**values)


def _checked(name: str, kind: Any, value: Any) -> Any:
    wanted = dict if name in ("puzzle", "progress") else getattr(kind, "impl", kind).python_type
    if name == "solution_count" and isinstance(value, str) and value.isascii() and value.isdigit():
        return from_digits(value)
    if wanted is datetime and isinstance(value, str):
        return datetime.fromisoformat(value)
    fits = type(value) is wanted or (wanted is float and type(value) is int)
    if name == "solution_count" or not fits or (wanted is int and abs(value) >= 2**63):
        raise ValueError(f"its {name} is not valid")
    return value
