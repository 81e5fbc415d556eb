"""The codec for many values at once: the same bytes, with no Python call for each part.

The parts of all the values are taken together, one depth at a time. Most of them repeat, and each
is worked on once. Encoding tells a repeat by its identity, since equal values may differ in type.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.python import codec_kernels as kernels
from plywave.puzzles.python.codec import (
    BYTES,
    CLASS,
    FRACTION,
    FROZENSET,
    NONE,
    SMALL,
    STR,
    TUPLE,
    Codec,
    UnfitError,
    scalar,
)
from plywave.puzzles.python.codec_kernels import LONGEST_HEAD, Bytes

Objects = NDArray[np.object_]

_FEW = 24  # values, which are quicker one by one


class _Encoded(NamedTuple):
    data: Bytes
    spans: Numbers  # a row for each value: where its bytes start and stop


_EACH_BYTE = _Encoded(np.arange(256, dtype=np.uint8), np.column_stack([range(256), range(1, 257)]))


class ArrayCodec:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec

    def encode(self, values: Sequence[Any], words: int) -> Words:
        """The values as states. Raises UnfitError if one cannot be a state, or exceeds `words`."""
        if len(values) <= _FEW:
            pieces = [self._codec.encode(value).ljust(8 * words, b"\0") for value in values]
            _require_room(map(len, pieces), 8 * words)
            return np.frombuffer(b"".join(pieces), ">u8").astype(np.uint64).reshape(-1, words)
        data, spans = self._encode(_objects(values, len(values)), 8 * words)
        rows = np.zeros((len(values), words), np.uint64)
        kernels.fill_rows(data, spans, rows)
        return rows

    def decode(self, states: Words) -> list[Any]:
        raw, width = states.astype(">u8").tobytes(), 8 * states.shape[1]
        if len(states) <= _FEW:
            return [self._codec.decode(raw, at) for at in range(0, len(raw), width)]
        values: list[Any] = self._decode(raw, np.arange(0, len(raw), width)).tolist()
        return values

    def _encode(self, values: Objects, room: int) -> _Encoded:
        firsts, kind_of = _by_identity(kinds := _objects(map(type, values), len(values)))
        if len(firsts) == 1:
            found = self._encode_alike(kinds[0], values, room)
        else:
            pieces, spans = list[Bytes](), np.empty((len(values), 2), np.int64)
            for number, kind in enumerate(kinds[firsts]):
                places = np.flatnonzero(kind_of == number)
                data, own = self._encode_alike(kind, values[places], room)
                spans[places] = own + sum(map(len, pieces))
                pieces.append(data)
            found = _Encoded(np.concatenate(pieces), spans)
        _require_room([(found.spans[:, 1] - found.spans[:, 0]).max(initial=0)], room)
        return found

    def _encode_alike(self, kind: type, values: Objects, room: int) -> _Encoded:
        if len(values) <= _FEW:
            return self._one_by_one(values)
        items = values.tolist()
        if kind is tuple and (small := self._small_numbers(items)) is not None:
            return _joined(TUPLE, _sizes(items, room), _EACH_BYTE, small, room)
        if kind is tuple or kind is frozenset:
            tag = TUPLE if kind is tuple else FROZENSET
            return self._containers(tag, _sizes(items, room), chain.from_iterable(items), room)
        if kind is bytes or (kind is str and all(map(str.isascii, items))):
            sizes = _sizes(items, room)
            text = b"".join(items) if kind is bytes else "".join(items).encode()
            picks = np.frombuffer(text, np.uint8).astype(np.int64)
            return _joined(BYTES if kind is bytes else STR, sizes, _EACH_BYTE, picks, room)
        if kind is int and min(items) >= -(2**63) and max(items) < 2**63:
            found = _room_for(len(items), LONGEST_HEAD)
            kernels.write_integers(values.astype(np.int64), *found)
            return found
        if (fields := self._codec.parts_of(kind)) and not issubclass(kind, Enum):
            columns = (map(attrgetter(field), items) for field in fields)
            rows = zip([self._codec.number_of(kind)] * len(items), *columns, strict=True)
            sizes = np.full(len(items), 1 + len(fields))
            return self._containers(CLASS, sizes, chain.from_iterable(rows), room)
        return self._one_by_one(values)

    def _small_numbers(self, tuples: list[Any]) -> Numbers | None:
        """The parts of the tuples, if each is a number that is its own byte."""
        if not self._codec.has_whole_enums:
            with suppress(TypeError, ValueError):
                parts = np.frombuffer(bytearray(chain.from_iterable(tuples)), np.uint8)
                return parts.astype(np.int64) if parts.max(initial=0) < SMALL else None
        return None

    def _containers(self, tag: int, sizes: Numbers, parts: Iterator[Any], room: int) -> _Encoded:
        firsts, picks = _by_identity(objects := _objects(parts, int(sizes.sum())))
        return _joined(tag, sizes, self._encode(objects[firsts], room - 2), picks, room)

    def _one_by_one(self, values: Objects) -> _Encoded:
        pieces = list(map(self._codec.encode, values))
        stops = np.cumsum([0, *map(len, pieces)])
        data = np.frombuffer(b"".join(pieces), np.uint8)
        return _Encoded(data, np.column_stack([stops[:-1], stops[1:]]))

    def _decode(self, raw: bytes, starts: Numbers) -> Objects:
        if len(starts) <= _FEW:
            return _objects((self._codec.decode(raw, at) for at in starts.tolist()), len(starts))
        data, heads = np.frombuffer(raw, np.uint8), np.empty((len(starts), 3), np.int64)
        kernels.read_heads(data, starts, heads)
        values = np.empty(len(starts), object)
        for tag in np.flatnonzero(np.bincount(heads[:, 0])).tolist():
            places = np.flatnonzero(heads[:, 0] == tag)
            values[places] = _objects(self._decode_alike(raw, tag, heads[places]), len(places))
        return values

    def _decode_alike(self, raw: bytes, tag: int, heads: Numbers) -> Iterable[Any]:
        """Decode values of one tag. `heads` has each one's tag, size and start of contents."""
        sizes, starts = heads[:, 1], heads[:, 2]
        if tag <= NONE:
            return [None if tag == NONE else tag] * len(heads)
        if tag in (STR, BYTES):  # slices of one text need no Python call each
            whole = raw.decode("latin-1") if tag == STR else raw
            texts: list[Any] = list(
                map(whole.__getitem__, map(slice, starts.tolist(), (starts + sizes).tolist()))
            )
            if tag == BYTES or all(map(str.isascii, texts)):
                return texts
        if tag < FRACTION:
            return [
                scalar(tag, raw[a:b]) for a, b in np.column_stack([starts, starts + sizes]).tolist()
            ]
        firsts, picks = np.empty((2, sizes.sum()), np.int64)
        table = np.zeros(2 << len(picks).bit_length(), np.int32)
        count = kernels.number_parts(np.frombuffer(raw, np.uint8), heads, table, firsts, picks)
        parts, stops = self._decode(raw, firsts[:count])[picks].tolist(), sizes.cumsum().tolist()
        groups = map(parts.__getitem__, map(slice, [0, *stops], stops))
        return map(self._codec.builder(tag), groups)


def _objects(values: Iterable[Any], count: int) -> Objects:
    return np.fromiter(values, object, count)


def _by_identity(values: Objects) -> tuple[Numbers, Numbers]:
    """The place of the first of each object, and for each place the number of its object."""
    firsts, numbers = np.empty((2, len(values)), np.int64)
    table = np.zeros(2 << len(values).bit_length(), np.int32)
    addresses = np.frombuffer(values, np.uintp)  # an array of objects holds pointers
    return firsts[: kernels.number_words(addresses, table, firsts, numbers)], numbers


def _sizes(items: list[Any], room: int) -> Numbers:
    sizes = np.fromiter(map(len, items), np.int64, len(items))
    _require_room([sizes.max()], room)
    return sizes


def _require_room(sizes: Iterable[Any], room: int) -> None:
    if max(sizes, default=0) > room:
        raise UnfitError("is too long")


def _room_for(count: int, each: int) -> _Encoded:
    return _Encoded(np.empty(count * each, np.uint8), np.empty((count, 2), np.int64))


def _joined(tag: int, sizes: Numbers, parts: _Encoded, picks: Numbers, room: int) -> _Encoded:
    found = _room_for(len(sizes), room + LONGEST_HEAD)
    if (used := kernels.join(tag, sizes, picks, *parts, *found)) < 0:
        raise UnfitError("is too long")
    return found._replace(data=found.data[:used])
