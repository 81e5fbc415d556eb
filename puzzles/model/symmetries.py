"""Optional: symmetries, which let a search keep one state for all of its images."""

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
        """A group, less its identity, that keeps the moves and the goals.

        Stored solution graphs are keyed by the least image, so this must never change.
        """

    def normaliser(self) -> Callable[[Any], object] | None:
        """What gives a batch of images, in place, the form that `encode` would; if needed."""
        return None


class HasCanonicalForm(ABC):
    """In place of HasSymmetries, for rules that can only say which state stands for another."""

    has_canonical_form: bool  # whether this particular puzzle has

    @abstractmethod
    def canonicaliser(self) -> Callable[[Any], Any]:
        """A function from a batch of states to their canonical forms."""


def symmetry_count(rules: Rules[Any]) -> int:
    """How many states one may stand for. A canonical form does not tell, and counts as two."""
    if isinstance(rules, HasCanonicalForm):
        return 1 + rules.has_canonical_form
    return 1 + len(symmetries_of(rules))


def symmetries_of(rules: Rules[Any]) -> list[Image]:
    return rules.symmetries() if isinstance(rules, HasSymmetries) else []


def starts_symmetric(puzzle: Puzzle[Any]) -> bool:
    """Whether a symmetry keeps the start, so that it is sure to spare states."""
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
    """Ways to rearrange things of one sort. Only some take part, if there would be too many."""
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
