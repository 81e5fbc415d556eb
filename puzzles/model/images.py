"""Map arrays of states by lookup tables: to their images under symmetries, or under moves."""

from collections.abc import Sequence

import numpy as np

from plywave.native.kernel import kernel
from plywave.puzzles.model.kernels import Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.symmetries import Image


def chunks_of(packing: Packing, bits: int) -> list[list[int]]:
    """The fields' numbers, in groups of neighbours that take up to `bits` bits of one word.

    One lookup maps all the fields of a group.
    """
    chunks: list[list[int]] = []
    for number, (word, shift, mask) in enumerate(packing.fields):
        first = packing.fields[chunks[-1][0]] if chunks else None
        if not first or first.word != word or mask << shift >> first.shift >> bits:
            chunks.append([])
        chunks[-1].append(number)
    return chunks


def values_in(packing: Packing, chunk: list[int]) -> int:
    """How many values the bits of a group of fields can have."""
    first, last = packing.fields[chunk[0]], packing.fields[chunk[-1]]
    return 1 << last.shift + last.mask.bit_length() - first.shift


def image_tables(
    packing: Packing, chunks: list[list[int]], images: Sequence[Image]
) -> tuple[Words, Words]:
    """The two arrays with which `map_states` makes these images of a state.

    The first has, for each group of fields, its word, shift and mask, and its first row in the
    second. The second has a row for each value of each group: the bits that this value sets in each
    word of each image.
    """
    places, parts, start = [], [], 0
    for chunk in chunks:
        word, low, _ = packing.fields[chunk[0]]
        part = np.zeros((1, len(images) * packing.words), np.uint64)
        for number in chunk:  # a field is the next higher digit of its group's value
            by_value = [[0] * part.shape[1] for _ in range(packing.fields[number].mask + 1)]
            for column, image in enumerate(images):
                word_to, shift_to, _ = packing.fields[image[number][0]]
                for bits, value in zip(by_value, image[number][1], strict=False):
                    bits[column * packing.words + word_to] = value << shift_to
            part = (word_array(by_value)[:, np.newaxis] | part).reshape(-1, part.shape[1])
        places.append((word, low, len(part) - 1, start))
        parts.append(part)
        start += len(part)
    return word_array(places), np.concatenate(parts)


@kernel("u8[:, :], u8[:, :], u8[:, :], u8[:, :]")
def map_states(states: Words, chunks: Words, table: Words, out: Words) -> None:
    """Write all the images of each state, one after another, to a row of `out`."""
    for i in range(len(states)):
        images = out[i]
        for at in range(len(images)):
            images[at] = 0
        for chunk in chunks:
            bits = table[chunk[3] + (states[i, chunk[0]] >> chunk[1] & chunk[2])]
            for at in range(len(images)):
                images[at] |= bits[at]
