"""Sizes, times and long numbers, to and from the way that people write them."""

import re
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise

from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import BadValueError
from plywave.common.wording import quote

CENTURIES = 10**10  # seconds; a forecast of more is given no figure
_TIME_UNITS = (52 * 7 * 86400, 7 * 86400, 86400, 3600, 60)  # humanfriendly's, from a year down

# humanfriendly knows the units. These forms keep it from guessing, as at "8 giraffes" or "1h30".
_NUMBER = r"[0-9]{1,18}(?:\.[0-9]{1,9})?\s*"
_SIZE = re.compile(rf"{_NUMBER}(?:[kmgt]i?)?b?")
_TIME_PART = re.compile(rf"{_NUMBER}(?!ms)[smhd][a-z]*\s*")
_TIME = re.compile(rf"{_NUMBER}|(?:{_TIME_PART.pattern}){{1,4}}")


def check_size(given: object, name: str = "memory") -> int:
    """Bytes, from a number or a text such as 8G. A G is 1024^3, and a GB is 1000^3."""
    if isinstance(given, str):
        from humanfriendly import parse_size

        if not _SIZE.fullmatch(text := given.strip().lower()):
            raise BadValueError(name, f"must be a size such as 500M or 8G, not {quote(given)}")
        given = parse_size(text, binary=not text.endswith("b"))
    return check_whole(f"{name}, in bytes,", given, 1, MAX_NUMBER)


def check_time(given: object) -> float:
    """Seconds, from a number or a text such as 1h30m."""
    seconds = given
    if isinstance(given, str) and _TIME.fullmatch(text := given.strip().lower()):
        from humanfriendly import InvalidTimespan, parse_timespan

        with suppress(InvalidTimespan):
            seconds = sum(map(parse_timespan, _TIME_PART.findall(text) or [text]))
    if isinstance(seconds, int | float) and seconds is not True and 0 < seconds < MAX_NUMBER:
        return float(seconds)
    raise BadValueError(
        "the time limit", f"must be a time such as 90s, 30m or 8h, not {quote(given)}"
    )


def to_digits(number: int) -> str:
    """Like `str`, without Python's limit of 4,300 digits."""
    return f"{Decimal(number):f}"


def from_digits(digits: str) -> int:
    return int(Decimal(digits))


def size_in_words(size: float) -> str:
    from humanfriendly import format_size

    return str(format_size(round(size), binary=True))


def time_in_words(seconds: float) -> str:
    from humanfriendly import format_timespan

    # humanfriendly drops what lies past the second unit, so the time is first rounded to that.
    unit = next((lesser for greater, lesser in pairwise(_TIME_UNITS) if seconds >= greater), 1)
    rounded = max(0.001, round(seconds, 3) if seconds < 10 else round(seconds / unit) * unit)
    return str(format_timespan(rounded, detailed=seconds < 1, max_units=2))
