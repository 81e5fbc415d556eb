"""Symmetries as maps of a state's fields, and the one state that stands for all of its images."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import chain, permutations, product
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.fields import copy_state
from plywave.native.kernel import kernel
from plywave.puzzles.grids import Square
from plywave.puzzles.model.kernel_base import Words, words
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import Image, Kernel, Puzzle, Successors

SQUARE_LINES = ((0, 1), (1, 0))
_MOST_SWAPS = 24
_CHUNK_BITS = 11
_BATCH = 2**15  # states whose images stay in the processor's cache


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


class Canon:
    """Call it to replace each state by the least of its images."""

    def __init__(
        self, packing: Packing, images: Sequence[Image], tidy: Callable[[Words], object]
    ) -> None:
        self._tidy = tidy
        # Neighbouring fields are looked up together, in one table for each image.
        chunks: list[list[int]] = []
        for number, (word, shift, mask) in enumerate(packing.fields):
            first = packing.fields[chunks[-1][0]] if chunks else None
            if not first or first.word != word or mask << shift >> first.shift >> _CHUNK_BITS:
                chunks.append([])
            chunks[-1].append(number)
        parts = [[_table(packing, chunk, image) for chunk in chunks] for image in images]
        starts = np.cumsum([0, *map(len, parts[0])])
        self._chunks = words(
            [
                (*packing.fields[chunk[0]][:2], len(table) - 1, start)
                for chunk, table, start in zip(chunks, parts[0], starts, strict=False)
            ]
        )
        self._tables = [np.concatenate(tables) for tables in parts]

    def __call__(self, states: Words) -> Words:
        least, spare = states.copy(), np.empty_like(states[:_BATCH])
        for at in range(0, len(states), _BATCH):
            some = states[at : at + _BATCH]
            for table in self._tables:
                _map(some, self._chunks, table, images := spare[: len(some)])
                self._tidy(images)
                _keep_least(least[at : at + _BATCH], images)
        return least


def canon_of(puzzle: Puzzle[Any]) -> Canon:
    return Canon(puzzle.packing, puzzle.symmetries(), puzzle.tidier())


class ClassKernel:
    """The rules for classes of states."""

    def __init__(self, plain: Kernel, canon: Canon) -> None:
        self._plain, self._canon = plain, canon

    def expand(self, states: Words) -> Successors:
        found = self._plain.expand(states)
        return found._replace(states=self._canon(found.states))

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        return self._plain.is_goal(states)


def _table(packing: Packing, chunk: list[int], image: Image) -> Words:
    """For each value of the chunk's bits, the bits that they set in the image."""
    low, last = packing.fields[chunk[0]].shift, packing.fields[chunk[-1]]
    bits = np.arange(1 << (last.shift + last.mask.bit_length() - low))
    table = np.zeros((len(bits), packing.words), np.uint64)
    for number in chunk:
        _, shift, mask = packing.fields[number]
        target, values = packing.fields[image[number][0]], np.zeros(mask + 1, np.uint64)
        values[: len(image[number][1])] = image[number][1]
        table[:, target.word] |= values[bits >> shift - low & mask] << np.uint64(target.shift)
    return table


@kernel("u8[:, :], u8[:, :], u8[:, :], u8[:, :]")
def _map(states: Words, chunks: Words, table: Words, out: Words) -> None:
    for word in range(states.shape[1]):
        for i in range(len(states)):
            out[i, word] = 0
        for chunk in chunks:
            column, shift, mask, start = chunk[0], chunk[1], chunk[2], chunk[3]
            for i in range(len(states)):
                out[i, word] |= table[start + (states[i, column] >> shift & mask), word]


@kernel("u8[:, :], u8[:, :]")
def _keep_least(least: Words, others: Words) -> None:
    if least.shape[1] == 1:
        for i in range(len(least)):
            least[i, 0] = min(least[i, 0], others[i, 0])
        return
    for i in range(len(least)):
        word = 0
        while word < least.shape[1] - 1 and least[i, word] == others[i, word]:
            word += 1
        if others[i, word] < least[i, word]:
            copy_state(others, i, least, i)
