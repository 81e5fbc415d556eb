"""Check the filters of a list of jobs."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, TypedDict

from plywave.common.checks import (
    MAX_NUMBER,
    check_choice,
    check_decimal,
    check_label,
    check_tags,
    check_whole,
    comma_separated,
)
from plywave.common.costs import MAX_BUDGET
from plywave.common.errors import InputError
from plywave.common.status import STATUSES
from plywave.common.units import check_time
from plywave.common.wording import quote, unknown
from plywave.db.listing import ORDERS, JobFilter
from plywave.puzzles.families import KINDS, PLUGIN_KINDS

Words = str | Iterable[str] | None
When = date | str | None


class Filters(TypedDict, total=False):
    """The filters of `plywave jobs`."""

    family: Words
    status: Words
    name: str | None
    tag: Words
    search: str | None
    min_cost: int | float | Decimal | str | None
    max_cost: int | float | Decimal | str | None
    since: When
    until: When
    sort: str
    offset: int
    limit: int | None


def check_filters(filters: Mapping[str, Any]) -> JobFilter:
    if strays := [name for name in filters if name not in Filters.__annotations__]:
        raise TypeError(unknown("filter", strays[0], Filters.__annotations__))
    sort, limit = str(filters.get("sort", "-id")), filters.get("limit")
    order = check_choice("order", sort.removeprefix("-"), [*ORDERS])
    families, statuses = (comma_separated(filters.get(name)) for name in ("family", "status"))
    low, high = (
        None if cost is None else check_decimal("a filter: a cost", cost, MAX_BUDGET)
        for cost in (filters.get("min_cost"), filters.get("max_cost"))
    )
    return JobFilter(
        family=tuple(check_choice("family", kind, [*KINDS, *PLUGIN_KINDS]) for kind in families),
        status=tuple(check_choice("status", status, STATUSES) for status in statuses),
        tag=check_tags(filters.get("tag")),
        name=check_label("a filter: the name", filters.get("name") or ""),
        search=check_label("a filter: the search", filters.get("search") or "") or None,
        min_cost=low,
        max_cost=high,
        since=_moment(filters.get("since"), is_end=False),
        until=_moment(filters.get("until"), is_end=True),
        sort=f"-{order}" if sort.startswith("-") else order,
        offset=check_whole("offset", filters.get("offset", 0), 0, MAX_NUMBER),
        limit=None if limit is None else check_whole("limit", limit, 0, MAX_NUMBER),
    )


def _moment(given: When, is_end: bool) -> datetime | None:
    """A date, a time or an age as a moment. A day counts whole, in local time."""
    if given is None:
        return None
    try:
        if isinstance(given, str) and re.fullmatch(r"[0-9][0-9a-z. ]*[a-y]", given.strip().lower()):
            return datetime.now(UTC) - timedelta(seconds=check_time(given))
        if isinstance(given, str):
            text = given.strip()
            given = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if not isinstance(given, datetime):
            given = datetime.combine(given + timedelta(days=1 if is_end else 0), time())
        return given.astimezone(UTC)
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            f"give 2030-01-31, 2030-01-31T18:00 or an age like 7d, not {quote(str(given))}"
        ) from None
