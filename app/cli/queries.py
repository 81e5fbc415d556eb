"""The commands that read stored jobs and the catalogue."""

from __future__ import annotations

from typing import Any, cast

import click

import plywave
from plywave.cli import reports
from plywave.cli.options import NUMBER, job_argument, json_option, puzzle_options
from plywave.cli.reports import print_json
from plywave.cli.statuses import FAILED, NO_SOLUTION
from plywave.errors import InputError, check_whole, public_errors

DEFAULT_SOLUTIONS = 10

commands = click.Group()


@commands.command()
@click.option("--limit", type=NUMBER, metavar="N", help="Only the newest N.")
@json_option
def jobs(limit: int | None, as_json: bool) -> None:
    """List the stored jobs, newest first."""
    found = plywave.list_jobs(limit=limit)
    if as_json:
        print_json([job.to_json() for job in found])
    else:
        reports.print_jobs(found)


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
@click.option("--offset", type=NUMBER, metavar="K", help="Start at rank K; the first is 0.")
@click.option("--limit", type=NUMBER, metavar="N", help="Print at most N.")
@click.option("--random", is_flag=True, help="Draw uniformly: one, or --limit different ones.")
@click.option("--seed", type=NUMBER, metavar="S", help="Make --random repeatable.")
@json_option
def solutions(
    job_id: int,
    offset: int | None,
    limit: int | None,
    random: bool,
    seed: int | None,
    as_json: bool,
) -> int:
    """Print stored solutions, cheapest first.

    Without --limit, a terminal gets the first ten and a pipe gets them all.
    """
    if random and offset is not None:
        raise InputError("--offset and --random cannot be used together")
    if seed is not None and not random:
        raise InputError("--seed needs --random")
    job = plywave.get_job(job_id)
    if not job.solved:
        return _explain_no_solutions(job)
    paged = limit is None and not random and reports.is_terminal()
    if random:
        chosen = job.random_solutions(1 if limit is None else limit, seed)
    else:
        chosen = job.solutions(offset or 0, DEFAULT_SOLUTIONS if paged else limit)
    for solution in chosen:
        if as_json:
            print_json(solution.to_json())
        else:
            reports.print_solution(job, solution)
    left = (job.solution_count or 0) - (offset or 0)
    if left <= 0:
        click.echo(f"Job {job.id} has only {reports.solutions_of(job)}.", err=True)
    elif paged and left > DEFAULT_SOLUTIONS:
        click.echo(f"{left - DEFAULT_SOLUTIONS:,} more: use --offset and --limit.", err=True)
    return 0


@commands.command()
@job_argument
@click.option("--rank", type=NUMBER, default=0, metavar="K", help="Which solution; the first is 0.")
@json_option
def show(job_id: int, rank: int, as_json: bool) -> int:
    """Show one solution, board by board."""
    from plywave.cli import boards

    job = plywave.get_job(job_id)
    if not job.solved:
        return _explain_no_solutions(job)
    solution = job.solution(rank)
    if as_json:
        print_json(solution.to_json() | {"boards": boards.as_text(job, solution)})
    else:
        print(f"{job.name}: {reports.heading(job, solution)}")
        boards.print_replay(job, solution)
    return 0


@commands.command()
@click.argument("puzzle")
@puzzle_options
@click.option("--samples", type=NUMBER, default=2000, metavar="N", help="How many states to try.")
@json_option
def check(puzzle: str, samples: int, as_json: bool, **options: Any) -> int:
    """Test a puzzle's definition on some of its states."""
    from plywave.puzzles import checking
    from plywave.request import load

    loaded = load(puzzle, cast(Any, options))
    states, problem = checking.check(loaded, check_whole("samples", samples, 1, 10**6))
    if as_json:
        print_json({"name": loaded.name, "ok": not problem, "states": states, "problem": problem})
    elif problem:
        print(reports.printable(problem))
    else:
        passed = ["deterministic", "round-trips", *["reversible"] * loaded.reversible]
        tried = reports.counted(states, "state")
        print(f"{loaded.name}: {', '.join(passed)}, and its kernel agrees, on {tried}.")
    return NO_SOLUTION if problem else 0


def _explain_no_solutions(job: plywave.Job) -> int:
    if job.mode == "explore":
        raise InputError(f"job {job.id} only counted positions; 'plywave solve' finds solutions")
    click.echo(f"{job.name}: {reports.outcome(job)}.", err=True)
    return NO_SOLUTION if job.solved is False else FAILED


@commands.command()
@click.argument("name", required=False)
@json_option
def puzzles(name: str | None, as_json: bool) -> None:
    """List the catalogue, or print one puzzle as a file to edit."""
    from plywave.puzzles import listing

    with public_errors():
        entries = [listing.entry(name)] if name is not None else listing.entries()
    if as_json:
        described = [entry._asdict() for entry in entries]
        print_json(described if name is None else described[0])
    elif name is None:
        reports.print_table(["NAME", "KIND", "ABOUT"], [entry[:3] for entry in entries])
    else:
        print(entries[0].text, end="")
