"""Find the components of one set of pieces, and the farthest position of each, in a kernel.

One search goes back from all the goals at once. Each position takes the label of the one that
reached it, and labels that meet are joined. So every position is expanded just once.
"""

from typing import Any, NamedTuple

import numpy as np

from plywave.native.kernel import helper
from plywave.puzzles.families.blocks.census.workspace import (
    BATCH,
    DEPTH,
    MAX_COST,
    SIZE,
    SLOT,
    Work,
)

RANK = 2**32 - 1
NO_SLOT = 2**32 - 1
_LOST = 1  # the label of all that reach no goal


class Rules(NamedTuple):
    """A family's helpers. Each takes its `tables` first, and then what is listed here."""

    # (state, rank, tag, work, at): writes each successor to `next_states`, and its rank plus `tag`
    # to `next_ranks`, from `at` on. Returns where they end.
    expand: Any
    unrank: Any  # (rank): its state
    pieces: Any  # (state, masks): lists each one's squares, the goal's piece first; counts them
    without: Any  # (state, mask): the state less that piece. Only the next two take it
    moves: Any  # (state, successors): lists them, and counts them
    bound: Any  # (state): a cost that no solution is below, and that is 0 only for a goal


@helper
def survey(rules: Rules, tables: Any, size: int, goals: int, work: Work) -> tuple[int, int, int]:
    """Returns the number of labels, of distances and of unsolvable components; or -1 if no room.

    The goals come first in the queue, and the other positions follow after a gap of one.
    """
    if size + 2 > len(work.states):
        return -1, 0, 0
    marks, first_goal = work.marks, size - goals
    for rank in range(size):
        marks[rank] = 0
    labels, depth, lost = _LOST + 1, 0, 0
    head, stop, goal_tail, tail, seed = 0, 0, 0, goals + 1, first_goal
    work.parents[0], work.parents[_LOST], work.levels[0] = 0, _LOST, 0
    work.labels[_LOST, SIZE] = 0
    # The three phases share a loop, so that `expand` is compiled into it only once.
    is_lost = False
    while True:
        if is_lost:
            stop = tail
        elif depth == 0:
            stop = goal_tail
        if head < stop:
            end = min(stop, head + BATCH)
            goal_tail, tail = _step(
                rules, tables, work, head, end, depth, first_goal, goal_tail, tail
            )
            head = end
        elif is_lost:
            while seed < first_goal and marks[seed]:
                seed += 1
            if seed == first_goal:
                return labels, depth, lost
            work.states[tail] = rules.unrank(tables, seed)
            work.ranks[tail], marks[seed] = seed, _LOST
            tail, lost = tail + 1, lost + 1
        elif goal_tail < goals:
            while marks[seed]:
                seed += 1
            if labels == len(work.labels):
                return -1, 0, 0
            work.states[head] = rules.unrank(tables, seed)
            work.ranks[head], marks[seed] = seed, labels
            work.parents[labels], work.labels[labels, SIZE] = labels, 0
            goal_tail, labels = goal_tail + 1, labels + 1
        else:
            head, stop, depth = max(head, goals + 1), tail, depth + 1
            if depth > MAX_COST:
                return -1, 0, 0
            work.levels[depth] = head
            if head == tail:
                is_lost, seed = True, 0 if tail <= size else first_goal


@helper
def _step(
    rules: Rules,
    tables: Any,
    work: Work,
    head: int,
    end: int,
    depth: int,
    first_goal: int,
    goal_tail: int,
    tail: int,
) -> tuple[int, int]:
    """Expand a stretch of the queue. Returns its new tails: that for goals, and the other."""
    marks, parents, states, ranks, count = work.marks, work.parents, work.states, work.ranks, 0
    for at in range(np.uint64(head), np.uint64(end)):
        rank = np.int64(ranks[at])
        label = root_of(parents, np.int64(marks[rank]))
        work.labels[np.uint64(label), SIZE] += 1
        work.labels[np.uint64(label), DEPTH] = depth
        count = rules.expand(tables, states[at], rank, label << 32, work, count)
    # Whether a successor is new cannot be foreseen, so nothing here branches on that.
    for at in range(np.uint64(count)):
        rank, label = work.next_ranks[at] & RANK, work.next_ranks[at] >> 32 & RANK
        is_new, is_goal = marks[rank] == 0, rank >= first_goal
        mark = np.int64(marks[rank]) | label * is_new
        place = np.uint64(tail + (goal_tail - tail) * is_goal)
        states[place], ranks[place], marks[rank] = work.next_states[at], rank, mark
        goal_tail += is_new & is_goal
        tail += is_new & (not is_goal)
        if parents[np.uint64(mark)] != label:
            ours, theirs = root_of(parents, label), root_of(parents, mark)
            parents[max(ours, theirs)] = min(ours, theirs)
    return goal_tail, tail


@helper
def root_of(parents: Any, label: Any) -> Any:
    root = np.int64(parents[np.uint64(label)])
    while parents[root] != root:
        root = np.int64(parents[root])
        parents[label] = root
    return root


@helper
def gather(work: Work, labels: int) -> None:
    """Give each root the size and the depth of its whole component, and no board yet."""
    for label in range(_LOST + 1, labels):
        root = root_of(work.parents, label)
        work.labels[label, SLOT] = NO_SLOT
        if root != label:
            work.labels[root, SIZE] += work.labels[label, SIZE]
            work.labels[root, DEPTH] = max(work.labels[root, DEPTH], work.labels[label, DEPTH])
