"""The commands that find jobs and move them about."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import click

import plywave
from plywave.cli import reports, wording
from plywave.cli.csv_output import one_format, print_csv
from plywave.cli.options import NUMBER, csv_option, job_argument, json_option
from plywave.cli.reports import print_json
from plywave.common.units import size_in_words
from plywave.common.wording import printable
from plywave.jobs.tables import jobs_table, of_each

_ON_A_TERMINAL, _IN_A_PIPE = 50, 1000

commands = click.Group()


@commands.command()
@click.option("--family", "--kind", multiple=True, metavar="KIND", help="Such as blocks or tiles.")
@click.option("--status", multiple=True, metavar="STATUS", help="Such as done or running,queued.")
@click.option("--name", metavar="TEXT", help="Its name holds this, in any case.")
@click.option("--tag", multiple=True, metavar="TAG", help="It has this tag.")
@click.option("--search", metavar="WORDS", help="Each is in its name or a tag, or is its #id.")
@click.option("--cost", metavar="N", help="Its cheapest solution costs exactly this.")
@click.option("--min-cost", metavar="N", help="At least this.")
@click.option("--max-cost", metavar="N", help="At most this.")
@click.option("--since", metavar="DATE", help="Made on or after it; or an age, as in 7d.")
@click.option("--until", metavar="DATE", help="Made on or before it.")
@click.option(
    "--sort",
    default="-id",
    metavar="[-]KEY",
    help="By id, created, name, cost, farthest, solutions, states or seconds; with a minus, "
    "highest first.",
)
@click.option("--offset", type=NUMBER, default=0, metavar="K", help="Skip the first K.")
@click.option("--limit", type=NUMBER, metavar="N", help="Only N.")
@json_option
@csv_option
def jobs(cost: str | None, limit: int | None, as_json: bool, as_csv: bool, **filters: Any) -> None:
    """List the stored jobs, newest first.

    Without --limit, a table has 50 on a terminal and 1,000 in a pipe; JSON and CSV have all.
    """
    one_format(as_json, as_csv)
    if cost is not None:
        filters |= {"min_cost": cost, "max_cost": cost}
    if as_json or as_csv:
        _stream(filters | {"limit": limit}, as_json)
        return
    shown = None
    if limit is None:
        shown = _ON_A_TERMINAL if reports.is_terminal() else _IN_A_PIPE
    found = plywave.list_jobs(limit=shown + 1 if shown else limit, **filters)
    if found:
        reports.print_jobs(found[:shown])
    else:
        print(
            "No job matches."
            if plywave.list_jobs(limit=1)
            else "No jobs yet. Try: plywave solve klotski"
        )
    if shown and len(found) > shown:
        click.echo("There are more: use --limit, --offset or a filter.", err=True)


def _stream(filters: dict[str, Any], as_json: bool) -> None:
    from plywave.client.connection import connect
    from plywave.jobs.filters import check_filters

    wanted = check_filters(filters)
    found = connect().matching(wanted)
    if as_json:
        reports.print_json_list(of_each(found, plywave.Job.to_json))
    else:
        print_csv(*jobs_table(found))


@commands.command()
@job_argument
@json_option
def status(job_id: int, as_json: bool) -> None:
    """Show how far a job is, or how it ended."""
    job = plywave.get_job(job_id)
    if as_json:
        print_json(job.to_json())
    else:
        reports.print_status(job)


@commands.command()
@job_argument
@click.argument("file", required=False)
@json_option
def export(job_id: int, file: str | None, as_json: bool) -> None:
    """Write a finished job, whole, to FILE: by default job-ID.plywave."""
    file = file or f"job-{job_id}.plywave"
    plywave.get_job(job_id).export(file)
    if as_json:
        print_json({"id": job_id, "file": file})
    else:
        click.echo(f"Job {job_id} is in {printable(file)}; 'plywave import' reads it.", err=True)


@commands.command("import")
@click.argument("file")
@json_option
def import_(file: str, as_json: bool) -> None:
    """Add a job that was exported, under a new id."""
    job = plywave.import_job(file)
    if as_json:
        print_json(job.to_json())
    else:
        print(f"Job {job.id}, {job.name}: {wording.outcome(job)}")


@commands.command()
@json_option
def gc(as_json: bool) -> None:
    """Give back the space of deleted jobs, and say how much."""
    freed = plywave.gc()
    if as_json:
        print_json(asdict(freed) | {"freed": freed.database + freed.files})
    else:
        database, files, left = map(size_in_words, asdict(freed).values())
        print(f"Freed {database} in the database and {files} in files. Jobs now take {left}.")
