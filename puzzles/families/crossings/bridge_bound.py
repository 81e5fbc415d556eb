"""A lower bound on the time that a bridge puzzle still takes.

Call the slowest member of a group that goes back its *returner*. It must cross again, so every way
back fills a seat of a later way over. A way over with d returners costs at least the d-th fastest
time, and their ways back at least the sum of the d fastest. There is one more way over than back
if the torch is on the near bank, and otherwise as many, so the sum of d - 1 over all ways over is
known. The bound drops that condition, and instead pays each way over a *reward* for every unit of
d - 1 (a Lagrangian relaxation). The reward is the largest at which no way over pays for itself.

What is left is to group the toys on the near bank, slowest first, each group with its best d.
The fastest toy counts as a returner whose way back is free.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from plywave.native.fields import get_field
from plywave.native.kernel import kernel
from plywave.puzzles.model.bounds import Bound
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.packing import Packing


class GroupingBound(Bound):
    def __init__(self, times: Sequence[int], seats: int, packing: Packing) -> None:
        order = sorted(range(len(times)), key=times.__getitem__)
        self._fields = word_array([packing.fields[0], *(packing.fields[1 + toy] for toy in order)])
        seats, paces = min(seats, len(times)), [0, *sorted(times)]
        backs = list(accumulate(paces))
        rewards = ((paces[d] + backs[d]) // (d - 1) for d in range(2, seats + 1))
        self._reward, self._fastest = min(rewards, default=0), paces[1]

        def price(pace: int, size: int) -> int:
            choices = range(seats - size + 1)
            return min(max(pace, paces[d]) + backs[d] - self._reward * (d - 1) for d in choices)

        prices = [[price(pace, size) for size in range(1, seats + 1)] for pace in paces]
        self._prices = np.array(prices, np.int64)

    def __call__(self, states: Words) -> Numbers:
        out, scratch = np.empty(len(states), np.int64), np.zeros((2, len(self._fields)), np.int64)
        _bound(states, self._fields, self._prices, self._reward, self._fastest, scratch, out)
        return out


@kernel("u8[:, :], u8[:, :], i8[:, :], i8, i8, i8[:, :], i8[:]")
def _bound(
    states: Words,
    fields: Words,  # the torch's field, then the toys' fields from the fastest
    prices: Numbers,  # a group's price, by its slowest toy and its size less one
    reward: int,
    fastest: int,
    scratch: Numbers,
    out: Numbers,
) -> None:
    near, least = scratch[0], scratch[1]  # least[n] is the price of the first n near toys
    for i in range(len(states)):
        count = 0
        for toy in range(2, len(fields)):
            near[count] = toy
            count += 1 - get_field(states, i, fields, toy)
        for n in range(count):
            own = prices[near[n]]
            best = least[n] + own[0]
            for others in range(1, min(len(own), n + 1)):
                best = min(best, least[n - others] + own[others])
            least[n + 1] = best
        is_torch_near = 1 - get_field(states, i, fields, 0)
        is_fastest_near = 1 - get_field(states, i, fields, 1)
        out[i] = max(
            0, least[count] + (reward - fastest) * is_fastest_near - reward * is_torch_near
        )
