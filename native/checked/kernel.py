"""A kernel that calls a user's functions. Whatever they do wrong, the kernel returns RAISED."""

from functools import cached_property
from types import FunctionType
from typing import TYPE_CHECKING, Any

from plywave.native.checked.errors import UserCodeError
from plywave.native.kernel import CompiledKernel
from plywave.native.loader import address_of_users
from plywave.native.references import digest

if TYPE_CHECKING:
    from plywave.native.checked.compiler import Compilation


class CheckedKernel(CompiledKernel[...]):
    """A loop that calls a user's functions, compiled with checks.

    Its first call raises UserCodeError if the functions cannot be compiled.
    """

    def __init__(self, signature: str, loop: Any, tuple_size: int) -> None:
        """`tuple_size` is the length of what `tuple(items)` makes."""
        assert isinstance(loop, FunctionType)
        super().__init__(signature, loop)
        self._loop, self._tuple_size = loop, tuple_size

    def fault(self, *arguments: Any) -> UserCodeError | None:
        """Why a call with these arguments returned RAISED.

        The cached machine code cannot tell, so this runs the loop again, compiled anew for Python.
        """
        return self._compilation.fault(*arguments)

    def _address(self) -> int:
        checksum = digest((self._loop, self._tuple_size))
        return address_of_users(checksum, self.parameters, lambda: self._compilation.c_function())

    @cached_property
    def _compilation(self) -> "Compilation":
        from plywave.native.checked.compiler import Compilation  # slow: it imports Numba

        return Compilation(self._loop, self.parameters, self._tuple_size)
