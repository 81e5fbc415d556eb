"""The commands that need a puzzle, but no job."""

from __future__ import annotations

import os
import sys
from typing import Any

import click

import plywave
from plywave.cli import reports
from plywave.cli.exit_status import NO_SOLUTION
from plywave.cli.options import NUMBER, json_option, reading_options, spec_options
from plywave.cli.reports import print_json
from plywave.common.checks import check_whole
from plywave.common.errors import InputError
from plywave.common.job_spec import Reading
from plywave.common.units import CENTURIES, size_in_words, time_in_words
from plywave.common.wording import counted, printable, quote
from plywave.puzzles.errors import NotationError
from plywave.puzzles.syntax.text import clean_lines, read_text

commands = click.Group()


@commands.command()
@click.argument("puzzle")
@click.argument("played", metavar="MOVE...", nargs=-1)
@reading_options
@spec_options("budget")
@json_option
def verify(
    puzzle: str, played: tuple[str, ...], budget: str | None, as_json: bool, **options: Any
) -> int:
    """Replay moves by the plain rules, and exit with 0 if they solve the puzzle.

    A single - reads the moves from standard input.
    """
    from plywave.jobs.submission import load
    from plywave.services.verification import Verdict, judge

    if played == ("-",) and puzzle == "-":
        raise InputError("the puzzle and the moves cannot both come from standard input")
    rules = load(puzzle, Reading(**options))
    text = read_text(sys.stdin.buffer, "standard input") if played == ("-",) else ""
    lines = clean_lines(text, "standard input") if text.strip() else []
    try:
        verdict = judge(rules, lines if played == ("-",) else played, budget)
    except NotationError as error:
        if as_json:
            print_json(Verdict(False, str(error), 0, 0, error.word, None, None).to_json())
        _refuse_a_file(played)
        raise
    if verdict.illegal_move:
        _refuse_a_file(played)
    if as_json:
        print_json(verdict.to_json())
        return 0 if verdict.solved else NO_SOLUTION
    if verdict.solved:
        print(f"Solved in {counted(verdict.cost, rules.unit)}.")
    else:
        print(f"Not solved: {printable(str(verdict.problem))}.")
    if verdict.excess:
        print(f"That is {verdict.excess:,} more than the best, {verdict.best_cost:,}.")
    elif verdict.excess is not None:
        print("That is optimal.")
    elif verdict.solved:
        print("No best cost is stored to compare it with; 'plywave solve' finds it.")
    if verdict.note:
        print(verdict.note)
    return 0 if verdict.solved else NO_SOLUTION


def _refuse_a_file(moves: tuple[str, ...]) -> None:
    if len(moves) == 1 and os.path.isfile(moves[0]):  # noqa: PTH113
        raise InputError(f"{quote(moves[0])} is a file; to read the moves from it, write - < FILE")


@commands.command()
@click.argument("puzzle")
@reading_options
@click.option("--samples", type=NUMBER, default=2000, metavar="N", help="How many states to try.")
@json_option
def check(puzzle: str, samples: int, as_json: bool, **options: Any) -> int:
    """Test a puzzle's definition on some of its states."""
    from plywave.jobs.submission import load
    from plywave.puzzles.families import from_definition
    from plywave.puzzles.model import checking

    loaded = load(puzzle, Reading(**options))
    samples = check_whole("samples", samples, 1, 10**6)
    states, problem, notes = checking.check(loaded, from_definition, samples)
    if as_json:
        print_json({"name": loaded.name, "ok": not problem, "states": states, "problem": problem})
    elif problem:
        print(printable(problem))
    else:
        passed = "deterministic, round-trips" + (", reversible" if loaded.reversible else "")
        tried = counted(states, "state")
        print(f"{loaded.name}: {passed}, and its kernel agrees, on {tried}.")
        for note in notes:
            print(printable(note))
    return NO_SOLUTION if problem else 0


@commands.command()
@click.argument("puzzle")
@reading_options
@spec_options("workers")
@json_option
def estimate(puzzle: str, as_json: bool, **options: Any) -> None:
    """Say in a few seconds how large a puzzle is, and whether exploring it fits this machine."""
    found = plywave.estimate(puzzle, **options)
    positions = counted(found.states, "position")
    if as_json:
        print_json(found.to_json())
    elif not found.exact:
        print(f"{found.name}: at least {positions}.")
        print("That is only a lower bound: a brief search did not end, and no formula tells more.")
    else:
        print(f"{found.name}: exactly {positions}.")
        verdict = (
            "It fits here." if found.fits else "It does not fit the default memory limit here."
        )
        if found.seconds and found.seconds > CENTURIES:
            verdict = f"Exploring takes centuries. {verdict}"
        elif found.seconds and found.memory:
            time, memory = time_in_words(found.seconds), size_in_words(found.memory)
            verdict = f"Exploring takes about {time} and {memory}. {verdict}"
        print(verdict)


@commands.command()
@click.argument("name", required=False)
@json_option
def puzzles(name: str | None, as_json: bool) -> None:
    """List the catalogue, or print one puzzle as a file to edit."""
    from plywave.formats import listing
    from plywave.puzzles import games

    entries = [listing.entry(name)] if name is not None else listing.entries()
    if as_json:
        described = [entry._asdict() for entry in entries]
        print_json(described if name is None else described[0])
    elif name is None:
        reports.print_table(["NAME", "KIND", "ABOUT"], [entry[:3] for entry in entries])
        print(f"\nGames, each with a level and as --rules for yours: {', '.join(games.names())}.")
    else:
        print(entries[0].text, end="")
