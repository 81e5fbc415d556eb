"""Check the filters of a list of jobs."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import TypedDict

from plywave.common.checks import MAX_NUMBER, check_choice, check_tags, check_whole, comma_separated
from plywave.common.costs import MAX_BUDGET
from plywave.common.errors import InputError
from plywave.common.status import STATUSES
from plywave.common.units import check_time
from plywave.common.wording import quote, unknown
from plywave.db.listing import ORDERS, Wanted
from plywave.puzzles.families import KINDS
from plywave.puzzles.input.document import Document

Words = str | Iterable[str] | None
When = date | str | None


class Filters(TypedDict, total=False):
    """Those of `plywave jobs`."""

    family: Words
    status: Words
    name: str | None
    tag: Words
    min_cost: int | float | Decimal | str | None
    max_cost: int | float | Decimal | str | None
    since: When
    until: When
    sort: str
    offset: int
    limit: int | None


def wanted(filters: Filters) -> Wanted:
    for stray in filters.keys() - Filters.__annotations__.keys():
        raise TypeError(unknown("filter", stray, Filters.__annotations__))
    checks, sort, limit = Document({}, "a filter"), filters.get("sort", "-id"), filters.get("limit")
    low, high = (
        None if cost is None else checks.decimal(cost, "a cost", MAX_BUDGET, "")
        for cost in (filters.get("min_cost"), filters.get("max_cost"))
    )
    return Wanted(
        family=tuple(
            check_choice("family", k, [*KINDS, "python"])
            for k in comma_separated(filters.get("family"))
        ),
        status=tuple(
            check_choice("status", s, STATUSES) for s in comma_separated(filters.get("status"))
        ),
        tag=check_tags(filters.get("tag")),
        name=checks.label(filters.get("name") or "", "the name", ""),
        min_cost=low,
        max_cost=high,
        since=_moment(filters.get("since"), is_end=False),
        until=_moment(filters.get("until"), is_end=True),
        sort="-" * str(sort).startswith("-")
        + check_choice("order", str(sort).removeprefix("-"), [*ORDERS]),
        offset=check_whole("offset", filters.get("offset", 0), 0, MAX_NUMBER),
        limit=None if limit is None else check_whole("limit", limit, 0, MAX_NUMBER),
    )


def _moment(given: When, is_end: bool) -> datetime | None:
    """A day is whole, in local time."""
    if given is None:
        return None
    try:
        if isinstance(given, str) and re.fullmatch(r"[0-9][0-9a-z. ]*[a-y]", given.strip().lower()):
            return datetime.now(UTC) - timedelta(seconds=check_time(given))
        if isinstance(given, str):
            text = given.strip()
            given = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if not isinstance(given, datetime):
            given = datetime.combine(given + timedelta(days=is_end), time())
        return given.astimezone(UTC)
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            f"give 2030-01-31, 2030-01-31T18:00 or an age like 7d, not {quote(str(given))}"
        ) from None
