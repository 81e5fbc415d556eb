"""Python's whole numbers within 64 bits: operators that raise where they would be wrong.

Sums, products, left shifts and bit operations get their low 64 bits right even if they overflow.
So within one expression an overflow is only noted, and a mask may still cancel it, as in
`(board << 8) & FULL`.
"""

# mypy: allow-untyped-calls

import operator
from functools import partial
from typing import Any, NamedTuple

from llvmlite.ir import Constant, IntType
from numba.core import cgutils, errors, types
from numba.extending import intrinsic

from plywave.native.checked.emitting import WORD, as_usual, raise_if, rarely
from plywave.native.checked.errors import INVERTED_TRUTH

_NO = Constant(IntType(1), 0)
_LOGICAL = {operator.and_, operator.or_, operator.xor, operator.invert}  # of truth values too
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.eq: "==",
    operator.gt: ">",
    operator.ge: ">=",
    operator.ne: "!=",
}
OPERATORS = {
    *(operator.floordiv, operator.mod, *_COMPARISONS),
    *(operator.add, operator.sub, operator.mul, operator.pow, operator.neg),
    *(operator.lshift, operator.rshift, *_LOGICAL),
}


class _LowBits(NamedTuple):
    word: Any
    has_overflowed: Any


_LOW_BITS = types.NamedTuple((types.int64, types.boolean), _LowBits)


def checked_operator(plain: Any, as_written: Any, place: Any, is_last: bool) -> Any:
    """An operator at one place in the source. On all but whole numbers it is Numba's own."""

    def typed(typing: Any, *kinds: Any) -> Any:
        are_whole = all(
            k == _LOW_BITS or isinstance(k, types.Integer | types.Boolean) for k in kinds
        )
        is_logic = plain in _LOGICAL and all(isinstance(k, types.Boolean) for k in kinds)
        if is_logic and plain is operator.invert:  # to Python it is a number, but not to NumPy
            raise errors.TypingError(INVERTED_TRUTH, loc=place)
        if are_whole and plain in _COMPARISONS:
            return types.boolean(*kinds), compare
        if are_whole and not is_logic:
            return (types.int64 if is_last else _LOW_BITS)(*kinds), on_whole_numbers
        settled = [types.int64 if kind == _LOW_BITS else kind for kind in kinds]
        if not (usual := as_usual(typing, as_written, settled)):
            return None

        def on_others(context: Any, builder: Any, _: Any, values: Any) -> Any:
            emitter = _Emitter(context, builder, place)
            given = (
                emitter.exact(emitter.low_bits(value, kind)) if kind == _LOW_BITS else value
                for value, kind in zip(values, kinds, strict=True)
            )
            return usual[1](context, builder, None, given)

        return usual[0](*kinds), on_others

    def compare(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emitter = _Emitter(context, builder, place)
        return builder.icmp_signed(
            _COMPARISONS[plain], *map(emitter.widened, values, signature.args)
        )

    def on_whole_numbers(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emitter = _Emitter(context, builder, place)
        result = emitter.apply(plain, *map(emitter.low_bits, values, signature.args))
        return emitter.exact(result) if is_last else context.make_tuple(builder, _LOW_BITS, result)

    if plain in (operator.neg, operator.invert):
        return intrinsic(lambda typing, operand: typed(typing, operand))
    return intrinsic(lambda typing, left, right: typed(typing, left, right))


class _Emitter:
    """Writes LLVM instructions for the operators."""

    def __init__(self, context: Any, builder: Any, place: Any) -> None:
        self._context, self._builder = context, builder
        self._raise_if = partial(raise_if, context, builder, place)

    def low_bits(self, value: Any, kind: Any) -> _LowBits:
        if kind == _LOW_BITS:
            return _LowBits(*cgutils.unpack_tuple(self._builder, value))
        word = self._context.cast(self._builder, value, kind, types.int64)
        return _LowBits(word, self._is_negative(word) if kind == types.uint64 else _NO)

    def widened(self, value: Any, kind: Any) -> Any:
        """Numba would compare a uint64, such as the constant 2**63, as a float."""
        if kind == types.uint64:
            return self._builder.zext(value, IntType(128))
        return self._builder.sext(self.exact(self.low_bits(value, kind)), IntType(128))

    def exact(self, number: _LowBits) -> Any:
        problem = "a number overflows 64 bits once compiled; keep it below 2**63, or mask it with &"
        self._raise_if(number.has_overflowed, problem)
        return number.word

    def apply(self, plain: Any, left: _LowBits, right: _LowBits | None = None) -> _LowBits:
        builder = self._builder
        if plain is operator.neg:
            return self.apply(operator.sub, _LowBits(WORD(0), _NO), left)
        if right is None:
            return left._replace(word=builder.not_(left.word))
        if plain in (operator.floordiv, operator.mod):
            divide = self._context.get_function(plain, types.int64(types.int64, types.int64))
            return _LowBits(divide(builder, [self.exact(left), self.exact(right)]), _NO)
        if plain is operator.pow:
            return self._power(self.exact(left), self.exact(right))
        if plain in (operator.lshift, operator.rshift):
            return self._shifted(left, self.exact(right), plain is operator.lshift)
        if plain is operator.and_:
            wide = [builder.or_(n.has_overflowed, self._is_negative(n.word)) for n in (left, right)]
            either = builder.or_(left.has_overflowed, right.has_overflowed)
            return _LowBits(
                builder.and_(left.word, right.word), builder.and_(either, builder.and_(*wide))
            )
        before = builder.or_(left.has_overflowed, right.has_overflowed)
        if plain in _LOGICAL:
            return _LowBits(getattr(builder, plain.__name__)(left.word, right.word), before)
        word, overflows = self._with_overflow(plain.__name__, left.word, right.word)
        return _LowBits(word, builder.or_(before, overflows))

    def _shifted(self, number: _LowBits, count: Any, to_the_left: bool) -> _LowBits:
        builder = self._builder
        word = number.word if to_the_left else self.exact(number)
        shifted = builder.shl(word, count) if to_the_left else builder.ashr(word, count)
        result = cgutils.alloca_once_value(builder, shifted)
        lost = builder.icmp_signed("!=", builder.ashr(shifted, count), word)
        overflows = cgutils.alloca_once_value(builder, lost if to_the_left else _NO)
        with rarely(builder, builder.icmp_unsigned(">", count, WORD(63))):
            self._raise_if(self._is_negative(count), "a shift must not be negative")
            builder.store(WORD(0) if to_the_left else builder.ashr(word, WORD(63)), result)
            if to_the_left:
                builder.store(builder.icmp_signed("!=", word, WORD(0)), overflows)
        return _LowBits(
            builder.load(result), builder.or_(number.has_overflowed, builder.load(overflows))
        )

    def _power(self, base: Any, exponent: Any) -> _LowBits:
        builder = self._builder
        self._raise_if(self._is_negative(exponent), "a power must not be negative")
        # Past 63, only the powers of -1, 0 and 1 fit, and those depend on the parity alone.
        alike = builder.or_(builder.and_(exponent, WORD(1)), WORD(64))
        steps = builder.select(builder.icmp_signed(">", exponent, alike), alike, exponent)
        power = cgutils.alloca_once_value(builder, WORD(1))
        with cgutils.for_range(builder, steps):
            builder.store(self.exact(self._with_overflow("mul", builder.load(power), base)), power)
        return _LowBits(builder.load(power), _NO)

    def _with_overflow(self, name: str, left: Any, right: Any) -> _LowBits:
        both = getattr(self._builder, f"s{name}_with_overflow")(left, right)
        return _LowBits(*cgutils.unpack_tuple(self._builder, both))

    def _is_negative(self, word: Any) -> Any:
        return self._builder.icmp_signed("<", word, WORD(0))
