"""Solve some puzzles, and write them on a sheet to print."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from plywave.common.checks import check_label
from plywave.common.errors import InputError
from plywave.drawing.sheet import Answer, Item, render
from plywave.home import files
from plywave.jobs.job import Job
from plywave.jobs.submission import SOURCES, Source, check_all_options, submission_of
from plywave.queries.solutions import Board
from plywave.services.batch import gather, solve_many

MAX_PUZZLES = 1000


def sheet(
    puzzles: Source | Board | Iterable[Source | Board],
    file: files.FileName,
    *,
    title: str = "Puzzles",
    easiest_first: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> list[Job]:
    """Write a page to print, in HTML: the boards, then their answers. Returns their jobs.

    The options are those of `plywave solve`. Nothing is solved if any puzzle cannot be read.
    """
    title, (spec, reading) = check_label("the title", title), check_all_options("solve", options)
    _check_file(Path(file))
    listed: Any = [puzzles] if isinstance(puzzles, (*SOURCES, Board)) else puzzles
    sources = [_source_of(one) if isinstance(one, Board) else one for one in listed]
    entries = gather(sources, reading)
    if not 0 < len(entries) <= MAX_PUZZLES:
        raise InputError(f"a sheet takes 1 to {MAX_PUZZLES:,} puzzles, not {len(entries):,}")
    for entry in entries:
        submission_of(entry, spec, reading)
    with files.writing(file, "a sheet") as page:
        results = solve_many(entries, progress=progress, **options)
        if errors := [result.error for result in results if result.error]:
            raise InputError(errors[0])
        jobs = [result.job for result in results if result.job]
        if easiest_first:
            jobs.sort(key=lambda job: (job.cost is None, job.cost or 0))
        page.write(render(title, [_item(job) for job in jobs]).encode())
    return jobs


def _check_file(file: Path) -> None:
    if file.suffix.lower() == ".pdf":
        raise InputError(
            f"{file}: a sheet is HTML; name it .html, and print it to PDF in a browser"
        )


def _source_of(board: Board) -> Source:
    if board.file_suffix == "py":
        raise InputError("a sheet needs a puzzle in Python itself, and not one of its boards")
    return board.to_puzzle()


def _item(job: Job) -> Item:
    answer = None
    if job.solved:
        first = job.solution()
        answer = Answer(first.moves, first.cost, job.solution_count == 1)
    return Item(job.stored.playable, job.solved, answer, job.budget)
