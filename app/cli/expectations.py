"""The options --expect and --update, which make a batch a test."""

from collections.abc import Sequence
from typing import Any

import click

import plywave
from plywave.cli import batches, reports
from plywave.cli.exit_status import BAD_INPUT, DIFFERENT, FAILED
from plywave.cli.options import Command
from plywave.common.errors import InputError
from plywave.common.wording import counted, printable


def expect_options(command: Command) -> Command:
    compare = "Compare the results with this CSV file, and print what differs."
    command = click.option("--update", is_flag=True, help="Write the file of --expect.")(command)
    return click.option("--expect", metavar="FILE", help=compare)(command)


def check_options(expect: str | None, update: bool, as_csv: bool) -> None:
    if update and expect is None:
        raise InputError("--update needs --expect FILE, which is the file that it writes")
    if as_csv and expect is not None:
        raise InputError("--csv and --expect cannot be used together; --update writes the table")


def run(
    entries: Sequence[Any], file: str, update: bool, as_json: bool, quiet: bool, **options: Any
) -> int:
    from plywave.services.expectations import without_file

    entries = without_file(entries, file)
    with batches.progress_bar(quiet, entries) as show:
        differences = plywave.expect(entries, file, update=update, progress=show, **options)
    unanswered = [one for one in differences if one.problem]
    for one in unanswered:
        click.echo(f"plywave: {one}", err=True)
    changes = [one for one in differences if not one.problem]
    if as_json:
        reports.print_json([one.to_json() for one in differences])
    else:
        for one in changes:
            print(one)
        print(_summary(len(entries), len(changes), len(unanswered), printable(file), update))
    if unanswered:
        return BAD_INPUT if any(one.change == "bad input" for one in unanswered) else FAILED
    return DIFFERENT if changes and not update else 0


def _summary(puzzles: int, changes: int, unanswered: int, file: str, update: bool) -> str:
    batch, differences = counted(puzzles, "puzzle"), counted(changes, "difference")
    if unanswered:
        rest = f"so {file} is not written" if update else f"and {differences} from {file}"
        return f"{batch}: {unanswered:,} with no answer, {rest}."
    if not changes:
        return f"{batch}: all as in {file}."
    if update:
        return f"{batch}: {file} is written, with {counted(changes, 'change')}."
    return f"{batch}: {differences} from {file}; --update accepts what was found."
