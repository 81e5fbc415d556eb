"""Build the links between partitions."""

from abc import abstractmethod
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.coordinates import Coordinates, Link, Patterns, Places, Splitter
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.rules import Kernel

_EVERY_SLOT = 2**32 - 1
_LINKS_KEPT = 2**15  # how many links are cached, since each level asks for them again


def link_of(rows: int, edges: Numbers, tables: NDArray[Any], stops: Numbers | None = None) -> Link:
    """The link with these edges, from a partition that has `rows` rows.

    `edges` has a column for each edge: its source row, its target row and its move table.
    """
    edges = edges.take(edges[0].argsort(kind="stable"), axis=1)
    starts = edges[0].searchsorted(np.arange(rows + 1, dtype=edges.dtype)).astype(np.uint32)
    ends = _no_stops(len(tables)) if stops is None else stops.astype(np.uint32)
    return Link(starts, np.ascontiguousarray(edges[1:].T, np.uint32), tables, ends)


@lru_cache(maxsize=16)  # thousands of links may share tens of thousands of tables
def _no_stops(tables: int) -> NDArray[np.uint32]:
    return np.full(tables, _EVERY_SLOT, np.uint32)


def edges_of(sources: Numbers, targets: Numbers, table: int | Numbers) -> Numbers:
    """Edges as `link_of` takes them. `table` is one move table for all, or one for each."""
    return np.array([sources, targets, np.broadcast_to(table, len(sources))], np.int32)


def parents_of(ends: Numbers) -> Numbers:
    """For each successor, the index of the state that it came from."""
    return np.arange(len(ends)).repeat(np.diff(ends, prepend=0))


class PatternCoordinates(Coordinates):
    """Coordinates whose rows are *patterns*: states with the slot's pieces left out or made alike.

    Patterns are in sorted order, so the pieces that a state packs highest choose the partition.
    """

    def __init__(
        self, splitter: Splitter, patterns: Patterns, rows: int, edges: Numbers, goals: Numbers
    ) -> None:
        """Share the patterns out among partitions, `rows` to each.

        `edges` is as for `link_of`, but with the patterns' indices in place of rows. `goals` are
        the sorted indices of the patterns that may hold a goal.
        """
        self.patterns, self.rows, self._goals = patterns, min(rows, len(patterns.states)), goals
        self._splitter, self.slots, self.width = splitter, splitter.slots, splitter.slots
        self._partitions = -(-len(patterns.states) // self.rows)
        self._edges = edges.take(edges[0].argsort(kind="stable"), axis=1)
        firsts = np.arange(self._partitions + 1, dtype=np.int32) * self.rows
        self._starts = self._edges[0].searchsorted(firsts)
        self._link = lru_cache(_LINKS_KEPT)(self._new_link)

    @abstractmethod
    def tables_for(self, numbers: Numbers) -> tuple[NDArray[Any], Numbers]:
        """An array that holds the move tables of these numbers, and each one's index in it."""

    def targets(self) -> list[list[int]]:
        beyond = np.split(self._edges[1] // self.rows, self._starts[1:-1])
        return [np.unique(partitions).tolist() for partitions in beyond]

    def link(self, source: int, target: int) -> Link:
        return self._link(source, target)

    def locate(self, states: Words) -> Places:
        patterns, slots = self._splitter.split(states)
        return Places(*np.divmod(np.maximum(self.patterns.find(patterns), -1), self.rows), slots)

    def states_at(self, partition: int, rows: Numbers, slots: Numbers) -> Words:
        return self._splitter.join(self.patterns.states[partition * self.rows + rows], slots)

    def rows_in(self, partition: int) -> int:
        return min(self.rows, len(self.patterns.states) - partition * self.rows)

    def rows_with_goals(self, partition: int) -> Numbers:
        first, stop = self._goals.searchsorted([partition * self.rows, (partition + 1) * self.rows])
        return self._goals[first:stop] % self.rows

    def _new_link(self, source: int, target: int) -> Link:
        edges = self._edges[:, self._starts[source] : self._starts[source + 1]]
        edges = edges.compress(edges[1] // self.rows == target, axis=1)
        edges[0] -= source * self.rows
        edges[1] -= target * self.rows
        tables, edges[2] = self.tables_for(edges[2])
        return link_of(self.rows, edges, tables)


def goal_patterns(rules: Kernel, patterns: Patterns) -> Numbers:
    return np.flatnonzero(rules.is_goal(patterns.states))
