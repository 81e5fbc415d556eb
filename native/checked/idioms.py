"""Helpers for plywave's loops that call a user's functions.

Each is plain Python here, and the checked compiler puts compiled code in its place.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Visiting(NamedTuple):
    """A generator function, compiled to call `visit(sink, item)` in place of each `yield item`.

    That is faster than a compiled generator, whose variables must live in memory.
    """

    generator: Callable[..., Any]
    visit: Callable[..., None]

    def __call__(self, argument_and_sink: tuple[Any, Any]) -> None:
        argument, sink = argument_and_sink
        for item in self.generator(argument):
            self.visit(sink, item)


def words_of(numbers: Any) -> tuple[int, ...]:
    """A whole number, or a tuple of whole numbers of any types, as a tuple of int64."""
    return tuple(map(int, numbers if isinstance(numbers, tuple) else [numbers]))
