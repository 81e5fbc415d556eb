"""What a user can ask for.

The commands' options, the HTTP schema, the stored job, its JSON, `resume`, the dashboard's forms
and the result cache's key all derive from these fields. So a new option needs only a field here,
and the code that uses it.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import Any, Literal, Self

from plywave.common.checks import MAX_NUMBER, check_decimal, check_label, check_path, check_tags
from plywave.common.costs import MAX_BUDGET, in_units
from plywave.common.errors import InputError
from plywave.common.options import (
    OnForm,
    Value,
    check_options,
    limit,
    limits_of,
    one_of,
    option,
    options_of,
    switch,
    whole,
)
from plywave.common.phrases import Phrase, action, option_named
from plywave.common.units import check_size, check_time, size_in_words, time_in_words
from plywave.common.wish import Wish
from plywave.common.wording import counted

Mode = Literal["solve", "all", "explore", "census", "generate"]
# Each is a module of scheduler/plan/strategies. `auto` asks them in this order.
STRATEGIES = ("bfs", "deep", "bidirectional", "bounded")
TILE_GOALS = ("hole-last", "hole-first", "spiral")
ONLY_EXPLORING = ("keep", "all_starts")
OF_ONE_SEARCH = (*ONLY_EXPLORING, "budget", "symmetry", "strategy", "tables")  # not of a census
MAX_PRIORITY = 100
MAX_WORKERS = 256
_BUDGET = option_named("budget", text="--budget: the budget")


def _as_names(given: object) -> str:
    return ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)


def _as_path_or_lines(given: object) -> str:
    if isinstance(given, list | tuple):
        return "\n".join(map(str, given)) + "\n"
    return check_path(given)


@dataclass(frozen=True)
class Reading:
    """The options for reading a puzzle. A job keeps only the puzzle that results."""

    rules: str | None = option(
        "The puzzles are levels for these rules: a Python file, or a name such as ricochet.",
        Value("FILE", check=check_path),
        form=OnForm(hint="None: the text has its own", is_for_text=True),
    )
    format: str | None = option(
        "Read the file so; by default it is recognised.",
        Value("NAME"),
        form=OnForm(hint="auto", is_for_text=True),
    )
    entry: int | None = option(
        "Only the N-th puzzle of the file.", whole("entry", 1, MAX_NUMBER), form=None
    )
    second: str | None = option(
        "What the second of two boards in a file is.",
        one_of("second", "goal", "puzzle"),
        form=OnForm(
            "Second board",
            "Not said",
            {"goal": "The goal", "puzzle": "Another puzzle"},
            needs_offer=True,
            is_for_text=True,
        ),
    )
    metric: str | None = option(
        "What counts as one move, such as step, slide, move or push.",
        Value("NAME", kind="choice"),
        form=OnForm("One move is", needs_offer=True),
    )
    goal: str | None = option(
        "For tiles.",
        Value("|".join(TILE_GOALS), kind="choice", choices=TILE_GOALS),
        form=OnForm(hint="The puzzle's own", needs_offer=True),
    )
    scramble: str | None = option(
        "For a permutation puzzle: make these first.",
        Value("MOVES"),
        form=OnForm(hint="Moves to make first", needs_offer=True),
    )
    scrambles: str | None = option(
        "For a permutation puzzle: a batch, with a scramble on each line.",
        Value("FILE", check=_as_path_or_lines, kind="lines"),
        form=OnForm("Many scrambles", "One on each line, for a batch", needs_offer=True),
    )
    moves: str | None = option(
        "For a permutation puzzle: solve with only these generators, as in U,R,F.",
        Value("NAMES", check=_as_names),
        form=OnForm("Only these moves", "Such as U,R,F", needs_offer=True),
    )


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
    wish: Wish | None = None  # of a census or a pack, whose puzzle is only an example of its boards

    max_states: int | None = limit(
        "Stop once the positions pass N.",
        whole("max-states", 1, MAX_NUMBER),
        lambda states: counted(states, "state"),
        changes_answer=False,  # the result cache compares it with the states that an answer took
        form=OnForm("Most positions", "Such as 100k"),
    )
    memory: int | None = limit(
        "Stop when the states take more, as in 8G.",
        Value("SIZE", int | str, check_size, "size"),
        size_in_words,
        changes_answer=False,
        form=OnForm("Memory limit", "Such as 8G"),
    )
    time_limit: float | None = limit(
        "Stop after running this long, as in 8h.",
        Value("TIME", float | str, check_time, "time"),
        time_in_words,
        changes_answer=False,
        form=OnForm(hint="Such as 30m"),
    )
    # The dashboard offers these two among the modes.
    keep: bool = switch("Store each position's distance to the goal.", form=None)
    all_starts: bool = switch(
        "Search back from every goal, and store the distances as --keep does.", form=None
    )
    budget: Decimal | None = option(
        "The most that a solution may cost.",
        Value("N", int | float | str, partial(check_decimal, _BUDGET, most=MAX_BUDGET), "decimal"),
        form=OnForm(hint="None, or the file's"),
    )
    engine: str = option(
        "This machine, or Celery workers. By default the service if there is one.",
        one_of("engine", "auto", "local", "celery"),
        default="auto",
        changes_answer=False,
        form=None,
    )
    workers: int | None = option(
        "Threads or processes to start here; one for each core by default.",
        whole("workers", 1, MAX_WORKERS),
        changes_answer=False,
        form=None,
    )
    seen: str = option(
        "How Redis holds the seen states.",
        one_of("seen-set encoding", "auto", "set", "packed"),
        default="auto",
        changes_answer=False,
        form=None,
    )
    priority: int = option(
        "From -100 to 100. A higher one gets more of the service's workers.",
        whole("priority", -MAX_PRIORITY, MAX_PRIORITY),
        default=0,
        changes_answer=False,
        form=OnForm(hint="From -100 to 100"),
    )
    # Strategies differ in their levels only. The result cache compares the one that was used.
    strategy: str = option(
        "How to search. All give the same solutions, in the same order.",
        one_of("strategy", "auto", *STRATEGIES),
        default="auto",
        changes_answer=False,
    )
    tables: int | None = option(
        "The most memory for pattern databases; 2G by default, or a quarter of the machine's.",
        Value("SIZE", int | str, partial(check_size, name="tables"), "size"),
        changes_answer=False,
        form=OnForm("Memory for tables", "Such as 2G"),
    )
    symmetry: bool = switch(
        "Store one of each set of symmetric positions.", form=OnForm("Use symmetry")
    )
    fresh: bool = switch(
        "Search even if the answer is stored.", changes_answer=False, form=OnForm("Search afresh")
    )
    name: str | None = option(
        "The job's name, in place of the puzzle's.",
        Value("TEXT", str, partial(check_label, "--name: the name")),
        changes_answer=False,
        form=OnForm(hint="The puzzle's own"),
    )
    tags: tuple[str, ...] = option(
        Phrase("For ", action("find_by_tag", "'jobs --tag'"), "."),
        Value("TAG", list[str] | str, check_tags),
        default=(),
        changes_answer=False,
        flag="--tag",
        form=OnForm(hint="week-3, hard"),
    )

    @classmethod
    def checked(cls, mode: Mode, given: Mapping[str, Any]) -> Self:
        """A spec of a user's options. It still lacks its puzzle."""
        spec = cls(mode, **check_options(cls, given))
        if spec.seen == "set" and spec.strategy not in ("auto", "bfs"):
            raise InputError(
                Phrase(
                    option_named("seen", "set"),
                    " is only for ",
                    option_named("strategy", "bfs"),
                    f", not {spec.strategy}",
                )
            )
        spec = replace(spec, keep=spec.keep or spec.all_starts)
        keeping = option_named("all_starts" if spec.all_starts else "keep")
        if spec.keep and mode != "explore":
            raise InputError(Phrase(keeping, " is for explore; a solve always keeps its solutions"))
        if spec.keep and spec.budget is not None:
            problem = " needs every position, so it cannot have a "
            raise InputError(Phrase(keeping, problem, option_named("budget")))
        return spec

    def with_puzzle(self, puzzle: PuzzleSpec, own_max_cost: int | None) -> Self:
        """The spec with its puzzle and its final budget.

        The puzzle's own budget holds unless the spec has one, or explores.
        """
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
        """Whether the job's states are exactly the positions that the start leads to."""
        is_whole = self.mode == "explore" and self.budget is None
        return is_whole and not (self.symmetry or self.all_starts)

    def changed_options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            name: getattr(self, name)
            for name, declared in options_of(JobSpec).items()
            if getattr(self, name) != declared.default
        }

    def cache_key(self) -> str:
        options = options_of(JobSpec)
        deciding = [(name, getattr(self, name)) for name in options if options[name].changes_answer]
        question = self.puzzle.fingerprint, self.mode, deciding, self.wish
        return hashlib.sha256(repr(question).encode()).hexdigest()[:32]


LIMITS = limits_of(JobSpec)


def mode_of(
    all: bool, explore: bool, keep: bool = False, census: bool = False, generate: bool = False
) -> Mode:
    """The mode that these switches ask for. `keep` implies exploring, as it does in `submit`."""
    switches: dict[Mode, bool] = {
        "all": all,
        "explore": explore,
        "census": census,
        "generate": generate,
    }
    modes = [mode for mode, is_on in switches.items() if is_on]
    if len(modes) > 1:
        both = option_named(modes[0]), " and ", option_named(modes[1])
        raise InputError(Phrase(*both, " cannot be used together"))
    return modes[0] if modes else "explore" if keep else "solve"
