"""Pages: rows of 64-bit words, compressed. It needs no Numba, so queries start quickly.

A page is, in little-endian order:

    u32 CRC-32 of the rest of the page, u32 length of the page, u32 rows, u16 columns, u8 version
    the first row
    a byte for each byte of a row: 1 if that byte's plane is stored, 0 if it is all zeros
    the stored planes as one zstd frame

Plane i holds byte i of each row's difference, word by word, from the row before it. Sorted
states differ little, so most planes are zeros and the rest compress well.
"""

import struct
import threading
import zlib

import numpy as np
import zstandard
from numpy.typing import NDArray

from plywave.store.errors import LostDataError

Rows = NDArray[np.uint64]

VERSION = 1
_CHECKSUM = struct.Struct("<I")
_HEADER = struct.Struct("<IIHB")
_PREFIX = _CHECKSUM.size + _HEADER.size


class _Zstd(threading.local):
    """A zstd context may serve only one thread at a time."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstd = _Zstd()


def key_of(state: Rows) -> bytes:
    return state.astype(">u8").tobytes()


def state_of(key: bytes) -> Rows:
    return np.frombuffer(key, ">u8").astype(np.uint64)


def encode_page(rows: Rows) -> bytes:
    deltas = np.subtract(rows[1:], rows[:-1], order="C")
    stored = np.bitwise_or.reduce(deltas, axis=0).view(np.uint8) != 0
    planes = deltas.view(np.uint8).T[stored]
    body: bytes = rows[0].tobytes() + stored.tobytes() + _zstd.compress(planes.tobytes())
    checked = _HEADER.pack(_PREFIX + len(body), *rows.shape, VERSION) + body
    return _CHECKSUM.pack(zlib.crc32(checked)) + checked


def decode_pages(data: bytes) -> Rows:
    """The rows of one or more whole pages of one run."""
    pages = check_pages(data)
    columns = pages[0][1]
    rows = np.zeros((sum(count for count, _, _ in pages), columns), np.uint64)
    done = 0
    for count, _, body in pages:
        page = rows[done : done + count]
        page[0] = np.frombuffer(body, np.uint64, columns)
        stored = np.frombuffer(body, np.bool_, 8 * columns, 8 * columns).nonzero()[0]
        planes = np.frombuffer(_zstd.decompress(body[16 * columns :]), np.uint8)
        page_bytes = page[1:].view(np.uint8)
        for byte, plane in zip(stored, planes.reshape(len(stored), count - 1), strict=True):
            page_bytes[:, byte] = plane
        np.add.accumulate(page, axis=0, out=page)
        done += count
    return rows


def check_pages(whole: bytes) -> list[tuple[int, int, memoryview]]:
    """The rows, columns and body of each page. There must be at least one."""
    data = memoryview(whole)
    pages: list[tuple[int, int, memoryview]] = []
    while data or not pages:
        if len(data) < _PREFIX:
            raise LostDataError("a page of states is damaged: it is cut short")
        length, rows, columns, version = _HEADER.unpack_from(data, _CHECKSUM.size)
        intact = _CHECKSUM.unpack_from(data)[0] == zlib.crc32(data[_CHECKSUM.size : length])
        if not intact or not _PREFIX <= length <= len(data):
            raise LostDataError("a page of states is damaged: its checksum is wrong")
        if version != VERSION:
            raise LostDataError(f"a page of states has format {version}; upgrade plywave")
        pages.append((rows, columns, data[_PREFIX:length]))
        data = data[length:]
    return pages
