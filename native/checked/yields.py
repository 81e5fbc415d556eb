"""A Numba pass that makes a generator function into what `idioms.Visiting` describes."""

# mypy: allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any

import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass

from plywave.native.checked.checks import call_statements

_VISIT = "__plywave_visit__"


def as_visiting(generator: FunctionType, visit: Any) -> FunctionType:
    """A copy of a generator function whose yields `ReplaceYields` will turn into calls of `visit`.

    Only the compiler may be given the copy: Python could not run it.
    """
    flags = generator.__code__.co_flags & ~inspect.CO_GENERATOR
    # From Python 3.12 on, a generator has a handler of its own, for StopIteration.
    code = generator.__code__.replace(co_flags=flags, co_exceptiontable=b"")
    scope = generator.__globals__ | {_VISIT: visit}
    return FunctionType(code, scope, None, generator.__defaults__, generator.__closure__)


@register_pass(mutates_CFG=False, analysis_only=False)
class ReplaceYields(FunctionPass):
    """Turns each `yield item` into `visit(sink, item)`, in a function from `as_visiting`.

    It must run before any pass that looks at the types of the arguments.
    """

    _name = "plywave_replace_yields"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        if (visit := state.func_id.func.__globals__.get(_VISIT)) is None:
            return False
        blocks = state.func_ir.blocks
        scope, place = blocks[min(blocks)].scope, state.func_ir.loc
        both, sink = scope.redefine("$both", place), scope.redefine("$sink", place)

        def replaced(statement: Any) -> Iterator[Any]:
            value = statement.value if isinstance(statement, ir.Assign) else None
            if isinstance(value, ir.Arg) and value.index == 0:
                yield ir.Assign(value, both, place)
                for at, target in enumerate((statement.target, sink)):
                    yield ir.Assign(ir.Expr.static_getitem(both, at, None, place), target, place)
            elif isinstance(value, ir.Yield):
                yield from call_statements(visit, [sink, value.value], statement.target, scope)
            else:
                yield statement

        for block in blocks.values():
            block.body = [new for old in block.body for new in replaced(old)]
        return True
