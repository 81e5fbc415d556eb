"""Compile a kernel to a C function. Only this module imports Numba."""

# mypy: allow-untyped-calls

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba import carray, types  # type: ignore[attr-defined]
from numba.extending import lower_builtin, register_jitable, type_callable

from plywave.native import bits
from plywave.native.kernel import CompiledKernel, helpers

# With no reference counts and no exceptions, the code needs nothing from Numba when it runs.
_STANDALONE: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "forceinline": True}
_WORD = ir.IntType(64)
_BYTES: Any = types.uint8[::1]


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging one's own code. Ours exists only as machine code."""
    config: Any = numba.config
    was_disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
    try:
        yield
    finally:
        config.DISABLE_JIT = was_disabled


@_jit_enabled()
def compile_kernel(kernel: CompiledKernel[...]) -> Any:
    """A Numba cfunc that takes each array as a pointer and its shape."""
    while helpers:
        register_jitable(**_STANDALONE)(helpers.pop())
    typed: dict[str, Any] = {}
    arguments = []
    for number, (dtype, dimensions) in enumerate(kernel.parameters):
        name, shape = f"a{number}", [f"a{number}_{axis}" for axis in range(dimensions)]
        item = numba.from_dtype(dtype)
        typed[name] = types.CPointer(item) if dimensions else item
        typed |= dict.fromkeys(shape, types.int64)
        arguments.append(f"carray({name}, ({', '.join(shape)},))" if dimensions else name)
    call = f"body({', '.join(arguments)})"
    returns = inspect.signature(kernel.function).return_annotation is not None
    scope = {"body": numba.njit(**_STANDALONE)(kernel.function), "carray": carray}
    entry = eval(f"lambda {', '.join(typed)}: {call if returns else f'({call}, 0)[1]'}", scope)
    return numba.cfunc(types.int64(*typed.values()), error_model="numpy")(entry)


def _instruction(plain: Callable[..., Any], signature: Any, emit: Callable[..., Any]) -> None:
    """`emit` takes LLVM's builder and the arguments, with an array as a pointer to its data."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if signature.args[0] is _BYTES:
            values = [context.make_array(_BYTES)(context, builder, values[0]).data, *values[1:]]
        result = emit(builder, *values)
        return context.get_dummy_value() if signature.return_type is types.void else result

    type_callable(plain)(lambda _: lambda first, second=None, third=None: signature)
    lower_builtin(plain, *signature.args)(lower)


def _word_at(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _WORD.as_pointer())


_COUNTS = types.int64(types.uint64)
_ZERO_IS_ALLOWED = ir.IntType(1)(0)
_instruction(bits.bit_count, _COUNTS, lambda b, word: b.ctpop(word))
_instruction(bits.trailing_zeros, _COUNTS, lambda b, word: b.cttz(word, _ZERO_IS_ALLOWED))
_instruction(bits.bit_length, _COUNTS, lambda b, w: b.sub(_WORD(64), b.ctlz(w, _ZERO_IS_ALLOWED)))
_instruction(
    bits.load_word,
    types.uint64(_BYTES, types.int64),
    lambda b, data, at: b.load(_word_at(b, data, at), align=1),
)
_instruction(
    bits.store_word,
    types.void(_BYTES, types.int64, types.uint64),
    lambda b, data, at, word: b.store(word, _word_at(b, data, at), align=1),
)
