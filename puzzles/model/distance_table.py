"""Fill a pattern database, by a breadth-first search within one machine's memory.

A simplified puzzle's state is a row and a slot in it. A *link* says that a move leads into a row
from another, and names a map from that one's slots to its own. A level is a bit for each state.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import nonzero_bytes, store_word, trailing_zeros
from plywave.native.kernel import kernel
from plywave.puzzles.model.bounds import NEVER
from plywave.puzzles.model.kernels import Numbers, Words

Bytes = NDArray[np.uint8]
Indexes = NDArray[np.uint32]

_SLOTS_AT_ONCE = 2**24
_DEEPEST = 255
# The least share of all states that lies below each short entry from 1 to 14, in a deep table.
_SHARES = 1e-6, 3e-5, 3e-4, 0.002, 0.007, 0.02, 0.045, 0.09, 0.16, 0.27, 0.42, 0.58, 0.75, 0.9
_SLOWING = 1.4  # later levels grow more slowly, so there are this many times more of them
_ONE = np.uint64(1)


class Links(NamedTuple):
    starts: Numbers  # where each row's links begin, and then where the last one's end
    sources: Indexes  # each link's row
    maps: Indexes  # each link's row of `slots`
    slots: Indexes


class Codes:
    """What a table's entries stand for. Here an entry is a byte, and is its distance."""

    bits = 8

    def add_level(self, sizes: Sequence[int]) -> int:
        """The entry for the level that follows those of these sizes."""
        return len(sizes)

    def end(self, beyond: int) -> None:
        """Note what the entry with all bits set stands for: NEVER, if no move leads there."""


class ShortCodes(Codes):
    """Entries of 4 bits, of which the even slot has the low ones. Each stands for its least level.

    If there are too many levels, those share an entry that have few states, and so matter least.
    """

    bits = 4

    def __init__(self, states: int) -> None:
        self._states, self._least = states, [0]
        self.meanings = np.zeros(16, np.int64)

    def add_level(self, sizes: Sequence[int]) -> int:
        share, left = min(1, sum(sizes) / self._states), len(_SHARES) + 1 - len(self._least)
        growth = sizes[-1] / sizes[-2] if len(sizes) > 1 else 1
        has_enough = share * max(1, growth) ** (left / _SLOWING) >= 1 and growth > 1
        if left and (has_enough or share >= _SHARES[len(self._least) - 1]):
            self._least.append(len(sizes))
        return len(self._least) - 1

    def end(self, beyond: int) -> None:
        self.meanings[: len(self._least)], self.meanings[-1] = self._least, beyond


def padded(slots: int) -> int:
    """The slots that a row has room for."""
    return -(-slots // 64) * 64


def fill(
    links: Links,
    goals: Numbers,
    codes: Codes,
    threads: int,
    check: Callable[[], None],
    most_moves: int = NEVER,
) -> Bytes:
    """The distances from `goals`, which has a row and a slot for each.

    It ends before the level that would bring the moves that it has made past `most_moves`.
    """
    count, width, bits = len(links.starts) - 1, padded(links.slots.shape[1]), codes.bits
    table = np.full((count, width * bits // 8), 255, np.uint8)
    level, fresh = (np.zeros((count, width // 64), np.uint64) for _ in range(2))
    live, fresh_live = np.zeros(count, np.uint8), np.zeros(count, np.uint8)
    for row, slot in goals.tolist():
        table[row, slot * bits // 8] &= 255 ^ 2**bits - 1 << slot * bits % 8
        level[row, slot // 64] |= np.uint64(1 << slot % 64)
        live[row] = 1
    cuts = list(pairwise([*range(0, count, max(1, _SLOTS_AT_ONCE // width)), count]))

    def advance(entry: int, cut: tuple[int, int]) -> int:
        marks = np.zeros(width, np.uint8)
        arguments = *cut, *links, level, live, entry, marks, table, fresh, fresh_live
        return _advance(*arguments)

    sizes, moves_a_state = [len(goals)], len(links.sources) / count
    with ThreadPoolExecutor(threads) as pool:
        while sizes[-1] and sum(sizes) * moves_a_state <= most_moves and len(sizes) < _DEEPEST:
            check()
            sizes.append(sum(pool.map(partial(advance, codes.add_level(sizes)), cuts)))
            level, fresh, live, fresh_live = fresh, level, fresh_live, live
    codes.end(len(sizes) if sizes[-1] else NEVER)
    return table


@kernel(
    "i8, i8, i8[:], u4[:], u4[:], u4[:, :], u8[:, :], u1[:], i8, u1[:], u1[:, :], u8[:, :], u1[:]"
)
def _advance(
    first: int,
    stop: int,
    starts: Numbers,
    sources: Indexes,
    maps: Indexes,
    slots: Indexes,
    level: Words,
    live: Bytes,
    entry: int,
    marks: Bytes,
    table: Bytes,
    fresh: Words,
    fresh_live: Bytes,
) -> int:
    """Make some rows of the next level in `fresh`, and return how many states they have.

    Only a row that is `live` has any, and the bits of the others mean nothing.
    """
    halves = np.uint64(table.shape[1] < len(marks))
    unset, total = np.uint64(15 if halves else 255), 0
    for row in range(first, stop):
        is_reached, before = False, total
        for link in range(starts[row], starts[row + 1]):
            if not live[sources[link]]:
                continue
            is_reached, words, onward = True, level[sources[link]], slots[maps[link]]
            for word in range(len(words)):
                left = words[word]
                while left:
                    marks[onward[np.uint64(64 * word + trailing_zeros(left))]] = 1
                    left &= left - _ONE
        entries = table[row]
        for word in range(level.shape[1] if is_reached else 0):
            left, new = nonzero_bytes(marks, 64 * word), np.uint64(0)
            for eighth in range(8):
                store_word(marks, 64 * word + 8 * eighth, np.uint64(0))
            while left:
                bit = np.uint64(trailing_zeros(left))
                slot, shift = np.uint64(64 * word) + bit, (bit & halves) << np.uint64(2)
                is_new = np.uint64(entries[slot >> halves] >> shift & unset == unset)
                entries[slot >> halves] ^= is_new * (unset ^ np.uint64(entry)) << shift
                new |= is_new << bit
                total += int(is_new != 0)
                left &= left - _ONE
            fresh[row, word] = new
        fresh_live[row] = total > before
    return total
