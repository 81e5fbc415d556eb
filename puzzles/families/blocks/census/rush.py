"""The census of Rush Hour. A part is one filling of all the rows, with any of the columns."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.linalg import matrix_power

from plywave.puzzles.families.blocks.census.lines import Fillings, fillings_of, placings, walls_in
from plywave.puzzles.families.blocks.census.rush_kernel import take_rows
from plywave.puzzles.families.blocks.census.workspace import Workspace, squares_of
from plywave.puzzles.model.census import BoardFilter, Census, Findings

_MOST_BITS = 64  # see `Tables`


class RushCensus(Census):
    has_walls = True
    most_positions = 10**13

    @cached_property
    def positions(self) -> int:
        roughly = _count(self.width, self.height, self.walls, allows_full_columns=True)
        is_near = roughly < 2 * self.most_positions and self._fits_the_kernel
        return _count(self.width, self.height, self.walls, False) if is_near else roughly

    @property
    def is_too_large(self) -> bool:
        return super().is_too_large or not self._fits_the_kernel

    @property
    def parts(self) -> int:
        return self._ways[0][self.walls]

    def take(self, parts: Iterable[int], wanted: BoardFilter) -> Findings:
        width, height, (_, _, columns, lines) = self.width, self.height, self._fillings
        has_mirror = height % 2 == 1  # which leaves the red car's row in place
        workspace = Workspace(wanted, squares_of(width, height, 8, (has_mirror, False)), True)
        places, scratch = np.diff(lines.first).tolist(), self._scratch()
        for rows in map(self._rows_of, parts):
            if not has_mirror or rows <= rows[::-1]:
                fillings = np.array(rows + [columns[0]] * width)
                if (patterns := prod(places[row] for row in rows)) > len(scratch[4]):
                    scratch = self._scratch(2 * patterns)
                tables = width, columns[0], columns[-1], *lines, fillings, *scratch
                workspace.run(take_rows, *tables, has_twin=has_mirror and rows != rows[::-1])
        return workspace.findings()

    def _scratch(self, patterns: int = 0) -> list[Any]:
        """The fields of `Tables` that follow its fillings."""
        width, lines = self.width, self.width + self.height
        return [
            np.empty((2, lines), np.uint32),
            np.empty(lines, np.uint8),
            np.empty((2, _MOST_BITS), np.uint8),
            np.empty(self.height, np.int64),
            np.empty((patterns, 2), np.int64),
            np.empty((patterns, width * self._most_places(self._fillings.columns)), np.uint32),
            np.empty((width + 1, patterns), np.uint32),
            np.empty(patterns, np.int64),
            np.empty(width + 1, np.int64),
            np.empty(width, np.uint8),
        ]

    @property
    def _fillings(self) -> Fillings:
        return fillings_of(self.width, self.height, self.walls, self.metric == "slide")

    def _most_places(self, fillings: Iterable[int]) -> int:
        first = self._fillings.lines.first
        return max(int(first[one + 1] - first[one]) for one in fillings)

    @property
    def _fits_the_kernel(self) -> bool:
        rows, columns = map(self._most_places, (self._fillings.rows[0], self._fillings.columns))
        row_bits = rows * (self.height - 1) + self.width - 1
        return max(row_bits, columns * self.width) <= _MOST_BITS

    def _options(self, row: int) -> list[list[int]]:
        return self._fillings.red if row == (self.height - 1) // 2 else self._fillings.rows

    @cached_property
    def _ways(self) -> list[list[int]]:
        """In how many ways the rows from each one on can be filled, by the most walls in them."""
        ways = [[1] * (self.walls + 1)]
        for own in map(self._options, reversed(range(self.height))):
            below = ways[0]
            sums = (
                sum(len(own[walls]) * below[most - walls] for walls in range(most + 1))
                for most in range(self.walls + 1)
            )
            ways.insert(0, list(sums))
        return ways

    def _rows_of(self, part: int) -> list[int]:
        rows, most = [], self.walls
        for row, below in enumerate(self._ways[1:]):
            options, walls = self._options(row), 0
            while part >= (ways := len(options[walls]) * below[most - walls]):
                part, walls = part - ways, walls + 1
            part, choice = divmod(part, len(options[walls]))
            rows.append(options[walls][choice])
            most -= walls
        return rows


@lru_cache(maxsize=16)
def _count(width: int, height: int, walls: int, allows_full_columns: bool) -> int:
    """Count the positions a row at a time, with an axis for what each column's last square holds.

    That is no car (0), or one that has 0 to 2 squares to come (1 to 3); or one such, in a column
    with no gap so far (4 to 6). The last axis is the number of walls.
    """
    after = np.zeros((7, 7))
    for old, new in ((0, 0), (0, 2), (0, 3), (1, 0), (1, 2), (1, 3), (2, 1), (3, 2)):
        after[old, new] = after[old + 3 if old else 0, new + 3 if new and old else new] = 1
    start = 0 if allows_full_columns else 4
    kinds, counts = np.array([start]), np.eye(1, walls + 1).reshape([1] * width + [-1])
    for row in range(height):
        # An axis has only what this row can hold, on the way to a last square that is 0 or 1.
        can_end = matrix_power(after, height - 1 - row)[:, :2].any(axis=1)
        before, kinds = kinds, np.flatnonzero(after[kinds].any(axis=0) & can_end)
        for _ in range(width):  # each turn moves the first axis to the end
            counts = np.tensordot(counts, after[np.ix_(before, kinds)], (0, 0))
        counts, ways = np.moveaxis(counts, 0, -1), np.zeros((walls + 1, 2**width))
        for placing in placings(width, walls, is_red=row == (height - 1) // 2):
            ways[len(walls_in(placing)), np.arange(2**width) & sum(placing) == 0] += 1
        blocked = sum(np.ix_(*((kinds > 0) << column for column in range(width))))
        sums = (
            sum(counts[..., total - own] * ways[own][blocked] for own in range(total + 1))
            for total in range(walls + 1)
        )
        counts = np.stack(list(sums), axis=-1)
    return round(float(counts.sum()))
