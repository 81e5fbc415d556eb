"""Reading an item of an array, with a check that costs less than Numba's own."""

# mypy: allow-untyped-calls

import operator
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

from plywave.native.checked.emitting import as_usual, raise_if, rarely


def item_getter(place: Any) -> Any:
    """A checked `table[index]`, whose faults are reported at `place` in the source.

    One comparison serves the usual index; a negative one takes a rare branch.
    """

    def typed(typing: Any, table: Any, index: Any) -> Any:
        if not (usual := as_usual(typing, operator.getitem, [table, index])):
            return None
        is_tuple = isinstance(index, types.BaseTuple)
        kinds = index.types if is_tuple else [index]
        is_one_item = isinstance(table, types.Array) and len(kinds) == table.ndim
        if not (is_one_item and all(isinstance(kind, types.Integer) for kind in kinds)):
            return usual[0](table, index), usual[1]

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            array = context.make_array(table)(context, builder, values[0])
            given = cgutils.unpack_tuple(builder, values[1]) if is_tuple else values[1:]
            words = (
                context.cast(builder, *one, types.int64) for one in zip(given, kinds, strict=True)
            )
            sizes = cgutils.unpack_tuple(builder, array.shape)
            places = [
                _within(context, builder, place, *one) for one in zip(words, sizes, strict=True)
            ]
            pointer = cgutils.get_item_pointer(context, builder, table, array, places)
            return context.unpack_value(builder, table.dtype, pointer)

        return usual[0](table, index), emit

    return intrinsic(typed)


def _within(context: Any, builder: Any, place: Any, index: Any, size: Any) -> Any:
    result = cgutils.alloca_once_value(builder, index)
    with rarely(builder, builder.icmp_unsigned(">=", index, size)):
        builder.store(from_the_end := builder.add(index, size), result)
        is_outside = builder.icmp_unsigned(">=", from_the_end, size)
        raise_if(context, builder, place, is_outside, "IndexError: an index is out of bounds")
    return builder.load(result)
