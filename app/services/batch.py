"""Many puzzles as one batch. Each is a job of its own, and a bad one spoils no other."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any

from plywave.client.connection import connect
from plywave.common.errors import InputError
from plywave.common.job_spec import ONLY_EXPLORING, Reading, mode_of
from plywave.formats import levels, sources
from plywave.formats.entries import Entry
from plywave.jobs.batch_entries import Result as Result
from plywave.jobs.batch_entries import submission_among
from plywave.jobs.submission import (
    SOURCES,
    Source,
    check_all_options,
    check_source,
    entries_or_error,
)


def solve_many(
    puzzles: Source | Iterable[Source],
    *,
    all: bool = False,
    explore: bool = False,
    wait: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> list[Result]:
    """Solve every puzzle of some files, texts or names; without `wait`, queue them for the service.

    `progress` is called with the number that are done, and the number in all: before each
    puzzle, and again while a long one runs.
    """
    mode = mode_of(all, explore, keep=not wait and any(map(options.get, ONLY_EXPLORING)))
    spec, reading = check_all_options(mode, options)
    entries, batch = gather(puzzles, reading), connect().batch(wait)
    errors: dict[int, str] = {}
    try:
        for number, entry in enumerate(entries):
            tell = progress and partial(_tell, progress, number, len(entries))
            if tell:
                tell()
            try:
                batch.add(submission_among(len(entries), entry, spec, reading), entry.place, tell)
            except InputError as error:
                errors[number] = str(error)
    finally:
        batch.flush()
    jobs = iter(batch.jobs)
    return [
        Result(entry.place, None if number in errors else next(jobs), errors.get(number))
        for number, entry in enumerate(entries)
    ]


def _tell(progress: Callable[[int, int], None], done: int, total: int, *_: object) -> None:
    progress(done, total)


def gather(puzzles: Source | Iterable[Source], reading: Reading) -> list[Entry]:
    are_names = isinstance(puzzles, Mapping) and "kind" not in puzzles  # as its keys
    listed: Any = [puzzles] if isinstance(puzzles, SOURCES) and not are_names else puzzles
    rules = cache(partial(levels.rules_of, reading.rules))  # entries have theirs already
    how, entries = (reading.format, reading.entry, reading.second), []
    is_new = False

    def of_folder(source: sources.Source) -> list[Entry]:
        return [
            entry
            for file in sources.files_of(source, rules())
            for entry in entries_or_error(_place(file), sources.entries, file, *how, rules())
        ]

    for source in listed:
        check_source(source)
        if isinstance(source, Entry):
            entries.append(source)
        else:
            rules()  # their fault is the whole batch's
            entries += entries_or_error(_place(source), of_folder, source)
            is_new = True
    if is_new and reading.scrambles is not None:  # entries have had their scrambles
        return sources.scrambled(entries, reading.scrambles)
    return entries


def _place(source: sources.Source) -> str:
    return "the puzzle" if "\n" in str(source) else str(source)[:200]
