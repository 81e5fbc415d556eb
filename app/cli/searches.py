"""The commands that start and steer jobs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import click

import plywave
from plywave.cli import batches, expectations, reports, wording
from plywave.cli.csv_output import one_format
from plywave.cli.exit_status import FAILED, NO_SOLUTION
from plywave.cli.options import (
    NUMBER,
    csv_option,
    job_argument,
    json_option,
    puzzles_argument,
    quiet_option,
    search_options,
    solve_options,
    spec_options,
    verbose_option,
)
from plywave.cli.progress import progress_display
from plywave.cli.wish_options import board_options, pack_options, walls_option
from plywave.common.errors import InputError, JobError
from plywave.common.job_spec import LIMITS, OF_ONE_SEARCH, JobSpec, Reading
from plywave.common.options import check_options, options_of
from plywave.common.wording import printable

commands = click.Group()


@commands.command()
@click.option("--all", is_flag=True, help="Find and print every plan within the budget.")
@puzzles_argument
@solve_options
@quiet_option
@verbose_option
@json_option
@csv_option
@expectations.expect_options
def solve(verbose: bool, **options: Any) -> int:
    """Find the cheapest solutions and print one. Several puzzles make a batch."""
    return _start(partial(_wait_for, plywave.solve, verbose=verbose), {}, **options)


@commands.command()
@puzzles_argument
@search_options
@quiet_option
@verbose_option
@json_option
@csv_option
@expectations.expect_options
def explore(verbose: bool, **options: Any) -> int:
    """Count every reachable position, level by level."""
    return _start(
        partial(_wait_for, plywave.explore, verbose=verbose), {"explore": True}, **options
    )


@commands.command()
@click.argument("family", metavar="rush:WxH|blocks:WxH")
@board_options
@walls_option
@spec_options("metric", *(name for name in options_of(JobSpec) if name not in OF_ONE_SEARCH))
@quiet_option
@verbose_option
@json_option
def census(**options: Any) -> int:
    """Search every board of a kind and size, and store the hardest of each component.

    --min-cost, --max-cost, --unique and --minimal limit which are stored, and not the counts.
    """
    return _wait_for(plywave.census, **options)


@commands.command()
@click.option("--all", is_flag=True, help="Find every plan within the budget.")
@click.option("--explore", is_flag=True, help="Count every reachable position.")
@click.option("--census", is_flag=True, help="Take the census of rush:WxH or blocks:WxH.")
@click.option("--generate", is_flag=True, help="Make a pack of new boards.")
@click.argument("puzzles", metavar="PUZZLE...", nargs=-1)
@search_options
@board_options
@walls_option
@pack_options(None)
@quiet_option
@json_option
@csv_option
def submit(puzzles: list[str], census: bool, generate: bool, **options: Any) -> int:
    """Queue a job for the service, and return at once.

    --census and --generate take the options of those commands.
    """
    from plywave.jobs.wishes import without_a_wish

    def submit_one(as_json: bool, quiet: bool, **options: Any) -> int:
        _report_change(plywave.submit(**options), as_json)
        return 0

    if not (puzzles or generate):
        raise click.UsageError("Missing argument 'PUZZLE...'.")
    if not (census or generate):
        return _start(submit_one, {"wait": False}, puzzles, **without_a_wish(options))
    if options.pop("as_csv") or puzzles[1:]:
        remedy = "give one kind and size" if puzzles[1:] else "leave out --csv"
        raise InputError(f"a census or a pack is one job: {remedy}")
    board = next(iter(puzzles), None)
    return submit_one(puzzle=board, census=census, generate=generate, **options)


@commands.command()
@click.argument("job_id", metavar="[ID]", type=NUMBER, required=False)
@click.argument("more_ids", metavar="[ID]...", type=NUMBER, nargs=-1)
@click.option("--tag", multiple=True, metavar="TAG", help="Every job that has this tag.")
@quiet_option
@verbose_option
@json_option
def watch(
    job_id: int | None, more_ids: tuple[int, ...], tag: tuple[str, ...], **options: Any
) -> int:
    """Follow a job to its end, or wait for several. Ctrl-C leaves them running."""
    if job_id is not None and not (more_ids or tag):
        return _wait_for(plywave.watch, job_id=job_id, **options)
    ids = () if job_id is None else (job_id, *more_ids)
    return batches.watch(ids, tag, options["as_json"], options["quiet"])


@commands.command()
@job_argument
@json_option
def pause(job_id: int, as_json: bool) -> None:
    """Hold a job. It keeps its finished levels and tasks."""
    _report_change(plywave.pause(job_id), as_json)


@commands.command()
@job_argument
@spec_options(*LIMITS, "workers")
@quiet_option
@verbose_option
@json_option
def resume(**options: Any) -> int:
    """Go on with a paused, stopped or failed job.

    A job of the service is queued again. Any other runs here, as it did before.
    """
    return _wait_for(plywave.resume, **options)


@commands.command()
@job_argument
@json_option
def cancel(job_id: int, as_json: bool) -> None:
    """End a job for good, and free its states."""
    _report_change(plywave.cancel(job_id), as_json)


@commands.command()
@job_argument
@json_option
def delete(job_id: int, as_json: bool) -> None:
    """Remove a job and its solutions, ending it if it runs."""
    plywave.delete(job_id)
    if as_json:
        reports.print_json({"id": job_id, "deleted": True})
    else:
        print(f"Job {job_id} is deleted.")


def _start(
    run_one: Callable[..., int],
    as_batch: dict[str, bool],
    puzzles: list[str],
    as_csv: bool,
    expect: str | None = None,
    update: bool = False,
    **options: Any,
) -> int:
    from plywave.services.batch import gather

    one_format(options["as_json"], as_csv)
    expectations.check_options(expect, update, as_csv)
    entries = gather(puzzles, Reading(**check_options(Reading, options)))
    if expect is not None:
        return expectations.run(entries, expect, update, **as_batch, **options)
    if len(entries) == 1 and not as_csv:
        return run_one(puzzle=entries[0], **options)
    return batches.run(entries, as_csv=as_csv, **as_batch, **options)


def _wait_for(
    call: Callable[..., plywave.Job], as_json: bool, quiet: bool, verbose: bool, **options: Any
) -> int:
    try:
        with progress_display(quiet, verbose) as show:
            job = call(progress=show, **options)
    except JobError as error:
        if as_json:
            reports.print_json(plywave.get_job(error.job_id).to_json())
        raise
    if job.status in ("queued", "running"):  # it is in other hands
        _report_change(job, as_json)
        return 0
    if as_json:
        reports.print_json(job.to_json())
    else:
        reports.print_result(job)
    if job.status != "done" or job.falls_short:
        return FAILED
    return NO_SOLUTION if job.solved is False else 0


def _report_change(job: plywave.Job, as_json: bool) -> None:
    if as_json:
        reports.print_json(job.to_json())
    else:
        print(f"Job {job.id}, {job.name}, is {job.status}. {wording.next_step(job)}".rstrip())
    if job.message and job.status in ("queued", "running"):
        click.echo(f"Note: {printable(job.message)}.", err=True)
