"""Shuffle more numbers than could be listed."""

from collections.abc import Iterator
from random import Random


def shuffled(count: int, seed: int | None) -> Iterator[int]:
    """Fisher and Yates' shuffle of range(count), which holds only the numbers that it has moved."""
    random, moved = Random(seed), dict[int, int]()
    for first in range(count):
        other = random.randrange(first, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(first, first)
