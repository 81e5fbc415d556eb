"""The three ways in which a plug-in's states become words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from plywave.puzzles.model.kernels import Words
from plywave.puzzles.python.array_codec import ArrayCodec
from plywave.puzzles.python.code import PluginCode, abridged
from plywave.puzzles.python.codec import Codec, UnfitError

MAX_STATE_BYTES = 4096


class Form(ABC):
    has_fixed_width = True

    def __init__(self, code: PluginCode) -> None:
        self.code, self.codec = code, Codec(code.names)

    @abstractmethod
    def bytes_of(self, position: Any) -> bytes: ...

    @abstractmethod
    def positions(self, states: Words) -> Iterable[Any]: ...

    def plain(self, position: Any) -> Any:
        """The position as the plug-in's functions should get it."""
        return position

    def padded(self, position: Any, words: int) -> bytes:
        data = self.bytes_of(position)
        if self.has_fixed_width and len(data) != 8 * words:
            raise self.code.error(f"encode gives {abridged(position)} another number of words")
        if len(data) > 8 * words:
            raise self.code.error(
                f"the state {abridged(position)} takes {len(data)} bytes, more than the first ones "
                f"suggested; add state_bytes = {2 * len(data)} (at most {MAX_STATE_BYTES})"
            )
        return data.ljust(8 * words, b"\0")

    def states(self, positions: Sequence[Any], words: int) -> Words:
        data = b"".join([self.padded(position, words) for position in positions])
        return np.frombuffer(data, ">u8").astype(np.uint64).reshape(-1, words)


class Values(Form):
    """States that are ordinary Python values, which plywave packs."""

    has_fixed_width = False

    def __init__(self, code: PluginCode) -> None:
        super().__init__(code)
        self._arrays = ArrayCodec(self.codec)

    def bytes_of(self, position: Any) -> bytes:
        try:
            return self.codec.encode(position)
        except (UnfitError, RecursionError) as error:
            cause = error if isinstance(error, UnfitError) else "is nested too deeply"
            raise self.code.error(f"the state {abridged(position)} {cause}") from None

    def positions(self, states: Words) -> Iterable[Any]:
        return self._arrays.decode(states)

    def states(self, positions: Sequence[Any], words: int) -> Words:
        try:
            return self._arrays.encode(positions, words)
        except (UnfitError, RecursionError):  # one by one, the error names the state
            return super().states(positions, words)


class OwnCodes(Form):
    """States that the plug-in's own `encode` and `decode` pack."""

    def bytes_of(self, position: Any) -> bytes:
        encoded = self.code.call("encode", position)
        if not (data := _as_bytes(encoded, 2**64)):
            raise self.code.error(
                f"encode gave {abridged(encoded)} for the state {abridged(position)}; "
                "return a whole number from 0 to 2**64 - 1, or a tuple of them"
            )
        return data

    def states(self, positions: Sequence[Any], words: int) -> Words:
        """The positions' codes. Each must decode to its position, or two could count as one."""
        states = super().states(positions, words)
        for position, again in zip(positions, self.positions(states), strict=True):
            if again != position:
                raise self.code.error(
                    f"it does not round-trip: {abridged(again)} comes back, "
                    f"for the state {abridged(position)}"
                )
        return states

    def positions(self, states: Words) -> Iterable[Any]:
        codes = states[:, 0].tolist() if states.shape[1] == 1 else map(tuple, states.tolist())
        return (self.code.call("decode", encoded) for encoded in codes)


class Numbers(Form):
    """The states of a compiled puzzle, which are words already."""

    def __init__(self, code: PluginCode) -> None:
        super().__init__(code)
        start = code.names["start"]
        self._size = len(start) if isinstance(start, tuple) else None
        self._make = getattr(start, "_make", tuple)  # a NamedTuple keeps its names

    def bytes_of(self, position: Any) -> bytes:
        size = len(position) if isinstance(position, tuple) else None
        if size != self._size or not (data := _as_bytes(position, 2**63)):
            raise self.code.error(
                f"{abridged(position)} cannot be a state; with compiled = True each is a whole "
                "number from 0 below 2**63, or each is a tuple of equally many of them"
            )
        return data

    def positions(self, states: Words) -> Iterable[Any]:
        return map(self._make, states.tolist()) if self._size else states[:, 0].tolist()

    def plain(self, position: Any) -> Any:
        """The position in Python's own ints. A number that has met one of NumPy's would wrap."""
        self.bytes_of(position)
        return self._make(map(int, position)) if self._size else int(position)


def form_of(code: PluginCode) -> Form:
    if code.is_compiled:
        return Numbers(code)
    return OwnCodes(code) if code.has("encode") else Values(code)


def _as_bytes(numbers: object, stop: int) -> bytes | None:
    words = numbers if isinstance(numbers, tuple) else (numbers,)
    if all(isinstance(word, Integral) and 0 <= int(word) < stop for word in words):
        return b"".join(int(word).to_bytes(8) for word in words)
    return None
