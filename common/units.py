"""Sizes, times and long numbers, to and from the way that people write them."""

import re
from decimal import Decimal

from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import InputError
from plywave.common.wording import quote

_NUMBER = r"([0-9]{1,18}(?:\.[0-9]{1,9})?)\s*"
_SIZE = re.compile(rf"{_NUMBER}(?:([kmgt])(ib?|b)?|b)?")
_TIME_PART = re.compile(
    rf"{_NUMBER}(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?)\s*"
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def check_size(given: object) -> int:
    """Bytes, from a number or a text such as 8G."""
    if isinstance(given, str):
        match = _SIZE.fullmatch(given.strip().lower())
        if not match:
            raise InputError(f"memory must be a size such as 500M or 8G, not {quote(given)}")
        number, letter, suffix = match.groups()
        base = 1000 if suffix == "b" else 1024
        given = int(float(number) * base ** ("kmgt".index(letter) + 1 if letter else 0))
    return check_whole("memory, in bytes,", given, 1, MAX_NUMBER)


def check_time(given: object) -> float:
    """Seconds, from a number or a text such as 1h30m."""
    seconds = given
    if isinstance(given, str):
        text = given.strip().lower()
        text += "s" if re.fullmatch(_NUMBER, text) else ""
        if len(text) < 100 and not _TIME_PART.sub("", text):
            seconds = sum(float(n) * _SECONDS[unit[0]] for n, unit in _TIME_PART.findall(text))
    if isinstance(seconds, int | float) and seconds is not True and 0 < seconds < MAX_NUMBER:
        return float(seconds)
    raise InputError(f"the time limit must be a time such as 90s, 30m or 8h, not {quote(given)}")


def to_digits(number: int) -> str:
    """Like `str`, without Python's limit of 4,300 digits."""
    return f"{Decimal(number):f}"


def from_digits(digits: str) -> int:
    return int(Decimal(digits))


def size_in_words(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{_rounded(size)} {unit}"
        size /= 1024
    return f"{_rounded(size)} TiB"


def time_in_words(seconds: float) -> str:
    for unit, length in (("years", 365 * 86400), ("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{_rounded(seconds / length)} {unit}"
    return f"{_rounded(seconds)} s"


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if 10 <= number < 10**6 else f"{number:.2g}"
