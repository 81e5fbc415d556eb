"""LLVM instructions that test whether a compiled number is one that a Python class can hold."""

# mypy: allow-untyped-calls

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite.ir import DoubleType, FloatType, IntType
from numba.core import cgutils, types
from numba.core.imputils import for_iter

from plywave.native.checked.emitting import NO, YES, raise_if, rarely
from plywave.native.checked.kinds import LOW_BITS, TUPLE, Case, is_whole, scalar_kind

DOUBLE, _WIDE = DoubleType(), IntType(128)
ALL_EXACT = 2**53  # below this, a float holds every whole number
Number = tuple[Any, Any]  # a value and its kind


class Ranges:
    def __init__(self, context: Any, builder: Any, place: Any) -> None:
        self.context, self.builder = context, builder
        self.raise_if = partial(raise_if, context, builder, place)

    def convert(self, value: Any, kind: Any, to: Any) -> Any:
        """Numba's own cast, which is not checked."""
        return type(self.context).cast(self.context, self.builder, value, kind, to)

    def any(self, conditions: Iterable[Any]) -> Any:
        return reduce(self.builder.or_, conditions, NO)

    def is_outside(self, number: Number, number_class: Any) -> Any:
        """Whether the class has no value equal to the number.

        Python's int counts as 64 bits wide.
        """
        builder, (value, kind) = self.builder, number
        if not is_whole(number_class):
            return self._is_rounded(number, number_class)
        if number_class is int and not isinstance(kind, types.Float):
            return NO
        limits = None if number_class in (bool, np.bool_) else np.iinfo(number_class)
        least, most = (limits.min, limits.max) if limits else (0, 1)
        if isinstance(kind, types.Float):
            real = self.convert(value, kind, types.float64)
            return self.any(
                [
                    builder.fcmp_unordered("<", real, DOUBLE(least)),
                    builder.fcmp_unordered(">=", real, DOUBLE(most + 1)),
                    builder.fcmp_unordered("!=", real, self.call("trunc", real)),
                ]
            )
        wide = self.widened(number)
        return builder.or_(
            builder.icmp_signed("<", wide, _WIDE(least)),
            builder.icmp_signed(">", wide, _WIDE(most)),
        )

    def is_possible(self, case: Case, numbers: Iterable[Number]) -> Any:
        """Whether a case can hold: it cannot if an operand has a value that its class lacks."""
        return self.builder.not_(self.any(map(self.is_outside, numbers, case.operands)))

    def is_past(self, number: Number, size: float) -> Any:
        """Whether a number's absolute value is at least `size`, or it is NaN."""
        real = self.convert(*number, types.float64)
        return self.builder.fcmp_unordered(">=", self.call("fabs", real), DOUBLE(size))

    def widened(self, number: Number) -> Any:
        """A whole number in 128 bits, where signed and unsigned ones compare rightly."""
        value, kind = number
        extend = self.builder.sext if getattr(kind, "signed", False) else self.builder.zext
        return extend(value, _WIDE)

    def truncated(self, number: Number) -> Number:
        if not isinstance(number[1], types.Float):
            return number
        return self.call("trunc", self.convert(*number, types.float64)), types.float64

    def in_single_precision(self, real: Any) -> Any:
        return self.builder.fpext(self.builder.fptrunc(real, FloatType()), DOUBLE)

    def call(self, name: str, real: Any) -> Any:
        function = self.builder.module.declare_intrinsic(f"llvm.{name}", [DOUBLE])
        return self.builder.call(function, [real])

    def for_each(self, value: Any, kind: Any, visit: Callable[[Number], None]) -> None:
        """Emit `visit` for each number within a value.

        An iterator is skipped, to leave it unused.
        """
        context, builder = self.context, self.builder
        if kind == LOW_BITS:
            visit((builder.extract_value(value, 0), types.int64))
        elif isinstance(kind, types.Optional):
            optional = context.make_helper(builder, kind, value)
            with builder.if_then(cgutils.as_bool_bit(builder, optional.valid)):
                self.for_each(optional.data, kind.type, visit)
        elif (scalar := scalar_kind(kind)) is not None:
            visit((self.convert(value, kind, scalar), scalar))
        elif isinstance(kind, types.Array) and not kind.ndim:
            return
        elif isinstance(kind, TUPLE):
            for at, item in enumerate(kind):
                self.for_each(builder.extract_value(value, at), item, visit)
        elif isinstance(kind, types.List | types.Set | types.Array):
            with for_iter(context, builder, kind, value) as loop:
                self.for_each(loop.value, kind.iterator_type.yield_type, visit)
                context.nrt.decref(builder, kind.iterator_type.yield_type, loop.value)

    def _is_rounded(self, number: Number, float_class: Any) -> Any:
        builder, (value, kind) = self.builder, number
        if float_class is np.float16:  # Numba has no float16, which holds whole numbers up to 2048
            return builder.or_(self.is_outside(number, np.int16), self.is_past(number, 2048))
        real = self.convert(value, kind, types.float64)
        is_single = float_class is np.float32
        held = self.in_single_precision(real) if is_single else real
        if isinstance(kind, types.Float):
            return builder.fcmp_ordered("!=", held, real)
        result = cgutils.alloca_once_value(builder, NO)
        with rarely(builder, self.is_outside(number, np.int16 if is_single else np.int32)):
            back = builder.fptoui if kind == types.uint64 else builder.fptosi
            word, stop = self.convert(value, kind, types.int64), 2 ** (63 + (kind == types.uint64))
            # For a float that is too large, the result of `back` is undefined.
            is_too_large = builder.fcmp_ordered(">=", held, DOUBLE(stop))
            differs = builder.icmp_signed("!=", back(held, word.type), word)
            builder.store(builder.select(is_too_large, YES, differs), result)
        return builder.load(result)
