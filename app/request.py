"""Check what a user asks for, and turn it into a job."""

import os
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, TypedDict, Unpack

from plywave import plugins
from plywave.db.models import JobRow
from plywave.errors import MAX_NUMBER, InputError, check_whole, public_errors
from plywave.limits import check_workers, limit_columns
from plywave.puzzles import formats, sources
from plywave.puzzles.document import Document
from plywave.puzzles.errors import PuzzleError, unknown
from plywave.puzzles.formats.entries import Entry
from plywave.puzzles.protocol import Puzzle
from plywave.scheduler.shares import MAX_PRIORITY

Source = str | os.PathLike[str] | Entry


class Options(TypedDict, total=False):
    """Those of the command line."""

    format: str | None
    entry: int | None
    metric: str | None
    goal: str | None
    scramble: str | None
    budget: int | float | Decimal | str | None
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
    puzzle: Puzzle[Any]
    workers: int | None


def mode_of(all: bool, explore: bool) -> str:
    if all and explore:
        raise InputError("--all and --explore cannot be used together")
    return "explore" if explore else "all" if all else "solve"


def check_options(mode: str, /, **options: Unpack[Options]) -> dict[str, Any]:
    """Those that do not depend on the puzzle, as columns of a job."""
    for stray in options.keys() - Options.__annotations__.keys():
        raise TypeError(unknown("option", stray, Options.__annotations__))
    _choose("strategy", options.get("strategy", "auto"), ("auto", "bfs"))
    check_workers(options.get("workers"))
    _budget(options.get("budget"), 0)
    if (entry := options.get("entry")) is not None:
        check_whole("entry", entry, 1, MAX_NUMBER)
    if (format := options.get("format")) is not None:
        with public_errors():
            formats.chosen(format)
    seen = _choose("seen-set encoding", options.get("seen", "auto"), ("auto", "set", "packed"))
    priority = check_whole("priority", options.get("priority", 0), -MAX_PRIORITY, MAX_PRIORITY)
    return {
        "mode": mode,
        "engine": _choose("engine", options.get("engine", "auto"), ("auto", "local", "celery")),
        "seen": seen,
        "seen_choice": seen,
        "priority": priority,
        **limit_columns(
            options.get("max_states"), options.get("memory"), options.get("time_limit")
        ),
    }


def check_request(source: Source, mode: str, /, **options: Unpack[Options]) -> Request:
    columns, puzzle = check_options(mode, **options), load(source, options)
    plugins.admit(puzzle)
    budget = _budget(options.get("budget"), puzzle.decimals)
    if budget is None and mode != "explore":
        budget = puzzle.budget
    if budget is None and mode == "all":
        raise InputError(
            "listing all plans needs a budget: give --budget N, or budget = N in the file; "
            "without --all, every cheapest solution is still found and stored"
        )
    job = JobRow(
        name=puzzle.name,
        kind=puzzle.kind,
        metric=puzzle.metric,
        puzzle=puzzle.definition(),
        decimals=puzzle.decimals,
        budget=budget,
        status="queued",
        **columns,
    )
    return Request(job, puzzle, check_workers(options.get("workers")))


def check_source(source: object) -> None:
    if not isinstance(source, str | os.PathLike | Entry):
        raise InputError(f"a puzzle is a name, a path or text, not {type(source).__name__}")


def load(source: Source, options: Options) -> Puzzle[Any]:
    check_source(source)
    keys: dict[str, Any] = {key: options.get(key) for key in ("metric", "goal", "scramble")}
    with public_errors():
        if isinstance(source, Entry):
            return source.puzzle(**keys)
        return sources.load(source, options.get("format"), options.get("entry"), **keys)


def _budget(given: object, decimals: int) -> int | None:
    try:
        return None if given is None else Document({}, "--budget").budget(given, decimals)
    except PuzzleError as error:
        raise InputError(str(error)) from None


def _choose(what: str, word: str, choices: Sequence[str]) -> str:
    if str(word).lower() not in choices:
        raise InputError(unknown(what, str(word), choices))
    return word.lower()
