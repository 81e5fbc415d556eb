"""The reduced solutions, counted without listing them.

Whether a move may come next depends only on the reducer's memory. So the solution graph is
unfolded into *nodes*, each a state with a memory, and their ways to a goal are added up as usual.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from plywave.common.errors import InputError
from plywave.common.pacing import take_a_step
from plywave.common.phrases import Phrase, option_named
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.reductions import HasReducer
from plywave.queries.selection import Moves, Selection, steps_of
from plywave.queries.solutions import Solution, solution_of
from plywave.queries.walker import Branch, Path, Walker
from plywave.store.errors import LostDataError
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows

MAX_NODES = 10_000_000
_PORTION_WORDS = 2**21  # of the successors that are made at once
_NO_MEMORY = -1


class _Node(NamedTuple):
    branch: Branch
    memory: int
    rank: int  # of the first of all solutions that go through it this way
    ways: int  # the reduced ones that go on from it


class ReducedGraph:
    def __init__(self, walker: Walker) -> None:
        self.walker, self.puzzle = walker, walker.stored.playable
        if not isinstance(self.puzzle, HasReducer):
            only = f" is for permutation puzzles, and this job's kind is {self.puzzle.kind}"
            raise InputError(Phrase(option_named("reduced"), only))
        self._reducer, self._kernel = self.puzzle.reducer(), self.puzzle.kernel()
        self._moves = {name: number for number, name in enumerate(self._reducer.names)}
        self._memories: list[Hashable] = [self._reducer.empty]
        self._numbers = {self._reducer.empty: 0}  # of the memories
        self._next: dict[tuple[int, int], int] = {}
        # By remaining cost: the nodes, as sorted rows of a state and a memory; and their ways.
        self._nodes: dict[int, Rows] = {}
        self._ways: dict[int, Any] = {}
        self._count(self._unfold())

    def select(self, prefix: Moves) -> Selection:
        return _Reduced(self, steps_of(self.puzzle, prefix))

    def roots(self) -> list[_Node]:
        return self._weighed([(root, 0) for root in self.walker.roots], 0)

    def children(self, node: _Node) -> list[_Node]:
        onward = [
            (branch, self._after(node.memory, self._moves[branch.move.name]))
            for branch in self.walker.branches(node.branch)
        ]
        found = self._weighed(onward, node.rank)
        if node.branch.remaining and sum(child.ways for child in found) != node.ways:
            raise LostDataError("the stored solutions are damaged: they disagree with the rules")
        return found

    def _weighed(self, branches: Sequence[tuple[Branch, int]], rank: int) -> list[_Node]:
        """Those of some neighbouring branches that reduced solutions take."""
        found = []
        for branch, memory in branches:
            if memory != _NO_MEMORY:
                row = np.array([[*branch.state, memory]], np.uint64)
                [at] = sets.find(self._nodes[branch.remaining], row)
                if at >= 0 and (ways := int(self._ways[branch.remaining][at])):
                    found.append(_Node(branch, memory, rank, ways))
            rank += branch.ways
        return found

    def _after(self, memory: int, move: int) -> int:
        if (memory, move) not in self._next:
            after = self._reducer.after(self._memories[memory], move)
            if after is not None and after not in self._numbers:
                self._numbers[after] = len(self._memories)
                self._memories.append(after)
            self._next[memory, move] = _NO_MEMORY if after is None else self._numbers[after]
        return self._next[memory, move]

    def _unfold(self) -> dict[int, tuple[Numbers, Numbers]]:
        """Find the nodes, and for each remaining cost the sources and targets of the moves."""
        roots = {root.remaining: [[*root.state, 0]] for root in self.walker.roots}
        edges, total = {}, 0
        sources, reached = np.empty(0, np.int64), np.empty((0, self.puzzle.words + 1), np.uint64)
        for remaining in range(max(roots), -1, -1):
            own = np.array(roots.get(remaining, reached[:0]), np.uint64)
            nodes = self._nodes[remaining] = sets.sort_unique(np.concatenate([reached, own]))
            edges[remaining + 1] = sources, sets.find(nodes, reached)
            if (total := total + len(nodes)) > MAX_NODES:
                raise InputError(f"this needs over {MAX_NODES:,} positions in memory, the limit")
            if remaining:
                portions = [(sources[:0], reached[:0]), *self._onward(nodes, remaining - 1)]
                sources, reached = map(np.concatenate, zip(*portions, strict=True))
        return edges

    def _onward(self, nodes: Rows, remaining: int) -> Iterator[tuple[Numbers, Rows]]:
        """The moves from some nodes into a layer: their sources, and the nodes that they reach."""
        pages, words, moves = self.walker.stored.pages, self.puzzle.words, len(self._moves)
        stored = (page[:, :words] for page in pages.read(pages.layer(remaining)))
        layer = np.concatenate([np.empty((0, words), np.uint64), *stored])
        size = 1 + _PORTION_WORDS // (moves * words)
        for first in range(0, len(nodes), size):
            take_a_step()
            states = np.ascontiguousarray(nodes[first : first + size, :words])
            after = self._kernel.expand(states).states
            edges = np.flatnonzero(sets.find(layer, pages.keys(after)) >= 0)
            # A solution is a sequence of states, so the first of the moves to a state stands alone.
            targets = sets.find(sets.sort_unique(after[edges]), after[edges])
            edges = edges[np.unique(edges // moves * len(edges) + targets, return_index=True)[1]]
            sources = first + edges // moves
            pairs = nodes[sources, words].view(np.int64) * moves + edges % moves
            distinct, which = np.unique(pairs, return_inverse=True)
            known = [self._after(*divmod(pair, moves)) for pair in distinct.tolist()]
            memories = np.array(known, np.int64)[which]
            reached = np.column_stack([after[edges], memories.view(np.uint64)])
            yield sources[memories != _NO_MEMORY], reached[memories != _NO_MEMORY]

    def _count(self, edges: dict[int, tuple[Numbers, Numbers]]) -> None:
        is_huge = (self.walker.stored.record.solution_count or 0) >= 2**63
        kind = object if is_huge else np.int64
        self._ways[0] = np.ones(len(self._nodes[0]), kind)
        for remaining in range(1, len(self._nodes)):
            sources, targets = edges[remaining]
            self._ways[remaining] = ways = np.zeros(len(self._nodes[remaining]), kind)
            np.add.at(ways, sources, self._ways[remaining - 1][targets])


class _Reduced(Selection):
    """The reduced solutions that begin with moves to given states."""

    def __init__(self, graph: ReducedGraph, steps: Sequence[tuple[State, int]]) -> None:
        self._graph, self._beginnings = graph, [(root, Path()) for root in graph.roots()]
        for state, _ in steps:
            self._beginnings = [
                (child, [*path, child.branch.move])
                for node, path in self._beginnings
                for child in graph.children(node)
                if child.branch.state == state
            ]
        self.count = sum(node.ways for node, _ in self._beginnings)

    def solutions(self, offset: int) -> Iterator[Solution]:
        waiting = self._beginnings[::-1]
        while waiting:
            node, path = waiting.pop()
            if offset >= node.ways:
                offset -= node.ways
            elif node.branch.remaining:
                children = reversed(self._graph.children(node))
                waiting += ((child, [*path, child.branch.move]) for child in children)
            else:
                yield solution_of(self._graph.puzzle, node.rank, path)
