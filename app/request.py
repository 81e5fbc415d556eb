"""Check what a user asks for, and turn it into a job."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from plywave.db.models import JobRow
from plywave.errors import InputError, check_whole, public_errors
from plywave.limits import check_workers, limit_columns
from plywave.puzzles import sources
from plywave.puzzles.errors import unknown
from plywave.puzzles.families import from_definition
from plywave.puzzles.protocol import MAX_BUDGET, Puzzle
from plywave.scheduler.shares import MAX_PRIORITY

Source = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Those of the command line."""

    budget: int | None
    metric: str | None
    engine: str
    workers: int | None
    seen: str
    max_states: int | None
    memory: int | str | None
    time_limit: float | str | None
    priority: int
    strategy: str
    fresh: bool


class Request(NamedTuple):
    job: JobRow  # its engine may still be "auto"
    workers: int | None


def check_request(
    source: Source,
    mode: str,
    /,
    *,
    budget: int | None = None,
    metric: str | None = None,
    engine: str = "auto",
    workers: int | None = None,
    seen: str = "auto",
    max_states: int | None = None,
    memory: int | str | None = None,
    time_limit: float | str | None = None,
    priority: int = 0,
    strategy: str = "auto",
    fresh: bool = False,
) -> Request:
    puzzle = _load(source, metric)
    if budget is None and mode != "explore":
        budget = puzzle.budget
    if budget is None and mode == "all":
        raise InputError(
            "listing all plans needs a budget: give --budget N, or budget = N in the file; "
            "without --all, every cheapest solution is still found and stored"
        )
    _choose("strategy", strategy, ("auto", "bfs"))
    seen = _choose("seen-set encoding", seen, ("auto", "set", "packed"))
    job = JobRow(
        name=puzzle.name,
        kind=puzzle.kind,
        metric=puzzle.metric,
        puzzle=puzzle.definition(),
        mode=mode,
        budget=None if budget is None else check_whole("the budget", budget, 0, MAX_BUDGET),
        engine=_choose("engine", engine, ("auto", "local", "celery")),
        seen=seen,
        seen_choice=seen,
        priority=check_whole("priority", priority, -MAX_PRIORITY, MAX_PRIORITY),
        status="queued",
        **limit_columns(max_states, memory, time_limit),
    )
    return Request(job, check_workers(workers))


def _load(source: Source, metric: str | None) -> Puzzle[Any]:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a puzzle is a name, a path or text, not {type(source).__name__}")
    with public_errors():
        puzzle = sources.load(source)
        if metric is None:
            return puzzle
        if not puzzle.metrics:
            raise InputError(f"a {puzzle.kind} puzzle has no choice of metric")
        metric = _choose("metric", metric, puzzle.metrics)
        return from_definition(puzzle.definition() | {"metric": metric})


def _choose(what: str, word: str, choices: Sequence[str]) -> str:
    if str(word).lower() not in choices:
        raise InputError(unknown(what, str(word), choices))
    return word.lower()
