"""Numba's types, called *kinds* in this folder, and the Python classes of their numbers."""

# mypy: allow-untyped-calls

import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba.core import types
from numba.extending import models, register_model
from numba.np.numpy_support import as_dtype

Path = tuple[int, ...]  # an item's index in each of the nested tuples around it


class LowBits(NamedTuple):
    """A whole number between two operators: its low 64 bits, and whether it has overflowed them."""

    word: Any
    has_overflowed: Any


class _LowBitsKind(types.NamedTuple):
    def unify(self, _: Any, other: Any) -> Any:
        """Let this become a float: Numba may type an operator before it meets a float operand."""
        return types.float64 if isinstance(other, types.Float) else None


register_model(_LowBitsKind)(models.TupleModel)
LOW_BITS = _LowBitsKind((types.int64, types.boolean), LowBits)
TUPLE: Any = types.BaseTuple  # as Any, since Numba's type hints do not say that it has items
MUTABLE = types.List | types.Set | types.ListType | types.DictType
COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.eq: "==",
    operator.gt: ">",
    operator.ge: ">=",
    operator.ne: "!=",
}
_PYTHONS_OWN = {types.int64: int, types.float64: float, types.boolean: bool}


class Case(NamedTuple):
    """One combination of classes that an operation's numbers may have in plain Python."""

    operands: tuple[Any, ...]
    result: Any  # None if Python refuses these operands


def scalar_kind(kind: Any) -> Any:
    """The plain kind of a value that is one real number, or None for a value of any other kind."""
    if isinstance(kind, types.Optional):
        return scalar_kind(kind.type)
    if kind == LOW_BITS or isinstance(kind, types.IntEnumMember):
        return types.int64
    is_real = isinstance(kind, types.Integer | types.Boolean | types.Float)
    return types.unliteral(kind) if is_real else None


def scalar_kinds(kind: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The path and kind of each number within a value. Only a tuple adds to the path."""
    if (scalar := scalar_kind(kind)) is not None:
        yield path, scalar
    elif isinstance(kind, TUPLE):
        for at, item in enumerate(kind):
            yield from scalar_kinds(item, (*path, at))
    elif isinstance(kind, types.Optional):
        yield from scalar_kinds(kind.type, path)
    elif isinstance(kind, types.IterableType) and not isinstance(kind, types.UnicodeType):
        yield from scalar_kinds(kind.iterator_type.yield_type, path)


def numpy_class(scalar: Any) -> type:
    return as_dtype(scalar).type


def python_class(scalar: Any) -> type:
    """The class for a kind of number: `int`, `float` or `bool` if one matches, or else NumPy's."""
    return _PYTHONS_OWN.get(scalar) or numpy_class(scalar)


def is_whole(number_class: Any) -> bool:
    return number_class is not None and issubclass(number_class, int | np.integer | np.bool_)
