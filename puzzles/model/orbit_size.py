"""Count the colourings that a group makes of one, with SymPy's Schreier-Sims.

As a program it reads an Action as a line of JSON, and prints the count. That may take very long,
so it ends as soon as its input is closed.
"""

import json
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable
from math import factorial, prod
from typing import Any

from sympy.combinatorics import Permutation, PermutationGroup


def orbit_size(generators: list[list[int]], colours: list[str]) -> int:
    """How many colourings the group makes of `colours`.

    That is the group's order, divided by that of the subgroup which leaves the colouring as it is.
    """
    group = PermutationGroup([Permutation(one) for one in generators])
    order, orbits = int(group.order()), group.orbits()
    twins = [n for orbit in orbits for n in Counter(colours[at] for at in orbit).values() if n > 1]
    if not twins:
        return order
    # If the group has every permutation of each orbit, or every even one, all colourings are
    # reached: swapping two points of one colour mends the parity.
    every_order = prod(factorial(len(orbit)) for orbit in orbits)
    is_alternating = 2 * order == every_order and all(one.is_even for one in group.generators)
    if order == every_order or is_alternating:
        return every_order // prod(map(factorial, twins))
    return order // int(_keeping(group, colours).order())


def _keeping(group: Any, colours: list[str]) -> Any:
    """The subgroup whose elements take every point to one of the same colour."""
    base, strong = group.schreier_sims_incremental()

    def keeps(element: Any, points: list[int] | None = None) -> bool:
        images = element.array_form
        return all(colours[images[at]] == colours[at] for at in points or range(len(colours)))

    def test(depth: int) -> Callable[[list[Any]], bool]:
        """The test that prunes SymPy's search at one depth of the base.

        Once the base is placed up to that depth, so is every point that the remaining generators
        cannot move, and those points must have kept their colours.
        """
        rest = [one.array_form for one in strong if all(one(at) == at for at in base[: depth + 1])]
        settled = [at for at in range(len(colours)) if all(one[at] == at for one in rest)]
        return lambda words: keeps(words[depth], settled)

    return group.subgroup_search(keeps, base, strong, list(map(test, range(len(base)))))


def _end_with_the_input() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    action = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_input, daemon=True).start()
    print(f"{orbit_size(*action):x}", flush=True)
