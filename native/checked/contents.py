"""A value's *contents*: the classes that its numbers may have in plain Python.

Each class comes with a path, which has the number's index in each tuple around it. A path that ends
early means anywhere below. A list, an array or an iterator has the contents of its items. A list's
contents also name the statement that made it, so that all its aliases share what is put into it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from plywave.native.checked.kinds import Path, numpy_class, python_class, scalar_kinds

Contents = frozenset[tuple[Path, Any]]

_DEEPEST = 4  # a longer path is cut, so that a loop cannot make ever longer ones


def of_value(value: object) -> Contents:
    if isinstance(value, tuple):
        return within(map(of_value, value))
    if isinstance(value, np.ndarray | np.generic):
        is_real = value.dtype.kind in "biuf"  # by name, since two classes may be one int64
        return frozenset({((), np.dtype(value.dtype.name).type)} if is_real else ())
    own = [one for one in (bool, int, float) if isinstance(value, one)]
    return frozenset(((), one) for one in own[:1])


def of_kind(kind: Any, as_numpy: bool = False) -> Contents:
    class_of = numpy_class if as_numpy else python_class
    return frozenset((path, class_of(scalar)) for path, scalar in scalar_kinds(kind))


def joined(several: Iterable[Contents]) -> Contents:
    return frozenset[tuple[Path, Any]]().union(*several)


def within(fields: Iterable[Contents]) -> Contents:
    """The contents of a tuple whose items have these contents."""
    return frozenset(
        ((at, *path)[:_DEEPEST], held) for at, one in enumerate(fields) for path, held in one
    )


def field(whole: Contents, index: int | None) -> Contents:
    """The contents of the item of a tuple at `index`, or with None of all its items together."""
    return frozenset(
        (path[1:], held) for path, held in whole if index is None or path[:1] in ((), (index,))
    )


def flat(whole: Contents) -> Contents:
    return frozenset(((), held) for _, held in whole)


def classes_in(whole: Contents) -> set[type]:
    return {held for _, held in whole if isinstance(held, type)}


def lists_in(whole: Contents) -> list[object]:
    """The statements that may have made the list that has these contents."""
    return [held for path, held in whole if not path and not isinstance(held, type)]
