"""The values outside a function that it uses: its globals, its closure and its defaults."""

import hashlib
import secrets
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    EllipsisType,
    FunctionType,
    GenericAlias,
    ModuleType,
    UnionType,
)
from typing import Any

import numpy as np

# Code from these packages is known by its name, and is not looked into.
_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy"}
_SAID_BY_THEIR_REPR = (Number, str, bytes, bytearray, range, slice, PurePath, np.generic)
# The types of type hints, besides those of `typing`.
_HINTS = (GenericAlias, UnionType, EllipsisType)
_PLAIN_NEW: Any = object.__new__
_PARTS_OF_A_HINT = ("__origin__", "__args__", "__metadata__")


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(*inner)


def is_from_a_library(value: object) -> bool:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(module).partition(".")[0] in _LIBRARIES


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals that a function names, and the variables of its closure."""
    names = sorted(names_in(function.__code__))
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable is not set
            found[name] = cell.cell_contents
    return found


def rebound(function: FunctionType, values: dict[str, Any]) -> FunctionType:
    """A copy of a function that has `values` for its outer values."""
    code, scope = function.__code__, function.__globals__
    own = {name: value for name, value in scope.items() if name.startswith("__")}
    own |= {name: value for name, value in values.items() if name not in code.co_freevars}
    cells = (CellType(values[n]) if n in values else CellType() for n in code.co_freevars)
    copy = FunctionType(code, own, function.__name__, function.__defaults__, tuple(cells))
    copy.__kwdefaults__, copy.__qualname__ = function.__kwdefaults__, function.__qualname__
    return copy


def unwrapped(value: Any) -> Any:
    """The plain function inside a wrapper of Numba's or of functools'; any other value as it is."""
    is_wrapper = callable(value) and not isinstance(value, FunctionType)
    return (
        getattr(value, "__wrapped__", value)
        if is_wrapper and is_from_a_library(type(value))
        else value
    )


def digest(value: object) -> str:
    """A checksum of a value, with the code and the outer values of any function in it.

    A value that cannot be looked into gets a random checksum, so unlike values never share one.
    """
    # From Python 3.14 on, a class's annotations are a function that refers to all that is in the
    # class. The checksums in stored jobs include that function, so it is left out only if it cannot
    # be looked into.
    for with_annotations in (True, False):
        with suppress(_OpaqueError, RecursionError):
            checksum = hashlib.sha256()
            for part in _parts(value, {}, with_annotations):
                checksum.update(part if isinstance(part, bytes) else f"{part!a};".encode())
            return checksum.hexdigest()[:16]
    return secrets.token_hex(8)


class _OpaqueError(Exception):
    """A value cannot be looked into."""


def _parts(
    value: Any, met: dict[int, tuple[int, object]], with_annotations: bool
) -> Iterator[object]:
    """The things that go into a value's checksum, in an order that is the same in every process.

    `met` numbers the objects seen so far, so that one which comes again, as in a cycle, is only its
    number.
    """
    value = unwrapped(value)
    yield type(value).__qualname__
    if isinstance(value, Enum):
        yield repr(value)
    elif value is None or isinstance(value, _SAID_BY_THEIR_REPR):
        yield hex(value) if isinstance(value, int) else repr(value)  # repr refuses a long int
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (value.dtype, value.shape, value.tobytes())
    elif isinstance(value, set | frozenset):  # their order differs from process to process
        yield sorted(repr(list(_parts(item, dict(met), with_annotations))) for item in value)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, type | FunctionType | BuiltinFunctionType | np.ufunc) and (
        is_from_a_library(value) and not getattr(value, "__closure__", None)
    ):
        yield value.__module__, value.__name__
    elif id(value) in met:
        yield met[id(value)][0]
    else:
        if not isinstance(value, tuple):  # whether equal tuples are one object is chance
            met[id(value)] = len(met), value
        contents = _contents(value, with_annotations)
        yield len(contents)
        for item in contents:
            yield from _parts(item, met, with_annotations)


def _contents(value: Any, with_annotations: bool) -> list[Any]:
    """The values that a container, function, class or instance is made of, or _OpaqueError."""
    if isinstance(value, tuple | list):
        return [getattr(value, "_fields", None), *value]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, CodeType):
        words = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        return [value.co_code, value.co_exceptiontable, value.co_argcount, value.co_consts, words]
    if isinstance(value, FunctionType):
        outer, names = outer_values(value), sorted(names_in(value.__code__))
        members = _members_of_modules(list(outer.values()), names)
        return [value.__code__, outer, members, value.__defaults__, value.__kwdefaults__]
    if isinstance(value, type):
        fields = getattr(value, "__match_args__", ()), dict(getattr(value, "__members__", {}))
        members = list(written_members(value, with_annotations))
        return [value.__qualname__, value.__bases__, fields, members]
    if isinstance(value, _HINTS) or type(value).__module__ in ("typing", "annotationlib"):
        return [repr(value), *(getattr(value, name, None) for name in _PARTS_OF_A_HINT)]
    if not is_from_a_library(kind := type(value)):
        if (
            kind.__base__ is object
            and hasattr(value, "__dict__")
            and not hasattr(value, "__slots__")
        ):
            return [kind, vars(value)]
        if kind.__new__ is _PLAIN_NEW:  # so it has nothing but its attributes and slots
            return [kind, object.__getstate__(value)]
    raise _OpaqueError


def _members_of_modules(values: list[Any], names: list[str]) -> list[Any]:
    """The members of the user's modules among `values` that have one of these names.

    Those are all that a function could reach by dots, as in `package.module.TABLE`.
    """
    modules: list[ModuleType] = []
    first = len(values)
    for value in values:
        if isinstance(value, ModuleType) and not is_from_a_library(value) and value not in modules:
            modules.append(value)
            values += (vars(value)[name] for name in names if name in vars(value))
    return values[first:]


def written_members(kind: type, with_annotations: bool = False) -> Iterator[tuple[str, Any]]:
    """A class's methods and constants, but not what Python, dataclasses or Enum have put there."""
    for name, member in vars(kind).items():
        if name == "_abc_impl" or (name == "__annotate_func__" and not with_annotations):
            continue
        member = getattr(member, "fget", getattr(member, "__func__", member))
        if isinstance(member, FunctionType):
            if not (is_from_a_library(member) or _is_generated(name, member)):
                yield name, member
        elif not (name.startswith("_") and name.endswith("_")) and not hasattr(member, "__get__"):
            yield name, member


def _is_generated(name: str, method: FunctionType) -> bool:
    code = getattr(method, "__wrapped__", method).__code__
    return name.startswith("__") and code.co_filename == "<string>"
