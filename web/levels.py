"""Run the rules that this server's owner has provided, on levels that anyone may send."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from plywave.client.batch import solved_at_once
from plywave.common.checks import check_label
from plywave.common.job_record import JobRecord
from plywave.db.jobs import NewJob
from plywave.formats import levels, scrambles, sources
from plywave.formats.entries import Entry
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import from_definition, python_family
from plywave.scheduler.run.watchdog import watchdog
from plywave.web.schemas.requests import Options

Result = TypeVar("Result")

MOST_SECONDS = 10.0  # for one level; a board with no border may send a piece on for ever
_SOLVING_SECONDS = 5.0  # for all the small levels of a request
_one_at_a_time = threading.RLock()  # rules are not written for two threads at once


def check_rules(body: Options) -> None:
    """Refuse rules that this server lacks, once for a whole batch."""
    if body.rules is not None:
        in_time("the rules", partial(levels.rules_named, body.rules))


def source_of(body: Options) -> str:
    return check_label("the source", body.source or "") or "the puzzle"


def entries_of(text: str, body: Options, origin: str | None = None) -> list[Entry]:
    """A request's `scrambles` are the text itself, and never a file's name."""
    found = puzzles_of(text, body, origin)
    if body.scrambles is None:
        return found
    return scrambles.read(found, body.scrambles, "the scrambles")


def puzzles_of(text: str, body: Options, origin: str | None = None) -> list[Entry]:
    origin = origin or source_of(body)
    read = partial(sources.from_text, text, body.format, body.entry, body.second, origin)
    if body.rules is None:
        return read()
    found = in_time(origin, lambda: read(levels.rules_named(body.rules), body.one_level))
    return [Entry(one.place, partial(in_time, one.place, one.document)) for one in found]


def rules_offered() -> list[str]:
    return python_family().rules_files.provided_names()


def name_of_rules(definition: Mapping[str, Any]) -> str | None:
    """The name by which a job's level can be sent again, if this server has its very rules."""
    plugin = str(definition.get("plugin"))
    for name in rules_offered() if "level" in definition else ():
        if plugin in (name, name.replace("-", "_")):
            with suppress(PuzzleError):
                rules = in_time(name, partial(levels.rules_named, name))
                return name if rules and rules.origin.version == definition["version"] else None
    return None


def in_time(place: str, work: Callable[[], Result]) -> Result:
    """Do work that runs the rules, and refuse the level if they do not return."""
    try:
        with _one_at_a_time, watchdog(MOST_SECONDS):
            return work()
    except TimeoutError:
        problem = f"the rules have not returned after {MOST_SECONDS:g} s with this level"
        raise PuzzleError.at(place, problem) from None


def with_small_ones_solved(jobs: Sequence[JobRecord]) -> list[NewJob]:
    """A small level is solved in less time than it takes to reach a worker."""
    deadline, found = time.monotonic() + _SOLVING_SECONDS, []
    for job in jobs:
        solved = None
        if time.monotonic() < deadline:
            with suppress(PuzzleError):
                puzzle = from_definition(job.spec.puzzle.definition)
                solved = in_time("", partial(solved_at_once, job, puzzle))
        found.append(solved or NewJob(job))
    return found
