"""Compile a kernel to a C function. This imports Numba, so it loads only on a miss of the cache."""

# mypy: allow-untyped-calls

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba import carray, types  # type: ignore[attr-defined]
from numba.core.cgutils import do_boundscheck, get_or_insert_function
from numba.extending import lower_builtin, register_jitable, type_callable

from plywave.native import bits

# With no reference counts and no exceptions, the code needs nothing from Numba when it runs.
_STANDALONE: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "forceinline": True}
_STANDALONE |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # unused, and slow to compile
_WORD = ir.IntType(64)
_BYTES: Any = types.uint8[::1]


@contextmanager
def jit_enabled() -> Iterator[None]:
    """Override NUMBA_DISABLE_JIT, which users set for their own code: kernels must be compiled."""
    config: Any = numba.config
    was_disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
    try:
        yield
    finally:
        config.DISABLE_JIT = was_disabled


@jit_enabled()
def compile_kernel(function: Callable[..., Any], parameters: list[Any], helpers: list[Any]) -> Any:
    """A Numba cfunc that calls `function`.

    `helpers` are the functions that kernels may call. Each is registered with Numba, and taken off
    the list so that this happens once.
    """
    while helpers:
        register_jitable(**_STANDALONE)(helpers.pop())
    is_void = inspect.signature(function).return_annotation is None
    call = "(body({}), 0)[1]" if is_void else "body({})"  # the C function returns an integer
    return c_function(numba.njit(**_STANDALONE)(function), parameters, call)


def c_function(body: Any, parameters: list[Any], call: str) -> Any:
    """A cfunc that takes each array as a pointer and a shape, and returns the value of `call`.

    `call` is a Python expression that uses `body`, with `{}` for the arguments.
    """
    typed: dict[str, Any] = {}
    arguments = []
    for number, (dtype, dimensions) in enumerate(parameters):
        name, shape = f"a{number}", [f"a{number}_{axis}" for axis in range(dimensions)]
        item = numba.from_dtype(dtype)
        typed[name] = types.CPointer(item) if dimensions else item
        typed |= dict.fromkeys(shape, types.int64)
        arguments.append(f"carray({name}, ({', '.join(shape)},))" if dimensions else name)
    source = f"lambda {', '.join(typed)}: {call.format(', '.join(arguments))}"
    entry = eval(source, {"body": body, "carray": carray})
    return numba.cfunc(types.int64(*typed.values()), error_model="numpy")(entry)


def _instruction(
    plain: Callable[..., Any], signature: Any, emit: Callable[..., Any], size: int = 8
) -> None:
    """Compile calls of `plain` with `emit`, which takes LLVM's builder and the arguments."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if signature.args[0] is _BYTES:  # an array and an offset become a pointer to `size` bytes
            values = [_bytes_at(context, builder, values[0], values[1], size), *values[2:]]
        result = emit(builder, *values)
        return context.get_dummy_value() if signature.return_type is types.void else result

    type_callable(plain)(lambda _: lambda first, second=None, third=None: signature)
    lower_builtin(plain, *signature.args)(lower)


def _bytes_at(context: Any, builder: Any, data: Any, at: Any, size: int) -> Any:
    """A pointer to some bytes of an array. With NUMBA_BOUNDSCHECK, both ends must lie inside."""
    array = context.make_array(_BYTES)(context, builder, data)
    if context.enable_boundscheck:
        do_boundscheck(context, builder, at, array.nitems)
        do_boundscheck(context, builder, builder.add(at, _WORD(size - 1)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), _WORD.as_pointer())


def _nonzero_bytes(builder: Any, pointer: Any) -> Any:
    line = ir.VectorType(ir.IntType(8), 64)
    loaded = builder.load(builder.bitcast(pointer, line.as_pointer()), align=1)
    return builder.bitcast(builder.icmp_unsigned("!=", loaded, line(None)), _WORD)


_WORDS: Any = types.uint64[::1]
type_callable(bits.least_xor)(lambda _: lambda first, second: types.uint64(_WORDS, _WORDS))
type_callable(bits.add_eight)(lambda _: lambda total, first, second: types.void(*[_WORDS] * 3))
_EIGHT = ir.VectorType(_WORD, 8)


def _eight_words(context: Any, builder: Any, words: Any) -> Any:
    array = context.make_array(_WORDS)(context, builder, words)
    if context.enable_boundscheck:
        do_boundscheck(context, builder, _WORD(7), array.nitems)
    return builder.bitcast(array.data, _EIGHT.as_pointer())


@lower_builtin(bits.least_xor, _WORDS, _WORDS)  # type: ignore[untyped-decorator]
def _least_xor(context: Any, builder: Any, _: Any, values: Any) -> Any:
    loaded = [builder.load(_eight_words(context, builder, one), align=8) for one in values]
    signature = ir.FunctionType(_WORD, [_EIGHT])
    least = get_or_insert_function(builder.module, signature, "llvm.vector.reduce.umin.v8i64")
    return builder.call(least, [builder.xor(*loaded)])


@lower_builtin(bits.add_eight, _WORDS, _WORDS, _WORDS)  # type: ignore[untyped-decorator]
def _add_eight(context: Any, builder: Any, _: Any, values: Any) -> Any:
    total, *parts = (_eight_words(context, builder, one) for one in values)
    builder.store(builder.add(*(builder.load(one, align=8) for one in parts)), total, align=8)
    return context.get_dummy_value()


def _prefetch(builder: Any, pointer: Any) -> None:
    to_read_and_keep = [ir.IntType(32)(flag) for flag in (0, 3, 1)]
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, *[ir.IntType(32)] * 3])
    fetch = get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(fetch, [pointer, *to_read_and_keep])


type_callable(bits.prefetch)(lambda _: lambda words, at: types.void(_WORDS, types.uint64))


@lower_builtin(bits.prefetch, _WORDS, types.uint64)  # type: ignore[untyped-decorator]
def _prefetch_word(context: Any, builder: Any, _: Any, values: Any) -> Any:
    words = context.make_array(_WORDS)(context, builder, values[0])
    _prefetch(builder, builder.gep(words.data, values[1:]))
    return context.get_dummy_value()


_COUNTS = types.int64(types.uint64)
_LOADS = types.uint64(_BYTES, types.int64)
_STORES = types.void(_BYTES, types.int64, types.uint64)
_ZERO_IS_ALLOWED = ir.IntType(1)(0)
_instruction(bits.bit_count, _COUNTS, lambda b, word: b.ctpop(word))
_instruction(bits.trailing_zeros, _COUNTS, lambda b, word: b.cttz(word, _ZERO_IS_ALLOWED))
_instruction(bits.bit_length, _COUNTS, lambda b, w: b.sub(_WORD(64), b.ctlz(w, _ZERO_IS_ALLOWED)))
_instruction(bits.load_word, _LOADS, lambda b, pointer: b.load(pointer, align=1))
_instruction(bits.store_word, _STORES, lambda b, pointer, word: b.store(word, pointer, align=1))
_instruction(bits.nonzero_bytes, _LOADS, _nonzero_bytes, size=64)
_instruction(bits.prefetch_byte, types.void(_BYTES, types.int64), _prefetch, size=1)
