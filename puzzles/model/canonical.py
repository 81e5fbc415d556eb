"""Replace states by their canonical form: the least of their images under the symmetries."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.fields import copy_state
from plywave.native.kernel import kernel
from plywave.puzzles.model.kernels import Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.rules import Kernel, Rules, Successors
from plywave.puzzles.model.symmetries import HasSymmetries, Image

_CHUNK_BITS = 11
_BATCH = 2**15  # states whose images stay in the processor's cache


class Canonicaliser:
    """A function from a batch of states to their canonical forms."""

    def __init__(
        self, packing: Packing, images: Sequence[Image], normalise: Callable[[Words], object]
    ) -> None:
        self._normalise = normalise
        # Neighbouring fields are looked up together, in one table for each image.
        chunks: list[list[int]] = []
        for number, (word, shift, mask) in enumerate(packing.fields):
            first = packing.fields[chunks[-1][0]] if chunks else None
            if not first or first.word != word or mask << shift >> first.shift >> _CHUNK_BITS:
                chunks.append([])
            chunks[-1].append(number)
        parts = [[_table(packing, chunk, image) for chunk in chunks] for image in images]
        starts = np.cumsum([0, *map(len, parts[0])])
        self._chunks = word_array(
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
                self._normalise(images)
                _keep_least(least[at : at + _BATCH], images)
        return least


def canonicaliser_of(rules: Rules[Any]) -> Canonicaliser:
    assert isinstance(rules, HasSymmetries)
    return Canonicaliser(rules.packing, rules.symmetries(), rules.normaliser())


class CanonicalKernel:
    """A kernel whose successors are all in canonical form."""

    def __init__(self, plain: Kernel, canonicalise: Canonicaliser) -> None:
        self._plain, self._canonicalise = plain, canonicalise

    def expand(self, states: Words) -> Successors:
        found = self._plain.expand(states)
        return found._replace(states=self._canonicalise(found.states))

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
