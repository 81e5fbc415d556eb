"""The class of an operation's result in plain Python, found by trying it on ones."""

# mypy: allow-untyped-calls

import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core import types

from plywave.native.checked.kinds import TUPLE, numpy_class, scalar_kind
from plywave.native.checked.typed_code import Operation


def tried(operation: Operation, kinds: Sequence[Any], classes: Sequence[Any]) -> Any:
    """The result for operands of these kinds, made of numbers of these classes, or None."""
    try:
        with warnings.catch_warnings(action="ignore"):
            given = list(map(_sample, kinds, classes))
            keywords = {name: given.pop() for name in reversed(operation.keywords)}
            if isinstance(name := operation.function, str):
                return operator.methodcaller(name, *given[1:], **keywords)(given[0])
            return operation.function(*given, **keywords)
    except Exception:
        return None


def _sample(kind: Any, number_class: Any) -> Any:
    if scalar_kind(kind) is not None:
        return number_class(getattr(kind, "literal_value", 1) != 0)  # it may be an axis
    if isinstance(kind, types.Array):
        return np.ones((1,) * kind.ndim, number_class)
    if isinstance(kind, TUPLE):
        return tuple(_sample(item, number_class) for item in kind)
    if isinstance(kind, types.List):
        return [_sample(kind.dtype, number_class)]
    if isinstance(kind, types.DTypeSpec):
        return numpy_class(kind.dtype)
    return kind.typing_key  # `int`, as a dtype
