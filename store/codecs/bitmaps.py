"""The bitmap page format: one block of a ranked level, at one bit a state.

A block is a row of *words* of 24 states each, and 64 words make a *group*. A body has a bit for
each group that is not empty. Each such group follows: a bit for each of its words that is not 0,
then those words, in three bytes each. So a page's size, and the time to read it, follow its states.
"""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_count, load_word, store_word, trailing_zeros
from plywave.native.kernel import kernel
from plywave.store.codecs.pages import Format, check_pages, damaged, frame
from plywave.store.rows import Bytes, Numbers

Words = NDArray[np.uint32]

_PADDING = 8
_ONE = np.uint64(1)
_NO_MOVES = np.empty(0, np.uint32)


def _turned_bytes() -> Words:
    """A table of where a word's bits go, by turn, byte of the word, and value of that byte.

    A word has a bit for each of the 24 orders of four places. A *turn* permutes those places.
    """
    orders = {order: bit for bit, order in enumerate(permutations(range(4)))}
    moved = [[1 << orders[tuple(turn[at] for at in order)] for order in orders] for turn in orders]
    has_bit = np.arange(256) >> np.arange(8)[:, np.newaxis] & 1
    return np.array(np.reshape(moved, (24, 3, 8)) @ has_bit, np.uint32).reshape(-1)


_TURNED = _turned_bytes()


@kernel("u1[:], u4[:], u4[:], u4[:]")
def _walk(body: Bytes, moves: Words, turned: Words, block: Words) -> int:
    """Add each word of `body` to `block` where `moves` sends it; with no moves, remove it.

    Returns 0 if the body has the wrong shape.
    """
    summary = (len(block) + 4095) >> 12
    at = 8 * summary
    for high in range(summary):
        groups = load_word(body, 8 * high)
        while groups:
            first = np.uint64(high << 12 | trailing_zeros(groups) << 6)
            groups &= groups - _ONE
            present = load_word(body, at)
            at += 8
            if np.int64(first) >= len(block) or at + 3 * bit_count(present) + _PADDING > len(body):
                return 0
            while present:
                index = first + np.uint64(trailing_zeros(present))
                present &= present - _ONE
                word = np.int64(load_word(body, at) & np.uint64(0xFFFFFF))
                at += 3
                if len(moves):
                    move = moves[index]
                    turn = (move & 31) * 768
                    block[move >> 5] |= (
                        turned[turn + (word & 255)]
                        | turned[turn + 256 + (word >> 8 & 255)]
                        | turned[turn + 512 + (word >> 16)]
                    )
                else:
                    block[index] &= ~word
    return 1


@kernel("u4[:], u1[:], i8[:]")
def _take(block: Words, out: Bytes, length: Numbers) -> int:
    """Empty `block` into a body in `out`, of `length[0]` bytes, and count its states."""
    at = 8 * ((len(block) + 4095) >> 12)
    for byte in range(at):
        out[byte] = 0
    states = 0
    for group in range(len(block) >> 6):
        words = block[group << 6 :]
        present = np.uint64(0)
        for i in range(64):
            present |= np.uint64(words[i] != 0) << np.uint64(i)
        if present:
            out[group >> 3] |= 1 << (group & 7)
            store_word(out, at, present)
            at += 8
        while present:
            i = trailing_zeros(present)
            present &= present - _ONE
            store_word(out, at, words[i])
            at += 3
            states += bit_count(words[i])
            words[i] = 0
    store_word(out, at, 0)
    length[0] = at + _PADDING
    return states


def whole_groups(words: int) -> int:
    """A number of words, rounded up to fill its last group."""
    return -(-words // 64) * 64


def body_of(page: bytes) -> Bytes:
    return np.frombuffer(check_pages(page, Format.BITMAP)[0].body, np.uint8)


class Block:
    """A block in the making. It starts empty, and is empty again after `take`."""

    def __init__(self, words: int) -> None:
        self._words = np.zeros(whole_groups(words), np.uint32)
        self._out = np.empty(self._words.nbytes + 2 * _PADDING, np.uint8)

    def add_one(self, offset: int) -> None:
        self._words[offset // 24] |= 1 << offset % 24

    def add(self, body: Bytes, moves: Words) -> None:
        """Add a page's states, each moved to another place.

        `moves` has, for each word of whole groups, 32 times its new index plus its turn.
        """
        has_summary = len(body) >= 8 * -(-len(self._words) // 4096) + _PADDING
        if not (has_summary and _walk(body, moves, _TURNED, self._words)):
            raise damaged("it has the wrong shape")

    def remove(self, body: Bytes) -> None:
        self.add(body, moves=_NO_MOVES)

    def take(self) -> tuple[int, bytes]:
        """Empty the block. Returns the number of its states, and their page."""
        length = np.empty(1, np.int64)
        states = _take(self._words, self._out, length)
        return states, frame(Format.BITMAP, states, columns=0, body=self._out.data[: length[0]])
