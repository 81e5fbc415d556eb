"""The moves that a metric makes of a puzzle's generators."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from math import lcm

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import MAX_TURNS, Generator, power_name

# The generators that solutions may use, each with its powers that stand for it: 1, or 2 for "R2".
Allowed = Mapping[str, Collection[int]]


def turns(
    generators: Mapping[str, Generator], metric: str, allowed: Allowed
) -> dict[str, Generator]:
    """The moves of a metric, named as cubers do: R, R2, R'."""
    found, known = {}, {generators[name] for name, steps in allowed.items() if 1 in steps}
    for name, steps in allowed.items():
        generator = generators[name]
        more = {f"{name}'": generator.inverse()} if metric != "given" else {}
        if metric == "half":
            powers = list(islice(generator.powers(), MAX_TURNS + 1))
            more = {
                power_name(name, n, len(powers) + 1): power
                for n, power in enumerate(powers, 1)
                if any(n % step == 0 for step in steps)
            }
        if 1 in steps:
            found[name] = generator
        for label, turn in more.items():
            if turn not in known:
                known.add(turn)
                while label in generators or label in found:
                    label += "_"
                found[label] = turn
        if len(found) > MAX_TURNS:
            raise PuzzleError(f"the metric {metric!r} gives more than {MAX_TURNS:,} moves")
    return found


def orbits(generators: Collection[Generator], size: int) -> Iterator[list[int]]:
    """The sets of places that the generators connect."""
    left = set(range(size))
    while left:
        orbit = [left.pop()]
        for at in orbit:
            orbit += (fresh := left & {one.sources[at] for one in generators})
            left -= fresh
        yield orbit


def exact(
    generators: Mapping[str, Generator], orientations: Sequence[Collection[int]]
) -> dict[str, Generator]:
    """The generators, less any twist that no piece which can be in its place would show.

    So two of them, or their powers, are equal if they do the same. `orientations` has those of the
    pieces that begin or end in each place.
    """
    full = [1] * len(orientations)
    for orbit in orbits(generators.values(), len(full)):
        turn = lcm(*(count for at in orbit for count in orientations[at]))
        for at in orbit:
            full[at] = turn
    return {
        name: Generator(one.sources, tuple(map(int.__mod__, one.twists, full)), tuple(full))
        for name, one in generators.items()
    }
