"""Many puzzles as one batch. Each is a job of its own, and a bad one spoils no other."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from os import PathLike
from typing import Any, Unpack

from plywave import api, control, settings
from plywave.client.local import nudge_scheduler
from plywave.common.errors import InputError, JobError
from plywave.db.database import Database, Finished
from plywave.db.records import Records
from plywave.errors import public_errors
from plywave.job import Job, fetch, from_rows
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input import sources
from plywave.puzzles.input.formats.entries import Entry
from plywave.puzzles.model.puzzle import Puzzle
from plywave.services.submission import (
    Options,
    Request,
    Source,
    check_options,
    check_request,
    check_source,
    mode_of,
)

_SAVE_SECONDS = 0.5


@dataclass(frozen=True)
class Result:
    """What became of one puzzle of a batch."""

    source: str  # its file and line
    job: Job | None  # None if it could not be read
    error: str | None = None  # why not

    def to_json(self) -> dict[str, Any]:
        job = self.job.to_json() if self.job else {"id": None, "status": "invalid"}
        return job | {"source": self.source, "error": self.error}


def solve_many(
    puzzles: Source | Iterable[Source],
    *,
    all: bool = False,
    explore: bool = False,
    wait: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[Options],
) -> list[Result]:
    """Solve every puzzle of some files, texts or names; without `wait`, queue them for the service.

    `progress` is called with the number that are done, and the number in all.
    """
    mode = mode_of(all, explore or (bool(options.get("keep")) and not (all or wait)))
    check_options(mode, **options)
    found = gather(puzzles, options.pop("format", None), options.pop("entry", None))
    results: list[Result] = []
    with public_errors():
        batch = _Batch(settings.records(), results, wait)
        try:
            for done, entry in enumerate(found):
                if progress:
                    progress(done, len(found))
                batch.add(entry.place, partial(check_request, entry, mode, **options))
        finally:
            batch.save()
    return results


def gather(
    puzzles: Source | Iterable[Source], format: str | None, entry: int | None
) -> list[Entry]:
    if isinstance(puzzles, str | PathLike | Entry):
        puzzles = [puzzles]
    return [one for source in puzzles for one in _entries_of(source, format, entry)]


def _entries_of(source: Source, format: str | None, entry: int | None) -> list[Entry]:
    if isinstance(source, Entry):
        return [source]
    check_source(source)
    place = "the puzzle" if "\n" in str(source) else str(source)[:200]
    return entries_or_error(place, sources.entries, source, format, entry)


def entries_or_error(place: str, read: Callable[..., list[Entry]], *arguments: Any) -> list[Entry]:
    """What cannot be read becomes one entry, which raises when it is asked for its puzzle."""
    try:
        return read(*arguments)
    except PuzzleError as error:
        return [Entry(place, partial(_raise, error))]


def _raise(error: PuzzleError) -> Any:
    raise error


class _Batch:
    """Small jobs are run on the spot, and stored many to a transaction."""

    def __init__(self, records: Records, results: list[Result], wait: bool) -> None:
        self._records, self._results, self._wait = records, results, wait
        self._database = records if isinstance(records, Database) else None
        self._tokens = self._database.new_tokens() if self._database else repeat("")
        self._unsaved: dict[int, tuple[Finished, Puzzle[Any]]] = {}  # by place in the results
        self._saved_at = time.monotonic()

    def add(self, place: str, check: Callable[[], Request]) -> None:
        self._results.append(Result(place, None, "not run"))
        try:
            self._run(check())
        except InputError as error:
            self._results[-1] = Result(place, None, str(error))
        if time.monotonic() > self._saved_at + _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        unsaved, self._unsaved, self._saved_at = self._unsaved, {}, time.monotonic()
        if unsaved and self._database:
            self._database.add_jobs([done for done, _ in unsaved.values()])
            jobs = from_rows(self._database, [done.job for done, _ in unsaved.values()])
            for (place, (_, puzzle)), job in zip(unsaved.items(), jobs, strict=True):
                job._stored.puzzle = puzzle  # as it would be built again
                if self._wait and job.status == "queued":  # its stored answer was just deleted
                    self._database.set_status(job.id, ["queued"], "paused")
                    job = control.resume(job.id)
                self._results[place] = Result(self._results[place].source, job)
            if not self._wait:
                nudge_scheduler()

    def _run(self, request: Request) -> None:
        from plywave.scheduler.run.inline import run_if_small

        row, place = request.job, len(self._results) - 1
        row.token, done = next(self._tokens), None
        if self._database:
            api.check_storable(self._database, row, self._results[place].source)
        if self._database and not self._wait:
            api.give_to_service(row)
            done = Finished.of(row)
        elif self._database and self._database.has_answer(row):
            row.engine, done = "local", Finished.of(row)
        elif self._database and row.seen != "set":
            done = run_if_small(row, request.puzzle)
        if done:
            self._unsaved[place] = done, request.puzzle
            return
        self.save()
        try:
            job = api.search(request, None) if self._wait else api.queue(request)
        except JobError as error:
            job = fetch(self._records, error.job_id)
        self._results[place] = Result(self._results[place].source, job)
