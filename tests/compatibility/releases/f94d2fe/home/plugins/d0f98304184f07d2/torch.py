from dataclasses import dataclass
from enum import Enum
from itertools import combinations

TIMES = {"a": 1, "b": 2, "c": 5}
Bank = Enum("Bank", "NEAR FAR")


@dataclass(frozen=True)
class State:
    waiting: frozenset
    torch: Bank


start = State(frozenset(TIMES), Bank.NEAR)


def moves(state):
    is_near = state.torch is Bank.NEAR
    able = [one for one in TIMES if (one in state.waiting) == is_near]
    for group in [*combinations(able, 1), *combinations(able, 2)] if state.waiting else []:
        name = "+".join(group) + ">" if is_near else "<" + "+".join(group)
        after = State(state.waiting ^ set(group), Bank.FAR if is_near else Bank.NEAR)
        yield name, after, max(TIMES[one] for one in group)


def is_goal(state):
    return not state.waiting
