"""A job's limits, as users write them."""

from typing import Any

from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.units import check_size, check_time

MAX_WORKERS = 256


def limit_columns(
    max_states: int | None, memory: int | str | None, time_limit: float | str | None
) -> dict[str, Any]:
    """The limits that are given, as a job's row holds them."""
    columns: dict[str, Any] = {}
    if max_states is not None:
        columns["max_states"] = check_whole("max-states", max_states, 1, MAX_NUMBER)
    if memory is not None:
        columns["memory_limit"] = check_size(memory)
    if time_limit is not None:
        columns["time_limit"] = check_time(time_limit)
    return columns


def check_workers(workers: int | None, name: str = "workers") -> int | None:
    return None if workers is None else check_whole(name, workers, 1, MAX_WORKERS)
