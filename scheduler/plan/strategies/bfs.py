"""The ways to reach the goal. Each leaves levels that hold every state of every solution sought.

Each returns False if it stopped at the limit on states.
"""

from collections.abc import Generator, Iterator

from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.checkpoint import Checkpoint, Choice, Limit, Side
from plywave.scheduler.plan.context import Brief
from plywave.scheduler.plan.instructions import Instruction
from plywave.scheduler.plan.levels.sorted_runs import Forward, Guide

Search = Generator[Instruction, None, bool]


def search(brief: Brief, state: Checkpoint) -> Search:
    if brief.second_choice and not state.is_large:
        small = min(brief.small, brief.max_states or brief.small)
        if (yield from _breadth_first(brief, state, small)):
            return True
        if brief.max_states is not None and state.states > brief.max_states:
            return False
        first, state.choice = state.choice, brief.second_choice()
        state.is_large, state.seen = True, "packed"
        if state.choice.strategy == "bounded" or state.choice.symmetries != first.symmetries:
            state.start_over()
    if state.choice.strategy == "bfs" or brief.hopeless:
        return (yield from _breadth_first(brief, state, brief.max_states))
    follow = _bounded if state.choice.strategy == "bounded" else _bidirectional
    return (yield from follow(brief, state))


def _breadth_first(brief: Brief, state: Checkpoint, most_states: int | None) -> Search:
    forward = Forward(brief, state)
    yield from forward.begin()
    while not (brief.hopeless or (brief.mode == "solve" and state.levels[-1].has_goal)):
        if most_states is not None and state.states > most_states:
            return False
        if not (yield from forward.grow(Guide(most_states=most_states))):
            break
    return True


def _bounded(brief: Brief, state: Checkpoint) -> Search:
    """Search again and again within a rising limit on cost plus lower bound.

    A limit above the cheapest solution's cost loses nothing: its level is still reached first.
    """
    if state.limit is None:
        state.limit = Limit(-1)
        yield from Forward(brief, state).begin()
    while True:
        limit = state.limit
        if limit.is_set:
            if not (yield from _breadth_first(brief, state, brief.max_states)):
                return False
            if brief.mode == "all" or state.levels[-1].has_goal:
                return True
        least = limit.least_dropped
        if least is None or (brief.budget is not None and least > brief.budget):
            return True
        # While passes grow slowly, longer strides keep their number down.
        is_slow = state.states < 2 * limit.states_before
        stride = max(1, 2 * limit.stride) if is_slow else 0
        cost = max(least, limit.cost + stride)
        if brief.budget is not None:
            cost = brief.budget if brief.mode == "all" else min(cost, brief.budget)
        state.limit = Limit(cost, stride, state.states * limit.is_set)
        if limit.is_set:
            state.start_over()


def _bidirectional(brief: Brief, state: Checkpoint) -> Search:
    goal = state.goal_side = state.goal_side or Side()
    near, far = Forward(brief, state), Forward(brief, state, backwards=True)
    yield from near.begin()
    if (
        state.met_at is None
        and not state.levels[-1].has_goal
        and (refusal := (yield from far.begin()))
    ):
        return (yield from _without_the_goal_side(brief, state, refusal))
    while state.met_at is None and goal.levels:
        ours, theirs = state.levels[-1], goal.levels[-1]
        left = None if brief.budget is None else brief.budget - ours.cost - theirs.cost
        if ours.has_goal or theirs.has_goal:
            state.met_at = ours.cost + theirs.cost
        elif brief.max_states is not None and state.states > brief.max_states:
            return False
        else:
            is_ours = ours.size <= theirs.size
            side, other, width = (
                (near, theirs, theirs.size) if is_ours else (far, ours, ours.size - 1)
            )
            guide = Guide(meets=other, most_states=brief.max_states, most_levels=left, width=width)
            if left == 0 or not (yield from side.grow(guide)):
                return True
    if state.met_at is not None:
        yield from _funnel(near, state, goal, state.met_at)
    return True


def _without_the_goal_side(brief: Brief, state: Checkpoint, cause: str) -> Search:
    if not brief.second_choice:  # the user asked for both ends
        raise TaskError(cause)
    state.goal_side = None
    state.choice = Choice("bfs", state.choice.symmetries, f"the search grew large, but {cause}")
    return (yield from _breadth_first(brief, state, brief.max_states))


def _funnel(near: Forward, state: Checkpoint, goal: Side, total: int) -> Iterator[Instruction]:
    """Go on from where the sides met, keeping only what the goal's side has at that distance."""
    frontier = None
    if state.levels[-1].cost + goal.levels[-1].cost == total > state.levels[-1].cost:
        frontier = yield from near.common_part(goal.levels[-1])
    while (left := total - state.levels[-1].cost) > 0:
        del goal.levels[left:]
        among = {total - level.cost: level.runs for level in reversed(goal.levels)}
        if not (yield from near.grow(Guide(among=among, is_funnel=True), frontier)):
            raise ValueError("the two sides met, but a move cannot be undone as the puzzle says")
        frontier = None
