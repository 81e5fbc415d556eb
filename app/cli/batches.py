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
from plywave.common.progress import paused_message
from plywave.common.status import UNENDED
from plywave.common.wording import counted, printable
from plywave.jobs.tables import BATCH_COLUMNS, batch_row, batch_table, outcome_of

if TYPE_CHECKING:
    from plywave.jobs.batch_entries import Result

_QUIET_SECONDS = 5
_WORST_FIRST = {
    "bad input": BAD_INPUT,
    **dict.fromkeys(("failed", "stopped", "cancelled", "too few boards"), FAILED),
    "no solution": NO_SOLUTION,
}


def run(entries: Sequence[Any], as_json: bool, as_csv: bool, quiet: bool, **options: Any) -> int:
    with progress_bar(quiet, entries) as show:
        results = plywave.solve_many(entries, progress=show, **options)
    return _report(results, bool(options.get("explore")), as_json, as_csv)


def watch(ids: Sequence[int], tags: Sequence[str], as_json: bool, quiet: bool) -> int:
    """Wait for jobs that were submitted earlier, and report them as one batch."""
    from plywave.jobs.batch_entries import Result

    waiting = plywave.list_jobs(tag=tags, status=UNENDED, limit=1) if tags else []
    for job in [*waiting, *map(plywave.get_job, ids)]:
        why = paused_message(job.id) if job.status == "paused" else job.message
        if why and job.status in UNENDED and not quiet:
            click.echo(f"waiting for job {job.id}: {printable(why)}", err=True)
            break
    with progress_bar(quiet) as show:
        jobs = plywave.watch(ids, tag=tags, progress=show)
    explores = all(job.mode in ("explore", "census") for job in jobs)
    return _report([Result("", job) for job in jobs], explores, as_json, as_csv=False)


def _report(results: Sequence[Result], explores: bool, as_json: bool, as_csv: bool) -> int:
    for result in results:
        if result.error:
            click.echo(f"plywave: {printable(result.error)}", err=True)
    tally = Counter(map(outcome_of, results))
    if as_json:
        reports.print_json([result.to_json() for result in results])
    elif as_csv:
        print_csv(*batch_table(results, explores))
    else:
        _print_table(results, explores)
        print()
        for note in dict.fromkeys(_notes(results)):
            print(note)
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in tally.most_common())
        print(f"{counted(len(results), 'puzzle')}: {counts}.")
    return next((status for outcome, status in _WORST_FIRST.items() if outcome in tally), 0)


def _notes(results: Sequence[Result]) -> Iterator[str]:
    jobs = [result.job for result in results if result.job]
    for job in {(job.kind, job.metric): job for job in jobs if job.metric}.values():
        yield wording.metric_note(job)
    yield from (job.note for job in jobs if job.note)
    for job in jobs:
        if job.message:
            which = "No solution" if job.solved is False else job.status.capitalize()
            which = f"Job {job.id}" if job.status == "done" and job.falls_short else which
            yield f"{which}: {printable(job.message)}."


def _print_table(results: Sequence[Result], explores: bool) -> None:
    header, rows = list(BATCH_COLUMNS), list(map(batch_row, results))
    if explores:  # in place of the cost and the solutions
        header[2:4] = ["farthest"]
        for row, result in zip(rows, results, strict=True):
            row[2:4] = [result.job and result.job.farthest]
    if not any(result.source for result in results):
        for row in (header, *rows):
            del row[-2]
    reports.print_table([column.upper() for column in header], rows)


@contextmanager
def progress_bar(
    quiet: bool, entries: Sequence[Any] = ()
) -> Iterator[Callable[[int, int], None] | None]:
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
                at = f", at {printable(entries[done].place)}" if done < len(entries) else ""
                with suppress(OSError):
                    print(f"{done:,} of {total:,} puzzles{at}", file=sys.stderr, flush=True)

        yield print_line
