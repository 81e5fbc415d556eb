"""A job's row as JSON, for exports and for clients of a server."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON

from plywave.common.units import from_digits, to_digits
from plywave.db.models import JobRow

# These columns mean something only in the job's own database.
_PRIVATE = ("token", "owner", "commits", "request_key", "request_digest", "solver", "cache_key")
_PUBLIC = [column for column in JobRow.__table__.c if column.name not in _PRIVATE]


def to_record(job: JobRow) -> dict[str, Any]:
    record = {c.name: getattr(job, c.name) for c in _PUBLIC}
    times = {name: time.isoformat() for name, time in record.items() if isinstance(time, datetime)}
    count = job.solution_count
    return record | times | {"solution_count": None if count is None else to_digits(count)}


def from_record(record: Any) -> JobRow:
    """Raises ValueError unless each value fits its column. Unknown ones are left out."""
    if not isinstance(record, dict):
        raise ValueError("a job must be a JSON object")
    values = {}
    for column in _PUBLIC:
        value = record.get(column.name)
        if value is None and column.name not in record and column.default is not None:
            value = getattr(column.default, "arg", None)
        if value is not None or not column.nullable:
            values[column.name] = _checked(column.name, column.type, value)
    return JobRow(**values)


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
