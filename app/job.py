"""A stored job and its solutions."""

import random
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import accumulate, count
from typing import Any, NamedTuple

from plywave import plugins
from plywave.db.database import Database
from plywave.db.leadership import current_leader
from plywave.db.models import ACTIVE, JobRow, to_digits
from plywave.errors import MAX_NUMBER, InputError, check_whole, public_errors
from plywave.puzzles.costs import Cost, as_number, in_units
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import from_definition
from plywave.puzzles.protocol import Puzzle
from plywave.scheduler.progress import Progress
from plywave.solutions import Solution, Walker
from plywave.store.errors import LostDataError

NO_SCHEDULER = (
    "no scheduler is running; start the service with 'plywave up', "
    "or with 'plywave scheduler' and 'plywave worker'"
)


class Level(NamedTuple):
    cost: Cost
    states: int


class Job:
    """A job as it was when fetched. It needs only the database: no Redis and no worker."""

    def __init__(self, row: JobRow, database: Database, has_scheduler: bool = True) -> None:
        self._row, self._database = row, database
        self.id: int = row.id
        self.name: str = row.name
        self.kind: str = row.kind
        self.mode: str = row.mode
        self.metric: str | None = row.metric
        self.budget: Cost | None = row.budget and self._in_units(row.budget)
        self.engine: str = row.engine
        self.seen: str = row.seen
        self.status: str = row.status
        self.message: str | None = row.message
        self.solved: bool | None = row.solved
        self.cost: Cost | None = row.cost and self._in_units(row.cost)
        self.goal_positions: int | None = row.goal_positions
        self.solution_count: int | None = row.solution_count
        self.states: int = row.states
        self.created_at: datetime = row.created_at
        self.finished_at: datetime | None = row.finished_at
        self.service: bool = row.service
        self.priority: int = row.priority
        self.max_states: int | None = row.max_states
        self.memory_limit: int | None = row.memory_limit
        self.time_limit: float | None = row.time_limit
        self.seconds: float = row.seconds
        self.progress: Progress | None = Progress.from_json(row.progress) if row.progress else None
        if row.service and row.status in ACTIVE and not has_scheduler:
            self.message, self.progress = NO_SCHEDULER, None

    def __repr__(self) -> str:
        return f"<Job {self.id} {self.name!r}: {self.status}, cost {self.cost}>"

    @property
    def note(self) -> str | None:
        """What a reader of the result should know, such as which goal was used."""
        return self._puzzle.note

    @cached_property
    def levels(self) -> list[Level]:
        """The number of states first reached at each cost."""
        with public_errors():
            sizes = self._database.levels(self.id)
        # A running job may have added levels since `states` was read.
        totals = accumulate(sizes.values())
        return [
            Level(self._in_units(cost), states)
            for (cost, states), n in zip(sizes.items(), totals, strict=True)
            if n <= self.states
        ]

    def solutions(self, offset: int = 0, limit: int | None = None) -> Iterator[Solution]:
        """Lazily, in rank order: cheapest first."""
        offset = check_whole("offset", offset, 0)
        return self._walk(offset, _ranks(offset, limit))

    def solution(self, rank: int = 0) -> Solution:
        rank = check_whole("rank", rank, 0)
        if not self.solution_count:
            raise InputError(f"job {self.id} has no stored solution")
        if rank >= self.solution_count:
            last = to_digits(self.solution_count - 1)
            raise InputError(f"that rank is too high: job {self.id} has ranks 0 to {last}")
        return next(self._walk(rank, [rank]))

    def random_solutions(self, limit: int = 1, seed: int | None = None) -> Iterator[Solution]:
        """Different solutions, drawn uniformly."""
        limit = check_whole("limit", limit, 0)
        return map(self.solution, _sample(self.solution_count or 0, limit, random.Random(seed)))

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        plain = ["id", "name", "kind", "mode", "metric", "engine", "seen", "status"]
        plain += ["message", "solved", "note", "goal_positions", "service", "priority"]
        plain += ["max_states", "memory_limit", "time_limit", "seconds"]
        total = self.solution_count
        return {
            **{field: getattr(self, field) for field in plain},
            "budget": self.budget and as_number(self.budget),
            "cost": self.cost and as_number(self.cost),
            "solution_count": None if total is None else to_digits(total),
            "states": self.states,
            "created_at": self.created_at.isoformat(),
            "finished_at": self.finished_at and self.finished_at.isoformat(),
            "progress": self.progress and self.progress.to_json(),
            "levels": [{"cost": as_number(cost), "states": n} for cost, n in self.levels],
            "solution": self.solution().to_json() if self.solved and self._has_rules() else None,
        }

    def _in_units(self, cost: int) -> Cost:
        return in_units(cost, self._row.decimals)

    def _has_rules(self) -> bool:
        """Without a plug-in's code, a job still has its figures."""
        try:
            plugins.load_copy(self._row.puzzle)
            self._puzzle.start  # noqa: B018
        except PuzzleError:
            return False
        return True

    @cached_property
    def _puzzle(self) -> Puzzle[Any]:
        with public_errors():
            return from_definition(self._row.puzzle)

    @cached_property
    def _walker(self) -> Walker:
        from plywave.graph import StoredGraph  # needs NumPy, which listing jobs does not

        plugins.load_copy(self._row.puzzle)
        counts = self._database.solution_counts(self.id)
        if sum(counts.values()) != self.solution_count:
            raise LostDataError("the stored solutions are damaged: their counts do not add up")
        graph = StoredGraph(self._database, self.id, self._puzzle.words)
        return Walker(self._puzzle, counts, graph.ways)

    def _walk(self, offset: int, ranks: Iterable[int]) -> Iterator[Solution]:
        with public_errors():
            paths = self._walker.paths(offset) if self.solved else ()
            for rank, path in zip(ranks, paths, strict=False):
                cost = self._in_units(sum(move.cost for move in path))
                yield Solution(rank, cost, [move.name for move in path], path)


def fetch(database: Database, job_id: int) -> Job:
    row = database.job(check_whole("a job id", job_id, 0, MAX_NUMBER))
    if row is None:
        raise InputError(f"there is no job {job_id}; 'plywave jobs' lists them")
    return from_rows(database, [row])[0]


def from_rows(database: Database, rows: Sequence[JobRow]) -> list[Job]:
    waiting = any(row.service and row.status in ACTIVE for row in rows)
    has_scheduler = not waiting or current_leader(database) is not None
    return [Job(row, database, has_scheduler) for row in rows]


def _ranks(offset: int, limit: int | None) -> Iterable[int]:
    return (
        count(offset) if limit is None else range(offset, offset + check_whole("limit", limit, 0))
    )


def _sample(total: int, limit: int, generator: random.Random) -> Iterator[int]:
    """The start of a Fisher-Yates shuffle of range(total), which may be too long to list."""
    moved: dict[int, int] = {}
    for place in range(min(limit, total)):
        pick = generator.randrange(place, total)
        yield moved.get(pick, pick)
        moved[pick] = moved.pop(place, place)
