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
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from plywave.native.loader import address_of

Arguments = ParamSpec("Arguments")
Helper = TypeVar("Helper", bound=Callable[..., Any])

_helpers: list[Callable[..., Any]] = []
# NumPy's ABI has an array's data pointer right after the object's header. Reading it there takes a
# tenth of the time of `array.ctypes.data`, which would be much of a small job's time.
_DATA_OFFSET, _pointer_at = object.__basicsize__, ctypes.c_void_p.from_address


class CompiledKernel(Generic[Arguments]):
    """A function that runs as machine code, which is loaded or compiled on the first call."""

    def __init__(self, signature: str, function: Callable[Arguments, int | None]) -> None:
        self.function = function
        self.parameters = [  # each parameter's dtype and dimensions; an integer has 0
            (np.dtype(name), axes.count(":"))
            for name, axes in re.findall(r"([iu]\d)(\[.*?\])?", signature)
        ]

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> int:
        flat: list[Any] = []
        given: Any
        for given, (dtype, dimensions) in zip(arguments, self.parameters, strict=True):
            if not dimensions:
                flat.append(given)
            elif given.dtype == dtype and given.ndim == dimensions and given.flags.c_contiguous:
                flat += (_pointer_at(id(given) + _DATA_OFFSET), *given.shape)
            else:
                raise TypeError(f"a kernel needs a contiguous {dimensions}-D array of {dtype}")
        return int(self.c_function(*flat))

    @cached_property
    def c_function(self) -> Any:
        """The machine code. It takes each array as a pointer followed by the array's shape."""
        types: list[Any] = []
        for _, dimensions in self.parameters:
            types.append(ctypes.c_void_p if dimensions else ctypes.c_int64)
            types += [ctypes.c_int64] * dimensions
        return ctypes.CFUNCTYPE(ctypes.c_int64, *types)(self._address())

    def _address(self) -> int:
        return address_of(self.function, self.parameters, _helpers)


def kernel(
    signature: str,
) -> Callable[[Callable[Arguments, int | None]], CompiledKernel[Arguments]]:
    """Make a function a kernel. A signature such as "u8[:, :], i8" has NumPy's type codes."""
    return lambda function: CompiledKernel(signature, function)


def helper(function: Helper) -> Helper:
    """Let kernels call a function, which is then compiled into each of them."""
    _helpers.append(function)
    return function
