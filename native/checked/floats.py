"""Operators on floats, which in plain Python may be whole numbers or NumPy's float32."""

# mypy: allow-untyped-calls

import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba.core import types

from plywave.native.checked.emitting import YES, rarely
from plywave.native.checked.errors import BECOMES_A_FLOAT, NOT_FINITE, does_not_fit, refused
from plywave.native.checked.kinds import COMPARISONS, Case, is_whole
from plywave.native.checked.ranges import ALL_EXACT, Number, Ranges

OPERATORS = {
    *(operator.add, operator.sub, operator.mul, operator.pow, operator.neg, abs),
    *(operator.truediv, operator.floordiv, operator.mod, *COMPARISONS),
}


class Floats(Ranges):
    def apply(self, plain: Any, numbers: list[Number]) -> Any:
        """Emit an operator on floats, with checks that plain Python would give the same result."""
        builder, cases = self.builder, self.context.cases
        reals = [self.convert(*number, types.float64) for number in numbers]
        result = self._usual(plain, reals)
        wholes = [number for number in numbers if not isinstance(number[1], types.Float)]
        if plain in COMPARISONS:  # rounding keeps the order, and can only make a false tie
            is_tie = builder.fcmp_ordered("==", *reals)
            self.raise_if(builder.and_(is_tie, self._any_rounded(wholes)), BECOMES_A_FLOAT)
        elif len(wholes) == 2:  # Python divides them before it rounds
            self.raise_if(self._any_rounded(wholes), BECOMES_A_FLOAT)
        elif plain is operator.pow:
            self.require_finite(numbers, (result, types.float64))
        if cases and all(map(_is_single, cases)):
            return self._single(plain, reals)
        for case in cases:
            for is_amiss, problem in self._doubts(plain, case, numbers, result):
                with rarely(builder, is_amiss):
                    self.raise_if(self.is_possible(case, numbers), problem)
        return result

    def require_finite(self, given: list[Number], result: Number) -> None:
        """Raise if finite operands gave an infinity or NaN: Python raises there, but C does not."""
        were_finite = self.builder.not_(self.any(self.is_past(one, math.inf) for one in given))
        self.raise_if(self.builder.and_(were_finite, self.is_past(result, math.inf)), NOT_FINITE)

    def _usual(self, plain: Any, reals: list[Any]) -> Any:
        result = types.boolean if plain in COMPARISONS else types.float64
        signature = result(*[types.float64] * len(reals))
        function = self.context.typing_context.resolve_value_type(plain)
        function.get_call_type(self.context.typing_context, signature.args, {})
        return self.context.get_function(function, signature)(self.builder, reals)

    def _single(self, plain: Any, reals: list[Any]) -> Any:
        result = self._usual(plain, list(map(self.in_single_precision, reals)))
        return result if plain in COMPARISONS else self.in_single_precision(result)

    def _any_rounded(self, numbers: list[Number]) -> Any:
        return self.any(self.is_outside(number, float) for number in numbers)

    def _doubts(
        self, plain: Any, case: Case, numbers: list[Number], result: Any
    ) -> Iterator[tuple[Any, str]]:
        """The conditions in which plain Python, in this case, would not give `result`.

        Each comes with the message to raise.
        """
        if case.result is None:
            yield YES, refused(case.operands)
        elif _is_single(case):
            single = self._single(plain, [self.convert(*one, types.float64) for one in numbers])
            builder = self.builder
            compare = builder.icmp_signed if plain in COMPARISONS else builder.fcmp_ordered
            yield compare("!=", result, single), does_not_fit("float32")
        elif is_whole(case.result) and plain not in COMPARISONS:
            numbers = [*numbers, (result, types.float64)]
            yield self.any(self.is_past(one, ALL_EXACT) for one in numbers), BECOMES_A_FLOAT
            if case.result not in (int, np.int64):
                is_outside = self.any(self.is_outside(one, case.result) for one in numbers)
                yield is_outside, does_not_fit(case.result.__name__)


def _is_single(case: Case) -> bool:
    samples = [number_class(1) for number_class in case.operands]
    return bool(np.result_type(*samples) == np.float32)
