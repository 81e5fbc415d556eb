"""Bit operations for kernels. The compiler replaces each Python body with an instruction or two."""

from typing import Any


def trailing_zeros(word: Any) -> int:
    """The number of zero bits below the lowest set bit of `word`, which must not be 0."""
    return (int(word) & -int(word)).bit_length() - 1


def bit_length(word: Any) -> int:
    return int(word).bit_length()


def bit_count(word: Any) -> int:
    return int(word).bit_count()


def load_word(data: Any, at: int) -> Any:
    """The uint64 in the eight bytes of `data` from offset `at`, which need not be aligned."""
    return data[at : at + 8].view("u8")[0]


def store_word(data: Any, at: int, word: Any) -> None:
    data[at : at + 8].view("u8")[0] = word


def nonzero_bytes(data: Any, at: int) -> Any:
    """A uint64 with bit i set if byte `at + i` of `data` is not 0."""
    return sum(1 << i for i in range(64) if data[at + i])


def least_xor(first: Any, second: Any) -> Any:
    """The least `first[i] ^ second[i]` of two arrays of eight words."""
    return (first[:8] ^ second[:8]).min()


def add_eight(total: Any, first: Any, second: Any) -> None:
    """Add the first eight words of two arrays, all at once."""
    total[:8] = first[:8] + second[:8]


def prefetch(words: Any, at: Any) -> None:
    """Start to bring `words[at]` into the processor's cache."""


def prefetch_byte(data: Any, at: Any) -> None:
    """The same for an array of bytes."""
