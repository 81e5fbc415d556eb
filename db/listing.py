"""Find jobs by what they are, and put them in order."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Double, Select, Text, asc, case, cast, desc, func, select

from plywave.common.version import solver_checksum
from plywave.db.models import BoardCountRow, JobRow, LevelRow

_MOST_LETTERS = 20  # that `_name_holds` lowers; each nests a call, and SQLite allows few
_SCALES = {places: 10**places for places in range(7)}
_SCALE = case(_SCALES, value=JobRow.decimals)
_COST = cast(JobRow.cost, Double) / _SCALE
_HOLDER = func.coalesce(JobRow.source_id, JobRow.id)
_LAST_COSTS = {
    mode: select(func.max(table.cost)).where(table.job_id == _HOLDER).scalar_subquery()
    for mode, table in (("explore", LevelRow), ("census", BoardCountRow))
}
_FARTHEST = case((JobRow.status == "done", case(_LAST_COSTS, value=JobRow.mode)))
ORDERS: dict[str, list[Any]] = {
    "id": [],
    "created": [JobRow.created_at],
    "name": [func.lower(JobRow.name)],
    "cost": [_COST],
    "farthest": [cast(_FARTHEST, Double) / _SCALE],
    "solutions": [func.length(JobRow.solution_count), JobRow.solution_count],
    "states": [JobRow.states],
    "seconds": [JobRow.seconds],
}


@dataclass(frozen=True)
class JobFilter:
    """Which jobs to list, and in what order.

    A job must have one of the families, one of the statuses, and all of the tags. One that
    `search` names by its number, as in #7, comes first in any order.
    """

    family: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    tag: tuple[str, ...] = ()
    name: str | None = None
    search: str | None = None  # words, each of which must be in the name or tags, or be the id
    min_cost: Decimal | None = None
    max_cost: Decimal | None = None
    since: datetime | None = None
    until: datetime | None = None
    fingerprint: str | None = None  # only jobs of this puzzle, by this version of the solver
    sort: str = "-id"
    offset: int = 0
    limit: int | None = None


def query(wanted: JobFilter, what: Any = JobRow) -> Select[Any]:
    keys = ORDERS[wanted.sort.lstrip("-")]
    direction = desc if wanted.sort.startswith("-") else asc
    nulls_last = [key.is_(None) for key in keys[:1]]  # SQLite has NULLS LAST only from 3.30 on
    found = select(what).where(*_conditions(wanted))
    numbers = re.findall(r"(?<!\S)#([0-9]{1,18})(?!\S)", wanted.search or "")
    named_first = [JobRow.id != int(number) for number in numbers[:1]]
    found = found.order_by(*named_first, *nulls_last, *map(direction, [*keys, JobRow.id]))
    return found.offset(wanted.offset).limit(wanted.limit)


def _name_holds(sought: str) -> ColumnElement[bool]:
    """The condition that a job's name contains `sought`, in either case.

    SQL's own lower() may know only ASCII, so the other letters of `sought` are lowered one by one.
    """
    name: Any = JobRow.name
    for letter in sorted({c for c in sought.lower() if not c.isascii()})[:_MOST_LETTERS]:
        if letter.upper() != letter and len(letter.upper()) == 1:
            name = func.replace(name, letter.upper(), letter)
    return func.lower(name, type_=Text).contains(sought.lower(), autoescape=True)


def _mentions(word: str) -> ColumnElement[bool]:
    found = _name_holds(word) | JobRow.tags.contains(word.lower(), autoescape=True)
    if number := re.fullmatch(r"#?([0-9]{1,18})", word):
        return found | (JobRow.id == int(number[1]))
    return found


def _conditions(wanted: JobFilter) -> list[ColumnElement[bool]]:
    found = [JobRow.tags.contains(f" {tag} ", autoescape=True) for tag in wanted.tag]
    if wanted.family:
        found.append(JobRow.kind.in_(wanted.family))
    if wanted.status:
        found.append(JobRow.status.in_(wanted.status))
    if wanted.fingerprint:
        found += [JobRow.fingerprint == wanted.fingerprint, JobRow.solver == solver_checksum()]
    if wanted.name:
        found.append(_name_holds(wanted.name))
    found += map(_mentions, (wanted.search or "").split())
    if wanted.min_cost is not None:
        found.append(float(wanted.min_cost) <= _COST)
    if wanted.max_cost is not None:
        found.append(float(wanted.max_cost) >= _COST)
    if wanted.since:
        found.append(JobRow.created_at >= wanted.since)
    if wanted.until:
        found.append(JobRow.created_at < wanted.until)
    return found
