"""JSON with a checksum, for every message and checkpoint."""

import zlib
from typing import TypeVar

import msgspec

from plywave.store.errors import DamagedDataError

Message = TypeVar("Message")


def seal(message: object) -> bytes:
    """JSON behind its CRC-32: one changed digit could otherwise name other, valid states."""
    text = msgspec.json.encode(message)
    return b"%08x%b" % (zlib.crc32(text), text)


def unseal(data: bytes, decoder: msgspec.json.Decoder[Message]) -> Message:
    if data[:8] != b"%08x" % zlib.crc32(data[8:]):
        raise DamagedDataError("a stored message is damaged: its checksum is wrong")
    return decoder.decode(data[8:])
