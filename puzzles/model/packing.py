"""Lay small numbers out in 64-bit words."""

from collections.abc import Iterable
from typing import NamedTuple

State = tuple[int, ...]


class Field(NamedTuple):
    word: int
    shift: int
    mask: int


class Packing:
    """A state's layout: a field for each number, filled from the low bits of the last word.

    `choices` says how many values each number can have. Early fields weigh least in the sort order.
    No field straddles two words.
    """

    def __init__(self, choices: Iterable[int]) -> None:
        placed = []
        word = shift = 0
        for count in choices:
            bits = max(1, (count - 1).bit_length())
            if shift + bits > 64:
                word, shift = word + 1, 0
            placed.append((word, shift, (1 << bits) - 1))
            shift += bits
        self.words, self.bits = word + 1, 64 * word + shift
        self.fields = [Field(word - used, shift, mask) for used, shift, mask in placed]

    def pack(self, values: Iterable[int]) -> State:
        state = [0] * self.words
        for (word, shift, _), value in zip(self.fields, values, strict=True):
            state[word] |= value << shift
        return tuple(state)

    def unpack(self, state: State) -> list[int]:
        return [state[word] >> shift & mask for word, shift, mask in self.fields]
