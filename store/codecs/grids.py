"""The lasting page format for a table of distances that was made from partitions.

A partition's *grid* has a place for each row and slot. A page holds a stretch of those places, and
names its rows' patterns itself, so that reading it needs no coordinates. Its body is:

    u32 slots in a row, u32 the slot of its first place, u32 digits, and u32 for each of the next
        two parts' lengths
    the patterns, as a page of planes.py
    a zstd frame with a bit for each place: whether it has a state
    a zstd frame with each of those states' lowest digit, then each one's next, and so on

Digits are those of the distance plus one, in base 255, and are stored plus one. So no digit is 0,
which in a grid means that there is no state.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import zstandard

from plywave.native.bits import nonzero_bytes
from plywave.native.kernel import kernel
from plywave.store.codecs import distances, planes
from plywave.store.codecs.pages import Format, check_pages, damaged, frame
from plywave.store.codecs.zstd import zstd
from plywave.store.index import DEAD_END
from plywave.store.rows import Bytes, Rows, key_of

_HEADER = struct.Struct("<5I")
_BASE = 255
# An imported page must not be able to use up all memory.
_MOST_PLACES, _MOST_STATES, _MOST_DIGITS = 2**27, 2**20, 7


def digits_of(distance: int, farthest: int) -> list[int]:
    """What stands for a distance in each of a partition's grids."""
    count = next(n for n in range(1, _MOST_DIGITS + 1) if farthest - DEAD_END < _BASE**n)
    return [(distance - DEAD_END) // _BASE**n % _BASE + 1 for n in range(count)]


def encode_pages(
    grids: Sequence[Bytes], patterns: Rows, page_size: int
) -> Iterator[tuple[bytes, int, bytes]]:
    """Empty a partition's grids, one for each digit, into pages, as `BlobWriter` takes them.

    `patterns` are those of its rows.
    """
    slots, size = grids[0].shape[1], grids[0].size
    bits, digits = np.empty(-(-size // 64), np.uint64), []
    for grid in grids:
        kept = np.empty(size + 1, np.uint8)
        digits.append(kept[: _take(grid.reshape(-1), bits, kept)])
    used = np.flatnonzero(bits != 0)
    ends = np.bitwise_count(bits[used]).cumsum(dtype=np.int64)
    lasts = np.unique(ends.searchsorted([*range(page_size, ends[-1], page_size), ends[-1]]))
    for first, stop in pairwise([0, *(lasts + 1).tolist()]):
        start, end = 64 * int(used[first]), min(size, 64 * int(used[stop - 1] + 1))
        own = patterns[start // slots : (end - 1) // slots + 1]
        states = slice(int(ends[first - 1]) if first else 0, int(ends[stop - 1]))
        word = int(bits[used[first]])
        row, slot = divmod(start % slots + (word & -word).bit_length() - 1, slots)
        parts = (
            planes.encode_page(own),
            zstd.compress(bits[start // 64 : -(-end // 64)].data),
            zstd.compress(b"".join(one[states].data for one in digits)),
        )
        header = _HEADER.pack(slots, start % slots, len(digits), *map(len, parts[:2]))
        count = states.stop - states.start
        key = key_of(own[row]) + slot.to_bytes(8)
        yield key, count, frame(Format.GRID, count, patterns.shape[1], header, *parts)


def slots_in(data: bytes) -> int | None:
    """How many slots the rows of a lasting page have; None if it is not of this format."""
    page = check_pages(data, Format.PLANES, Format.GRID)[0]
    return int.from_bytes(page.body[:4], "little") if page.format == Format.GRID else None


def decode_page(data: bytes) -> Rows:
    """The rows of distances.py, with a pattern and a slot in place of each state.

    This uses no kernel.
    """
    count, _, body, _ = check_pages(data, Format.GRID)[0]
    if len(body) < _HEADER.size:
        raise damaged("it is cut short")
    slots, first, width, *lengths = _HEADER.unpack_from(body)
    a, b, c = np.cumsum([_HEADER.size, *lengths]).tolist()
    patterns = planes.decode_pages(bytes(body[a:b]))
    fits = 0 < zstandard.frame_content_size(body[b:c]) <= _MOST_PLACES // 8
    fits &= zstandard.frame_content_size(body[c:]) == count * width
    if not (fits and slots and 0 < count <= _MOST_STATES and 0 < width <= _MOST_DIGITS):
        raise damaged("it has the wrong shape")
    bits = np.unpackbits(np.frombuffer(zstd.decompress(body[b:c]), np.uint8), bitorder="little")
    rows, own = np.divmod(first + np.flatnonzero(bits.view(np.bool_)), slots)
    if len(rows) != count or rows[-1] >= len(patterns):
        raise damaged("it has the wrong shape")
    digits = np.frombuffer(zstd.decompress(body[c:]), np.uint8).reshape(width, count)
    found = DEAD_END + _BASE ** np.arange(width) @ (digits.astype(np.int64) - 1)
    keys = np.column_stack([patterns.take(rows, axis=0), own.astype(np.uint64)])
    return distances.to_rows(keys, found, count)


@kernel("u1[:], u8[:], u1[:]")
def _take(grid: Bytes, bits: Rows, kept: Bytes) -> int:
    """Move the bytes that are not 0 from `grid` to `kept`, mark them in `bits`, and count them."""
    count = np.uint64(0)
    for word in range(len(bits)):
        some = grid[64 * word : 64 * word + 64]
        marks = np.uint64(0)
        if len(some) == 64:
            marks = nonzero_bytes(some, 0)
        else:
            for at in range(len(some)):
                marks |= np.uint64(some[at] != 0) << np.uint64(at)
        bits[word] = marks
        if marks:
            for at in range(len(some)):
                kept[count] = some[at]
                count += np.uint64(some[at] != 0)
            for at in range(len(some)):
                some[at] = 0
    return np.int64(count)  # type: ignore[return-value]
