"""The Numba pass that puts checks into a function: on operators, indexes, variables and loops."""

# mypy: allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any

import operator
from collections import Counter
from collections.abc import Iterator
from typing import Any

from numba.core import ir, types
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.extending import intrinsic

from plywave.native.checked.built_ins import replace_built_ins
from plywave.native.checked.emitting import WORD, raise_if
from plywave.native.checked.indexing import item_getter
from plywave.native.checked.operators import OPERATORS, checked_operator
from plywave.native.checked.typed_code import Checked

MAX_TURNS = 10**9  # the most turns that a function's while loops may take in one call


@register_pass(mutates_CFG=False, analysis_only=False)
class AddChecks(FunctionPass):
    """Puts the checks into one function. It must run before the variables are put in SSA form."""

    _name = "plywave_add_checks"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        if place := state.callers_place:
            for statement in (one for block in blocks.values() for one in block.body):
                statement.loc = place
        replace_built_ins(state.func_ir, state.checked)
        within = _within_expressions(blocks)
        for block in blocks.values():
            block.body = [new for old in block.body for new in _checked(old, block.scope, within)]
        _check_unset_variables(blocks)
        _count_turns(blocks)
        state.func_ir._definitions = build_definitions(blocks)
        state.typingctx.refresh()  # so that Numba's typing knows the checked operators
        return True


def _operation(statement: Any) -> tuple[Any, list[Any]]:
    """The operator that a statement applies, if any, and its operands."""
    value: Any = statement.value if isinstance(statement, ir.Assign) else None
    match getattr(value, "op", None):
        case "binop":
            return value.fn, [value.lhs, value.rhs]
        case "inplace_binop":
            return value.immutable_fn, [value.lhs, value.rhs]
        case "unary":
            return value.fn, [value.value]
        case "getitem":
            return operator.getitem, [value.value, value.index]
    return None, []


def _within_expressions(blocks: dict[int, Any]) -> set[str]:
    """The variables that only carry one operator's result to other checked operators.

    They are temporaries, and results of `~` such as `~mask`. Their values may overflow for now,
    since a later mask can cancel that; see whole_numbers.py.
    """
    statements = [statement for block in blocks.values() for statement in block.body]
    mentions = Counter(var.name for statement in statements for var in statement.list_vars())
    operations = [(one, *_operation(one)) for one in statements]
    uses = Counter(v.name for _, plain, some in operations if plain in OPERATORS for v in some)
    return {
        one.target.name
        for one, plain, _ in operations
        if plain in OPERATORS and (one.target.is_temp or plain is operator.invert)
        if mentions[one.target.name] == 1 + uses[one.target.name] > 1
    }


def _checked(statement: Any, scope: Any, within: set[str]) -> list[Any]:
    plain, operands = _operation(statement)
    if plain is operator.getitem:
        checked = item_getter(statement.loc)
    elif plain in OPERATORS:
        is_last = statement.target.name not in within
        checked = checked_operator(plain, statement.value.fn, statement.loc, is_last)
    else:
        return [statement]
    return call_statements(checked, operands, statement.target, scope, plain)


def call_statements(
    function: Any, arguments: list[Any], target: Any, scope: Any, plain: Any = None
) -> list[Any]:
    """The statements of `target = function(*arguments)`.

    `plain` is the function that plain Python would call there, if it is another.
    """
    place = target.loc
    callee = scope.redefine("$checked", place)
    return [
        ir.Assign(Checked(function, plain or function, place), callee, place),
        ir.Assign(ir.Expr.call(callee, arguments, (), place), target, place),
    ]


def _check_unset_variables(blocks: dict[int, Any]) -> None:
    """Raise where a variable is read before it is set, which Numba would read as 0.

    Each variable to which that may happen gets a flag that says whether it is set.
    """
    entry = blocks[min(blocks)]
    flags = {name: entry.scope.redefine("$is_set", entry.loc) for name in _maybe_unset(blocks)}

    def guarded(statement: Any) -> Iterator[Any]:
        names = Counter(var.name for var in statement.list_vars())
        target = statement.target.name if isinstance(statement, ir.Assign) else None
        for name in (name for name in flags if names[name] > (name == target)):
            result = entry.scope.redefine("$unused", statement.loc)
            yield from call_statements(
                _require(name, statement.loc), [flags[name]], result, entry.scope
            )
        yield statement
        if target in flags:
            yield ir.Assign(ir.Const(True, statement.loc), flags[target], statement.loc)

    for block in blocks.values():
        block.body = [new for old in block.body for new in guarded(old)]
    entry.body[:0] = [
        ir.Assign(ir.Const(False, entry.loc), one, entry.loc) for one in flags.values()
    ]


def _maybe_unset(blocks: dict[int, Any]) -> list[str]:
    """The variables that some way through the function uses before it sets them."""
    graph, (uses, definitions) = compute_cfg_from_blocks(blocks), compute_use_defs(blocks)
    live, pending = {label: set(uses[label]) for label in blocks}, list(blocks)
    while pending:
        label = pending.pop()
        for earlier, _ in graph.predecessors(label):
            if more := live[label] - definitions[earlier] - live[earlier]:
                live[earlier] |= more
                pending.append(earlier)
    return sorted(live[min(blocks)])


def _require(name: str, place: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        problem = f"UnboundLocalError: {name} is used before it is set"
        raise_if(context, builder, place, builder.not_(values[0]), problem)
        return values[0]

    return intrinsic(lambda _, is_set: (types.boolean(types.boolean), emit))


def _count_turns(blocks: dict[int, Any]) -> None:
    """Make a function raise after MAX_TURNS turns of its while loops.

    Machine code cannot be interrupted, so an endless loop must end by itself.
    """
    entry = blocks[min(blocks)]
    turns = entry.scope.redefine("$turns", entry.loc)
    for label in compute_cfg_from_blocks(blocks).loops():
        header = blocks[label]
        if not any(header.find_exprs("iternext")):
            header.body[:0] = call_statements(
                _next_turn(header.body[0].loc), [turns], turns, entry.scope
            )
    entry.prepend(ir.Assign(ir.Const(0, entry.loc), turns, entry.loc))


def _next_turn(place: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        is_endless = builder.icmp_signed("==", values[0], WORD(MAX_TURNS))
        problem = f"this loop has not ended after {MAX_TURNS:,} turns"
        raise_if(context, builder, place, is_endless, problem)
        return builder.add(values[0], WORD(1))

    return intrinsic(lambda _, turns: (types.int64(types.int64), emit))
