"""What the checks share in writing LLVM instructions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite.ir import IntType

WORD = IntType(64)
NO, YES = IntType(1)(0), IntType(1)(1)


@contextmanager
def rarely(builder: Any, condition: Any) -> Iterator[None]:
    """Emit the block under a branch that is marked as very rare.

    LLVM would otherwise turn the branch into a select, which delays all that follows.
    """
    before = builder.block
    with builder.if_then(condition):
        yield
    before.terminator.set_weights([1, 10_000])


def raise_if(context: Any, builder: Any, place: Any, condition: Any, problem: str) -> None:
    with rarely(builder, condition):
        arguments = problem, place.filename, place.line
        context.call_conv.return_user_exc(builder, ArithmeticError, arguments)


def as_usual(typing: Any, function: Any, kinds: list[Any]) -> tuple[Any, Any] | None:
    """Numba's own version of a call: the type that it returns, and a function that emits it.

    None if Numba has no version for arguments of these kinds.
    """
    if (usual := typing.resolve_function_type(function, kinds, {})) is None:
        return None

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        cast = [context.cast(builder, *one) for one in zip(values, kinds, usual.args, strict=True)]
        return context.get_function(typing.resolve_value_type(function), usual)(builder, cast)

    return usual.return_type, emit
