"""What all questions about one job share: its row, its puzzle and its pages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from plywave.common.costs import Cost, in_units
from plywave.common.errors import InputError
from plywave.db.models import JobRow
from plywave.db.records import Records
from plywave.errors import public_errors
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.puzzle import Puzzle, State
from plywave.services import plugins

if TYPE_CHECKING:
    from plywave.queries.pages import Pages
    from plywave.store.rows import Rows


class Stored:
    """NumPy is imported only when pages are read, which listing jobs does not do."""

    def __init__(self, row: JobRow, records: Records) -> None:
        self.row, self.records = row, records

    @cached_property
    def puzzle(self) -> Puzzle[Any]:
        """A plug-in's has only its figures, until `rules` is asked for."""
        with public_errors():
            return from_definition(self.row.puzzle)

    @cached_property
    def rules(self) -> Puzzle[Any]:
        plugins.load_copy(self.row.puzzle)
        return self.puzzle

    @cached_property
    def pages(self) -> Pages:
        from plywave.queries.pages import Pages

        return Pages(self.records, self.row.id, self.row.pages, self.puzzle.words)

    @cached_property
    def key_of(self) -> Callable[[Rows], Rows]:
        """What the pages hold for real states."""
        if self.row.symmetries == 1:
            return lambda states: states
        from plywave.puzzles.model.symmetry import canon_of

        return canon_of(self.puzzle)

    def keys(self, states: Sequence[State]) -> Sequence[State]:
        if self.row.symmetries == 1 or not states:
            return states
        import numpy as np

        return list(map(tuple, self.key_of(np.array(states, np.uint64)).tolist()))

    def in_units(self, cost: int) -> Cost:
        return in_units(cost, self.row.decimals)

    def require_done(self) -> None:
        if self.row.status != "done":
            raise InputError(f"job {self.row.id} is {self.row.status}, not done")

    def require_solutions(self) -> None:
        if not self.row.solution_count:
            raise InputError(f"job {self.row.id} has no stored solution")
