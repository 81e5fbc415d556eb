"""The frame around every page of states. In little-endian order:

u32 CRC-32 of the rest of the page, u32 length of the page, u32 states, u16 columns, u8 format
"""

import struct
from enum import IntEnum
from typing import NamedTuple

from zlib_ng.zlib_ng import crc32  # zlib's own checksum, several times as fast

from plywave.store.errors import DamagedDataError

_CHECKSUM = struct.Struct("<I")
_HEADER = struct.Struct("<IIHB")
_PREFIX = _CHECKSUM.size + _HEADER.size


class Format(IntEnum):
    PLANES = 1  # only this format and GRID outlive a job
    DELTAS = 2
    BITMAP = 4
    SLOTS = 5
    BAND = 6
    ZSTD_DELTAS = 7
    GRID = 8
    MATRIX = 9


class Page(NamedTuple):
    states: int
    columns: int
    body: memoryview
    format: int


def damaged(reason: str) -> DamagedDataError:
    return DamagedDataError(f"a page of states is damaged: {reason}")


def frame(kind: Format, states: int, columns: int, *body: bytes | memoryview) -> bytes:
    header = _HEADER.pack(_PREFIX + sum(map(len, body)), states, columns, kind)
    checksum = crc32(header)
    for part in body:
        checksum = crc32(part, checksum)
    return b"".join([_CHECKSUM.pack(checksum), header, *body])


def check_pages(whole: bytes, *kinds: Format) -> list[Page]:
    """Split bytes into one or more pages, and check the checksum and format of each."""
    data = memoryview(whole)
    pages: list[Page] = []
    while data or not pages:
        if len(data) < _PREFIX:
            raise damaged("it is cut short")
        length, states, columns, found = _HEADER.unpack_from(data, _CHECKSUM.size)
        intact = _CHECKSUM.unpack_from(data)[0] == crc32(data[_CHECKSUM.size : length])
        if not intact or not _PREFIX <= length <= len(data):
            raise damaged("its checksum is wrong")
        if found not in kinds:
            raise DamagedDataError(f"a page of states has format {found}; upgrade plywave")
        pages.append(Page(states, columns, data[_PREFIX:length], found))
        data = data[length:]
    return pages
