"""Check anyone's moves."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from os import PathLike
from typing import Any

from plywave.client.connection import connect
from plywave.common.costs import Cost, as_number, in_units
from plywave.common.errors import NoSuchJobError
from plywave.common.job_spec import JobSpec, Reading
from plywave.common.options import check_options
from plywave.db.listing import JobFilter
from plywave.jobs.submission import Source, for_puzzle, load
from plywave.puzzles.model.notes import joined
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.replay import replay
from plywave.queries import hints
from plywave.queries.selection import Moves, written_moves


@dataclass(frozen=True)
class Verdict:
    solved: bool
    problem: str | None  # why not
    cost: Cost  # of the legal moves
    legal_moves: int  # how many came before any illegal one
    illegal_move: str | None
    best_cost: Cost | None  # the cheapest solution's, if one is stored
    excess: Cost | None  # how much dearer these moves are, if they reach a goal
    note: str | None = None  # how the puzzle and the moves were read

    def to_json(self) -> dict[str, Any]:
        return {k: as_number(v) if isinstance(v, Decimal) else v for k, v in vars(self).items()}


def verify(
    puzzle: Source,
    moves: Moves,
    *,
    rules: str | PathLike[str] | None = None,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    metric: str | None = None,
    goal: str | None = None,
    scramble: str | None = None,
    only_moves: str | Sequence[str] | None = None,
    budget: int | float | Decimal | str | None = None,
) -> Verdict:
    """Replay the moves by the puzzle's plain rules. Nothing is searched or stored.

    Moves that cannot be read raise InputError. `only_moves` is the option `moves` of `solve`.
    """
    options = {"format": format, "entry": entry, "second": second, "metric": metric, "goal": goal}
    more = {"scramble": scramble, "moves": only_moves, "rules": rules}
    reading = Reading(**check_options(Reading, options | more))
    return judge(load(puzzle, reading), moves, budget)


def judge(rules: Puzzle[Any], moves: Moves, budget: object) -> Verdict:
    most = for_puzzle(JobSpec.checked("solve", {"budget": budget}), rules).max_cost
    played = replay(rules, written_moves(moves))
    is_at_goal, best = not played.problem and rules.is_goal(played.end), _best_cost(rules)
    spent = sum(move.cost for move in played.path)
    cost, problem = in_units(spent, rules.decimals), played.problem
    if not problem and not is_at_goal:
        legal = "the moves are legal, but do not end at a goal"
        problem = legal if played.played else "no move was given, and the start is no goal"
    elif not problem and most is not None and spent > most:
        problem = (
            f"they reach a goal, but cost more than the budget of {in_units(most, rules.decimals)}"
        )
    excess = cost - best if is_at_goal and best is not None else None
    note = joined(rules.note, played.note) or None
    return Verdict(not problem, problem, cost, played.played, played.illegal, best, excess, note)


def _best_cost(puzzle: Puzzle[Any]) -> Cost | None:
    solved = JobFilter(status=("done",), fingerprint=puzzle.fingerprint(), limit=100)
    for stored in (job.stored for job in connect().matching(solved)):
        if stored.record.cost is not None:
            return stored.in_units(stored.record.cost)
        if stored.record.spec.keep:
            with suppress(NoSuchJobError):
                return hints.hint(stored, None, ()).distance
    return None
