"""The level loop, on steps that work with plain sets."""

from typing import NamedTuple

import pytest

from plywave.worker.protocol.level_loop import Until, make_levels

from support import known, reference

SIX_PANCAKES = reference.Pancakes((3, 6, 1, 5, 2, 4))


class Level(NamedTuple):
    cost: int
    states: set
    size: int
    has_goal: bool


class PlainSteps:
    def __init__(self, model):
        self.model, self.waiting, self.seen = model, {}, {model.start}
        self.levels = [Level(0, {model.start}, 1, False)]

    def expand(self, until):
        yield "expand"
        for position in self.levels[-1].states:
            for _, price, after in self.model.moves(position):
                self.waiting.setdefault(self.levels[-1].cost + price, []).append(after)
        return []

    def merge(self, cost, runs):
        yield "merge"
        new = set(runs) - self.seen
        return [Level(cost, new, len(new), any(map(self.model.is_goal, new)))] if new else []

    def append(self, made):
        yield "append"
        self.levels += made
        self.seen |= made[0].states


def levels_made(model, until):
    """The size at each cost, and what the loop returned."""
    steps = PlainSteps(model)
    loop = make_levels(steps, until)
    while True:
        try:
            next(loop)
        except StopIteration as end:
            return {level.cost: level.size for level in steps.levels}, end.value


@pytest.mark.parametrize("model", [SIX_PANCAKES, reference.Bridge(known.ZURG.times)])
def test_it_goes_to_the_last_state_or_to_the_goal(model):
    assert levels_made(model, Until()) == (reference.search(model, "explore").levels, False)
    assert levels_made(model, Until(goal=True)) == (reference.search(model, "solve").levels, True)


@pytest.mark.parametrize(
    ("until", "last_cost"),
    [
        (Until(levels=0), 0),
        (Until(levels=2), 2),
        (Until(states=0), 0),
        (Until(states=25), 2),  # the levels after the start have 5, 20 and 79 states
        (Until(states=26), 3),
        (Until(width=19), 2),
        (Until(width=20), 3),
    ],
)
def test_it_ends_with_the_first_level_that_meets_a_limit(until, last_cost):
    levels, has_more = levels_made(SIX_PANCAKES, until)
    assert (max(levels), has_more) == (last_cost, True)
