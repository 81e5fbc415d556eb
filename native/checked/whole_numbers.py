"""Python's whole numbers within 64 bits: operators that raise where they would be wrong.

Sums, products, left shifts and bit operations get their low bits right even if they overflow, be
it 64 bits or the NumPy type that plain Python would use. So within one expression an overflow is
only noted, and a mask may still cancel it, as in `(board << 8) & FULL`.
"""

# mypy: allow-untyped-calls

import operator
from typing import Any

import numpy as np
from numba.core import cgutils, types

from plywave.native.checked.emitting import NO, WORD, YES, rarely
from plywave.native.checked.errors import BECOMES_A_FLOAT, OVERFLOWS, does_not_fit, refused
from plywave.native.checked.kinds import LOW_BITS, Case, LowBits, is_whole, scalar_kind
from plywave.native.checked.ranges import ALL_EXACT, Number, Ranges

# The bit operators, which apply to truth values too.
LOGICAL = {operator.and_, operator.or_, operator.xor, operator.invert}


class WholeNumbers(Ranges):
    def low_bits(self, value: Any, kind: Any) -> LowBits:
        if kind == LOW_BITS:
            return LowBits(*cgutils.unpack_tuple(self.builder, value))
        word = self.convert(value, kind, types.int64)
        return LowBits(word, self._is_negative(word) if scalar_kind(kind) == types.uint64 else NO)

    def settled(self, value: Any, kind: Any) -> Number:
        """An operand as a value of a plain kind. One that has overflowed raises."""
        if kind == LOW_BITS:
            return self.exact(self.low_bits(value, kind)), types.int64
        return self.convert(value, kind, scalar_kind(kind)), scalar_kind(kind)

    def exact(self, number: LowBits) -> Any:
        """The number's word, after a check that raises if the number has overflowed."""
        classes = {one for case in self.context.cases for one in (*case.operands, case.result)}
        narrow = [one for one in classes - {int, bool, np.int64, np.bool_} if is_whole(one)]
        problem = does_not_fit(" or ".join(sorted(one.__name__ for one in narrow)))
        self.raise_if(number.has_overflowed, problem if narrow else OVERFLOWS)
        return number.word

    def apply(self, plain: Any, operands: list[LowBits]) -> LowBits:
        builder = self.builder
        word, has_overflowed = result = self._as_python(plain, *operands)
        for case in self.context.cases:
            if case.result not in (int, bool):
                is_possible = self._is_possible(case, operands)
                with builder.if_then(is_possible):
                    self._require_numpy_agrees(case, operands, result)
                if is_whole(case.result):
                    wraps = self.is_outside((word, types.int64), case.result)
                    has_overflowed = builder.or_(has_overflowed, builder.and_(is_possible, wraps))
        return LowBits(word, has_overflowed)

    def _is_possible(self, case: Case, operands: list[LowBits]) -> Any:
        """Whether a case can hold. An operand that has overflowed does not rule any case out."""
        words = (self.builder.select(one.has_overflowed, WORD(0), one.word) for one in operands)
        return self.is_possible(case, ((word, types.int64) for word in words))

    def _require_numpy_agrees(self, case: Case, operands: list[LowBits], result: LowBits) -> None:
        """Raise wherever NumPy's result would differ, unless it wraps: a mask may mend that."""
        if case.result is None:
            self.raise_if(YES, refused(case.operands))
        elif not is_whole(case.result):  # a uint64 has met a signed number
            numbers = [(self.exact(one), types.int64) for one in (*operands, result)]
            self.raise_if(self.any(self.is_past(n, ALL_EXACT) for n in numbers), BECOMES_A_FLOAT)
        elif case.result is np.bool_:  # NumPy adds truth values as `or`
            self.raise_if(self.is_outside((result.word, types.int64), bool), does_not_fit("bool"))
        else:
            for at, operand in enumerate(operands):
                if case.operands[at] is not case.result:
                    self._require_converts(case, at, operand)

    def _require_converts(self, case: Case, at: int, operand: LowBits) -> None:
        """Raise if the operand at `at` would change as NumPy converts it to the result's class.

        If it has overflowed, NumPy has wrapped it in its own class before that.
        """
        # An int that has overflowed 63 bits may still fit a uint64. Or the operand may be NumPy's
        # in another case, and so have wrapped.
        is_always_int = all(other.operands[at] is int for other in self.context.cases)
        may_pass = case.result is np.uint64 or (case.result is np.int64 and not is_always_int)
        if case.operands[at] is int and may_pass:
            word = self.builder.select(operand.has_overflowed, WORD(0), operand.word)
        else:
            word = self.exact(operand)
        is_outside = self.is_outside((word, types.int64), case.result)
        self.raise_if(is_outside, does_not_fit(case.result.__name__))

    def _as_python(self, plain: Any, left: LowBits, right: LowBits | None = None) -> LowBits:
        builder = self.builder
        if plain is operator.neg:
            return self._as_python(operator.sub, LowBits(WORD(0), NO), left)
        if plain is abs:
            word = self.exact(left)
            negated = self._as_python(operator.neg, left)
            size = builder.select(self._is_negative(word), negated.word, word)
            return LowBits(size, negated.has_overflowed)
        if right is None:
            return left._replace(word=builder.not_(left.word))
        if plain in (operator.floordiv, operator.mod):
            return self._divided(plain, self.exact(left), self.exact(right))
        if plain is operator.pow:
            return self._power(self.exact(left), self.exact(right))
        if plain in (operator.lshift, operator.rshift):
            return self._shifted(left, self.exact(right), plain is operator.lshift)
        if plain is operator.and_:
            wide = [builder.or_(n.has_overflowed, self._is_negative(n.word)) for n in (left, right)]
            either = builder.or_(left.has_overflowed, right.has_overflowed)
            return LowBits(
                builder.and_(left.word, right.word), builder.and_(either, builder.and_(*wide))
            )
        before = builder.or_(left.has_overflowed, right.has_overflowed)
        if plain in LOGICAL:
            return LowBits(getattr(builder, plain.__name__)(left.word, right.word), before)
        word, overflows = self._with_overflow(plain.__name__, left.word, right.word)
        return LowBits(word, builder.or_(before, overflows))

    def _divided(self, plain: Any, left: Any, right: Any) -> LowBits:
        builder = self.builder
        if plain is operator.floordiv:
            is_least = builder.icmp_signed("==", left, WORD(-(2**63)))
            negates = builder.icmp_signed("==", right, WORD(-1))
            self.raise_if(builder.and_(is_least, negates), OVERFLOWS)
        divide = self.context.get_function(plain, types.int64(types.int64, types.int64))
        return LowBits(divide(builder, [left, right]), NO)

    def _shifted(self, number: LowBits, count: Any, to_the_left: bool) -> LowBits:
        builder = self.builder
        word = number.word if to_the_left else self.exact(number)
        shifted = builder.shl(word, count) if to_the_left else builder.ashr(word, count)
        result = cgutils.alloca_once_value(builder, shifted)
        lost = builder.icmp_signed("!=", builder.ashr(shifted, count), word)
        overflows = cgutils.alloca_once_value(builder, lost if to_the_left else NO)
        with rarely(builder, builder.icmp_unsigned(">", count, WORD(63))):
            self.raise_if(self._is_negative(count), "a shift must not be negative")
            builder.store(WORD(0) if to_the_left else builder.ashr(word, WORD(63)), result)
            if to_the_left:
                builder.store(builder.icmp_signed("!=", word, WORD(0)), overflows)
        return LowBits(
            builder.load(result), builder.or_(number.has_overflowed, builder.load(overflows))
        )

    def _power(self, base: Any, exponent: Any) -> LowBits:
        builder = self.builder
        self.raise_if(self._is_negative(exponent), "a power must not be negative")
        # Past 63, only the powers of -1, 0 and 1 fit, and those depend on the parity alone.
        alike = builder.or_(builder.and_(exponent, WORD(1)), WORD(64))
        steps = builder.select(builder.icmp_signed(">", exponent, alike), alike, exponent)
        power = cgutils.alloca_once_value(builder, WORD(1))
        with cgutils.for_range(builder, steps):
            builder.store(self.exact(self._with_overflow("mul", builder.load(power), base)), power)
        return LowBits(builder.load(power), NO)

    def _with_overflow(self, name: str, left: Any, right: Any) -> LowBits:
        both = getattr(self.builder, f"s{name}_with_overflow")(left, right)
        return LowBits(*cgutils.unpack_tuple(self.builder, both))

    def _is_negative(self, word: Any) -> Any:
        return self.builder.icmp_signed("<", word, WORD(0))
