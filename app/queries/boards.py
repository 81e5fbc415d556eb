"""The counts and the boards of a census or a pack."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from plywave.common.checks import check_decimal
from plywave.common.costs import MAX_BUDGET
from plywave.common.shuffling import shuffled
from plywave.db.results import StoredBoard
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import designer_for
from plywave.puzzles.model.designs import Designer
from plywave.puzzles.model.levels import is_a_level
from plywave.puzzles.model.puzzle import Puzzle
from plywave.queries.solutions import Board
from plywave.queries.stored import StoredJob
from plywave.store.errors import LostDataError

BOARDS_A_READ = 5000
_FIRST_READ = 16  # most questions want only a few


@dataclass(frozen=True)
class Census:
    """What a census has counted."""

    piece_sets: int
    positions: int
    components: int  # groups of positions that lead to each other
    solvable: int  # those of them with a goal
    hardest: list[int]  # by distance: the components whose farthest position is that far from one

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def census_counts(stored: StoredJob) -> Census:
    job, counts = stored.record, {one.cost: one.components or 0 for one in stored.board_counts}
    hardest = [counts.get(cost, 0) for cost in range(max(counts, default=-1) + 1)]
    return Census(job.piece_sets or 0, job.states, job.components or 0, sum(hardest), hardest)


class Boards:
    """A job's stored boards, perhaps only those of one cost, or with one shortest solution.

    A pack has them in its own order, and a census the hardest first.
    """

    def __init__(self, stored: StoredJob, distance: object = None, unique: bool = False) -> None:
        wish = stored.record.spec.wish
        assert wish
        self._stored, self._wish, self._must_solve = stored, wish, unique and not wish.unique
        self._cost = (
            None if distance is None else check_decimal("the distance", distance, MAX_BUDGET)
        )

    def count(self) -> int:
        return sum(1 for _ in self.in_order()) if self._must_solve else sum(self._counts.values())

    def in_order(self) -> Iterator[Board]:
        return self._boards(self.rows())

    def of_the_pack(self, places: range) -> Iterator[Board]:
        return self._boards(self._read(None, places))

    def rows(self) -> Iterator[StoredBoard]:
        if self._stored.record.spec.mode == "generate" and self._cost is None:
            return self._read(None, range(sum(self._counts.values())))
        return (row for cost, n in self._counts.items() for row in self._read(cost, range(n)))

    def drawn(self, limit: int | None, seed: int | None) -> Iterator[Board]:
        """Each is drawn only when it is asked for, so the `limit` makes no difference."""
        costs, firsts = list(self._counts), list(accumulate(self._counts.values(), initial=0))

        def row_at(place: int) -> StoredBoard:
            at = bisect_right(firsts, place) - 1
            return next(self._read(costs[at], range(place - firsts[at], place - firsts[at] + 1)))

        return self._boards(map(row_at, shuffled(firsts[-1], seed)))

    @cached_property
    def _counts(self) -> dict[int, int]:
        counts = reversed(self._stored.board_counts)
        return {one.cost: one.boards for one in counts if self._cost in (None, one.cost)}

    @cached_property
    def _designer(self) -> Designer:
        return designer_for(self._wish, self._stored.playable)

    def _read(self, cost: int | None, numbers: range) -> Iterator[StoredBoard]:
        size = _FIRST_READ
        while some := numbers[:size]:
            rows = self._stored.results.boards(self._stored.record.id, cost, some)
            if len(rows) != len(some):
                raise LostDataError("the stored boards are damaged: some are missing")
            yield from rows
            numbers, size = numbers[size:], min(4 * size, BOARDS_A_READ)

    def _boards(self, rows: Iterator[StoredBoard]) -> Iterator[Board]:
        for row in rows:
            designer = self._designer
            try:
                puzzle = designer.read(row.text)
            except PuzzleError as error:
                raise LostDataError(f"the stored boards are damaged: {error}") from None
            if self._must_solve and not _has_one_solution(puzzle):
                continue
            if is_a_level(puzzle):
                yield _NewLevel(puzzle, row.text, self._wish.suffix or "txt", row.cost)
            else:
                yield Board(puzzle, puzzle.start, row.cost)


class _NewLevel(Board):
    """A board whose file is a level for a rules file."""

    def __init__(self, puzzle: Puzzle[Any], text: str, suffix: str, cost: int) -> None:
        super().__init__(puzzle, puzzle.start, cost)
        self._text, self._suffix = text.rstrip("\n") + "\n", suffix

    @property
    def rows(self) -> list[str]:
        return self._text.splitlines()

    @property
    def file_suffix(self) -> str:
        return self._suffix

    def as_file(self, heading: str = "") -> str:
        return self._text


def _has_one_solution(puzzle: Puzzle[Any]) -> bool:
    from plywave.worker.tasks.designs import has_one_solution  # and NumPy

    return has_one_solution(puzzle)
