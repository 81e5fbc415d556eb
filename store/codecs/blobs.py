"""A blob holds all that one task made: its runs, then a trailer that describes them."""

import struct
import zlib
from collections.abc import Iterable
from itertools import accumulate

from plywave.store.backends.base import TaskStore
from plywave.store.codecs import deltas, planes
from plywave.store.errors import DamagedDataError
from plywave.store.index import Slice, SortedRun
from plywave.store.rows import Rows, key_of

_FOOTER = struct.Struct("<II")  # the trailer's length and CRC-32


class BlobWriter:
    """Builds a blob run by run. Each `add` takes a non-empty run and returns its index."""

    def __init__(self, name: str, key_words: int, page_size: int) -> None:
        self._name, self._key_words, self._page_size = name, key_words, page_size
        self._pages: list[bytes] = []
        self._length = 0

    def add(self, states: Rows, compress: bool = False) -> SortedRun:
        """Add a run in the quick format."""
        pages = deltas.encode_pages(states, self._page_size, compress)
        return self._add_rows(states, pages, self._page_size)

    def add_lasting(self, rows: Rows, most_a_page: int = 2**31) -> SortedRun:
        """Add a run in the format that SQL keeps. A row may have values after its key."""
        size = min(self._page_size, most_a_page)
        pages = (planes.encode_page(rows[at : at + size]) for at in range(0, len(rows), size))
        return self._add_rows(rows, pages, size)

    def add_pages(
        self, pages: Iterable[tuple[bytes, int, bytes]], last_key: bytes | None = None
    ) -> SortedRun:
        """Add a run of encoded pages, each given as (first key, number of states, bytes)."""
        keys, sizes, data = map(list, zip(*pages, strict=True))
        offsets = list(accumulate(map(len, data), initial=self._length))
        self._pages += data
        self._length = offsets[-1]
        return SortedRun(
            self._name,
            first_keys=keys,
            last_key=last_key or keys[-1],
            page_sizes=sizes,
            offsets=offsets,
        )

    def finish(self, trailer: bytes) -> bytes:
        return b"".join([*self._pages, trailer, _FOOTER.pack(len(trailer), zlib.crc32(trailer))])

    def _add_rows(self, rows: Rows, pages: Iterable[bytes], size: int) -> SortedRun:
        keys = rows[:, : self._key_words]
        described = (
            (key_of(keys[at]), min(size, len(rows) - at), page)
            for at, page in zip(range(0, len(rows), size), pages, strict=True)
        )
        return self.add_pages(described, key_of(keys[-1]))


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
