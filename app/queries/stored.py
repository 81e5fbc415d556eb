"""What all questions about one job share: its record, its puzzle and its pages."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from plywave.common.costs import Cost, in_units
from plywave.common.errors import InputError
from plywave.common.job_record import JobRecord
from plywave.db.boards import BoardCount
from plywave.db.results import ResultReader
from plywave.home import plugin_copies
from plywave.puzzles.errors import MissingCodeError, PuzzleError
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.move_notation import notation_of
from plywave.puzzles.model.puzzle import Puzzle

if TYPE_CHECKING:
    from plywave.queries.pages import Pages


class StoredJob:
    def __init__(self, record: JobRecord, results: ResultReader) -> None:
        self.record, self.results = record, results

    @cached_property
    def puzzle(self) -> Puzzle[Any]:
        """The job's puzzle. One in Python may lack its code; `playable` loads that."""
        return from_definition(self.record.spec.puzzle.definition)

    @cached_property
    def playable(self) -> Puzzle[Any]:
        """The puzzle, with its plug-in loaded if it has one."""
        plugin_copies.load_copy(self.record.spec.puzzle.definition)
        return self.puzzle

    @cached_property
    def pages(self) -> Pages:
        from plywave.queries.pages import Pages  # and NumPy, which listing jobs does without

        return Pages(self.results, self.record, self.puzzle)

    @cached_property
    def board_counts(self) -> list[BoardCount]:
        return self.results.board_counts(self.record.id) if self.record.spec.wish else []

    @property
    def lack_of_rules(self) -> str | None:
        """Why the puzzle's code cannot be run, or None. The job's counts can be read anyway."""
        try:
            self.playable.start  # noqa: B018
        except MissingCodeError as error:
            return f"Only the counts can be read: this machine {error.problem}."
        except PuzzleError as error:
            return f"Only the counts can be read: {error}."
        return None

    @property
    def move_separator(self) -> str:
        return notation_of(self.puzzle).separator

    def in_units(self, cost: int) -> Cost:
        return in_units(cost, self.record.spec.puzzle.decimals)

    def require_done(self) -> None:
        if self.record.status != "done":
            raise InputError(f"job {self.record.id} is {self.record.status}, not done")

    def refuse_boards(self) -> None:
        """A census or a pack has no puzzle of its own to ask about."""
        if (job := self.record).spec.wish:
            raise InputError(
                f"job {job.id} stores boards, not solutions; 'plywave hardest {job.id}' and "
                f"'plywave positions {job.id}' print them, for 'plywave solve'"
            )

    def require_solutions(self) -> None:
        self.refuse_boards()
        if not self.record.solution_count:
            raise InputError(f"job {self.record.id} has no stored solution")
