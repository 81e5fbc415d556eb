"""A job's limits, as users write them."""

import re
from typing import Any

from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import InputError
from plywave.common.wording import quote

MAX_WORKERS = 256
_NUMBER = r"([0-9]{1,18}(?:\.[0-9]{1,9})?)\s*"
_SIZE = re.compile(rf"{_NUMBER}(?:([kmgt])(ib?|b)?|b)?")
_TIME_PART = re.compile(
    rf"{_NUMBER}(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?)\s*"
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def limit_columns(
    max_states: int | None, memory: int | str | None, time_limit: float | str | None
) -> dict[str, Any]:
    """The limits that are given, as a job's row holds them."""
    columns: dict[str, Any] = {}
    if max_states is not None:
        columns["max_states"] = check_whole("max-states", max_states, 1, MAX_NUMBER)
    if memory is not None:
        size = _bytes_in(memory) if isinstance(memory, str) else memory
        columns["memory_limit"] = check_whole("memory, in bytes,", size, 1, MAX_NUMBER)
    if time_limit is not None:
        columns["time_limit"] = seconds_in(time_limit)
    return columns


def check_workers(workers: int | None, name: str = "workers") -> int | None:
    return None if workers is None else check_whole(name, workers, 1, MAX_WORKERS)


def _bytes_in(text: str) -> int:
    match = _SIZE.fullmatch(text.strip().lower())
    if not match:
        raise InputError(f"memory must be a size such as 500M or 8G, not {quote(text)}")
    number, letter, suffix = match.groups()
    base = 1000 if suffix == "b" else 1024
    return int(float(number) * base ** ("kmgt".index(letter) + 1 if letter else 0))


def seconds_in(given: object) -> float:
    seconds = given
    if isinstance(given, str):
        text = given.strip().lower()
        text += "s" if re.fullmatch(_NUMBER, text) else ""
        if len(text) < 100 and not _TIME_PART.sub("", text):
            seconds = sum(float(n) * _SECONDS[unit[0]] for n, unit in _TIME_PART.findall(text))
    if isinstance(seconds, int | float) and seconds is not True and 0 < seconds < MAX_NUMBER:
        return float(seconds)
    raise InputError(f"the time limit must be a time such as 90s, 30m or 8h, not {quote(given)}")
