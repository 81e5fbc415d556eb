"""A stored job and its solutions."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from html import escape
from itertools import accumulate, count
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from plywave.common.checks import check_choice, check_whole
from plywave.common.costs import Cost, as_number
from plywave.common.errors import InputError, PlywaveError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import JobSpec
from plywave.common.options import options_of
from plywave.common.phrases import Phrase, option_named
from plywave.common.progress import Progress
from plywave.common.units import to_digits
from plywave.db.results import ResultReader
from plywave.home import files
from plywave.puzzles.model.notes import note_of_solve
from plywave.queries import dot, hints
from plywave.queries.boards import Boards, Census, census_counts
from plywave.queries.hints import Hint, Position
from plywave.queries.selection import ByPrefix, Moves, Selection
from plywave.queries.solutions import MAX_FRAMES, Board, Solution
from plywave.queries.stats import Level, Stats, level_json, level_of, stats
from plywave.queries.stored import StoredJob
from plywave.queries.walker import Walker
from plywave.queries.waypoints import Waypoint, waypoints
from plywave.store.errors import LostDataError

if TYPE_CHECKING:
    from plywave.queries.positions import Positions

Item = TypeVar("Item")

_SLOW_WALK_SECONDS = 0.05


class Job:
    """A job as it was when fetched. It needs only the database: no Redis and no worker."""

    def __init__(self, record: JobRecord, results: ResultReader) -> None:
        self.record, self.stored, spec = record, StoredJob(record, results), record.spec
        self.id: int = record.id
        self.name: str = record.name
        self.kind: str = record.kind
        self.mode: str = spec.mode
        self.metric: str | None = spec.puzzle.metric
        self.budget: Cost | None = spec.max_cost and self.stored.in_units(spec.max_cost)
        self.engine: str = spec.engine
        self.priority: int = spec.priority
        self.max_states: int | None = spec.max_states
        self.memory_limit: int | None = spec.memory
        self.time_limit: float | None = spec.time_limit
        self.tags: list[str] = list(spec.tags)
        self.keep: bool = spec.keep
        self.all_starts: bool = spec.all_starts
        self.service: bool = record.service
        self.status: str = record.status
        self.message: str | None = record.message
        self.progress: Progress | None = record.progress
        self.seconds: float = record.seconds
        self.created_at: datetime = record.created_at
        self.finished_at: datetime | None = record.finished_at
        self.seen: str = record.seen
        self.strategy: str = record.strategy
        self.symmetries: int = record.symmetries
        self.reason: str | None = record.reason or None
        self.answered_from: int | None = record.source_id
        self.solved: bool | None = record.solved
        self.cost: Cost | None = record.cost and self.stored.in_units(record.cost)
        self.goal_positions: int | None = record.goal_positions
        self.solution_count: int | None = record.solution_count
        self.states: int = record.states

    def __repr__(self) -> str:
        is_a_solve = self.mode in ("solve", "all")
        result = f"cost {self.cost}" if is_a_solve else f"{self.states:,} positions"
        return f"<Job {self.id} {self.name!r}: {self.status}, {result}>"

    @property
    def options(self) -> dict[str, Any]:
        """Every option as it was asked for, by its name in `solve`."""
        return {name: getattr(self.record.spec, name) for name in options_of(JobSpec)}

    @property
    def note(self) -> str | None:
        """What a reader of the result should know, such as which goal was used."""
        if lack := self.stored.lack_of_rules:
            return lack
        if self.record.spec.wish:
            return None
        puzzle = self.stored.puzzle
        return puzzle.note if self.mode == "explore" else note_of_solve(puzzle)

    @property
    def farthest(self) -> Cost | None:
        """The cost of a finished exploration's last level, or of a census's hardest board."""
        if self.status == "done" and (census := self.census):
            return len(census.hardest) - 1
        is_explored = (self.mode, self.status) == ("explore", "done") and self.levels
        return self.levels[-1].cost if is_explored else None

    @property
    def census(self) -> Census | None:
        """What a census has counted so far. None for any other job."""
        return census_counts(self.stored) if self.mode == "census" else None

    @property
    def boards(self) -> int | None:
        """How many boards a census or a pack has stored so far. None for any other job."""
        is_of_boards = self.record.spec.wish is not None
        return sum(one.boards for one in self.stored.board_counts) if is_of_boards else None

    @property
    def falls_short(self) -> bool:
        """Whether it is a pack with fewer boards than were wanted."""
        wish = self.record.spec.wish
        return bool(wish and wish.count and self.boards != wish.count)

    @cached_property
    def levels(self) -> list[Level]:
        """The number of states first reached at each cost."""
        stored = self.stored.results.levels(self.id)
        # A running job may have added levels since `states` was read.
        totals = accumulate(one.states for one in stored)
        return [
            level_of(self.stored, one)
            for one, total in zip(stored, totals, strict=True)
            if total <= self.states
        ]

    @property
    def start(self) -> Board:
        return Board(self.stored.playable, self.stored.playable.start)

    def solutions(
        self,
        offset: int = 0,
        limit: int | None = None,
        *,
        prefix: Moves = (),
        reduced: bool = False,
    ) -> Iterator[Solution]:
        """The solutions, lazily and cheapest first. With a `prefix`, only those that begin so.

        With `reduced`, only those of a permutation puzzle that cubers would list.
        """
        offset = check_whole("offset", offset, 0)
        return self._lazily(
            self._select(prefix, reduced).solutions(offset) if self.solved else iter(()), limit
        )

    def solution(self, rank: int = 0) -> Solution:
        rank = check_whole("rank", rank, 0)
        self.stored.require_solutions()
        if rank >= (total := self.solution_count or 0):
            last = to_digits(total - 1)
            raise InputError(f"that rank is too high: job {self.id} has ranks 0 to {last}")
        return next(self.solutions(rank))

    def random_solutions(
        self, limit: int = 1, seed: int | None = None, *, prefix: Moves = (), reduced: bool = False
    ) -> Iterator[Solution]:
        """Different solutions, drawn uniformly."""
        limit = check_whole("limit", limit, 0)
        return self._lazily(
            self._select(prefix, reduced).sample(limit, seed) if self.solved else iter(())
        )

    def count_solutions(self, prefix: Moves = (), *, reduced: bool = False) -> int:
        """How many solutions begin with these moves."""
        if self.solved is None:
            self.stored.require_solutions()
        return self._select(prefix, reduced).count if self.solved else 0

    def solutions_by_goal(self) -> Iterator[Solution]:
        """A cheapest solution for each goal position."""
        from plywave.queries import goals

        return self._lazily(goals.one_for_each(self._walker) if self.solved else iter(()))

    def must_pass(self) -> list[Waypoint]:
        """The positions that are on every solution, each with any move that all make there."""
        return list(self._lazily(waypoints(self._walker)))

    def hint(self, position: Position = None, *, after: Moves = ()) -> Hint:
        """The best moves from a position or the start, `after` some moves. It needs `keep`."""
        with self._reading():
            return hints.hint(self.stored, position, after)

    def hardest(self, limit: int | None = None) -> Iterator[Board]:
        """The stored positions farthest from the goal. The job must keep distances, or boards."""
        if self.record.spec.wish:
            costs = [one.cost for one in self.stored.board_counts if one.boards]
            return self.positions(max(costs, default=0), limit=limit)
        with self._reading():
            return self._lazily(hints.hardest(self.stored), limit)

    def positions(
        self,
        distance: Cost | float | str | None = None,
        *,
        unique: bool = False,
        random: bool = False,
        seed: int | None = None,
        limit: int | None = None,
    ) -> Iterator[Board]:
        """Stored positions, in a stable order or drawn uniformly; or a census's or pack's boards.

        With `unique`, only those with exactly one cheapest solution. A `seed` implies `random`.
        """
        limit = limit if limit is None else check_whole("limit", limit, 0)
        with self._reading():
            wanted = self._positions(distance, unique)
        is_drawn = random or seed is not None
        return self._lazily(wanted.drawn(limit, seed) if is_drawn else wanted.in_order(), limit)

    def count_positions(
        self, distance: Cost | float | str | None = None, *, unique: bool = False
    ) -> int:
        """How many positions `positions` gives for these arguments."""
        with self._reading():
            return self._positions(distance, unique).count()

    def _positions(self, distance: object, unique: bool) -> "Boards | Positions":
        if self.mode == "census":  # a part of one would mislead
            self.stored.require_done()
        if self.record.spec.wish:
            return Boards(self.stored, distance, unique)
        from plywave.queries.positions import Positions

        return Positions(self.stored, distance, unique)

    def edges(self) -> Iterator[tuple[Board, str, Board, Cost]]:
        """Every move, as (position, move, next position, cost). The job must keep distances."""
        from plywave.queries import edges

        hints.require_table(self.stored)
        self.start  # noqa: B018 - it raises now if the code is gone
        return self._lazily(edges.edges(self.stored))

    def stats(self) -> Stats:
        with self._reading():
            return stats(self.stored, self.levels)

    def to_dot(self, max_positions: int = 10_000) -> str:
        """The solution graph, for Graphviz."""
        with self._reading():
            return dot.render(self._walker, check_whole("the limit", max_positions, 1))

    def plot(self, file: files.FileName) -> None:
        """Draw the levels, as SVG, PNG or PDF by the file's name."""
        files.write(file, self._plot(Path(file).suffix[1:]), "a chart")

    def share(self, file: files.FileName, rank: int = 0) -> None:
        """Write `to_html` to a file."""
        files.write(file, self.to_html(rank).encode(), "a page")

    def to_html(self, rank: int = 0) -> str:
        """A page for someone who has no plywave: the result, the chart, and a solution's replay."""
        from plywave.drawing import job_page
        from plywave.jobs.shared_page import (
            exhibit_of,
            exhibit_of_the_hardest,
            figures_of,
            rules_of,
        )

        self.stored.require_done()
        has_replay = self.solved and not self.stored.lack_of_rules
        exhibit = exhibit_of(self.stored, self.solution(rank) if has_replay or rank else None)
        if exhibit and self.record.spec.wish:
            exhibit = exhibit_of_the_hardest(next(self.hardest(1), None))
        with self._reading():
            figures = figures_of(self.stored, self.levels)
        rules, chart = rules_of(self.stored), self._plot("svg")
        about = "New positions in each level" if self.boards is None else "Boards by their cost"
        return job_page.render(self.name, figures, self.note or "", exhibit, rules, chart, about)

    def export(self, file: files.FileName) -> None:
        """Write a finished job, whole, for `import_job`."""
        self.stored.require_done()
        with files.writing(file, "an export") as opened:
            self.export_to(opened)

    def export_to(self, file: IO[bytes]) -> None:
        from plywave.jobs import export_file

        self.check_graph()
        with self._reading():
            export_file.write(self.stored, file)

    def to_json(self) -> dict[str, Any]:
        """The job as `--json` prints it."""
        return self.brief_json() | {
            "note": self.note,
            "farthest": as_number(self.farthest),
            "census": self.census and self.census.to_json(),
            "boards": self.boards,
            "levels": list(map(level_json, self.levels)),
            "solution": self._first_solution()
            if self.solved and not self.stored.lack_of_rules
            else None,
        }

    def _first_solution(self) -> dict[str, Any]:
        """The solution of rank 0. Every status shows it, so a long walk is made only once."""
        results = self.stored.results
        if kept := results.first_solution(self.id):
            return kept
        began = time.monotonic()
        solution = self.solution().to_json()
        if time.monotonic() > began + _SLOW_WALK_SECONDS:
            results.keep_first_solution(self.id, solution)
        return solution

    def brief_json(self) -> dict[str, Any]:
        """The part of the job's JSON that needs only its record."""
        plain = ["id", "name", "kind", "mode", "metric", "engine", "seen", "status"]
        plain += ["message", "solved", "goal_positions", "service", "priority"]
        plain += ["max_states", "memory_limit", "time_limit", "seconds", "tags", "keep"]
        plain += ["strategy", "symmetries", "reason", "answered_from", "all_starts"]
        total = self.solution_count
        return {
            **{field: getattr(self, field) for field in plain},
            "budget": as_number(self.budget),
            "cost": as_number(self.cost),
            "solution_count": None if total is None else to_digits(total),
            "states": self.states,
            "created_at": self.created_at.isoformat(),
            "finished_at": self.finished_at and self.finished_at.isoformat(),
            "progress": self.progress and self.progress.to_json(),
            "stopped_by": self.record.stopped_by,
            "options": {name: _as_json(value) for name, value in self.options.items()},
            "wish": self.record.spec.wish and asdict(self.record.spec.wish),
        }

    def _repr_html_(self) -> str:
        total = self.solution_count and f"{Decimal(self.solution_count):,f}"
        figures = {"status": self.status, "cost": self.cost, "solutions": total}
        figures |= {"goal positions": self.goal_positions, "positions": f"{self.states:,}"}
        if first_partial := next((level for level in self.levels if level.partial), None):
            figures["levels"] = f"partial from cost {first_partial.cost}"
        rows = "".join(
            f"<tr><th>{k}</th><td>{v}</td></tr>" for k, v in figures.items() if v is not None
        )
        picture = self.start.to_svg() if not self.stored.lack_of_rules else ""
        if picture and self.solved and len((first := self.solution()).moves) < MAX_FRAMES:
            picture = first.to_svg()
        return (
            f'<div style="display:flex;gap:2em;align-items:start">{picture}'
            f"<table><caption>Job {self.id}: {escape(self.name)}</caption>{rows}</table>"
            f"{escape(self.stored.lack_of_rules or '')}</div>"
        )

    def _plot(self, format: str) -> bytes:
        from plywave.drawing import chart

        figures = self.stats()
        whole = [level for level in figures.levels if not level.partial]
        series = [] if self.all_starts else [("from the start", whole)]
        if partial := [level for level in figures.levels if level.partial]:
            series.append(("partial counts", partial))
        if figures.distances or self.all_starts:
            series.append(("to the goal", figures.distances or figures.levels))
        format = check_choice("kind of picture", format, chart.FORMATS)
        counted = "Positions" if self.symmetries == 1 else "Classes of symmetric positions"
        if self.record.spec.wish:
            counts = self.stored.board_counts
            boards = [Level(one.cost, one.components or one.boards) for one in counts]
            series, counted = [("to the goal", boards)], "Boards"
        return chart.render(self.name, self.stored.puzzle.unit, series, format, counted)

    def check_graph(self) -> None:
        """Walk to the last solution, and raise if the stored graph is damaged.

        Checksums miss a page that is filed wrongly, but a walk passes every layer.
        """
        if self.solved and not self.stored.lack_of_rules:
            self.solution((self.solution_count or 1) - 1)
        if self.boards and not self.stored.lack_of_rules:
            next(self.hardest(1))

    @cached_property
    def _walker(self) -> Walker:
        self.stored.require_solutions()
        with self._reading():
            return Walker(self.stored)

    @cached_property
    def _reduced(self) -> Callable[[Moves], Selection]:
        from plywave.queries import reduced

        return reduced.ReducedGraph(self._walker).select

    def _select(self, prefix: Moves, reduced: bool) -> Selection:
        with self._reading():
            return self._reduced(prefix) if reduced else ByPrefix(self._walker, prefix)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Name this job in an error about damaged data, and say what to do."""
        try:
            yield
        except LostDataError as error:
            advice: str = Phrase(
                "search again with ", option_named("fresh"), ", and delete this job"
            )
            if not self.stored.puzzle.is_self_contained:
                advice = "the likelier cause is a change to something that the puzzle's code uses"
            raise PlywaveError(Phrase(f"job {self.id}: {error}; ", advice)) from error

    def _lazily(self, items: Iterator[Item], limit: int | None = None) -> Iterator[Item]:
        """The first `limit` items, with damaged data reported as by `_reading`.

        The limit may be too large for islice.
        """
        places = count() if limit is None else range(check_whole("limit", limit, 0))

        def guarded() -> Iterator[Item]:
            with self._reading():
                yield from (item for _, item in zip(places, items, strict=False))

        return guarded()


def _as_json(option: Any) -> Any:
    if isinstance(option, Decimal):
        return as_number(option)
    return list(option) if isinstance(option, tuple) else option
