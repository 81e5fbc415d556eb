"""The class of an operation's result in plain Python, found by trying it on operands of 1."""

# mypy: allow-untyped-calls

import operator
import warnings
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numba.core import types

from plywave.native.checked.contents import Contents, classes_in, flat, joined, of_kind, of_value
from plywave.native.checked.kinds import (
    LOW_BITS,
    TUPLE,
    Case,
    is_whole,
    numpy_class,
    python_class,
    scalar_kind,
    scalar_kinds,
)
from plywave.native.checked.operators import OPERATORS
from plywave.native.checked.typed_code import Operation

_ORDINARY = {int, bool, float, np.int64, np.bool_, np.float64}


def outcomes(
    operation: Operation, kinds: list[Any], given: list[Contents], kind: Any, is_numbas: bool
) -> tuple[Contents, set[Case]]:
    """The contents of what an operator or a library's function may give, and its cases.

    `kinds` and `given` are the operands' kinds and contents. `kind` is that of the result.
    """
    is_operator, cases, results = operation.function in OPERATORS, set(), []
    if is_operator:
        kinds = list(map(types.unliteral, kinds))
    # If an operator, `round` or a method fails on operands of 1, Python refuses their classes. Any
    # other function may fail just for the value.
    takes_ones = is_operator or operation.function is round or isinstance(operation.function, str)
    each = (
        classes_in(one) if any(scalar_kinds(its_kind)) else {None}
        for one, its_kind in zip(given, kinds, strict=True)
    )
    for classes in product(*each):
        classes = _as_numba(classes) if is_numbas and is_operator else classes
        result = of_value(_tried(operation, kinds, classes))
        if len(made := classes_in(result)) == 1:
            cases.add(Case(classes, *made))
        elif takes_ones and all(map(scalar_kind, kinds)):
            cases.add(Case(classes, None))
        elif not made:
            result = of_kind(kind, as_numpy=True) | flat(joined(given))
        results.append(result)
    return joined(results), cases


def is_as_compiled(case: Case, kinds: list[Any], kind: Any) -> bool:
    """Whether Python does in this case just what the compiled code does anyway."""
    results = {scalar for _, scalar in scalar_kinds(kind)}
    if case.result is None or not {*case.operands} - {None} <= _ORDINARY:
        return False
    may_overflow = (
        one is int and its_kind in (LOW_BITS, types.uint64)
        for one, its_kind in zip(case.operands, kinds, strict=False)
    )
    if case.result is np.int64 and any(may_overflow):
        return False
    return {np.dtype(case.result)} == {np.dtype(python_class(one)) for one in results}


def _as_numba(classes: tuple[Any, ...]) -> tuple[Any, ...]:
    """The classes as Numba computes with them: widened, and unsigned only if all are unsigned."""
    if all(one and issubclass(one, np.unsignedinteger) for one in classes):
        return (np.uint64,) * len(classes)
    return tuple(int if is_whole(one) else one for one in classes)


def _tried(operation: Operation, kinds: Sequence[Any], classes: Sequence[Any]) -> Any:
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
        # A literal 0 stays 0, since it may be an axis.
        return number_class(getattr(kind, "literal_value", 1) != 0)
    if isinstance(kind, types.Array):
        return np.ones((1,) * kind.ndim, number_class)
    if isinstance(kind, TUPLE):
        return tuple(_sample(item, number_class) for item in kind)
    if isinstance(kind, types.List):
        return [_sample(kind.dtype, number_class)]
    if isinstance(kind, types.DTypeSpec):
        return numpy_class(kind.dtype)
    return kind.typing_key  # a class such as `int`, used as a dtype
