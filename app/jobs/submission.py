"""Check what a user asks for, and read the puzzle that it is about."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from plywave.common.errors import InputError
from plywave.common.job_spec import JobSpec, Mode, PuzzleSpec, Reading
from plywave.common.options import check_names, check_options, options_of
from plywave.common.phrases import Phrase, action, option_named
from plywave.formats import levels, readers, sources
from plywave.formats.entries import Entry
from plywave.home import plugin_copies
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.goals import why_not_from_goals
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.strategies import strategy_named

Source = sources.Source | Entry
SOURCES = (*sources.SOURCE_TYPES, Entry)


class Submission(NamedTuple):
    spec: JobSpec
    puzzle: Puzzle[Any]


def check_all_options(mode: Mode, options: Mapping[str, Any]) -> tuple[JobSpec, Reading]:
    """Check the options as far as is possible without the puzzle."""
    check_names(options, [*options_of(Reading), *options_of(JobSpec)])
    spec, reading = JobSpec.checked(mode, options), Reading(**check_options(Reading, options))
    if reading.format is not None:
        readers.chosen(reading.format)
    for name in ("format", "second"):
        if reading.rules is not None and getattr(reading, name) is not None:
            problem = " read a level themselves, so it takes no "
            raise InputError(Phrase(option_named("rules"), problem, option_named(name)))
    if reading.scramble is not None and reading.scrambles is not None:
        both = option_named("scramble"), " or ", option_named("scrambles")
        raise InputError(Phrase("give ", *both, ", not both"))
    return spec, reading


def submission_of(source: Source, spec: JobSpec, reading: Reading) -> Submission:
    puzzle = load(source, reading)
    plugin_copies.admit(puzzle, spec)
    spec = _with_its_strategy(spec, puzzle)
    if spec.strategy != "auto" and (
        why := strategy_named(spec.strategy).why_not(puzzle, spec.mode)
    ):
        raise InputError(Phrase(option_named("strategy", spec.strategy), " cannot be used: ", why))
    if spec.all_starts and (why := why_not_from_goals(puzzle := puzzle.unconfined())):
        raise InputError(
            Phrase(option_named("all_starts"), " cannot be used for this puzzle: ", why)
        )
    puzzle.name = spec.name or puzzle.name
    # A plug-in may read a file only late in its search, so a stored answer may be outdated.
    spec = replace(spec, name=puzzle.name, fresh=spec.fresh or not puzzle.is_self_contained)
    spec = for_puzzle(spec, puzzle)
    if spec.budget is None and spec.mode == "all":
        raise InputError(
            Phrase(
                "listing all plans needs a ",
                option_named("budget", text="budget"),
                action("give_budget", ", as an option or as budget = N in the file"),
                "; a plain solve needs none, and every cheapest solution is still stored",
            )
        )
    return Submission(spec, puzzle)


def _with_its_strategy(spec: JobSpec, puzzle: Puzzle[Any]) -> JobSpec:
    """The spec with the strategy that the puzzle asks for, unless the user has chosen one.

    That strategy serves a plain `solve`, and `--all` only if it is bounded.
    """
    strategy = puzzle.default_strategy
    suits = spec.mode == "solve" or (spec.mode == "all" and strategy in ("bounded", "deep"))
    is_open = spec.strategy == "auto" and spec.seen != "set"
    return replace(spec, strategy=strategy) if strategy and suits and is_open else spec


def for_puzzle(spec: JobSpec, puzzle: Puzzle[Any]) -> JobSpec:
    # Only the note tells how the file was read, since the definition is in plywave's own keys.
    definition = puzzle.definition() | ({"note": puzzle.note} if puzzle.note else {})
    stored = PuzzleSpec(definition, puzzle.fingerprint(), puzzle.metric, puzzle.decimals)
    return spec.with_puzzle(stored, puzzle.budget)


def check_source(source: object) -> None:
    if not isinstance(source, SOURCES):
        kinds = "a name, a path or text, a dict or a plywave.Puzzle"
        raise InputError(f"a puzzle is {kinds}, not {type(source).__name__}")


def load(source: Source, reading: Reading) -> Puzzle[Any]:
    check_source(source)
    keys: dict[str, Any] = {
        "metric": reading.metric,
        "goal": reading.goal,
        "scramble": reading.scramble,
        "moves": reading.moves,
    }
    if isinstance(source, Entry):
        return source.puzzle(**keys)
    if reading.scrambles is not None:
        raise InputError("scrambles make a batch; give them to solve_many")
    rules = levels.rules_of(reading.rules)
    return sources.load(source, reading.format, reading.entry, reading.second, rules, **keys)


def entries_or_error(place: str, read: Callable[..., list[Entry]], *arguments: Any) -> list[Entry]:
    try:
        return read(*arguments)
    except PuzzleError as error:
        return [Entry.of_error(place, error)]
