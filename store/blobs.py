"""A blob holds all that one task made: its runs, then a trailer that describes them."""

import struct
import zlib
from collections.abc import Sequence

from plywave.store.backend import Store
from plywave.store.codec import Rows, decode_pages, encode_page, key_of
from plywave.store.errors import LostDataError
from plywave.store.index import Run, Slice

_FOOTER = struct.Struct("<II")  # the trailer's length and CRC-32


class BlobWriter:
    def __init__(self, name: str, key_words: int, page_size: int) -> None:
        self._name, self._key_words, self._page_size = name, key_words, page_size
        self._pages: list[bytes] = []
        self._length = 0

    def add(self, rows: Rows) -> Run:
        """Append a non-empty run. Words past the key are values that ride along."""
        first_keys, sizes, offsets = [], [], [self._length]
        for start in range(0, len(rows), self._page_size):
            page = rows[start : start + self._page_size]
            self._pages.append(encode_page(page))
            self._length += len(self._pages[-1])
            first_keys.append(key_of(page[0, : self._key_words]))
            sizes.append(len(page))
            offsets.append(self._length)
        return Run(self._name, first_keys, key_of(rows[-1, : self._key_words]), sizes, offsets)

    def finish(self, trailer: bytes) -> bytes:
        return b"".join([*self._pages, trailer, _FOOTER.pack(len(trailer), zlib.crc32(trailer))])


def trailer_of(name: str, blob: bytes) -> bytes:
    if len(blob) >= _FOOTER.size:
        length, checksum = _FOOTER.unpack(blob[-_FOOTER.size :])
        trailer = blob[-_FOOTER.size - length : -_FOOTER.size]
        if trailer and zlib.crc32(trailer) == checksum:
            return trailer
    raise LostDataError(f"the stored states {name!r} are damaged")


def read_rows(store: Store, pieces: Sequence[Slice]) -> list[Rows]:
    return [decode_pages(data) for data in store.read(pieces)]


def read_groups(store: Store, groups: dict[int, list[Slice]]) -> dict[int, list[Rows]]:
    """Read several lists of slices in one round trip."""
    rows = iter(read_rows(store, [piece for pieces in groups.values() for piece in pieces]))
    return {label: [next(rows) for _ in pieces] for label, pieces in groups.items()}
