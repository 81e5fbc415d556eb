"""Declare a kernel, and call its machine code.

Importing Numba and loading its own cache take over half a second and 50 MB in every process. So a
kernel is compiled to a self-contained C function, which a later process merely links in. It runs
without the GIL, and can neither allocate nor raise: its caller hands it every array.

Signatures are explicit, since Numba silently turns a mix of uint64 and int64 into a float.
"""

import ctypes
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Helper = TypeVar("Helper", bound=Callable[..., Any])

helpers: list[Callable[..., Any]] = []


class Parameter(NamedTuple):
    dtype: np.dtype[Any]
    dimensions: int  # 0 for an integer of 8 bytes


class CompiledKernel(Generic[Arguments]):
    def __init__(self, signature: str, function: Callable[Arguments, int | None]) -> None:
        self.function = function
        self.parameters = [
            Parameter(np.dtype(name), axes.count(":"))
            for name, axes in re.findall(r"([iu]\d)(\[.*?\])?", signature)
        ]

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> int:
        flat: list[Any] = []
        given: Any
        for given, (dtype, dimensions) in zip(arguments, self.parameters, strict=True):
            if not dimensions:
                flat.append(given)
            elif given.dtype == dtype and given.ndim == dimensions and given.flags.c_contiguous:
                flat += (given.ctypes.data, *given.shape)
            else:
                raise TypeError(f"a kernel needs a contiguous {dimensions}-D array of {dtype}")
        return int(self._entry(*flat))

    @cached_property
    def _entry(self) -> Any:
        from plywave.native.loader import address_of

        types: list[Any] = []
        for _, dimensions in self.parameters:
            types += [ctypes.c_void_p] * bool(dimensions) + [ctypes.c_int64] * (dimensions or 1)
        return ctypes.CFUNCTYPE(ctypes.c_int64, *types)(address_of(self))


def kernel(
    signature: str,
) -> Callable[[Callable[Arguments, int | None]], CompiledKernel[Arguments]]:
    """A signature such as "u8[:, :], i8" gives each parameter's type, in bytes as NumPy does."""
    return lambda function: CompiledKernel(signature, function)


def helper(function: Helper) -> Helper:
    """Let kernels call this."""
    helpers.append(function)
    return function
