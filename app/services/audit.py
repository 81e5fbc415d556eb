"""What a designer asks of each level: how hard it is, and which of its pieces are spare."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple

from plywave.client.connection import connect
from plywave.common.costs import Cost, as_number
from plywave.common.errors import InputError
from plywave.common.job_record import JobRecord
from plywave.common.job_spec import LIMITS, JobSpec, Reading
from plywave.common.phrases import Phrase, option_named
from plywave.common.units import to_digits
from plywave.common.wording import quote
from plywave.db.jobs import NewJob
from plywave.formats.entries import Entry
from plywave.jobs.job import Job
from plywave.jobs.submission import Source, check_all_options, submission_of
from plywave.puzzles.errors import PuzzleError, placed
from plywave.puzzles.model.marked_boards import MarkedBoard, Piece, check_marks, marked_board_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.run.inline import run_if_small
from plywave.services.batch import solve_many

DEFAULT_STATES = 5_000_000  # a level may be solved at once, and still have endless positions
# Rules in plain Python are fastest in memory, where they are asked once about each position.
_PYTHON_ALLOWANCE = 120.0, 1_000_000  # in seconds and in states
_PASSED_ON = ("engine", "workers", "priority", *LIMITS)  # to the searches that are not stored


@dataclass
class Audit:
    """What is known of one level."""

    source: str
    job: Job | None = None  # that solved it
    error: str | None = None  # why it could not be read, or its pieces not be tried
    dead_ends: float | None = None  # the share of its positions from which no goal can be reached
    spare: list[Piece] = field(default_factory=list, repr=False)
    rows: list[str] = field(default_factory=list, repr=False)  # in which `unused` counts
    unknown: list[str] = field(default_factory=list)  # each thing that no search could tell

    @property
    def cost(self) -> Cost | None:
        return self.job.cost if self.job else None

    @property
    def solution_count(self) -> int | None:
        return self.job.solution_count if self.job else None

    @property
    def unused(self) -> list[dict[str, Any]]:
        """Each piece whose removal leaves the cost as it is, by its first square."""
        return list(map(self.place_of, self.spare))

    def place_of(self, piece: Piece) -> dict[str, Any]:
        """Blank lines above a level do not count as its rows."""
        top = next(number for number, line in enumerate(self.rows) if line)
        row, column = piece.squares[0]
        return {"mark": piece.mark, "row": row - top + 1, "column": column + 1}

    def to_json(self) -> dict[str, Any]:
        job, count = self.job, self.solution_count
        return {
            "source": self.source,
            "id": job and job.id,
            "name": job and job.name,
            "status": job.status if job else "invalid",
            "solved": job and job.solved,
            "cost": as_number(self.cost),
            "solution_count": None if count is None else to_digits(count),
            "dead_ends": self.dead_ends,
            "unused": self.unused,
            "unknown": self.unknown,
            "error": self.error,
        }


def audit(
    levels: Source | Iterable[Source],
    *,
    pieces: str | None = None,
    floor: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> list[Audit]:
    """Solve each level, count its dead ends, and solve it again without each of its pieces.

    `pieces` has the marks to try, and `floor` the one that they leave. The options are those of
    `solve`. Only each level's own solutions are stored.
    """
    marks, (spec, _) = check_marks(pieces, floor), check_all_options("solve", options)
    # Solving is the least of the work, so a level counts as done only after the rest.
    results = solve_many(levels, progress=progress and (lambda _, n: progress(0, n)), **options)
    audits = [Audit(result.source, result.job, result.error) for result in results]
    for number, found in enumerate(audits):
        if progress:
            progress(number, len(audits))
        try:
            _study(found, marks, spec)
        except InputError as error:
            found.error = str(error)
    return audits


def _study(found: Audit, marks: tuple[str | None, str | None], spec: JobSpec) -> None:
    if not (job := found.job):
        return
    if job.status != "done":
        found.unknown.append(f"its cost, since {_trouble(job.record)}")
        return
    puzzle, limits = job.stored.playable, {name: getattr(spec, name) for name in _PASSED_ON}
    board = _board_of(found.source, puzzle, marks)
    found.rows = board.rows if board else []
    _count_dead_ends(found, job, puzzle, JobSpec("explore", keep=True, **limits))
    if board and job.solved:
        _find_spare_pieces(found, job, board, JobSpec("solve", strategy=spec.strategy, **limits))


def _board_of(
    place: str, puzzle: Puzzle[Any], marks: tuple[str | None, str | None]
) -> MarkedBoard | None:
    try:
        board = marked_board_of(puzzle, *marks)
    except PuzzleError as error:
        raise PuzzleError.at(place, str(error)) from None
    if not board and any(marks):
        raise PuzzleError.at(place, f"a {puzzle.kind} puzzle has no pieces to take away")
    # A wrong floor would make every piece seem needed.
    lacks_floor = board and board.floor not in board.text and board.pieces()
    if board and lacks_floor and not any(board.less_each_piece()):
        problem = f"the rules reject {quote(board.floor)} in place of any piece; give the floor's "
        raise InputError(placed(place, Phrase(problem, "mark with ", option_named("floor"))))
    return board


def _count_dead_ends(found: Audit, job: Job, puzzle: Puzzle[Any], spec: JobSpec) -> None:
    if job.solved and puzzle.reversible:
        found.dead_ends = 0.0
    elif not job.solved and job.budget is None:
        found.dead_ends = 1.0
    else:
        explored = _search(puzzle, replace(spec, max_states=spec.max_states or DEFAULT_STATES))
        record = explored.record
        if record.status == "done":
            found.dead_ends = (record.states - explored.solvable) / record.states
        else:
            found.unknown.append(f"its dead ends, since {_trouble(record)}")


def _find_spare_pieces(found: Audit, job: Job, board: MarkedBoard, spec: JobSpec) -> None:
    # The budget ends a search that the piece's removal has made endless, or merely longer.
    spec = replace(spec, budget=Decimal(job.cost or 0))
    for piece, less in board.less_each_piece():
        with suppress(InputError):  # the rules fail without the piece, so they need it
            record = _search(less, spec).record
            if record.status != "done":
                place = "{mark!r} at row {row}, column {column}".format(**found.place_of(piece))
                found.unknown.append(f"whether {place} is unused, since {_trouble(record)}")
            elif record.cost == job.record.cost:
                found.spare.append(piece)


class _Searched(NamedTuple):
    record: JobRecord
    solvable: int  # how many of its positions can reach a goal, if it keeps distances


def _search(puzzle: Puzzle[Any], spec: JobSpec) -> _Searched:
    """A small search is never stored. A larger one is a job like any other until it ends."""
    spec, puzzle = submission_of(Entry(puzzle.name, lambda: puzzle), spec, Reading())
    small = NewJob(JobRecord.queued(spec, "audit"))
    if run_if_small(small, spec, puzzle, *(_PYTHON_ALLOWANCE if puzzle.effort > 1 else ())):
        return _Searched(small.record, sum(small.distances.values()))
    job = (client := connect()).search(spec, None)
    distances = job.stats().distances if spec.keep else []
    client.delete(job.id)
    return _Searched(job.record, sum(level.states for level in distances))


def _trouble(record: JobRecord) -> str:
    return f"the search ended as {record.status}: {record.message}"
