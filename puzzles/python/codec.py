"""Ordinary Python values as bytes and back. Equal values give equal bytes, in every process.

Decoding builds only built-in types and the plug-in's own classes, without their constructors.
"""

import dataclasses
import struct
from collections.abc import Callable, Mapping
from enum import Enum
from fractions import Fraction
from numbers import Integral
from typing import Any

SMALL = 240  # a whole number below this is its own byte
NONE, INT, STR, BYTES, FLOAT, FRACTION, TUPLE, FROZENSET, CLASS = range(SMALL, SMALL + 9)
_DOUBLE = struct.Struct("<d")
_INSTEAD: dict[type, str] = {list: "a tuple", set: "a frozenset", dict: "a frozenset of its items"}
_ALLOWED = (
    "tuples, frozensets, numbers and text; or a frozen dataclass, NamedTuple or Enum at "
    "the top of the file, with no field left out of comparisons"
)


class UnfitError(Exception):
    """A value cannot be part of a state."""


class Codec:
    def __init__(self, names: Mapping[str, Any]) -> None:
        """Find the state classes among `names`, which are those of the plug-in's file."""
        values = [value for _, value in sorted(names.items()) if isinstance(value, type)]
        self._classes: list[Any] = [kind for kind in values if fields_of(kind) is not None]
        self._known = {kind: (n, fields_of(kind)) for n, kind in enumerate(self._classes)}
        self.has_whole_enums = any(hasattr(kind, "__index__") for kind in self._classes)

    def encode(self, value: Any) -> bytes:
        kind = type(value)
        if kind is int or kind is bool:  # True == 1
            if 0 <= value < SMALL:
                return bytes((value,))
            return self._sized(INT, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
        if kind is tuple:
            return self._joined(TUPLE, list(map(self.encode, value)))
        if kind is frozenset:
            return self._joined(FROZENSET, sorted(map(self.encode, value)))
        if kind is str:
            return self._sized(STR, value.encode(errors="surrogatepass"))
        if known := self._known.get(kind):
            number, names = known
            if not isinstance(value, Enum):
                parts = [getattr(value, name) for name in names or ()]
            elif value.name in kind.__members__:
                parts = [list(kind.__members__).index(value.name), None]
            else:
                parts = [value.value]
            return self._joined(CLASS, list(map(self.encode, [number, *parts])))
        return self._encode_rare(value)

    def parts_of(self, kind: Any) -> tuple[str, ...] | None:
        """The names of a class's fields; None unless it is one of the plug-in's state classes."""
        return self._known[kind][1] if isinstance(kind, type) and kind in self._known else None

    def number_of(self, kind: type) -> int:
        return self._known[kind][0]

    def decode(self, data: bytes, at: int = 0) -> Any:
        return self._read(data, at)[0]

    def builder(self, tag: int) -> Callable[[list[Any]], Any]:
        """What makes a value with this tag from its parts."""
        if tag == CLASS:
            return lambda parts: self.instance(self._classes[parts[0]], parts[1:])
        return tuple if tag == TUPLE else frozenset if tag == FROZENSET else _fraction

    def _encode_rare(self, value: Any) -> bytes:
        if value is None:
            return bytes((NONE,))
        if type(value) is bytes:
            return self._sized(BYTES, value)
        is_whole = isinstance(value, float | Fraction) and value % 1 == 0
        if is_whole or (isinstance(value, Integral) and not isinstance(value, Enum)):
            return self.encode(int(value))
        if isinstance(value, float) and value == value:
            return self._sized(FLOAT, _DOUBLE.pack(value))
        if isinstance(value, Fraction):
            return self._joined(FRACTION, list(map(self.encode, value.as_integer_ratio())))
        advice = _INSTEAD.get(type(value), _ALLOWED)
        raise UnfitError(f"holds a {type(value).__name__}; use {advice}")

    def _sized(self, tag: int, data: bytes) -> bytes:
        return bytes((tag,)) + self.encode(len(data)) + data

    def _joined(self, tag: int, parts: list[bytes]) -> bytes:
        return b"".join([bytes((tag,)), self.encode(len(parts)), *parts])

    def _read(self, data: bytes, at: int) -> tuple[Any, int]:
        tag = data[at]
        if tag <= NONE:
            return (tag if tag < SMALL else None), at + 1
        size, at = self._read(data, at + 1)
        if tag < FRACTION:
            return scalar(tag, data[at : at + size]), at + size
        if max(small := data[at : at + size], default=0) < SMALL:
            parts, at = list(small), at + size
        else:
            parts = []
            for _ in range(size):
                part, at = self._read(data, at)
                parts.append(part)
        return self.builder(tag)(parts), at

    def instance(self, kind: Any, parts: list[Any]) -> Any:
        if issubclass(kind, Enum):  # by its number, or by its value if it joins several flags
            return list(kind.__members__.values())[parts[0]] if len(parts) > 1 else kind(parts[0])
        if issubclass(kind, tuple):
            return tuple.__new__(kind, parts)
        instance = object.__new__(kind)
        for name, part in zip(self._known[kind][1] or (), parts, strict=True):
            object.__setattr__(instance, name, part)
        return instance


def fields_of(kind: Any) -> tuple[str, ...] | None:
    """The names of a class's fields; None unless its instances can be states."""
    if issubclass(kind, Enum):
        return ()
    if issubclass(kind, tuple):
        return getattr(kind, "_fields", None)
    if dataclasses.is_dataclass(kind) and vars(kind).get("__dataclass_params__"):
        options, fields = vars(kind)["__dataclass_params__"], dataclasses.fields(kind)
        if options.frozen and options.eq and all(field.compare for field in fields):
            return tuple(field.name for field in fields)
    return None


def scalar(tag: int, data: bytes) -> Any:
    if tag == INT:
        return int.from_bytes(data, signed=True)
    if tag == STR:
        return data.decode(errors="surrogatepass")
    return data if tag == BYTES else _DOUBLE.unpack(data)[0]


def _fraction(parts: list[int]) -> Fraction:
    return Fraction(*parts)
