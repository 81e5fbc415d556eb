"""The commands that read a job's solutions."""

from __future__ import annotations

import sys
from itertools import islice

import click

import plywave
from plywave.cli import reports, wording
from plywave.cli.csv_output import one_format, print_csv
from plywave.cli.exit_status import FAILED, NO_SOLUTION
from plywave.cli.options import NUMBER, csv_option, job_argument, json_option
from plywave.cli.reports import print_json
from plywave.common.checks import MAX_NUMBER, check_whole
from plywave.common.errors import InputError
from plywave.common.wording import counted
from plywave.home import files

DEFAULT_SOLUTIONS = 10

commands = click.Group()


@commands.command()
@job_argument
@click.option("--offset", type=NUMBER, metavar="K", help="Skip the first K.")
@click.option("--limit", type=NUMBER, metavar="N", help="Print at most N.")
@click.option("--random", is_flag=True, help="Draw uniformly: one, or --limit different ones.")
@click.option("--seed", type=NUMBER, metavar="S", help="Make --random repeatable.")
@click.option("--prefix", default="", metavar="MOVES", help="Only those that begin so.")
@click.option("--reduced", is_flag=True, help="Only those that cubers would list.")
@click.option("--per-goal", is_flag=True, help="One for each goal position.")
@click.option("--count", is_flag=True, help="Print only how many there are.")
@json_option
@csv_option
def solutions(
    job_id: int,
    offset: int | None,
    limit: int | None,
    random: bool,
    seed: int | None,
    prefix: str,
    reduced: bool,
    per_goal: bool,
    count: bool,
    as_json: bool,
    as_csv: bool,
) -> int:
    """Print stored solutions, cheapest first.

    Without --limit, a terminal gets the first ten and a pipe gets them all.
    """
    one_format(as_json, as_csv)
    if random and offset is not None:
        raise InputError("--offset and --random cannot be used together")
    if seed is not None and not random:
        raise InputError("--seed needs --random")
    if per_goal and (random or prefix or reduced):
        raise InputError("--per-goal cannot be used with --random, --prefix or --reduced")
    job, offset = plywave.get_job(job_id), check_whole("offset", offset or 0, 0)
    if not job.solved and not (count and job.solved is False):
        return _explain_no_solutions(job)
    total = (job.goal_positions or 0) if per_goal else job.count_solutions(prefix, reduced=reduced)
    if count:
        print_json({"solution_count": str(total)} if as_json else total)
        return 0 if total else NO_SOLUTION
    paged = limit is None and not random and reports.is_terminal()
    limit = DEFAULT_SOLUTIONS if paged else limit
    if random:
        chosen = job.random_solutions(
            1 if limit is None else limit, seed, prefix=prefix, reduced=reduced
        )
    elif per_goal:
        stop = total if limit is None else offset + check_whole("limit", limit, 0)
        chosen = islice(job.solutions_by_goal(), min(offset, MAX_NUMBER), min(stop, MAX_NUMBER))
    else:
        chosen = job.solutions(offset, limit, prefix=prefix, reduced=reduced)
    if as_csv:
        joined = job.stored.move_separator.join
        print_csv(["rank", "cost", "moves"], ((s.rank, s.cost, joined(s.moves)) for s in chosen))
    for solution in chosen:
        if as_json:
            print_json(solution.to_json())
        else:
            reports.print_solution(job, solution)
    if total <= offset:
        only = f"only {total:,}" if total else "none"
        wanted = ["are reduced"] * reduced + ["begin so"] * bool(prefix)
        which = f" that {' and '.join(wanted)}" if wanted else ""
        click.echo(f"Job {job.id} has {only}{which}.", err=True)
    elif paged and total - offset > DEFAULT_SOLUTIONS:
        click.echo(
            f"{total - offset - DEFAULT_SOLUTIONS:,} more: use --offset and --limit.", err=True
        )
    return 0 if total else NO_SOLUTION


@commands.command()
@job_argument
@click.option("--rank", type=NUMBER, default=0, metavar="K", help="Which solution; the first is 0.")
@click.option("--svg", metavar="FILE", help="Write it as an animated SVG instead.")
@click.option("--gif", metavar="FILE", help="Write it as an animated GIF instead.")
@click.option("--html", metavar="FILE", help="Write a page with the result, chart and replay.")
@json_option
def show(
    job_id: int, rank: int, svg: str | None, gif: str | None, html: str | None, as_json: bool
) -> int:
    """Show one solution, board by board."""
    job = plywave.get_job(job_id)
    if html:
        job.share(html, rank)
        if not (svg or gif or as_json):
            return NO_SOLUTION if job.solved is False else 0
    if not job.solved:
        return _explain_no_solutions(job)
    solution = job.solution(rank)
    if svg:
        files.write(svg, solution.to_svg().encode(), "an animation")
    if gif:
        files.write(gif, solution.to_gif(), "an animation")
    if as_json:
        print_json(solution.to_json() | {"boards": [board.rows for board in solution.boards]})
    elif not (svg or gif):
        print(f"{job.name}: {wording.heading(job, solution)}\n")
        captions = reports.replay_captions(job, solution)
        reports.print_boards(list(zip(captions, solution.boards, strict=True)))
    return 0


@commands.command("must-pass")
@job_argument
@json_option
def must_pass(job_id: int, as_json: bool) -> int:
    """Show the positions and moves that every solution passes through."""
    job = plywave.get_job(job_id)
    if not job.solved:
        return _explain_no_solutions(job)
    found = job.must_pass()
    if as_json:
        print_json([waypoint.to_json() for waypoint in found])
        return 0
    moves = counted(sum(bool(waypoint.move) for waypoint in found), "move")
    print(
        f"{job.name}: every solution passes through {counted(len(found), 'position')} and {moves}\n"
    )
    captions = (f"after {w.step}, then {w.move}" if w.move else f"after {w.step}" for w in found)
    reports.print_boards(list(zip(captions, (w.board for w in found), strict=True)))
    return 0


@commands.command()
@job_argument
@click.option("--limit", type=NUMBER, default=10_000, metavar="N", help="Refuse more positions.")
@click.option("--whole", is_flag=True, help="Every position and move of an 'explore --keep'.")
@csv_option
def graph(job_id: int, limit: int, whole: bool, as_csv: bool) -> int:
    """Print the graph of all solutions, as DOT for Graphviz. --whole has no limit."""
    if as_csv and not whole:
        raise InputError("--csv needs --whole")
    job = plywave.get_job(job_id)
    if whole:
        rows = ((one.line(), move, other.line(), cost) for one, move, other, cost in job.edges())
        if as_csv:
            print_csv(["source", "move", "target", "cost"], rows)
        else:
            from plywave.queries import dot

            sys.stdout.writelines(dot.lines_of_edges(rows))
    elif job.solved:
        print(job.to_dot(limit), end="")
    else:
        return _explain_no_solutions(job)
    return 0


def _explain_no_solutions(job: plywave.Job) -> int:
    job.stored.refuse_boards()
    if job.mode == "explore":
        raise InputError(f"job {job.id} only counted positions; 'plywave solve' finds solutions")
    click.echo(f"{job.name}: {wording.outcome(job)}.", err=True)
    return NO_SOLUTION if job.solved is False else FAILED
