"""Numba's passes, with ours among them."""

# mypy: allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count
from types import FunctionType
from typing import Any

import numba
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import InlineOverloads, NativeLowering, NopythonRewrites
from numba.core.untyped_passes import FixupArgs, LiteralUnroll

from plywave.native.checked.checks import AddChecks
from plywave.native.checked.flow import Cases, Flow
from plywave.native.checked.lowering import CheckedLower
from plywave.native.checked.typed_code import TypedCode
from plywave.native.checked.yields import ReplaceYields
from plywave.native.references import rebound

_HIDE_CALLS = (InlineOverloads, NopythonRewrites)  # the checks must see each call as it is written


def is_ours(function: FunctionType) -> bool:
    return str(function.__module__).startswith("plywave.")


class Pipeline:
    """Compiles the functions that one loop calls, with plywave's passes among Numba's."""

    def __init__(self, cases: Cases | None = None) -> None:
        """`cases` are those to check. With None, each function assumes Python's own numbers."""
        self.failed: list[tuple[Any, BaseException]] = []
        self.originals: dict[int, Any] = {}  # each uint64 table that became int64, by its copy's id
        self._typed: dict[Any, dict[Any, TypedCode]] = defaultdict(dict)
        self._given, self._numbers = cases, count()
        self._checked: Cases = {}
        self._needed: Cases = {}

    def cases_if_others_were_needed(self) -> Cases | None:
        """The cases with which to compile again, or None if the right ones were checked.

        Only when the whole loop is compiled does its flow show what each function is really given.
        """
        return None if self._needed == self._checked else self._needed

    def dispatcher(
        self,
        function: FunctionType,
        is_numbas: bool = False,
        callers_place: Any = None,
        for_python: bool = False,
        name: object = None,
    ) -> Any:
        pipeline, name = self, name or next(self._numbers)
        is_users = bool(callers_place) or not is_ours(function)

        def name_of(state: Any) -> object:
            return name, re.sub(r"0x\w+", "", str(state.args))

        def checked(state: Any, numbers: Iterator[int], inner: FunctionType, place: Any) -> Any:
            copy = rebound(inner, {}) if place else inner
            return self.dispatcher(copy, is_numbas, place, name=(name_of(state), next(numbers)))

        def lower(state: Any, *more: Any, **named: Any) -> CheckedLower:
            blocks = state.func_ir.blocks
            code = TypedCode(name_of(state), is_numbas, blocks, state.typemap, state.calltypes)
            self._typed[function][tuple(state.args)] = code
            return CheckedLower(code, self._cases(code, state.args), is_users, *more, **named)

        class Compiler(CompilerBase):
            def define_pipelines(self) -> list[Any]:
                self.state.callers_place = callers_place  # our passes read these three attributes
                self.state.checked = partial(checked, self.state, count())
                self.state.lower = partial(lower, self.state)
                passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
                passes.add_pass_after(ReplaceYields, FixupArgs)
                passes.add_pass_after(AddChecks, LiteralUnroll)
                passes.add_pass_after(_CheckedLowering, NativeLowering)
                left_out = (NativeLowering, *_HIDE_CALLS)
                passes.passes = [one for one in passes.passes if one[0] not in left_out]
                passes.finalize()
                return [passes]

            def compile_extra(self, func: Any) -> Any:
                try:
                    return super().compile_extra(func)
                except Exception as error:
                    pipeline.failed.append((func, error))
                    raise

        options: dict[str, Any] = {"boundscheck": True, "forceinline": True}
        # Each wrapper is slow to compile.
        options |= {"no_cpython_wrapper": not for_python, "no_cfunc_wrapper": True}
        return numba.njit(pipeline_class=Compiler, **options)(function)

    def _cases(self, code: TypedCode, kinds: Any) -> Cases:
        if self._given is not None:
            return self._given
        self._needed = Flow(self._typed, self.originals).cases_from(code, kinds)
        self._checked |= {at: self._needed[at] for at in code.sites.values() if at in self._needed}
        return self._needed


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):
    _name = "plywave_checked_lowering"
    lowering_class: Any = None

    def run_pass(self, state: Any) -> Any:
        self.lowering_class = state.lower
        return super().run_pass(state)
