"""The limits that a user can set on a job. Nothing else compares a job with one of them.

Each bounds a *measure* of what the job has used:

- `states` and `levels` are those that the search's current pass has found, from either end. The
  level loop ends at the very level that passes a limit, even within a task that runs ahead.
- `time` and `memory` are known only to the driver, which checks them while tasks are out.
"""

from typing import Any, NamedTuple

from plywave.common.job_spec import JobSpec
from plywave.common.options import limits_of
from plywave.scheduler.plan.checkpoint import Checkpoint
from plywave.scheduler.plan.instructions import Stop
from plywave.worker.protocol.level_loop import Until


class Limit(NamedTuple):
    option: str  # the field of JobSpec that gives the most
    measure: str  # a job that passes the limit stores this as its `stopped_by`
    name: str = "limit"  # in the message of that job


LIMITS = [
    Limit("max_states", "states"),
    Limit("time_limit", "time", "time limit"),
    Limit("memory", "memory", "memory limit"),
]
CAPACITY = "capacity"  # the `stopped_by` of a limit that is the store's or plywave's, not the job's


class LimitError(Exception):
    """A passed limit. It ends a plan from any depth, so no strategy need look for limits."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


def passed(spec: JobSpec, **used: float) -> Stop | None:
    """The stop at the first limit that one of these measures has passed."""
    for limit in LIMITS:
        most = getattr(spec, limit.option)
        if most is not None and used.get(limit.measure, 0) > most:
            in_words = limits_of(type(spec))[limit.option]
            return Stop(limit.measure, f"passed the {limit.name} of {in_words(most)}")
    return None


def require_within(spec: JobSpec, **used: float) -> None:
    if stop := passed(spec, **used):
        raise LimitError(stop)


def used_by(checkpoint: Checkpoint) -> dict[str, int]:
    """The measures that grow with each level. `Until` counts them down, under the same names."""
    return {"states": checkpoint.states, "levels": checkpoint.level_count}


def until_passed(spec: JobSpec, checkpoint: Checkpoint) -> Until:
    """Ends the level loop after the level that passes a limit."""
    used, until = used_by(checkpoint), Until()
    for limit in LIMITS:
        if limit.measure in used and (most := getattr(spec, limit.option)) is not None:
            left: dict[str, Any] = {limit.measure: most + 1 - used[limit.measure]}
            until = until.or_else(Until(**left))
    return until


def would_stop_again(
    before: JobSpec, after: JobSpec, stopped_by: str | None, **used: float
) -> str | None:
    """The option that would stop a job at once, if it were resumed with the limits of `after`.

    A measure that is not in `used` is known only to be past the limit that stopped the job.
    """
    for limit in LIMITS:
        old, new = getattr(before, limit.option), getattr(after, limit.option)
        is_not_raised = limit.measure == stopped_by and None not in (old, new) and new <= old
        if is_not_raised or (new is not None and used.get(limit.measure, 0) > new):
            return limit.option
    return None
