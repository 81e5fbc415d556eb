"""The command that audits levels: a table, and the boards that have spare pieces."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

import plywave
from plywave.cli import batches, reports
from plywave.cli.csv_output import one_format, print_csv
from plywave.cli.exit_status import BAD_INPUT, FAILED, NO_SOLUTION
from plywave.cli.options import csv_option, json_option, marks_options, quiet_option, solve_options
from plywave.common.wording import counted, printable

if TYPE_CHECKING:
    from plywave.services.audit import Audit

commands = click.Group()


@commands.command()
@click.argument("levels", metavar="LEVEL...", nargs=-1, required=True)
@marks_options
@click.option("--easiest-first", is_flag=True, help="Sort them by cost, and then by dead ends.")
@solve_options
@quiet_option
@json_option
@csv_option
def audit(
    levels: list[str], easiest_first: bool, quiet: bool, as_json: bool, as_csv: bool, **options: Any
) -> int:
    """Say how hard each level is, and which of its pieces it could do without."""
    one_format(as_json, as_csv)
    with batches.progress_bar(quiet) as show:
        audits = plywave.audit(levels, progress=show, **options)
    if easiest_first:
        audits.sort(key=_difficulty)
    for one in audits:
        doubts = (f"{one.source}: cannot tell {what}" for what in one.unknown)
        for problem in [one.error] if one.error else doubts:
            click.echo(f"plywave: {printable(problem)}", err=True)
    if as_json:
        reports.print_json([one.to_json() for one in audits])
    elif as_csv:
        header = "source", "name", "cost", "solution_count", "dead_ends", "unused_count", "unused"
        print_csv([*header, "message"], map(_csv_row, audits))
    else:
        _print_for_people(audits)
    if any(one.error for one in audits):
        return BAD_INPUT
    if any(one.unknown for one in audits):
        return FAILED
    return NO_SOLUTION if any(one.cost is None for one in audits) else 0


def _difficulty(one: Audit) -> tuple[object, ...]:
    return one.cost is None, one.cost or 0, one.dead_ends or 0, -(one.solution_count or 0)


def _csv_row(one: Audit) -> list[object]:
    share = None if one.dead_ends is None else Decimal(f"{one.dead_ends:.6f}").normalize()
    places = ("{mark} at row {row}, column {column}".format(**piece) for piece in one.unused)
    return [
        *(printable(one.source), one.job and one.job.name, one.cost, one.solution_count, share),
        *(_unused_count(one), "; ".join(places), one.error or "; ".join(one.unknown)),
    ]


def _unused_count(one: Audit) -> int | None:
    return None if one.cost is None or not one.rows else len(one.spare)


def _print_for_people(audits: list[Audit]) -> None:
    reports.print_table(
        ["JOB", "COST", "SOLUTIONS", "DEAD ENDS", "UNUSED", "SOURCE", "NAME"],
        [
            (
                *(
                    one.job.id if one.job else None,
                    one.cost,
                    one.solution_count,
                    _percent(one.dead_ends),
                ),
                *(_unused_count(one), printable(one.source), one.job.name if one.job else None),
            )
            for one in audits
        ],
    )
    for one in audits:
        if one.spare:
            print(f"\n{printable(one.source)}: {counted(len(one.spare), 'unused piece')}")
            print(*_with_brackets(one), sep="\n")
    if any(one.spare for one in audits):
        print("\nWithout any one piece in [brackets], the cost is the same.")


def _percent(share: float | None) -> str:
    """Right-aligned, and never rounded to none or to all."""
    if share is None:
        return f"{'-':>9}"
    return f"{share if share in (0, 1) else min(max(share, 0.001), 0.999):>9.1%}"


def _with_brackets(one: Audit) -> Iterator[str]:
    spare = {square for piece in one.spare for square in piece.squares}
    filled = [row for row, line in enumerate(one.rows) if line.strip()]
    for row in range(filled[0], filled[-1] + 1):
        marks = enumerate(map(printable, one.rows[row]))
        yield "".join(f"[{m}]" if (row, at) in spare else f" {m} " for at, m in marks).rstrip()
