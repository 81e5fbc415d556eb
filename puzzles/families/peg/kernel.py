"""Peg solitaire's compiled jumps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import least_xor, trailing_zeros
from plywave.native.kernel import kernel
from plywave.puzzles.model.canonical import MovesImages
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Successors

_ONE, _EIGHT, _BYTE = np.uint64(1), np.uint64(8), np.uint64(255)


class PegKernel(TableKernel, MovesImages):
    def __init__(self, holes: Words, needed: Words, max_moves: int, goal: State | None) -> None:
        """`holes` has each jump's three holes, as bits, and `needed` those that need a peg.

        With no `goal`, any state with one peg is a goal.
        """
        self._anywhere, goal = goal is None, goal or (0,) * holes.shape[1]
        self._hole_images: Words | None = None
        if holes.shape[1] == 1:
            self._holes, self._allowed = holes, _allowed_by_bytes(holes, needed)
            super().__init__(_jump_in_one_word, (holes, self._allowed), max_moves, goal)
        else:  # room for one more successor, which is written before it is known to be legal
            super().__init__(_jump, (holes, needed), max_moves + 1, goal)

    def least_successors(self, states: Words, images: Callable[[Words], Words]) -> Successors:
        out = np.empty((len(states) * self._max_moves, 1), np.uint64)
        ends = np.empty(len(states), np.int64)
        if self._hole_images is None:
            self._hole_images = images(self._holes)
        made = _jump_in_one_word(images(states), self._hole_images, self._allowed, out, ends)
        return Successors(out[:made], ends, None)

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        if self._anywhere:
            return np.asarray(np.bitwise_count(states).sum(axis=1) == 1)
        return super().is_goal(states)


def _allowed_by_bytes(holes: Words, needed: Words) -> Words:
    """A table of the jumps that one byte of a state allows, as bits.

    It is indexed by the group of 64 jumps, the byte's position and the byte's value.
    """
    used = -(-int(holes.max(initial=0)).bit_length() // 8)
    holes_by_byte, pegs_by_byte = (jumps.view(np.uint8).T[:used, None] for jumps in (holes, needed))
    allows = np.zeros((used, 256, -(-len(holes) // 64) * 64), np.bool_)
    values = np.arange(256, dtype=np.uint8)[:, np.newaxis]
    allows[..., : len(holes)] = values & holes_by_byte == pegs_by_byte
    words = np.packbits(allows, axis=2, bitorder="little").view(np.uint64)
    return np.ascontiguousarray(words.transpose(2, 0, 1))


@kernel("u8[:, :], u8[:, :], u8[:, :, :], u8[:, :], i8[:]")
def _jump_in_one_word(
    states: Words, holes: Words, allowed: Words, out: Words, ends: Numbers
) -> int:
    """Write the successors of one-word states, and return their number.

    A row of `states` or of `holes` is either that one word, or its FEW_IMAGES images with the word
    last. With images, each successor is written in canonical form.
    """
    made, has_images = np.uint64(0), states.shape[1] > 1
    for i in range(len(states)):
        images = states[i]
        for group in range(len(allowed)):
            legal, rest, first = ~np.uint64(0), images[len(images) - 1], np.uint64(64 * group)
            for byte in range(allowed.shape[1]):
                legal &= allowed[group, byte, rest & _BYTE]
                rest >>= _EIGHT
            while legal and has_images:
                out[made, 0] = least_xor(images, holes[first + np.uint64(trailing_zeros(legal))])
                legal, made = legal & legal - _ONE, made + _ONE
            while legal:
                out[made, 0] = images[0] ^ holes[first + np.uint64(trailing_zeros(legal)), 0]
                legal, made = legal & legal - _ONE, made + _ONE
        ends[i] = made
    return np.int64(made)  # type: ignore[return-value]


@kernel("u8[:, :], u8[:, :], u8[:, :], u8[:, :], i8[:]")
def _jump(states: Words, holes: Words, needed: Words, out: Words, ends: Numbers) -> int:
    made = 0
    for i in range(len(states)):
        for jump in range(len(holes)):
            legal = True
            for word in range(states.shape[1]):
                out[made, word] = states[i, word] ^ holes[jump, word]
                legal &= states[i, word] & holes[jump, word] == needed[jump, word]
            made += legal
        ends[i] = made
    return made
