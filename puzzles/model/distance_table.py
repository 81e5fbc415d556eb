"""Fill a pattern database, by a breadth-first search within one machine's memory.

A simplified puzzle's state is a row and a slot in it. A *link* says that a move leads into a row
from another, and names a map from that one's slots to its own. A level is a bit for each state.
"""

from collections.abc import Callable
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
_ONE = np.uint64(1)


class Links(NamedTuple):
    starts: Numbers  # where each row's links begin, and then where the last one's end
    sources: Indexes  # each link's row
    maps: Indexes  # each link's row of `slots`
    slots: Indexes


class DistanceTable(NamedTuple):
    rows: Bytes  # with 4 bits for a slot, the even one has the low ones
    beyond: int  # what an entry with all bits set stands for; NEVER if no move leads there


def padded(slots: int) -> int:
    """The slots that a row has room for."""
    return -(-slots // 64) * 64


def bytes_to_fill(entries: int, bits: int) -> int:
    """The memory of a table and two levels."""
    return entries * (bits + 2) // 8


def fill(
    links: Links,
    goals: Numbers,
    bits: int,
    threads: int,
    check: Callable[[], None],
    most_moves: int = NEVER,
) -> DistanceTable:
    """The distances from `goals`, which has a row and a slot for each. `bits` is 4 or 8.

    It ends before the level that would bring the moves that it has made past `most_moves`.
    """
    count, width, unset = len(links.starts) - 1, padded(links.slots.shape[1]), 2**bits - 1
    table = np.full((count, width * bits // 8), 255, np.uint8)
    level, fresh = (np.zeros((count, width // 64), np.uint64) for _ in range(2))
    live, fresh_live = np.zeros(count, np.uint8), np.zeros(count, np.uint8)
    for row, slot in goals.tolist():
        table[row, slot * bits // 8] &= 255 ^ unset << slot * bits % 8
        level[row, slot // 64] |= np.uint64(1 << slot % 64)
        live[row] = 1
    cuts = list(pairwise([*range(0, count, max(1, _SLOTS_AT_ONCE // width)), count]))

    def advance(distance: int, cut: tuple[int, int]) -> int:
        marks = np.zeros(width, np.uint8)
        arguments = *cut, *links, level, live, distance, marks, table, fresh, fresh_live
        return _advance(*arguments)

    distance, size, states = 1, len(goals), len(goals)
    with ThreadPoolExecutor(threads) as pool:
        while size and distance < unset and states * len(links.sources) // count <= most_moves:
            check()
            size = sum(pool.map(partial(advance, distance), cuts))
            level, fresh, live, fresh_live = fresh, level, fresh_live, live
            distance, states = distance + 1, states + size
    return DistanceTable(table, distance if size else NEVER)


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
    distance: int,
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
                entries[slot >> halves] ^= is_new * (unset ^ np.uint64(distance)) << shift
                new |= is_new << bit
                total += int(is_new != 0)
                left &= left - _ONE
            fresh[row, word] = new
        fresh_live[row] = total > before
    return total
