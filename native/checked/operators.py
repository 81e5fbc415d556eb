"""Operators that give what plain Python gives, or raise."""

# mypy: allow-untyped-calls

import operator
from typing import Any

from numba.core import errors, types
from numba.extending import intrinsic

from plywave.native.checked import floats
from plywave.native.checked.emitting import as_usual
from plywave.native.checked.errors import INVERTED_TRUTH
from plywave.native.checked.kinds import COMPARISONS, LOW_BITS, scalar_kind
from plywave.native.checked.whole_numbers import LOGICAL, WholeNumbers

UNARY = {operator.neg, operator.invert, abs}
OPERATORS = {*floats.OPERATORS, *LOGICAL, operator.lshift, operator.rshift}


def checked_operator(plain: Any, as_written: Any, place: Any, is_last: bool) -> Any:
    """A checked version of the operator `plain`, whose faults are reported at `place`.

    On anything but numbers it is Numba's own `as_written`, which may be the in-place form. With
    `is_last`, a whole result must fit 64 bits; otherwise it is passed on as `LowBits`.
    """

    def typed(typing: Any, *kinds: Any) -> Any:
        scalars = list(map(scalar_kind, kinds))
        may_be_none = any(isinstance(kind, types.Optional) for kind in kinds)
        if None in scalars or (may_be_none and plain in (operator.eq, operator.ne)):
            return on_others(typing, kinds)
        if plain is operator.truediv or any(isinstance(one, types.Float) for one in scalars):
            result = types.boolean if plain in COMPARISONS else types.float64
            return (result(*kinds), on_floats) if plain in floats.OPERATORS else None
        if plain in LOGICAL and all(one == types.boolean for one in scalars):
            if plain is operator.invert:  # `~True` is -2 to Python, but False to NumPy
                raise errors.TypingError(INVERTED_TRUTH, loc=place)
            return on_others(typing, kinds)
        if plain in COMPARISONS:
            return types.boolean(*kinds), compare
        return (types.int64 if is_last else LOW_BITS)(*kinds), on_whole_numbers

    def on_others(typing: Any, kinds: Any) -> Any:
        settled = [types.int64 if kind == LOW_BITS else kind for kind in kinds]
        if not (usual := as_usual(typing, as_written, settled)):
            return None

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            whole = WholeNumbers(context, builder, place)
            given = [
                whole.settled(value, kind)[0] if kind == LOW_BITS else value
                for value, kind in zip(values, kinds, strict=True)
            ]
            return usual[1](context, builder, None, given)

        return usual[0](*kinds), emit

    def on_floats(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = map(WholeNumbers(context, builder, place).settled, values, signature.args)
        return floats.Floats(context, builder, place).apply(plain, list(numbers))

    def compare(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = WholeNumbers(context, builder, place)
        numbers = map(whole.settled, values, signature.args)
        return builder.icmp_signed(COMPARISONS[plain], *map(whole.widened, numbers))

    def on_whole_numbers(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = WholeNumbers(context, builder, place)
        result = whole.apply(plain, list(map(whole.low_bits, values, signature.args)))
        return whole.exact(result) if is_last else context.make_tuple(builder, LOW_BITS, result)

    if plain in UNARY:
        return intrinsic(lambda typing, operand: typed(typing, operand))
    return intrinsic(lambda typing, left, right: typed(typing, left, right))
