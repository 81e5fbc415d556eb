"""A blob holds all that one task made: its runs, then a trailer that describes them."""

import struct
import zlib
from collections.abc import Iterable

from plywave.store.backends.base import TaskStore
from plywave.store.codecs import deltas, planes
from plywave.store.errors import DamagedDataError
from plywave.store.index import Slice, SortedRun
from plywave.store.rows import Rows, key_of

_FOOTER = struct.Struct("<II")  # the trailer's length and CRC-32


class BlobWriter:
    """Builds a blob one run at a time. Each `add` takes a non-empty run and returns its index."""

    def __init__(self, name: str, key_words: int, page_size: int) -> None:
        self._name, self._key_words, self._page_size = name, key_words, page_size
        self._pages: list[bytes] = []
        self._length = 0

    def add(self, states: Rows, compress: bool = False) -> SortedRun:
        """Add a run in the quick page format, that of deltas.py."""
        pages = deltas.encode_pages(states, self._page_size, compress)
        return self._add_rows(states, pages, self._page_size)

    def add_lasting(self, rows: Rows, most_a_page: int = 2**31) -> SortedRun:
        """Add a run in the lasting page format, that of planes.py. Values may follow each key."""
        size = min(self._page_size, most_a_page)
        pages = (planes.encode_page(rows[at : at + size]) for at in range(0, len(rows), size))
        return self._add_rows(rows, pages, size)

    def add_pages(self, pages: Iterable[tuple[bytes, int, bytes]]) -> SortedRun:
        """Add a run of encoded pages, each given as (first key, number of states, bytes)."""
        keys, sizes, data = map(list, zip(*pages, strict=True))
        return SortedRun(self._name, keys, keys[-1], sizes, self._append(data))

    def add_page(self, page: bytes) -> Slice:
        """Add one page that belongs to no run."""
        return Slice(self._name, *self._append([page]))

    def finish(self, trailer: bytes) -> bytes:
        return b"".join([*self._pages, trailer, _FOOTER.pack(len(trailer), zlib.crc32(trailer))])

    def _add_rows(self, rows: Rows, pages: Iterable[bytes], size: int) -> SortedRun:
        words, firsts = self._key_words, range(0, len(rows), size)
        keys = [key_of(rows[at, :words]) for at in firsts]
        sizes = [min(size, len(rows) - at) for at in firsts]
        last = keys[-1] if sizes[-1] == 1 else key_of(rows[-1, :words])
        return SortedRun(self._name, keys, last, sizes, self._append(pages))

    def _append(self, pages: Iterable[bytes]) -> list[int]:
        """Returns where each page starts, then where the last one ends."""
        offsets = [self._length]
        for page in pages:
            self._pages.append(page)
            offsets.append(offsets[-1] + len(page))
        self._length = offsets[-1]
        return offsets


def trailer_of(name: str, blob: bytes) -> bytes:
    if len(blob) >= _FOOTER.size:
        length, checksum = _FOOTER.unpack(blob[-_FOOTER.size :])
        trailer = blob[-_FOOTER.size - length : -_FOOTER.size]
        if trailer and zlib.crc32(trailer) == checksum:
            return trailer
    raise DamagedDataError(f"the stored states {name!r} are damaged")


def read_groups(store: TaskStore, groups: dict[int, list[Slice]]) -> dict[int, list[bytes]]:
    """Read several lists of slices in one round trip."""
    data = iter(store.read([piece for pieces in groups.values() for piece in pieces]))
    return {label: [next(data) for _ in pieces] for label, pieces in groups.items()}
