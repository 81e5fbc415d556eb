"""Check what a user asks for, and turn it into a job."""

import os
from decimal import Decimal
from typing import Any, NamedTuple, TypedDict, Unpack

from plywave.common.checks import MAX_NUMBER, check_choice, check_tags, check_whole
from plywave.common.errors import InputError
from plywave.common.wording import unknown
from plywave.db.models import JobRow
from plywave.errors import public_errors
from plywave.limits import check_workers, limit_columns
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input import formats, sources
from plywave.puzzles.input.document import Document
from plywave.puzzles.input.formats.entries import Entry
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.strategies.auto import STRATEGIES, why_not
from plywave.scheduler.run.fair_share import MAX_PRIORITY
from plywave.services import plugins
from plywave.services.job_filters import Words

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
    symmetry: bool
    keep: bool
    fresh: bool
    name: str | None
    tags: Words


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
    strategy = check_choice("strategy", options.get("strategy", "auto"), STRATEGIES)
    check_workers(options.get("workers"))
    _budget(options.get("budget"), 0)
    if (entry := options.get("entry")) is not None:
        check_whole("entry", entry, 1, MAX_NUMBER)
    if (format := options.get("format")) is not None:
        with public_errors():
            formats.chosen(format)
    seen = check_choice("seen-set encoding", options.get("seen", "auto"), ("auto", "set", "packed"))
    priority = check_whole("priority", options.get("priority", 0), -MAX_PRIORITY, MAX_PRIORITY)
    if seen == "set" and strategy not in ("auto", "bfs"):
        raise InputError(f"--seen set is only for --strategy bfs, not {strategy}")
    if options.get("keep") and mode != "explore":
        raise InputError("--keep is for explore; a solve always keeps its solutions")
    if options.get("keep") and options.get("budget") is not None:
        raise InputError("--keep needs every position, so it cannot have a --budget")
    return {
        "strategy_choice": strategy,
        "strategy": "bfs" if strategy == "auto" else strategy,
        **{flag: bool(options.get(flag)) for flag in ("symmetry", "keep", "fresh")},
        "tags": " ".join(["", *check_tags(options.get("tags")), ""]),
        "mode": mode,
        "engine": check_choice(
            "engine", options.get("engine", "auto"), ("auto", "local", "celery")
        ),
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
    if cause := why_not(columns["strategy_choice"], puzzle, mode):
        raise InputError(f"--strategy {columns['strategy_choice']} cannot be used: {cause}")
    with public_errors():
        puzzle.name = (
            Document({}, "--name").label(options.get("name") or "", "the name", "") or puzzle.name
        )
    # Its checksum does not cover what a plug-in imports or reads, so an answer may be outdated.
    columns["fresh"] |= puzzle.kind == "python"
    budget = budget_for(puzzle, options.get("budget"), mode)
    if budget is None and mode == "all":
        raise InputError(
            "listing all plans needs a budget, as an option or as budget = N in the file; "
            "a plain solve needs none, and every cheapest solution is still stored"
        )
    job = JobRow(
        name=puzzle.name,
        kind=puzzle.kind,
        metric=puzzle.metric,
        puzzle=puzzle.definition(),
        fingerprint=puzzle.fingerprint(),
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


def budget_for(puzzle: Puzzle[Any], given: object, mode: str) -> int | None:
    return puzzle.budget if given is None and mode != "explore" else _budget(given, puzzle.decimals)


def _budget(given: object, decimals: int) -> int | None:
    try:
        return None if given is None else Document({}, "--budget").budget(given, decimals)
    except PuzzleError as error:
        raise InputError(str(error)) from None
