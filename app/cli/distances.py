"""The commands that ask about distances."""

from __future__ import annotations

from collections.abc import Sequence

import click

import plywave
from plywave.cli import reports, wording
from plywave.cli.csv_output import one_format, print_csv
from plywave.cli.exit_status import NO_SOLUTION
from plywave.cli.options import csv_option, job_argument, json_option
from plywave.cli.reports import print_json
from plywave.common.wording import counted
from plywave.jobs.tables import levels_table

_BAR, _BARS = 40, 60

commands = click.Group()


@commands.command()
@job_argument
@click.argument("position", required=False)
@click.option("--after", default="", metavar="MOVES", help="Make these moves first.")
@json_option
def hint(job_id: int, position: str | None, after: str, as_json: bool) -> int:
    """Give the distance to the goal and every best move. The job must keep distances.

    POSITION is a file, - for standard input, or the position itself; by default the start.
    """
    job = plywave.get_job(job_id)
    found = job.hint(position, after=after)
    if as_json:
        print_json(found.to_json())
    elif found.status == "unreachable":
        print("That position is unreachable: no moves lead there from the job's start.")
    elif found.status == "lost":
        print("That position is lost: no moves lead from there to a goal.")
    elif not found.moves:
        print("That position is a goal.")
    else:
        best = "best moves are" if found.moves[1:] else "best move is"
        far = counted(found.distance, job.stored.puzzle.unit)
        print(f"{far} from the goal. The {best}: {', '.join(found.moves)}")
    return 0 if found.status == "solvable" else NO_SOLUTION


@commands.command()
@job_argument
@click.option("--plot", metavar="FILE", help="Also draw the levels, as .svg, .png or .pdf.")
@json_option
@csv_option
def stats(job_id: int, plot: str | None, as_json: bool, as_csv: bool) -> None:
    """Show the level histogram, the branching and the dead ends."""
    one_format(as_json, as_csv)
    job = plywave.get_job(job_id)
    figures = job.stats()
    if plot:
        job.plot(plot)
    if as_json:
        print_json(figures.to_json())
    elif as_csv:
        print_csv(*levels_table(job))
    elif job.boards is not None:
        print(f"{job.name}: {wording.outcome(job)}", end="\n\n")
        reports.print_board_counts(job)
        if census := figures.census:
            print(f"\nSets of pieces: {census.piece_sets:,}.")
    else:
        print(f"{job.name}: {wording.outcome(job)}")
        _print_histogram("FROM START", [] if job.all_starts else figures.levels)
        _print_histogram("TO GOAL", figures.levels if job.all_starts else figures.distances)
        _print_figures(job, figures)


def _print_figures(job: plywave.Job, figures: plywave.Stats) -> None:
    print()
    if figures.branching is not None:
        among = counted(figures.expanded, "position")
        print(f"Branching: {figures.branching:.2f} moves a position, over {among}.")
        print(f"With no move: {figures.stuck:,}.")
    if job.all_starts:
        print("Dead ends: none is counted, since the search went back from the goals.")
    elif figures.dead_ends is None:
        print("Dead ends: not known; 'plywave explore PUZZLE --keep' counts them.")
    else:
        share = figures.dead_ends / figures.states
        print(f"Dead ends, from which no goal can be reached: {figures.dead_ends:,} ({share:.1%}).")
    if job.symmetries > 1:
        print(f"Each position stands for {wording.symmetric_ones(job)}.")


def _print_histogram(title: str, levels: Sequence[plywave.Level]) -> None:
    """Print the levels' sizes as bars. If there are many levels, several share a bar."""
    size = max(1, -(-len(levels) // _BARS))
    groups = [levels[at : at + size] for at in range(0, len(levels), size)]
    sums = [sum(level.states for level in group) for group in groups]
    labels = [f"{g[0].cost}-{g[-1].cost}" if len(g) > 1 else str(g[0].cost) for g in groups]
    marks = [" partial" if group[-1].partial else "" for group in groups]
    bars = ["#" * -(-_BAR * n // max(sums)) + mark for n, mark in zip(sums, marks, strict=True)]
    rows = list(zip(labels, sums, bars, strict=True))
    if rows:
        print()
        reports.print_table([title, "POSITIONS", ""], rows)
    if any(marks):
        print("A partial level may lack positions of its cost; 'plywave explore' counts them all.")
