"""What all questions about one job share: its row, its puzzle and its pages."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from plywave.common.costs import Cost, in_units
from plywave.common.errors import InputError
from plywave.db.models import JobRow
from plywave.db.results import ResultReader
from plywave.home import plugin_copies
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.puzzle import Puzzle

if TYPE_CHECKING:
    from plywave.queries.pages import Pages


class StoredJob:
    def __init__(self, row: JobRow, results: ResultReader) -> None:
        self.row, self.results = row, results

    @cached_property
    def puzzle(self) -> Puzzle[Any]:
        """The puzzle. If it is a plug-in, it may have only its figures."""
        return from_definition(self.row.puzzle)

    @cached_property
    def playable(self) -> Puzzle[Any]:
        """The puzzle, with its code loaded if it is a plug-in."""
        plugin_copies.load_copy(self.row.puzzle)
        return self.puzzle

    @cached_property
    def pages(self) -> Pages:
        from plywave.queries.pages import Pages  # and NumPy, which listing jobs does without

        return Pages(self.results, self.row, self.puzzle)

    @property
    def has_all_starts(self) -> bool:
        """Whether it holds every position that can reach a goal, and no other."""
        return bool((self.row.options or {}).get("all_starts"))

    def in_units(self, cost: int) -> Cost:
        return in_units(cost, self.row.decimals)

    def require_done(self) -> None:
        if self.row.status != "done":
            raise InputError(f"job {self.row.id} is {self.row.status}, not done")

    def require_solutions(self) -> None:
        if not self.row.solution_count:
            raise InputError(f"job {self.row.id} has no stored solution")
