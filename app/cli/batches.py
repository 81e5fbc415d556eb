"""A batch on the command line: one progress bar, one summary, and one exit status."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

import plywave
from plywave.cli import reports, wording
from plywave.cli.csv_output import print_csv
from plywave.cli.exit_status import BAD_INPUT, FAILED, NO_SOLUTION
from plywave.common.wording import counted, printable

if TYPE_CHECKING:
    from plywave.services.batch import Result

_COLUMNS = ("job", "result", "cost", "solutions", "states", "source", "name")
_QUIET_SECONDS = 5
_WORST_FIRST = {
    "bad input": BAD_INPUT,
    **dict.fromkeys(("failed", "stopped", "cancelled"), FAILED),
    "no solution": NO_SOLUTION,
}


def run(entries: Sequence[Any], as_json: bool, as_csv: bool, quiet: bool, **options: Any) -> int:
    with _progress_bar(quiet) as show:
        results = plywave.solve_many(entries, progress=show, **options)
    for result in results:
        if result.error:
            click.echo(f"plywave: {printable(result.error)}", err=True)
    tally, explores = Counter(map(_outcome, results)), bool(options.get("explore"))
    if as_json:
        reports.print_json([result.to_json() for result in results])
    elif as_csv:
        _print_csv(results, explores)
    else:
        _print_table(results, explores)
        print()
        for note in dict.fromkeys(_notes(results)):
            print(note)
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in tally.most_common())
        print(f"{counted(len(results), 'puzzle')}: {counts}.")
    return next((status for outcome, status in _WORST_FIRST.items() if outcome in tally), 0)


def _outcome(result: Result) -> str:
    if result.job is None:
        return "bad input"
    if result.job.status != "done":
        return result.job.status
    return {True: "solved", False: "no solution", None: "explored"}[result.job.solved]


def _row(result: Result) -> list[Any]:
    job = result.job
    figures = [job.cost, job.solution_count, job.states] if job else [None] * 3
    source = printable(result.source)
    return [job and job.id, _outcome(result), *figures, source, job and job.name]


def _notes(results: Sequence[Result]) -> Iterator[str]:
    jobs = [result.job for result in results if result.job]
    for job in {(job.kind, job.metric): job for job in jobs if job.metric}.values():
        yield wording.metric_note(job)
    yield from (job.note for job in jobs if job.note)
    for job in jobs:
        if job.message:
            which = "No solution" if job.solved is False else job.status.capitalize()
            yield f"{which}: {printable(job.message)}."


def _print_table(results: Sequence[Result], explores: bool) -> None:
    header, rows = list(_COLUMNS), list(map(_row, results))
    if explores:  # in place of the cost and the solutions
        header[2:4] = ["farthest"]
        for row, result in zip(rows, results, strict=True):
            row[2:4] = [result.job and result.job.farthest]
    reports.print_table([column.upper() for column in header], rows)


def _print_csv(results: Sequence[Result], explores: bool) -> None:
    def row(result: Result) -> list[Any]:
        job = result.job
        more = [job.metric, job.message] if job else [None, result.error]
        growth = [job.farthest, str([level.states for level in job.levels])] if job else [None] * 2
        return [*_row(result), *more, *growth * explores]

    header = [*_COLUMNS, "metric", "message", *["farthest", "levels"] * explores]
    print_csv(header, map(row, results))


@contextmanager
def _progress_bar(quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty():
        from plywave.cli import terminal

        with terminal.progress_bar() as show:
            yield show
    else:
        printed_at = time.monotonic()

        def print_line(done: int, total: int) -> None:
            nonlocal printed_at
            if time.monotonic() > printed_at + _QUIET_SECONDS:
                printed_at = time.monotonic()
                with suppress(OSError):
                    print(f"{done:,} of {total:,} puzzles", file=sys.stderr, flush=True)

        yield print_line
