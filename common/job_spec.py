"""What a user can ask for.

The commands' options, the HTTP schema, the stored job and the result cache's key all derive from
these fields. So a new option needs only a field here, and the code that uses it.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, Literal, Self

from plywave.common.checks import (
    MAX_NUMBER,
    check_choice,
    check_decimal,
    check_label,
    check_tags,
    check_whole,
)
from plywave.common.costs import MAX_BUDGET, in_units
from plywave.common.errors import InputError
from plywave.common.options import Option, check_options, options_of
from plywave.common.units import check_size, check_time

Mode = Literal["solve", "all", "explore"]
STRATEGIES = ("bfs", "bidirectional", "bounded")  # each is a module of scheduler/plan/strategies
LIMITS = ("max_states", "memory", "time_limit")  # the options that `resume` may replace
MAX_PRIORITY = 100
MAX_WORKERS = 256
_BUDGET = "--budget: the budget"


def _text(help: str, metavar: str) -> Option:
    return Option(help, metavar, str, check=lambda text: text)


def _whole(help: str, name: str, least: int, most: int, changes_answer: bool = True) -> Option:
    return Option(
        help, "N", int, partial(check_whole, name, least=least, most=most), changes_answer
    )


def _choice(help: str, name: str, choices: tuple[str, ...], changes_answer: bool = True) -> Option:
    check = partial(check_choice, name, choices=choices)
    return Option(help, "|".join(choices), str, check, changes_answer)


@dataclass(frozen=True)
class Reading:
    """How to read a puzzle. The puzzle that results is all that a job keeps of these."""

    format: Annotated[
        str | None, _text("Read the file so; by default it is recognised.", "NAME")
    ] = None
    entry: Annotated[
        int | None, _whole("Only the N-th puzzle of the file.", "entry", 1, MAX_NUMBER)
    ] = None
    metric: Annotated[
        str | None, _text("What counts as one move, such as step or push.", "NAME")
    ] = None
    goal: Annotated[str | None, _text("For tiles.", "hole-last|hole-first")] = None
    scramble: Annotated[
        str | None, _text("For a permutation puzzle: make these first.", "MOVES")
    ] = None


@dataclass(frozen=True)
class PuzzleSpec:
    definition: dict[str, Any] = field(default_factory=dict)  # builds the puzzle again
    fingerprint: str | None = None  # equal for two puzzles only if they have the same states
    metric: str | None = None
    decimals: int = 0  # the engine counts costs in this many decimal places


@dataclass(frozen=True)
class JobSpec:
    mode: Mode
    puzzle: PuzzleSpec = field(default_factory=PuzzleSpec)

    max_states: Annotated[
        int | None,
        _whole(
            "Stop at the level that passes N.", "max-states", 1, MAX_NUMBER, changes_answer=False
        ),
    ] = None
    memory: Annotated[
        int | None,
        Option(
            "Stop when the states take more, as in 8G.",
            "SIZE",
            int | str,
            check_size,
            changes_answer=False,
        ),
    ] = None
    time_limit: Annotated[
        float | None,
        Option(
            "Stop after running this long, as in 8h.",
            "TIME",
            float | str,
            check_time,
            changes_answer=False,
        ),
    ] = None
    keep: Annotated[bool, Option("Store each position's distance to the goal.")] = False
    budget: Annotated[
        Decimal | None,
        Option(
            "The most that a solution may cost.",
            "N",
            int | float | str,
            partial(check_decimal, _BUDGET, most=MAX_BUDGET),
        ),
    ] = None
    engine: Annotated[
        str,
        _choice(
            "Threads, or Celery workers. By default the service if there is one, else threads.",
            "engine",
            ("auto", "local", "celery"),
            changes_answer=False,
        ),
    ] = "auto"
    workers: Annotated[
        int | None,
        _whole(
            "Threads or processes to start here; one for each core by default.",
            "workers",
            1,
            MAX_WORKERS,
            changes_answer=False,
        ),
    ] = None
    seen: Annotated[
        str,
        _choice(
            "How Redis holds the seen states.",
            "seen-set encoding",
            ("auto", "set", "packed"),
            changes_answer=False,
        ),
    ] = "auto"
    priority: Annotated[
        int,
        _whole(
            "From -100 to 100. A higher one gets more of the service's workers.",
            "priority",
            -MAX_PRIORITY,
            MAX_PRIORITY,
            changes_answer=False,
        ),
    ] = 0
    # Strategies differ in their levels only. The result cache compares the one that was used.
    strategy: Annotated[
        str,
        _choice(
            "How to search. All give the same solutions, in the same order.",
            "strategy",
            ("auto", *STRATEGIES),
            changes_answer=False,
        ),
    ] = "auto"
    symmetry: Annotated[bool, Option("Store one of each set of symmetric positions.")] = False
    fresh: Annotated[bool, Option("Search even if the answer is stored.", changes_answer=False)] = (
        False
    )
    name: Annotated[
        str | None,
        Option(
            "The job's name, in place of the puzzle's.",
            "TEXT",
            str,
            partial(check_label, "--name: the name"),
            changes_answer=False,
        ),
    ] = None
    tags: Annotated[
        tuple[str, ...],
        Option(
            "For 'jobs --tag'.",
            "TAG",
            list[str] | str,
            check_tags,
            changes_answer=False,
            flag="--tag",
        ),
    ] = ()

    @classmethod
    def checked(cls, mode: Mode, given: Mapping[str, Any]) -> Self:
        """A spec of a user's options. It still lacks its puzzle."""
        spec = cls(mode, **check_options(cls, given))
        if spec.seen == "set" and spec.strategy not in ("auto", "bfs"):
            raise InputError(f"--seen set is only for --strategy bfs, not {spec.strategy}")
        if spec.keep and mode != "explore":
            raise InputError("--keep is for explore; a solve always keeps its solutions")
        if spec.keep and spec.budget is not None:
            raise InputError("--keep needs every position, so it cannot have a --budget")
        return spec

    def with_puzzle(self, puzzle: PuzzleSpec, own_max_cost: int | None) -> Self:
        """The puzzle's own budget holds unless the spec has one, or explores."""
        max_cost = None if self.mode == "explore" else own_max_cost
        if self.budget is not None:  # rounded down to what a solution can cost
            budget = check_decimal(_BUDGET, self.budget, MAX_BUDGET // 10**puzzle.decimals)
            max_cost = int(budget.scaleb(puzzle.decimals))
        rounded = None if max_cost is None else Decimal(in_units(max_cost, puzzle.decimals))
        return replace(self, puzzle=puzzle, budget=rounded)

    @property
    def max_cost(self) -> int | None:
        """The budget, in the whole numbers that the engine counts in."""
        return None if self.budget is None else int(self.budget.scaleb(self.puzzle.decimals))

    @property
    def counts_every_position(self) -> bool:
        return self.mode == "explore" and self.budget is None and not self.symmetry

    def changed_options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            name: getattr(self, name)
            for name, option in options_of(JobSpec).items()
            if getattr(self, name) != option.default
        }

    def cache_key(self) -> str:
        options = options_of(JobSpec)
        deciding = [(name, getattr(self, name)) for name in options if options[name].changes_answer]
        question = self.puzzle.fingerprint, self.mode, deciding
        return hashlib.sha256(repr(question).encode()).hexdigest()[:32]


def mode_of(all: bool, explore: bool, keep: bool = False) -> Mode:
    """Where one call takes every mode, as `submit` does, `keep` implies exploring."""
    if all and explore:
        raise InputError("--all and --explore cannot be used together")
    if all:
        return "all"
    return "explore" if explore or keep else "solve"
