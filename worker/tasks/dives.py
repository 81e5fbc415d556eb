"""Search depth first from some of the frontier, a block of states at a time."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from plywave.common.locks import fork_safe_lock
from plywave.puzzles.model.bounds import NEVER, Bound, Descent
from plywave.puzzles.model.membership import why_unreachable
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.index import Slice
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.messages import Dive, RuleOut
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.interrupts import checker
from plywave.worker.tasks.levels import LevelBuilder, explore

Marks = NDArray[np.bool_]

_BLOCK_WORDS = 2**17  # of the successors of a block, without a descent
_SLOWER = 2  # how many times longer a move then takes, for each word of a state
_one_at_a_time, _this_thread = fork_safe_lock(), threading.local()


class Children(NamedTuple):
    cost: int
    nodes: Rows
    parents_of: Callable[[Marks], NDArray[np.integer]]  # the rows that lead to marked children


@dataclass
class _Block:
    """The nodes that one step has made. They stay on the stack until all below them is done."""

    cost: int
    nodes: Rows
    marks: Marks  # of those that are known to be on a solution
    above: "_Block | None" = None
    mark_above: Callable[[Marks], None] = lambda _: None
    taken: int = 0


class _Way(Protocol):
    """How nodes are moved and read."""

    size: int  # of a step

    def roots(self) -> Iterator[tuple[int, Rows]]: ...

    def children(self, block: _Block, nodes: Rows) -> Iterator[Children]: ...

    def goals(self, cost: int, nodes: Rows) -> Marks: ...

    def states(self, nodes: Rows) -> Rows: ...


def rule_out(_: RuleOut, context: Context, __: BlobWriter) -> Report:
    return Report(refusal=why_unreachable(context.puzzle))


def dive(task: Dive, context: Context, blob: BlobWriter) -> Report:
    builder, bound = (
        LevelBuilder(context, task.graph, blob),
        context.bound(explore, task.graph.tables),
    )
    # A plan within a budget may take the moves that a descent skips.
    descent = _own_descent(bound) if context.description.spec.mode == "solve" else None
    way: _Way = _Plain(task, context, builder)
    if descent:
        way = _Compiled(task, context, builder, bound, descent)
    found, report = _search(way, builder.report), builder.report
    for cost, parts in found.items():
        states = context.keys(np.concatenate(parts), task.graph.symmetric)
        report.waiting[cost] = blob.add(sets.sort_unique(states))
    return report


def _own_descent(bound: Bound) -> Descent | None:
    """Each thread keeps its last one, since fresh memory is slow to touch."""
    if getattr(_this_thread, "bound", None) is not bound:
        _this_thread.bound, _this_thread.descent = bound, bound.descent()
    descent: Descent | None = _this_thread.descent
    return descent


def _search(way: _Way, report: Report) -> dict[int, list[Rows]]:
    """The states on a solution, by their cost."""
    stack = [_Block(cost, nodes, way.goals(cost, nodes)) for cost, nodes in way.roots()]
    found, check = defaultdict[int, list[Rows]](list), checker()
    while stack:
        check()
        block = stack[-1]
        if block.taken < len(block.nodes):
            taken = slice(block.taken, block.taken + way.size)
            block.taken = taken.stop
            for cost, nodes, parents_of in way.children(block, block.nodes[taken]):
                report.visited += len(nodes)
                mark = partial(_mark, block.marks[taken], parents_of)
                stack.append(_Block(cost, nodes, way.goals(cost, nodes), block, mark))
        elif stack.pop().marks.any():
            found[block.cost].append(way.states(block.nodes[block.marks]))
            block.mark_above(block.marks)
    return found


def _mark(own: Marks, parents_of: Callable[[Marks], NDArray[np.integer]], marks: Marks) -> None:
    own[parents_of(marks)] = True


class _Plain:
    """For any puzzle with a bound. A node is a state, and a step drops those that it has twice."""

    def __init__(self, task: Dive, context: Context, builder: LevelBuilder) -> None:
        self._task, self._context, self._builder = task, context, builder
        puzzle, self._kernel = context.puzzle, context.kernel_for(task.graph)
        self._work = max(1, puzzle.max_moves) * max(puzzle.words, puzzle.effort)
        self.size = min(context.description.chunk_size, 1 + _BLOCK_WORDS // self._work)

    def roots(self) -> Iterator[tuple[int, Rows]]:
        task, newest = self._task, max(self._task.levels)
        for cost, pieces in {newest: task.levels[newest], **task.waiting}.items():
            own = self._context.read_joined(pieces)[task.part :: task.parts].copy()
            yield cost, self._builder.prune(cost, own)

    def children(self, block: _Block, nodes: Rows) -> Iterator[Children]:
        self._builder.report.work += _SLOWER * self._work * len(nodes)
        earlier = [block.nodes, *([block.above.nodes] if block.above else [])]
        for cost, run in self._builder.successors(block.cost, nodes).items():
            if self._context.description.spec.mode == "solve":
                run = sets.subtract_all(run, earlier)
            if len(run := self._builder.prune(cost, run)):
                yield Children(cost, run, partial(self._parents, nodes, cost - block.cost, run))

    def _parents(self, nodes: Rows, price: int, children: Rows, marks: Marks) -> Numbers:
        """Few states are on a solution, so their parents' moves are simply made again."""
        states, ends, prices = self._kernel.expand(nodes)
        leads_on = sets.find(children[marks], states) >= 0
        if prices is not None:
            leads_on &= prices == price
        return ends.searchsorted(np.flatnonzero(leads_on), side="right")

    def goals(self, cost: int, nodes: Rows) -> Marks:
        return self._kernel.is_goal(nodes)

    def states(self, nodes: Rows) -> Rows:
        return nodes


class _Compiled:
    def __init__(
        self, task: Dive, context: Context, builder: LevelBuilder, bound: Bound, descent: Descent
    ) -> None:
        self._task, self._context, self._builder = task, context, builder
        self._bound, self._descent, self._limit = bound, descent, task.graph.limit or 0
        self.size, builder.report.window = descent.block, descent.window
        builder.report.move_costs.add(1)

    def roots(self) -> Iterator[tuple[int, Rows]]:
        task, cost = self._task, max(self._task.levels)
        levels = tuple(map(tuple, task.levels.values()))
        with _one_at_a_time:
            nodes, bounds = _frontier(self._context, self._bound, levels, task.graph.symmetric)
        own = slice(task.part, None, task.parts)
        within = cost + bounds[own] <= self._limit
        self._builder.note_pruned(int((cost + bounds[own]).min(initial=NEVER, where=~within)))
        if within.any():
            self._builder.note_pruned(self._limit + self._descent.stride)
            yield cost, nodes[own][within]

    def children(self, block: _Block, nodes: Rows) -> Iterator[Children]:
        if block.cost < self._limit:
            made, parents, tried = self._descent.step(nodes, self._limit - block.cost - 1)
            self._builder.report.work += tried
            if len(made):
                yield Children(block.cost + 1, made, parents.__getitem__)

    def goals(self, cost: int, nodes: Rows) -> Marks:
        if cost < self._limit:  # or an earlier pass would have found it
            return np.zeros(len(nodes), np.bool_)
        return self._context.kernel.is_goal(self.states(nodes))

    def states(self, nodes: Rows) -> Rows:
        return self._descent.states(nodes)


@lru_cache(maxsize=2)
def _frontier(
    context: Context, bound: Bound, levels: tuple[tuple[Slice, ...], ...], symmetric: bool
) -> tuple[Rows, Numbers]:
    """The last level's nodes in the order of their states, and their bounds.

    Each has the history of the first way to it, so no dive tries what another one does in a
    different order. The state that stands for a class has no such way, and so no history.
    """
    descent, states = _own_descent(bound), context.read(levels[-1])
    assert descent
    nodes = descent.nodes(states if symmetric else context.read(levels[0]))
    for level in () if symmetric else levels[1:]:
        blocks = np.split(nodes, range(descent.block, len(nodes), descent.block))
        nodes = np.concatenate([descent.step(block, NEVER)[0].copy() for block in blocks])
        places = sets.find(context.read(level), descent.states(nodes))
        found, firsts = np.unique(places, return_index=True)
        firsts = firsts[found >= 0]
        nodes = nodes[firsts if level is levels[-1] else np.sort(firsts)]
    assert len(nodes) == len(states)
    return nodes, bound(states)
