"""Optional: symmetries, which let a search store one state for all of its images."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import chain, permutations, product
from math import factorial
from typing import Any

from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Rules
from plywave.puzzles.model.squares import Square

# A symmetry. For each field of a state: the field that it goes to, and what each value becomes.
Image = list[tuple[int, Sequence[int]]]

SQUARE_LINES = ((0, 1), (1, 0))
_MOST_SWAPS = 24


class HasSymmetries(ABC):
    @abstractmethod
    def symmetries(self) -> list[Image]:
        """The symmetries that preserve the moves and the goals: a group, less its identity.

        Stored solution graphs are keyed by the least image, so this must never change.
        """

    def normaliser(self) -> Callable[[Any], object] | None:
        """A function that gives an array of images, in place, the form that `encode` would.

        None if images have that form already.
        """
        return None


class HasCanonicalForm(ABC):
    """Rules that cannot list their symmetries, but can say which state stands for another."""

    has_canonical_form: bool  # whether this particular puzzle has one

    @abstractmethod
    def canonicaliser(self) -> Callable[[Any], Any]:
        """A function from an array of states to their canonical forms."""


def symmetry_count(rules: Rules[Any]) -> int:
    """How many states a stored state may stand for.

    A canonical form, which cannot tell, gives 2.
    """
    if isinstance(rules, HasCanonicalForm):
        return 1 + rules.has_canonical_form
    return 1 + len(symmetries_of(rules))


def symmetries_of(rules: Rules[Any]) -> list[Image]:
    return rules.symmetries() if isinstance(rules, HasSymmetries) else []


def starts_symmetric(puzzle: Puzzle[Any]) -> bool:
    """Whether a symmetry takes the start to itself, so that symmetry is sure to save states."""
    for image in symmetries_of(puzzle):
        start = puzzle.encode(puzzle.start)
        values = puzzle.packing.unpack(start)
        moved = sorted((to, new[value]) for (to, new), value in zip(image, values, strict=True))
        mirrored = puzzle.packing.pack(value for _, value in moved)
        if puzzle.encode(puzzle.decode(mirrored)) == start:
            return True
    return False


def congruences(
    squares: Collection[Square], lines: Sequence[Square] = SQUARE_LINES
) -> Iterator[dict[Square, Square]]:
    """The turns and reflections of a lattice that take `squares` to themselves, and move one."""
    ways = sorted({(sign * down, sign * right) for down, right in lines for sign in (-1, 1)})
    ordered, found = sorted(squares), set()
    for (a, b), (c, d) in permutations(ways, 2):

        def turned(points: list[Square], by: tuple[int, ...] = (a, b, c, d)) -> list[Square]:
            return [(r * by[0] + k * by[2], r * by[1] + k * by[3]) for r, k in points]

        images = turned(ordered)
        down, right = (x - y for x, y in zip(ordered[0], min(images), strict=True))
        images = [(row + down, column + right) for row, column in images]
        fits = sorted(turned(ways)) == ways and sorted(images) == ordered != images
        if fits and tuple(images) not in found:
            found.add(tuple(images))
            yield dict(zip(ordered, images, strict=True))


def swaps(sorts: Sequence[Hashable]) -> list[list[int]]:
    """The permutations, less the identity, that exchange only things of the same sort.

    `sorts` has each thing's sort. Only some things take part, if there would be too many
    permutations.
    """
    groups: list[list[int]] = []
    room = _MOST_SWAPS
    for sort in dict.fromkeys(sorts):
        alike = [at for at, other in enumerate(sorts) if other == sort]
        size = max(n for n in range(1, 5) if n <= len(alike) and factorial(n) <= room)
        groups.append(alike[:size])
        room //= factorial(size)
    orders = list(product(*map(permutations, groups)))[1:]
    maps = (dict(zip(chain(*groups), chain(*order), strict=True)) for order in orders)
    return [[moved.get(at, at) for at in range(len(sorts))] for moved in maps]
