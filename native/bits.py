"""Single instructions that any kernel may call. The compiler replaces each; these say what for."""

from typing import Any


def trailing_zeros(word: Any) -> int:
    """Of a word that is not 0."""
    return (int(word) & -int(word)).bit_length() - 1


def bit_length(word: Any) -> int:
    return int(word).bit_length()


def bit_count(word: Any) -> int:
    return int(word).bit_count()


def load_word(data: Any, at: int) -> Any:
    """The uint64 in eight bytes at any offset."""
    return data[at : at + 8].view("u8")[0]


def store_word(data: Any, at: int, word: Any) -> None:
    data[at : at + 8].view("u8")[0] = word
