"""The commands for players and designers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import click

import plywave
from plywave import files
from plywave.cli import reports, wording
from plywave.cli.csv_output import one_format, print_csv
from plywave.cli.exit_status import NO_SOLUTION
from plywave.cli.options import NUMBER, csv_option, job_argument, json_option
from plywave.cli.reports import print_json
from plywave.common.checks import check_whole
from plywave.common.costs import as_number
from plywave.common.errors import InputError
from plywave.common.wording import counted, printable

DEFAULT_POSITIONS = 10
_BAR, _BARS = 40, 60

commands = click.Group()


@commands.command()
@job_argument
@click.argument("position", required=False)
@click.option("--after", default="", metavar="MOVES", help="Make these moves first.")
@json_option
def hint(job_id: int, position: str | None, after: str, as_json: bool) -> int:
    """Give the distance to the goal and every best move. The job is an 'explore --keep'.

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
        far = counted(found.distance, job._puzzle.unit)
        print(f"{far} from the goal. The {best}: {', '.join(found.moves)}")
    return 0 if found.status == "solvable" else NO_SOLUTION


@commands.command()
@job_argument
@click.option("--limit", type=NUMBER, default=DEFAULT_POSITIONS, metavar="N", help="10 by default.")
@click.option("--out", metavar="FOLDER", help="Write a file for each there.")
@json_option
def hardest(job_id: int, limit: int, out: str | None, as_json: bool) -> int:
    """Print the positions farthest from the goal, as a file that 'solve' accepts."""
    job = plywave.get_job(job_id)
    boards = job.hardest()
    if not (distances := job.stats().distances):
        click.echo(f"{job.name}: no position can reach a goal.", err=True)
        return NO_SOLUTION
    far, total = distances[-1]
    shown = min(total, check_whole("limit", limit, 0))
    is_python = job.kind == "python"
    prints_code = is_python and not (out or as_json)  # one file cannot hold several plug-ins
    if prints_code:
        shown = min(shown, 1)
    for number, board in enumerate(islice(boards, shown), 1):
        name = out and _write(Path(out), f"hardest-{number}.{'py' if is_python else 'toml'}", board)
        if as_json:
            about = {"distance": as_number(far), "board": board.rows, "puzzle": board.to_puzzle()}
            print_json(about | ({"file": name} if name else {}))
        else:
            print(printable(name) if name else board._file("puzzles" if shown > 1 else ""))
    more = ""
    if shown < total:
        more += "; --out and --limit gives more" if is_python else "; --limit gives more"
    if job.symmetries > 1:
        more += "; each stands for its mirror images too"
    if prints_code:
        more += "; save it as a .py file to solve it"
    away = counted(far, job._puzzle.unit)
    click.echo(
        f"{shown:,} of {counted(total, 'position')} at {away} from the goal{more}.", err=True
    )
    return 0


def _write(folder: Path, name: str, board: plywave.Board) -> str:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made a folder: {error.strerror}") from None
    files.write(folder / name, board.to_puzzle().encode())
    return str(folder / name)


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
        ahead, behind = dict(figures.levels), dict(figures.distances)
        rows = ((cost, ahead.get(cost), behind.get(cost)) for cost in sorted(ahead | behind))
        print_csv(["cost", "states_from_start", "states_to_goal"], rows)
    else:
        print(f"{job.name}: {wording.outcome(job)}")
        _print_histogram("FROM START", figures.levels)
        _print_histogram("TO GOAL", figures.distances)
        _print_figures(job, figures)


def _print_figures(job: plywave.Job, figures: plywave.Stats) -> None:
    print()
    if figures.branching is not None:
        among = counted(figures.expanded, "position")
        print(f"Branching: {figures.branching:.2f} moves a position, over {among}.")
        print(f"With no move: {figures.stuck:,}.")
    if figures.dead_ends is None:
        print("Dead ends: not known; 'plywave explore PUZZLE --keep' counts them.")
    else:
        share = figures.dead_ends / figures.states
        print(f"Dead ends, from which no goal can be reached: {figures.dead_ends:,} ({share:.1%}).")
    if job.symmetries > 1:
        print(f"Each position stands for {wording.symmetric_ones(job)}.")


def _print_histogram(title: str, levels: Sequence[plywave.Level]) -> None:
    """If there are many levels, several share a bar."""
    size = max(1, -(-len(levels) // _BARS))
    groups = [levels[at : at + size] for at in range(0, len(levels), size)]
    sums = [sum(level.states for level in group) for group in groups]
    labels = [f"{g[0].cost}-{g[-1].cost}" if len(g) > 1 else str(g[0].cost) for g in groups]
    bars = ["#" * -(-_BAR * n // max(sums)) for n in sums]
    rows = list(zip(labels, sums, bars, strict=True))
    if rows:
        print()
        reports.print_table([title, "POSITIONS", ""], rows)
