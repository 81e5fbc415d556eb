"""A job as JSON, for exports and for clients of a server. The keys are its row's columns."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON

from plywave.common.job_record import JobRecord
from plywave.common.units import from_digits, to_digits
from plywave.db.job_rows import record_of, row_of
from plywave.db.models import JobRow

# These columns mean something only in the job's own database.
_PRIVATE = ("token", "owner", "commits", "request_key", "request_digest", "solver", "cache_key")
_PUBLIC = [column for column in JobRow.__table__.c if column.name not in _PRIVATE]


def to_json(job: JobRecord) -> dict[str, Any]:
    row = row_of(job)
    values = {column.name: getattr(row, column.name) for column in _PUBLIC}
    times = {name: time.isoformat() for name, time in values.items() if isinstance(time, datetime)}
    count = job.solution_count
    return values | times | {"solution_count": None if count is None else to_digits(count)}


def from_json(written: Any) -> JobRecord:
    """The job that `to_json` wrote, or ValueError if a value does not fit its column.

    Unknown keys are left out.
    """
    if not isinstance(written, dict):
        raise ValueError("a job must be a JSON object")
    values = {}
    for column in _PUBLIC:
        value = written.get(column.name)
        if value is None and column.name not in written and column.default is not None:
            value = getattr(column.default, "arg", None)
        if value is not None or not column.nullable:
            values[column.name] = _checked(column.name, column.type, value)
    if values["puzzle"].get("kind") != values["kind"]:
        raise ValueError("its kind is not valid")
    return record_of(JobRow(**values, token=""))


def _checked(name: str, kind: Any, value: Any) -> Any:
    wanted = dict if isinstance(kind, JSON) else getattr(kind, "impl", kind).python_type
    if name == "solution_count" and isinstance(value, str) and value.isascii() and value.isdigit():
        return from_digits(value)
    if wanted is datetime and isinstance(value, str):
        return datetime.fromisoformat(value)
    fits = type(value) is wanted or (wanted is float and type(value) is int)
    if name == "solution_count" or not fits or (wanted is int and abs(value) >= 2**63):
        raise ValueError(f"its {name} is not valid")
    return value
