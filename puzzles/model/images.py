"""Map arrays of states by lookup tables: to their images under symmetries, or under moves."""

from collections.abc import Sequence

import numpy as np

from plywave.native.kernel import kernel
from plywave.puzzles.model.kernels import Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.symmetries import Image


def bundles_of(packing: Packing, bits: int) -> list[list[int]]:
    """The fields' numbers, in *bundles*: neighbours that take up to `bits` bits of one word.

    One lookup maps all the fields of a bundle.
    """
    bundles: list[list[int]] = []
    for number, (word, shift, mask) in enumerate(packing.fields):
        first = packing.fields[bundles[-1][0]] if bundles else None
        if not first or first.word != word or mask << shift >> first.shift >> bits:
            bundles.append([])
        bundles[-1].append(number)
    return bundles


def values_in(packing: Packing, bundle: list[int]) -> int:
    """How many values the bits of a bundle of fields can have."""
    first, last = packing.fields[bundle[0]], packing.fields[bundle[-1]]
    return 1 << last.shift + last.mask.bit_length() - first.shift


def image_tables(
    packing: Packing, bundles: list[list[int]], images: Sequence[Image]
) -> tuple[Words, Words]:
    """The two arrays with which `map_states` makes these images of a state.

    The first has, for each bundle of fields, its word, shift and mask, and its first row in the
    second. The second has a row for each value of each bundle: the bits that this value sets in
    each word of each image.
    """
    places, parts, start = [], [], 0
    for bundle in bundles:
        word, low, _ = packing.fields[bundle[0]]
        part = np.zeros((1, len(images) * packing.words), np.uint64)
        for number in bundle:  # a field is the next higher digit of its bundle's value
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
def map_states(states: Words, bundles: Words, table: Words, out: Words) -> None:
    """Write all the images of each state, one after another, to a row of `out`."""
    for i in range(len(states)):
        images = out[i]
        for at in range(len(images)):
            images[at] = 0
        for bundle in bundles:
            bits = table[bundle[3] + (states[i, bundle[0]] >> bundle[1] & bundle[2])]
            for at in range(len(images)):
                images[at] |= bits[at]
