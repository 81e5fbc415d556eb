"""Replace states by their canonical form: the least of their images under the symmetries."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.kernel import kernel
from plywave.puzzles.model.images import bundles_of, image_tables, map_states
from plywave.puzzles.model.kernels import Words
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.rules import Kernel, Rules, Successors
from plywave.puzzles.model.symmetries import HasCanonicalForm, HasSymmetries, Image

FEW_IMAGES = 8  # a square has as many, with itself
_BUNDLE_BITS = 11
# The words of images that are made at a time, few enough for the processor's cache.
_WORDS_AT_ONCE = 2**15
_IN_REGISTERS = 4  # the images that `_least_in_one_word` keeps in registers


class Canonicaliser:
    """A function from an array of states to their canonical forms."""

    def __init__(
        self,
        packing: Packing,
        images: Sequence[Image],
        normalise: Callable[[Words], object] | None,
    ) -> None:
        self._normalise, self._is_plain = normalise, packing.words == 1 and not normalise
        self.has_few_images = self._is_plain and len(images) < FEW_IMAGES
        if self._is_plain:
            images = [*images, *[images[0]] * (-len(images) % _IN_REGISTERS)]
        self._bundles, self._table = image_tables(
            packing, bundles_of(packing, _BUNDLE_BITS), images
        )

    def __call__(self, states: Words) -> Words:
        least = states.copy()
        if self._is_plain:
            _least_in_one_word(least.reshape(-1), self._bundles, self._table)
            return least
        size = 1 + _WORDS_AT_ONCE // self._table.shape[1]
        spare = np.empty((min(size, len(states)), self._table.shape[1]), np.uint64)
        for at in range(0, len(states), size):
            some = least[at : at + size]
            map_states(some, self._bundles, self._table, spare[: len(some)])
            images = spare[: len(some)].reshape(-1, states.shape[1])
            if self._normalise:
                self._normalise(images)
            _keep_least(some, images)
        return least

    def images(self, states: Words) -> Words:
        """Each state's images, as FEW_IMAGES words of which the last is the state itself.

        This needs `has_few_images`. If there are fewer images than words, some are repeated.
        """
        images = np.empty((len(states), FEW_IMAGES), np.uint64)
        _few_images(states.reshape(-1), self._bundles, self._few_table, images)
        return images

    @cached_property
    def _few_table(self) -> Words:
        return self._table.take(range(FEW_IMAGES - 1), axis=1, mode="wrap")


def canonicaliser_of(rules: Rules[Any]) -> Callable[[Words], Words]:
    if isinstance(rules, HasCanonicalForm):
        return rules.canonicaliser()
    assert isinstance(rules, HasSymmetries)
    return Canonicaliser(rules.packing, rules.symmetries(), rules.normaliser())


class MovesImages(ABC):
    """A kernel that can move a state's images, which is quicker than mapping each successor."""

    @abstractmethod
    def least_successors(self, states: Words, images: Callable[[Words], Words]) -> Successors:
        """The successors in canonical form. `images` is the method `Canonicaliser.images`."""


class CanonicalKernel:
    """A kernel whose successors are all in canonical form."""

    def __init__(self, plain: Kernel, canonicalise: Callable[[Words], Words]) -> None:
        self._plain, self._canonicalise = plain, canonicalise

    def expand(self, states: Words) -> Successors:
        tables = self._canonicalise if isinstance(self._canonicalise, Canonicaliser) else None
        if isinstance(self._plain, MovesImages) and tables and tables.has_few_images:
            return self._plain.least_successors(states, tables.images)
        found = self._plain.expand(states)
        return found._replace(states=self._canonicalise(found.states))

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        return self._plain.is_goal(states)


@kernel("u8[:], u8[:, :], u8[:, :]")
def _least_in_one_word(states: Words, bundles: Words, table: Words) -> None:
    """Replace each one-word state by the least of its images. The tables are `image_tables`'s."""
    for i in range(len(states)):
        least = state = states[i]
        for group in range(table.shape[1] // _IN_REGISTERS):
            a = b = c = d = np.uint64(0)
            for bundle in range(len(bundles)):
                row = table[bundles[bundle, 3] + (state >> bundles[bundle, 1] & bundles[bundle, 2])]
                a |= row[np.uint64(_IN_REGISTERS * group)]
                b |= row[np.uint64(_IN_REGISTERS * group + 1)]
                c |= row[np.uint64(_IN_REGISTERS * group + 2)]
                d |= row[np.uint64(_IN_REGISTERS * group + 3)]
            least = min(least, min(a, b), min(c, d))
        states[i] = least


@kernel("u8[:], u8[:, :], u8[:, :], u8[:, :]")
def _few_images(states: Words, bundles: Words, table: Words, out: Words) -> None:
    """Write seven images of each one-word state, and then the state itself, to its row of `out`."""
    for i in range(len(states)):
        a = b = c = d = e = f = g = np.uint64(0)  # so that they stay in registers
        for bundle in range(len(bundles)):
            row = table[bundles[bundle, 3] + (states[i] >> bundles[bundle, 1] & bundles[bundle, 2])]
            a, b, c, d = a | row[0], b | row[1], c | row[2], d | row[3]
            e, f, g = e | row[4], f | row[5], g | row[6]
        own = out[i]
        own[0], own[1], own[2], own[3] = a, b, c, d
        own[4], own[5], own[6], own[7] = e, f, g, states[i]


@kernel("u8[:, :], u8[:, :]")
def _keep_least(least: Words, images: Words) -> None:
    """Replace each state in `least` by the least of itself and its images.

    `images` has equally many rows for each state, in the states' order.
    """
    each, last = len(images) // len(least), least.shape[1] - 1
    for i in range(len(least)):
        for image in images[i * each : (i + 1) * each]:
            if last == 0:
                least[i, 0] = min(least[i, 0], image[0])
                continue
            word = 0
            while word < last and least[i, word] == image[word]:
                word += 1
            if image[word] < least[i, word]:
                for later in range(word, last + 1):
                    least[i, later] = image[later]
