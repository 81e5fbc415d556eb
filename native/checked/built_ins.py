"""Put checked code in the place of the functions whose Numba versions overflow unchecked."""

# mypy: allow-untyped-calls

import operator
from collections.abc import Callable
from types import ModuleType
from typing import Any

from numba.core import errors, ir
from numba.core.dispatcher import Dispatcher
from numba.core.ir_utils import build_definitions, get_definition, guard

from plywave.native.checked.errors import TYPE_TEST
from plywave.native.checked.operators import OPERATORS, UNARY


def _sum(items: Any, start: Any = 0) -> Any:
    total = start
    for item in items:
        total = total + item
    return total


_STAND_INS: dict[Any, Any] = {
    sum: _sum,
    divmod: lambda x, y: (x // y, x % y),
    pow: lambda base, exp: base**exp,
    abs: lambda x: abs(x),
}
_AS_OPERATORS = {one: one for one in OPERATORS} | {pow: operator.pow, operator.abs: abs}


def replace_built_ins(code: Any, checked: Callable[[Any, Any], Any]) -> None:
    """Rewrite a function's uses of `sum`, `divmod`, `pow`, `abs` and the like to checked code.

    Its inner functions become checked too. `checked(function, place)` compiles a function with
    checks. Its faults are reported at `place` in the source, or with None at its own lines.
    """
    code._definitions = build_definitions(code.blocks)
    statements = [one for block in code.blocks.values() for one in block.find_insts(ir.Assign)]
    for statement in statements:
        call = statement.value
        if isinstance(call, ir.Expr) and call.op == "call" and not (call.kws or call.vararg):
            plain = _looked_up(_AS_OPERATORS, _constant(code, call.func))
            if plain and len(call.args) == (1 if plain in UNARY else 2):
                make: Any = ir.Expr.unary if plain in UNARY else ir.Expr.binop
                statement.value = make(plain, *call.args, call.loc)
    for statement in statements:
        if isinstance(held := statement.value, ir.Global | ir.FreeVar):
            if held.value is isinstance:  # Numba would answer by its own types
                raise errors.TypingError(TYPE_TEST, loc=held.loc)
            if stand_in := _looked_up(_STAND_INS, held.value):
                statement.value = ir.Global(held.name, checked(stand_in, held.loc), held.loc)
            elif isinstance(held.value, Dispatcher) and _is_inner(held.value, code):
                statement.value = ir.Global(held.name, checked(held.value.py_func, None), held.loc)


def _is_inner(dispatcher: Any, code: Any) -> bool:
    """Whether Numba made `dispatcher`, with no checks, from a `def` or a `lambda` within `code`."""
    return dispatcher.py_func.__globals__ is code.func_id.func.__globals__


def _looked_up(table: dict[Any, Any], value: object) -> Any:
    return next((found for key, found in table.items() if key is value), None)


def _constant(code: Any, variable: Any) -> object:
    """A variable's value if it is a global, in the closure or a module's member; else None."""
    value = guard(get_definition, code, variable)
    if isinstance(value, ir.Expr) and value.op == "getattr":
        module = _constant(code, value.value)
        return getattr(module, value.attr, None) if isinstance(module, ModuleType) else None
    return value.value if isinstance(value, ir.Global | ir.FreeVar) else None
