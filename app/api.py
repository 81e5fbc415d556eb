"""The public functions."""

import os
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from plywave import settings
from plywave.db.database import Database
from plywave.db.models import JobRow
from plywave.errors import InputError, JobError, check_whole, public_errors
from plywave.job import Job
from plywave.puzzles import sources
from plywave.puzzles.errors import unknown
from plywave.puzzles.families import from_definition
from plywave.puzzles.protocol import MAX_BUDGET, Puzzle
from plywave.scheduler.progress import Progress

MAX_WORKERS = 256
MAX_NUMBER = 10**18  # fits an SQL integer


def solve(
    puzzle: str | os.PathLike[str],
    *,
    all: bool = False,
    budget: int | None = None,
    metric: str | None = None,
    engine: str = "auto",
    workers: int | None = None,
    seen: str = "auto",
    max_states: int | None = None,
    strategy: str = "auto",
    fresh: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Job:
    """Find every cheapest solution, or with `all` every plan that costs at most the budget.

    `puzzle` is a path, a catalogue name, a family with a size, or a puzzle's own text. The other
    arguments are those of `plywave solve`. A job that proves there is no solution, or stops at
    a limit, is returned like any other; one that fails raises JobError.
    """
    loaded = _load(puzzle, metric)
    if budget is None:
        budget = loaded.budget
    if all and budget is None:
        raise InputError(
            "listing all plans needs a budget: give --budget N, or budget = N in the file; "
            "without --all, every cheapest solution is still found and stored"
        )
    mode = "all" if all else "solve"
    return _run(loaded, mode, budget, engine, workers, seen, max_states, strategy, progress)


def explore(
    puzzle: str | os.PathLike[str],
    *,
    budget: int | None = None,
    metric: str | None = None,
    engine: str = "auto",
    workers: int | None = None,
    seen: str = "auto",
    max_states: int | None = None,
    strategy: str = "auto",
    fresh: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Job:
    """Count the reachable positions, level by level. Only a `budget` given here limits the cost."""
    loaded = _load(puzzle, metric)
    return _run(loaded, "explore", budget, engine, workers, seen, max_states, strategy, progress)


def get_job(job_id: int) -> Job:
    job_id = check_whole("a job id", job_id, 0, MAX_NUMBER)
    with public_errors():
        return _fetch(settings.database(), job_id)


def list_jobs(*, limit: int | None = None) -> list[Job]:
    """Newest first."""
    if limit is not None:
        limit = check_whole("limit", limit, 0, MAX_NUMBER)
    with public_errors():
        database = settings.database()
        return [Job(row, database) for row in database.jobs(limit=limit)]


def _fetch(database: Database, job_id: int) -> Job:
    row = database.job(job_id)
    if row is None:
        raise InputError(f"there is no job {job_id}; 'plywave jobs' lists them")
    return Job(row, database)


def _load(source: str | os.PathLike[str], metric: str | None) -> Puzzle[Any]:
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


def _run(
    puzzle: Puzzle[Any],
    mode: str,
    budget: int | None,
    engine: str,
    workers: int | None,
    seen: str,
    max_states: int | None,
    strategy: str,
    progress: Callable[[Progress], None] | None,
) -> Job:
    from plywave.scheduler.embedded import run_embedded

    _choose("strategy", strategy, ("auto", "bfs"))
    job = JobRow(
        token=uuid.uuid4().hex,
        name=puzzle.name,
        kind=puzzle.kind,
        metric=puzzle.metric,
        puzzle=puzzle.definition(),
        mode=mode,
        engine=_choose("engine", engine, ("auto", "local", "celery")),
        seen=_choose("seen-set encoding", seen, ("auto", "set", "packed")),
    )
    if job.seen == "set" and job.engine != "celery":
        raise InputError("--seen set keeps a set in Redis, so it needs --engine celery")
    if budget is not None:
        job.budget = check_whole("the budget", budget, 0, MAX_BUDGET)
    if max_states is not None:
        job.max_states = check_whole("max-states", max_states, 1, MAX_NUMBER)
    if workers is None:
        workers = min(settings.default_workers(), MAX_WORKERS)
    workers = check_whole("workers", workers, 1, MAX_WORKERS)

    with public_errors():
        database = settings.database()
        run_embedded(job, puzzle, workers, database, settings.scratch_root(), progress)
        finished = _fetch(database, job.id)
    if finished.status == "failed":
        raise JobError(f"job {job.id} failed: {finished.message}", job.id)
    return finished
