"""A page of boards as text, on its way from a census or a pack to SQL."""

import zlib
from collections.abc import Sequence

import msgspec

from plywave.store.codecs.zstd import zstd
from plywave.store.errors import DamagedDataError

_DECODER = msgspec.msgpack.Decoder(tuple[list[str], list[int | None]])


def encode_boards(texts: Sequence[str], sizes: Sequence[int | None]) -> bytes:
    """A board's size is the number of positions that it leads to, if those were counted."""
    data = zstd.compress(msgspec.msgpack.encode((texts, sizes)))
    return zlib.crc32(data).to_bytes(4) + data


def decode_boards(page: bytes) -> tuple[list[str], list[int | None]]:
    if len(page) <= 4 or page[:4] != zlib.crc32(page[4:]).to_bytes(4):
        raise DamagedDataError("a page of boards is damaged: its checksum is wrong")
    return _DECODER.decode(zstd.decompress(page[4:]))
