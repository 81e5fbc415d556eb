"""Compile a user's functions, with every index and every operator checked."""

# mypy: allow-untyped-calls, allow-untyped-decorators

import dis
import inspect
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import dropwhile
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, errors, types
from numba.core.dispatcher import Dispatcher
from numba.extending import intrinsic, overload_method, register_jitable
from numba.np.unsafe.ndarray import to_fixed_tuple

from plywave.native import bits
from plywave.native.checked import idioms
from plywave.native.checked.errors import (
    INVERTED_TRUTH,
    NOT_WORDS,
    RAISED,
    TYPE_TEST,
    UserCodeError,
)
from plywave.native.checked.pipeline import Pipeline, is_ours
from plywave.native.checked.yields import as_visiting
from plywave.native.compiler import c_function, jit_enabled
from plywave.native.references import is_from_a_library, names_in, outer_values, rebound, unwrapped

_PLACE = re.compile(r'File "([^"\n]+)", line (\d+)|Raised from (.+) \((\d+)')
_STYLE = re.compile(r"\x1b\[[0-9;]*m")


class Compilation:
    """Compiles one of plywave's loops, together with all of the user's functions that it calls."""

    def __init__(self, loop: FunctionType, parameters: list[Any], tuple_size: int) -> None:
        self._loop, self._parameters, self._tuple_size = loop, parameters, tuple_size
        self._for_python: dict[tuple[Any, ...], Any] = {}  # a task that fails is tried again

    def c_function(self) -> Any:
        """A Numba cfunc that returns the loop's result, or RAISED if the loop raises."""
        kinds = tuple(
            types.Array(numba.from_dtype(dtype), axes, "C") if axes else numba.from_dtype(dtype)
            for dtype, axes in self._parameters
        )
        with jit_enabled():
            compiled = self._compiled(kinds, for_python=False).overloads[kinds]
            return c_function(_catching(compiled), self._parameters, "body(({},))")

    def fault(self, *arguments: Any) -> UserCodeError | None:
        """The error that the loop raises for these arguments, or None if it raises none."""
        try:
            with jit_enabled():
                kinds = tuple(map(numba.typeof, arguments))
                if kinds not in self._for_python:
                    self._for_python[kinds] = self._compiled(kinds, for_python=True)
            self._for_python[kinds](*arguments)
        except Exception as error:
            if type(error) is ArithmeticError and len(error.args) == 3:
                return UserCodeError(*error.args, is_check=True)
            return UserCodeError(f"{type(error).__name__}: {error}")
        return None

    def _compiled(self, kinds: tuple[Any, ...], for_python: bool) -> Any:
        """The loop, compiled for arguments of these Numba types.

        A function is compiled before its callers, so it must assume which classes of numbers they
        pass. If they turn out to pass others, everything is compiled once more.
        """
        first = _Functions(self._tuple_size, Pipeline())
        loop = first.compiled(self._loop, kinds, for_python)
        if (cases := first.pipeline.cases_if_others_were_needed()) is None:
            return loop
        return _Functions(self._tuple_size, Pipeline(cases)).compiled(self._loop, kinds, for_python)


class _Functions:
    """Compiles copies of a loop and of the functions that it calls, leaving the originals alone."""

    def __init__(self, tuple_size: int, pipeline: Pipeline) -> None:
        self._tuple_size, self.pipeline = tuple_size, pipeline
        self._done: dict[FunctionType, Any] = {}
        self._under_way: list[FunctionType] = []

    def compiled(self, loop: FunctionType, kinds: tuple[Any, ...], for_python: bool) -> Any:
        dispatcher = self.pipeline.dispatcher(self._copy_of(loop), for_python=for_python)
        try:
            with warnings.catch_warnings(action="ignore"):
                dispatcher.compile(kinds)
        except Exception as last:
            # Numba reports a failure again for every caller. The first report that is about the
            # user's code says most.
            failed = self.pipeline.failed or [(loop, last)]
            function = next((f for f, _ in failed if not is_ours(f)), failed[0][0])
            raise _explained(function, dict(failed)[function], failed[0][1]) from None
        return dispatcher

    def _jitted(self, function: FunctionType, is_numbas: bool = False) -> Any:
        if function not in self._done:
            self._done[function] = self.pipeline.dispatcher(self._copy_of(function), is_numbas)
        return self._done[function]

    def _copy_of(self, function: FunctionType) -> FunctionType:
        """A copy of a function, whose globals and closure hold values that Numba can compile."""
        if function in self._under_way:  # a stack that overflows would end the process
            raise _at_start(function, f"{function.__name__} calls itself")
        _refuse_handlers(function.__code__)
        self._under_way.append(function)
        values = {name: self._constant(v) for name, v in outer_values(function).items()}
        self._under_way.pop()
        if "tuple" in names_in(function.__code__) - values.keys():
            values["tuple"] = _tuple_maker(self._tuple_size)
        return rebound(function, values)

    def _visiting(self, generator: Any, visit: Any) -> Any:
        def yield_each(argument: Any) -> Iterator[Any]:
            for item in generator(argument):  # noqa: UP028 - Numba has no `yield from`
                yield item

        function = unwrapped(generator)
        copy = self._copy_of(function if inspect.isgeneratorfunction(function) else yield_each)  # type: ignore[arg-type]
        return self.pipeline.dispatcher(as_visiting(copy, self._jitted(visit)))

    def _constant(self, value: Any) -> Any:
        if isinstance(value, idioms.Visiting):
            return self._visiting(*value)
        if value is idioms.words_of:
            return _words_of
        function = unwrapped(value)
        if isinstance(function, FunctionType) and not is_from_a_library(function):
            return self._jitted(function, is_numbas=isinstance(value, Dispatcher))
        # Numba would make a float of a variable that holds now a uint64 and now an int64.
        is_unsigned = isinstance(value, np.ndarray | np.generic) and value.dtype == np.uint64
        if is_unsigned and np.all(value < 2**63):
            signed = value.astype(np.int64)
            self.pipeline.originals[id(signed)] = value
            return signed
        return value


def _refuse_handlers(code: CodeType) -> None:
    """Raise UserCodeError if the code has `try` or `with`, which could swallow a check's error."""
    handlers = dropwhile(lambda one: one.opname != "PUSH_EXC_INFO", dis.get_instructions(code))
    for instruction in handlers:
        if line := instruction.positions and instruction.positions.lineno:
            raise UserCodeError("it has try or with", code.co_filename, line)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            _refuse_handlers(inner)


def _explained(function: FunctionType, error: BaseException, first: BaseException) -> UserCodeError:
    """A failure to compile, as an error with a short cause and a line of the user's file.

    `error` is what Numba raised for `function`. `first` is the earliest failure, which has the
    cause.
    """
    text, why = (_STYLE.sub("", str(one)) for one in (error, first))
    cause = _gist(why) or type(first).__name__
    if is_ours(function):
        return UserCodeError(cause)
    place, file = getattr(error, "loc", None), function.__code__.co_filename
    if place and place.filename == file:
        return UserCodeError(cause, file, place.line)
    for found in _PLACE.finditer(text):
        name, line = filter(None, found.groups())
        if file.endswith(name.lstrip("./")):
            return UserCodeError(cause, file, int(line))
    return _at_start(function, cause)


def _gist(message: str) -> str:
    """The cause in one of Numba's long error messages, as one clause."""
    for own in (INVERTED_TRUTH, NOT_WORDS, TYPE_TEST):
        if own in message:
            return own
    if call := re.search(r">>> (\S+?)\((.*)\)", message):
        return f"no {'operator' if call[1] in ('typed', '<lambda>') else call[1]} takes {call[2]}"
    lines = (line.strip() for line in message.splitlines() if not line.startswith("Failed in"))
    return re.split(r", is not supported as|\. Raised from", next(filter(None, lines), ""))[0]


def _at_start(function: FunctionType, cause: str) -> UserCodeError:
    return UserCodeError(cause, function.__code__.co_filename, function.__code__.co_firstlineno)


def _catching(compiled: Any) -> Any:
    """An intrinsic that calls `compiled` with a tuple of arguments, and gives RAISED if it
    raises."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.add_linking_libs([compiled.library])
        arguments = [builder.extract_value(values[0], at) for at in range(len(signature.args[0]))]
        status, result = context.call_internal_no_propagate(
            builder, compiled.fndesc, compiled.signature, arguments
        )
        return builder.select(status.is_error, result.type(RAISED), result)

    return intrinsic(lambda _, arguments: (types.int64(arguments), emit))


def _tuple_maker(size: int) -> Callable[[Any], Any]:
    """A compiled `tuple`, for a list or an array as long as a position.

    It takes no other length, since a compiled tuple's length is part of its type.
    """

    def make_tuple(items: Any) -> Any:
        if len(items) != size:
            raise ValueError("tuple() must make a tuple as long as the start")
        return to_fixed_tuple(np.asarray(items), size)  # type: ignore[call-arg]

    maker = numba.njit(make_tuple)
    maker.plain = tuple
    return maker  # type: ignore[no-any-return]


@intrinsic
def _words_of(_: Any, numbers: Any) -> Any:
    is_tuple = isinstance(numbers, types.BaseTuple)
    kinds = list(numbers) if is_tuple else [numbers]
    if not all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds):
        raise errors.TypingError(NOT_WORDS)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = cgutils.unpack_tuple(builder, values[0]) if is_tuple else values
        words = [context.cast(builder, *one, types.int64) for one in zip(items, kinds, strict=True)]
        return context.make_tuple(builder, signature.return_type, words)

    return types.UniTuple(types.int64, len(kinds))(numbers), emit


@register_jitable
def _size(number: Any) -> Any:
    """The absolute value, which `abs` gets wrong for the least number of a type."""
    return np.uint64(0) - np.uint64(number) if number < 0 else np.uint64(number)


# Numba's whole numbers lack these methods.
overload_method(types.Integer, "bit_count")(lambda n: lambda n: bits.bit_count(_size(n)))
overload_method(types.Integer, "bit_length")(lambda n: lambda n: bits.bit_length(_size(n)))
