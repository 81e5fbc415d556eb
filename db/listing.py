"""Find jobs by what they are, and put them in order."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Double, Select, Text, case, cast, func, select

from plywave.db.models import JobRow

_MOST_LETTERS = 20  # each nests a call, and SQLite allows few
_SCALES = {places: 10**places for places in range(7)}
_COST = cast(JobRow.cost, Double) / case(_SCALES, value=JobRow.decimals)
ORDERS: dict[str, list[Any]] = {
    "id": [],
    "created": [JobRow.created_at],
    "name": [func.lower(JobRow.name)],
    "cost": [_COST],
    "solutions": [func.length(JobRow.solution_count), JobRow.solution_count],
    "states": [JobRow.states],
    "seconds": [JobRow.seconds],
}


@dataclass(frozen=True)
class Wanted:
    """A job must have any of the families and statuses, and all of the tags."""

    family: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    tag: tuple[str, ...] = ()
    name: str | None = None
    min_cost: Decimal | None = None
    max_cost: Decimal | None = None
    since: datetime | None = None
    until: datetime | None = None
    fingerprint: str | None = None
    sort: str = "-id"
    offset: int = 0
    limit: int | None = None


def query(wanted: Wanted) -> Select[Any]:
    keys = [*ORDERS[wanted.sort.lstrip("-")], JobRow.id]
    order = [key.desc() if wanted.sort.startswith("-") else key.asc() for key in keys]
    order[:-1] = (key.nulls_last() for key in order[:-1])
    found = select(JobRow).where(*_conditions(wanted)).order_by(*order)
    return found.offset(wanted.offset).limit(wanted.limit)


def _lowered(sought: str) -> ColumnElement[str]:
    """SQL's own lower() may know only ASCII, so we lower the other letters that are sought."""
    name: Any = JobRow.name
    for letter in sorted({c for c in sought.lower() if not c.isascii()})[:_MOST_LETTERS]:
        if letter.upper() != letter and len(letter.upper()) == 1:
            name = func.replace(name, letter.upper(), letter)
    return func.lower(name, type_=Text)


def _conditions(wanted: Wanted) -> list[ColumnElement[bool]]:
    found = [JobRow.tags.contains(f" {tag} ", autoescape=True) for tag in wanted.tag]
    found += [JobRow.kind.in_(wanted.family)] * bool(wanted.family)
    found += [JobRow.status.in_(wanted.status)] * bool(wanted.status)
    found += [JobRow.fingerprint == wanted.fingerprint] * bool(wanted.fingerprint)
    if wanted.name:
        found.append(_lowered(wanted.name).contains(wanted.name.lower(), autoescape=True))
    if wanted.min_cost is not None:
        found.append(float(wanted.min_cost) <= _COST)
    if wanted.max_cost is not None:
        found.append(float(wanted.max_cost) >= _COST)
    if wanted.since:
        found.append(JobRow.created_at >= wanted.since)
    if wanted.until:
        found.append(JobRow.created_at < wanted.until)
    return found
