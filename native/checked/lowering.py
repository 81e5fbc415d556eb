"""Numba's last step, from typed statements to LLVM, with checks on casts, calls and stores."""

# mypy: allow-untyped-calls, allow-subclassing-any

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import ir, types
from numba.core.lowering import Lower

from plywave.native.checked.errors import (
    BECOMES_A_FLOAT,
    NOT_WHOLE,
    OVERFLOWS,
    changes_when_kept,
    does_not_fit,
    refused,
)
from plywave.native.checked.floats import Floats
from plywave.native.checked.flow import Cases
from plywave.native.checked.kinds import (
    COMPARISONS,
    MUTABLE,
    TUPLE,
    Case,
    is_whole,
    numpy_class,
    scalar_kind,
    scalar_kinds,
)
from plywave.native.checked.operators import OPERATORS
from plywave.native.checked.ranges import ALL_EXACT, Number
from plywave.native.checked.typed_code import Operation, TypedCode

_NUMBER = types.Integer | types.Float
_MAKE_WHOLE = (int, round, math.floor, math.ceil, math.trunc)
_SEARCH = (operator.contains, "index", "count", "remove")
_FILL = {np.array: 0, np.asarray: 0, np.full: 1, np.full_like: 1}  # which argument has the items


class CheckedLower(Lower):
    """Lowers one function, with checks if it is the user's.

    It sets `context.cases` to the cases of the statement at hand, for the checked operators to
    read.
    """

    def __init__(self, code: TypedCode, cases: Cases, is_users: bool, *more: Any, **named: Any):
        super().__init__(*more, **named)
        self._code, self._cases, self._is_users, self._converts = code, cases, is_users, False
        self.context.cast = self._cast

    def lower_inst(self, inst: Any) -> None:
        operation = self._code.operations.get(id(inst))
        self.context.cases = sorted(self._cases.get(self._code.sites.get(id(inst)), ()), key=repr)
        if not (operation and self._is_users):
            self._converts = isinstance(inst, ir.Branch)
            super().lower_inst(inst)
            return
        kinds = self._code.operand_kinds(operation)
        values = [one and self.loadvar(one.name) for one in operation.operands]
        given = list(zip(values, kinds, strict=True))
        if operation.more:
            more = self.loadvar(operation.more.name), self._code.kind_of(operation.more)
            given += [(self.builder.extract_value(more[0], n), k) for n, k in enumerate(more[1])]
        self._converts = _converts(operation, kinds)
        if operation.function in OPERATORS and all(map(scalar_kind, kinds)):
            super().lower_inst(inst)  # the operator checks itself
            return
        self._check_operands(operation.function, given)
        super().lower_inst(inst)
        if isinstance(inst, ir.Assign):
            result = self.loadvar(inst.target.name), self._code.kind_of(inst.target)
            self._check_result(operation.function, given, result)

    @property
    def _emit(self) -> Floats:
        return Floats(self.context, self.builder, self.loc)

    def _cast(self, builder: Any, value: Any, kind: Any, to: Any) -> Any:
        """Numba's cast, checked if it is in the user's code. A tuple comes here item by item.

        A cast within one of Numba's own functions is told by its other builder, and is not checked.
        """
        are_numbers = isinstance(kind, _NUMBER) and isinstance(to, _NUMBER | types.Boolean)
        if self._is_users and builder is self.builder and are_numbers and kind != to:
            self._check_cast((value, types.unliteral(kind)), types.unliteral(to))
        return type(self.context).cast(self.context, builder, value, kind, to)

    def _check_cast(self, number: Number, to: Any) -> None:
        emit = self._emit
        if self._converts and not isinstance(to, types.Integer):
            return
        if self._converts:
            number = emit.truncated(number)
        problem = BECOMES_A_FLOAT if to == types.float64 else changes_when_kept(str(to))
        emit.raise_if(emit.is_outside(number, numpy_class(to)), problem)

    def _check_operands(self, function: Any, given: list[Number]) -> None:
        emit, cases = self._emit, self.context.cases
        if function in _MAKE_WHOLE and given:
            self._require_whole(given[0], function)
        for case in (one for one in cases if one.result is None):
            emit.raise_if(self._is_possible(case, given), refused(case.operands))
        if float_class := _compared_as(function, [kind for _, kind in given]):
            problem = BECOMES_A_FLOAT if float_class is float else does_not_fit("float32")
            for one in given:
                if not isinstance(one[1], types.Array):  # NumPy rounds an array's items too
                    self._require(one, lambda n: emit.is_outside(n, float_class), problem)
        if function in (operator.setitem, "fill") and isinstance(given[0][1], types.Array):
            own = {numpy_class(scalar) for _, scalar in scalar_kinds(given[0][1])}
            for array_class in own | {case.result for case in cases}:
                self._require_stored(given[-1], array_class, array_class in own)
        elif function in OPERATORS or isinstance(function, np.ufunc):
            for case in cases:
                self._require_weak_operands_fit(function, case, given)

    def _check_result(self, function: Any, given: list[Number], result: Number) -> None:
        scalars = {scalar for _, scalar in scalar_kinds(result[1])}
        if getattr(function, "__module__", "") == "math" and isinstance(result[1], types.Float):
            self._emit.require_finite([n for n in given if scalar_kind(n[1]) == n[1]], result)
        if function is math.gcd:  # the gcd of the least int64 can be 2**63, which does not fit
            self._require(result, lambda one: self._emit.is_outside(one, np.uint64), OVERFLOWS)
        if function in _FILL and len(scalars) == 1:
            self._require_stored(given[_FILL[function]], numpy_class(*scalars), True)
        for case in self.context.cases if function != "fill" else ():
            if case.result not in (None, float, *map(numpy_class, scalars)):
                with self.builder.if_then(self._is_possible(case, given)):
                    self._require_fit(result, case.result)
                    if is_whole(case.result) and scalars == {types.float64}:
                        self._require_all_digits(result)

    def _require_whole(self, number: Number, function: Any) -> None:
        emit = self._emit
        if isinstance(scalar_kind(number[1]), types.Float):
            self._require(number, lambda one: emit.is_past(one, 2**63), NOT_WHOLE)
        elif function is round:  # Numba goes by way of a float
            self._require_all_digits(number)

    def _require_all_digits(self, value: Number) -> None:
        self._require(value, lambda one: self._emit.is_past(one, ALL_EXACT), BECOMES_A_FLOAT)

    def _require_stored(self, value: Number, array_class: Any, is_as_compiled: bool) -> None:
        """Raise if an array of `array_class` would not store `value` as the compiled array does.

        An array rounds or truncates what it is given, but fails or wraps where that is out of
        range.
        """
        emit = self._emit

        def is_outside(number: Number) -> Any:
            return emit.is_outside(emit.truncated(number), array_class)

        if issubclass(array_class, np.integer):
            # An array stored in an array wraps in Python too.
            if not (is_as_compiled and isinstance(value[1], types.Array)):
                self._require(value, is_outside, does_not_fit(array_class.__name__))
        elif not is_as_compiled:
            self._require_fit(value, array_class)

    def _require_weak_operands_fit(self, function: Any, case: Case, given: list[Number]) -> None:
        """Raise if a Python number does not fit the class of the NumPy operand that it meets.

        NumPy converts such a *weak* number to that class.
        """
        common = np.result_type(*(one(1) for one in case.operands if one)).type
        if is_whole(common) and function in (operator.truediv, *COMPARISONS):
            return
        for number, number_class in zip(given, case.operands, strict=True):
            if number_class in (int, float) and scalar_kind(number[1]) and common is not np.float64:
                with self.builder.if_then(self._is_possible(case, given)):
                    self._require_fit(number, common)

    def _is_possible(self, case: Case, given: list[Number]) -> Any:
        pairs = zip(given, case.operands, strict=True)
        single = [(n, one) for n, one in pairs if scalar_kind(n[1]) == types.unliteral(n[1])]
        return self.builder.not_(self._emit.any(self._emit.is_outside(*pair) for pair in single))

    def _require_fit(self, value: Number, number_class: Any) -> None:
        problem = does_not_fit(number_class.__name__)
        self._require(value, lambda number: self._emit.is_outside(number, number_class), problem)

    def _require(self, value: Number, is_amiss: Callable[[Number], Any], problem: str) -> None:
        emit = self._emit
        emit.for_each(*value, lambda number: emit.raise_if(is_amiss(number), problem))


def _converts(operation: Operation, kinds: list[Any]) -> bool:
    """Whether plain Python too rounds or truncates in this operation, so that a cast may."""
    function = operation.function
    if function in OPERATORS or function in _SEARCH or function is operator.getitem:
        return False
    keeps = isinstance(function, str) or function is operator.setitem
    return not (keeps and isinstance(kinds[0], MUTABLE))


def _compared_as(function: Any, kinds: list[Any]) -> type | None:
    """The float that Numba turns unlike numbers into, in order to compare or combine them."""
    if function in _SEARCH or (function in (min, max) and len(kinds) == 1):
        items = kinds[0] if isinstance(kinds[0], TUPLE) else kinds[:1]
        kinds = [*items, *kinds[1:2]]
    elif function not in (min, max, *COMPARISONS) and not isinstance(function, np.ufunc):
        return None
    met: dict[object, set[Any]] = {}
    for path, scalar in (one for kind in kinds for one in scalar_kinds(kind)):
        met.setdefault(path, set()).add(scalar)
    mixed = [scalars for scalars in met.values() if len(scalars) > 1]
    if any(types.float32 in scalars for scalars in mixed):
        return np.float32
    return float if any({types.float64, types.uint64} & scalars for scalars in mixed) else None
