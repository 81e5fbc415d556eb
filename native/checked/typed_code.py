"""A function's statements after Numba has typed them, as the checks read them."""

# mypy: allow-untyped-calls

import operator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numba.core import ir, types

from plywave.native.checked.kinds import numpy_class


class Operation(NamedTuple):
    """A call, an operator or a store."""

    function: Any  # what plain Python calls, or a method's name, or None if it is not known
    operands: list[Any]  # the variables, with a method's object first
    keywords: tuple[str, ...] = ()  # the names of the last operands
    more: Any = None  # the variable that is passed as `*args`, if any


class Checked(ir.Global):
    """A checked function in Numba's IR. `plain` is the function of Python's that it stands for."""

    def __init__(self, function: Any, plain: Any, place: Any) -> None:
        super().__init__("checked", function, place)
        self.plain = plain


@dataclass
class TypedCode:
    name: object  # the same each time that the same functions are compiled
    # Whether the user compiled it with Numba, so that plain Python runs it compiled too.
    is_numbas: bool
    blocks: dict[int, Any]
    kinds: dict[str, Any]
    signatures: dict[Any, Any]
    statements: list[Any] = field(init=False)

    def __post_init__(self) -> None:
        bodies = (block.body for _, block in sorted(self.blocks.items()))
        self.statements = [one for body in bodies for one in body if not isinstance(one, ir.Del)]
        assigned = (one for one in self.statements if isinstance(one, ir.Assign))
        self._values = {one.target.name: one.value for one in assigned}
        found = ((one, self._operation(one)) for one in self.statements)
        self.operations = {id(one): operation for one, operation in found if operation}
        self.sites = {key: (self.name, at) for at, key in enumerate(self.operations)}

    def kind_of(self, variable: Any) -> Any:
        return self.kinds[variable.name]

    def _operation(self, statement: Any) -> Operation | None:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            key = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            return Operation(operator.setitem, [statement.target, key, statement.value])
        value: Any = statement.value if isinstance(statement, ir.Assign) else None
        match value.op if isinstance(value, ir.Expr) else None:
            case "binop" | "inplace_binop":
                return Operation(value.fn, [value.lhs, value.rhs])
            case "unary":
                return Operation(value.fn, [value.value])
            case "call":
                keywords, kind = dict(value.kws), self.kind_of(value.func)
                own = [value.func] if isinstance(kind, types.BoundFunction) else []
                operands = [*own, *value.args, *keywords.values()]
                return Operation(self._callee(value.func), operands, tuple(keywords), value.vararg)
        return None

    def _callee(self, variable: Any) -> Any:
        kind, value = self.kind_of(variable), self._values.get(variable.name)
        if isinstance(value, ir.Var):
            return self._callee(value)
        if isinstance(value, Checked):
            return value.plain
        if isinstance(kind, types.BoundFunction):
            return getattr(value, "attr", None)
        if isinstance(kind, types.NumberClass):
            return numpy_class(kind.instance_type)
        if isinstance(kind, types.NamedTupleClass):
            return kind.instance_class
        if isinstance(kind, types.Dispatcher):
            return getattr(kind.dispatcher, "plain", kind.dispatcher)
        return getattr(kind, "typing_key", None)

    def operand_kinds(self, operation: Operation) -> list[Any]:
        """The kinds of an operation's operands. A bound method has the kind of its object."""
        kinds = map(self.kind_of, operation.operands)
        return [kind.this if isinstance(kind, types.BoundFunction) else kind for kind in kinds]
