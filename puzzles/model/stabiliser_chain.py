"""List a group's elements as a *stabiliser chain*, with SymPy's Schreier-Sims.

As a program it reads generators, a base and a time limit as JSON, and prints the chain.
"""

import faulthandler
import json
import sys

from sympy.combinatorics import Permutation, PermutationGroup


def chain(generators: list[list[int]], base: list[int]) -> list[tuple[int, list[list[int]]]]:
    """Points, each with an element for every place that it can go while those before it stay."""
    group = PermutationGroup([Permutation(one) for one in generators])
    base, strong = group.schreier_sims_incremental(base=base)
    links = []
    for point in base:
        if strong:
            elements = PermutationGroup(strong).orbit_transversal(point)
            links.append((point, [one.array_form for one in elements]))
            strong = [one for one in strong if one(point) == point]
    return links


if __name__ == "__main__":
    *group, seconds = json.load(sys.stdin)
    faulthandler.dump_traceback_later(seconds, exit=True)  # even if its parent is killed
    json.dump(chain(*group), sys.stdout)
