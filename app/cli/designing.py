"""The commands that pick, make and print boards."""

from __future__ import annotations

import itertools
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

import plywave
from plywave.cli import batches, wording
from plywave.cli.exit_status import FAILED, NO_SOLUTION
from plywave.cli.options import (
    NUMBER,
    job_argument,
    json_option,
    puzzles_argument,
    quiet_option,
    solve_options,
    spec_options,
)
from plywave.cli.reports import print_json
from plywave.cli.wish_options import board_options, pack_options, seed_option, unique_option
from plywave.common.checks import check_whole
from plywave.common.costs import as_number
from plywave.common.errors import InputError
from plywave.common.progress_wording import activity
from plywave.common.wording import counted, printable
from plywave.home import files

DEFAULT_BOARDS = 10
_QUIET_SECONDS = 5

commands = click.Group()
limit_option = click.option(
    "--limit", type=NUMBER, default=DEFAULT_BOARDS, metavar="N", help="10 by default."
)
out_option = click.option("--out", metavar="FOLDER", help="Write a file for each there.")


@commands.command()
@job_argument
@limit_option
@out_option
@json_option
def hardest(job_id: int, limit: int, out: str | None, as_json: bool) -> int:
    """Print the positions farthest from the goal, as a file that 'solve' accepts."""
    job = plywave.get_job(job_id)
    boards = job.hardest()
    if not (distances := job.stats().distances):
        why = "no position can reach a goal" if job.boards is None else "no board is stored"
        click.echo(f"{job.name}: {why}.", err=True)
        return NO_SOLUTION
    far, total = distances[-1]
    output = _Output("hardest", out, as_json, min(total, check_whole("limit", limit, 0)), job)
    output.print_all(boards)
    away = counted(far, job.stored.puzzle.unit)
    click.echo(f"{output.tally(total)} at {away} from the goal{output.remarks(total)}.", err=True)
    return 0


@commands.command()
@job_argument
@click.option("--distance", metavar="D", help="Only those this far from the goal.")
@unique_option
@click.option("--random", is_flag=True, help="Draw them uniformly.")
@seed_option
@limit_option
@click.option("--count", is_flag=True, help="Print only how many there are.")
@out_option
@json_option
def positions(
    job_id: int,
    random: bool,
    seed: int | None,
    limit: int,
    count: bool,
    out: str | None,
    as_json: bool,
    **wanted: Any,
) -> int:
    """Print stored positions, as a file that 'solve' accepts. The job must keep some."""
    job = plywave.get_job(job_id)
    if count:
        print_json(job.count_positions(**wanted))
        return 0
    stem = "board" if job.mode == "generate" else "position"
    output = _Output(stem, out, as_json, check_whole("limit", limit, 0), job)
    output.print_all(job.positions(**wanted, random=random, seed=seed, limit=output.most))
    if limit and not output.shown and (distances := job.stats().distances):
        far = counted(distances[-1].cost, job.stored.puzzle.unit)
        click.echo(f"There is no such position; the hardest is {far} from the goal.", err=True)
        return 0
    # Counting the unique ones would take a walk from every position.
    is_all = output.shown < output.most
    total = output.shown if is_all else None if wanted["unique"] else job.count_positions(**wanted)
    click.echo(f"{output.tally(total)}{output.remarks(total)}.", err=True)
    return 0


@commands.command()
@click.argument("board", metavar="[rush:WxH|blocks:WxH]", required=False)
@pack_options(DEFAULT_BOARDS)
@board_options
@click.option("--max-states", type=NUMBER, metavar="N", help="Skip a board with more positions.")
@spec_options("rules", "entry", "metric", "time_limit", "engine", "workers")
@spec_options("priority", "fresh", "name", "tags")
@out_option
@quiet_option
@json_option
def generate(
    board: str | None, like: str | None, out: str | None, quiet: bool, as_json: bool, **options: Any
) -> int:
    """Make new boards of a kind and size, or like a level, for 'solve' to accept."""
    from plywave.jobs.wishes import wish_submission
    from plywave.services.generation import make_pack, shortfall

    submission = wish_submission("generate", board, like, options)
    output, wish = _Output("board", out, as_json, options["count"]), submission.spec.wish
    if wish and options["seed"] is None and not quiet:
        click.echo(f"--seed {wish.seed} makes these boards again.", err=True)
    with closing(_ProgressLine(quiet)) as line:

        def print_board(board: plywave.Board) -> None:
            line.close()
            output.print(board)

        job = make_pack(submission, print_board, line.show)
    if why := shortfall(job):
        click.echo(f"plywave: {printable(why)}", err=True)
    if not quiet:
        click.echo(f"Job {job.id}, {job.name}: {wording.boards_of(job)}.", err=True)
    return FAILED if why else 0


@commands.command()
@puzzles_argument
@click.option("--out", required=True, metavar="FILE", help="The page to write, in HTML.")
@click.option("--title", default="Puzzles", metavar="TEXT", help="Its heading.")
@click.option("--easiest-first", is_flag=True, help="Sort them by their best solutions.")
@solve_options
@quiet_option
@json_option
def sheet(puzzles: list[str], out: str, quiet: bool, as_json: bool, **options: Any) -> int:
    """Write a page to print: the boards with their goals, and then the answers."""
    with batches.progress_bar(quiet) as show:
        jobs = plywave.sheet(puzzles, out, progress=show, **options)
    if as_json:
        print_json({"file": out, "jobs": [job.id for job in jobs]})
    else:
        print(
            f"{printable(out)} has {counted(len(jobs), 'puzzle')}; open it in a browser to print."
        )
    for number, job in enumerate(jobs, 1):
        if not job.solved:
            click.echo(f"Note: number {number}, {job.name}: {wording.outcome(job)}.", err=True)
    if any(job.solved is None for job in jobs):
        return FAILED
    return 0 if all(job.solved for job in jobs) else NO_SOLUTION


class _Output:
    """Writes boards as one collection, as lines of JSON, or as a file each."""

    def __init__(
        self,
        stem: str,
        folder: str | None,
        as_json: bool,
        most: int,
        job: plywave.Job | None = None,
    ) -> None:
        from plywave.puzzles.model.position_notation import has_data_file

        self._stem, self._folder, self._as_json = stem, folder, as_json
        self._has_images = bool(job and job.symmetries > 1)
        self._numbers = itertools.count(1)
        has_programs = bool(job and job.boards is None and not has_data_file(job.stored.puzzle))
        self._prints_code = has_programs and not (folder or as_json)  # only one fits a file
        self.most, self.shown = min(most, 1) if self._prints_code else most, 0

    def print_all(self, boards: Iterator[plywave.Board]) -> None:
        for _, board in zip(range(self.most), boards, strict=False):
            self.print(board)

    def print(self, board: plywave.Board) -> None:
        self.shown += 1
        name = self._folder and self._write(Path(self._folder), board)
        if self._as_json:
            far = as_number(board.distance)
            about = {"distance": far, "board": board.rows, "puzzle": board.to_puzzle()}
            print_json(about | ({"file": name} if name else {}))
        else:
            text = printable(name) if name else board.as_file("puzzles" if self.most > 1 else "")
            print(text, flush=True)

    def tally(self, total: int | None) -> str:
        if total is None:
            return counted(self.shown, "position")
        return f"{self.shown:,} of {counted(total, 'position')}"

    def remarks(self, total: int | None) -> str:
        remarks = []
        if self.shown != total:
            remarks.append(
                "--out and --limit give more" if self._prints_code else "--limit gives more"
            )
        if self._has_images:
            remarks.append("each stands for its mirror images too")
        if self._prints_code:
            remarks.append("save it as a .py file to solve it")
        return "".join(f"; {remark}" for remark in remarks)

    def _write(self, folder: Path, board: plywave.Board) -> str:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot be made a folder: {error.strerror}") from None
        data, suffix = board.to_puzzle().encode(), board.file_suffix
        if self._stem == "hardest":  # a job has only one such list
            file = folder / f"hardest-{self.shown}.{suffix}"
        else:  # a pack is often made in several runs, so none replaces another's boards
            names = (folder / f"{self._stem}-{number:03}.{suffix}" for number in self._numbers)
            file = next(name for name in names if not name.exists() or files.holds(name, data))
        files.write(file, data, "a board")
        return str(file)


class _ProgressLine:
    """A pack's progress: one changing line on a terminal, or a new one now and then in a pipe."""

    def __init__(self, quiet: bool) -> None:
        self._quiet, self._in_place = quiet, sys.stderr.isatty()
        self._width, self._printed = 0, (0, time.monotonic())

    def show(self, progress: plywave.Progress) -> None:
        text, (found, moment) = activity(progress), self._printed
        if self._quiet:
            return
        if self._in_place:
            self._width = max(self._width, len(text))
            click.echo(f"\r{text:{self._width}}", nl=False, err=True)
        elif progress.boards > found or time.monotonic() > moment + _QUIET_SECONDS:
            self._printed = progress.boards, time.monotonic()
            click.echo(text, err=True)

    def close(self) -> None:
        """Wipe the line, to make way for other output."""
        if self._width:
            click.echo(f"\r{'':{self._width}}\r", nl=False, err=True)
