"""Which classes the numbers of compiled code may have when it runs as plain Python.

Numba gives a variable one type, and widens whatever it adds. In Python, `x += DX[d]` makes `x` an
int8 if the table is one, and `min(math.inf, n)` is still an int. So the classes are followed here
through variables, tuples, lists and calls, and each operation is then checked for its cases.
"""

# mypy: allow-untyped-calls

import inspect
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from numba.core import ir, types

from plywave.native.checked import contents
from plywave.native.checked.contents import Contents, classes_in, field, flat, joined, within
from plywave.native.checked.kinds import (
    COMPARISONS,
    LOW_BITS,
    MUTABLE,
    Case,
    scalar_kind,
)
from plywave.native.checked.operators import OPERATORS
from plywave.native.checked.samples import is_as_compiled, outcomes
from plywave.native.checked.typed_code import Operation, TypedCode

Cases = dict[object, set[Case]]  # by the site of the operation

_GIVE_THEIR_ITEMS = (list, set, sorted, reversed, iter, next, filter, tuple, min, max)
_INT, _BOOL = frozenset({((), int)}), frozenset({((), bool)})


class Flow:
    """Finds the cases of each operation, by passing over the code until it learns nothing new.

    Each call of a function is followed separately, which ends since compiled code has no recursion.
    """

    def __init__(
        self, typed: Mapping[Any, Mapping[Any, TypedCode]], originals: Mapping[int, Any]
    ) -> None:
        """`typed` has each function's code, by the kinds of its arguments.

        `originals` has each uint64 table that was converted to int64, by the id of its copy.
        """
        self.typed, self.originals = typed, originals
        self.cases: Cases = defaultdict(set)
        self._known: dict[object, Contents] = defaultdict(frozenset)
        # Whether a number of unknown class counts as Python's and as NumPy's.
        self.fills_gaps = False
        self._has_grown = False

    def cases_from(self, code: TypedCode, kinds: Iterable[Any]) -> Cases:
        """The cases that need a check in a function and its callees.

        The function's arguments are taken to be Python's own numbers, of these kinds.
        """
        arguments = list(map(contents.of_kind, kinds))
        for fills_gaps in (False, True):
            self.fills_gaps, self._has_grown = fills_gaps, True
            while self._has_grown:
                self._has_grown = False
                self.cases.clear()
                _Call(self, code, ()).result(arguments)
        return dict(self.cases)

    def add(self, holder: object, more: Contents) -> None:
        self._has_grown |= not more <= self._known[holder]
        self._known[holder] |= more

    def __getitem__(self, holder: object) -> Contents:
        return self._known[holder]


class _Call:
    """One call of a function. `path` tells it from other calls, by the calls that lead to it."""

    def __init__(self, flow: Flow, code: TypedCode, path: tuple[int, ...]) -> None:
        self._flow, self._code, self._path = flow, code, path

    def result(self, arguments: list[Contents]) -> Contents:
        """The contents of what the function returns or yields, as far as one more pass shows."""
        results = []
        for statement in self._code.statements:
            value: Any = getattr(statement, "value", None)
            if operation := self._code.operations.get(id(statement)):
                found = self._operation(statement, operation)
            elif isinstance(statement, ir.Return) or isinstance(value, ir.Yield):
                variable = value.value if isinstance(value, ir.Yield) else value
                kind = self._code.kind_of(variable)
                results.append(contents.of_kind(kind) if self._code.is_numbas else self[variable])
                continue
            elif isinstance(statement, ir.Assign):
                is_argument = isinstance(value, ir.Arg)
                found = arguments[value.index] if is_argument else self._value(statement)
            if isinstance(statement, ir.Assign):
                self._assign(statement, found)
        return joined(results)

    def __getitem__(self, variable: Any) -> Contents:
        held, kind = self._flow[self._path, variable.name], self._code.kind_of(variable)
        if isinstance(getattr(kind, "this", getattr(kind, "type", kind)), MUTABLE):
            return joined([held, *map(self._flow.__getitem__, contents.lists_in(held))])
        return held

    def _assign(self, statement: Any, found: Contents) -> None:
        kind = self._code.kind_of(statement.target)
        if scalar_kind(kind) is not None:
            found = frozenset(((), one) for one in classes_in(found))
            if self._flow.fills_gaps and not found:
                found = contents.of_kind(kind) | contents.of_kind(kind, as_numpy=True)
        elif isinstance(kind, MUTABLE) and isinstance(statement.value, ir.Expr):
            found |= {((), (self._path, id(statement)))}
        self._flow.add((self._path, statement.target.name), found)

    def _value(self, statement: Any) -> Contents:
        value = statement.value
        if isinstance(value, ir.Var):
            return self[value]
        if not isinstance(value, ir.Expr):
            return contents.of_value(self._flow.originals.get(id(value.value), value.value))
        match value.op:
            case "build_tuple":
                return within(map(self.__getitem__, value.items))
            case "build_list" | "build_set":
                return joined(map(self.__getitem__, value.items))
            case "getiter":
                return self._items(value.value)
            case "iternext" | "pair_first" | "cast":
                return self[value.value]
            case "pair_second":
                return _BOOL
            case "exhaust_iter" if not self._is_tuple(value.value):
                return within([self[value.value]] * value.count)
            case "exhaust_iter":
                return self[value.value]
            case "static_getitem":
                return self._item(statement, value.value, value.index)
            case "getattr":
                return self._attribute(statement, value.value, value.attr)
        return flat(joined(map(self.__getitem__, value.list_vars())))

    def _is_tuple(self, variable: Any) -> bool:
        kind = self._code.kind_of(variable)
        return isinstance(kind.type if isinstance(kind, types.Optional) else kind, types.BaseTuple)

    def _items(self, variable: Any) -> Contents:
        return field(self[variable], None) if self._is_tuple(variable) else self[variable]

    def _item(self, statement: Any, variable: Any, index: object) -> Contents:
        kind = self._code.kind_of(variable)
        if isinstance(kind, types.BaseTuple) and isinstance(index, int):
            return field(self[variable], index % len(kind))
        if isinstance(kind.dtype if isinstance(kind, types.Array) else kind, types.Record):
            return contents.of_kind(self._code.kind_of(statement.target), as_numpy=True)
        return flat(self[variable]) if isinstance(index, slice) else self._items(variable)

    def _attribute(self, statement: Any, variable: Any, name: str) -> Contents:
        kind, result = self._code.kind_of(variable), self._code.kind_of(statement.target)
        if isinstance(kind, types.Module):
            return contents.of_value(getattr(kind.pymod, name))
        if isinstance(kind, types.NamedTuple | types.NamedUniTuple) and name in kind.fields:
            return field(self[variable], kind.fields.index(name))
        if isinstance(result, types.BoundFunction) or name in ("T", "flat", "real"):
            return self[variable]
        return contents.of_kind(result, as_numpy=isinstance(kind, types.Record))

    def _operation(self, statement: Any, operation: Operation) -> Contents:
        function, operands = operation.function, operation.operands
        given, kinds = [self[one] for one in operands], self._code.operand_kinds(operation)
        if operation.more:
            more = self._code.kind_of(operation.more)
            at = len(given) - len(operation.keywords)
            given[at:at] = (field(self[operation.more], n) for n in range(len(more)))
            kinds[at:at] = more
        items = [
            field(one, None) if isinstance(kind, types.BaseTuple) else one
            for one, kind in zip(given, kinds, strict=True)
        ]
        if typed := self._flow.typed.get(getattr(function, "py_func", None)):
            signature = self._code.signatures[statement.value]
            arguments = _bound(function.py_func, operation, given)
            return self._inner(statement, typed[signature.args]).result(arguments)
        self._store(statement, function, kinds, given, items)
        if function is operator.getitem:
            return self._item(statement, operands[0], None)
        if function in (range, len, "index", "count"):
            return _INT
        if function in (operator.contains, operator.not_, operator.is_, operator.is_not):
            return _BOOL
        if function is enumerate:
            return within([_INT, items[0]])
        if function is zip:
            return within(items)
        if hasattr(function, "_fields"):
            return within(_bound(function, operation, given))
        results = self._through_functions(statement, kinds, joined(items))
        if function in (min, max) and len(given) > 1:
            return joined(given)
        if function in (map, *_GIVE_THEIR_ITEMS):
            found = results if function is map else joined(items)
            return flat(found) if function is tuple else found
        if function is operator.setitem or not isinstance(statement, ir.Assign):
            return frozenset()
        if _rearranges(function, kinds):
            return joined(given) if isinstance(kinds[0], types.List) else flat(joined(given))
        kind = self._code.kind_of(statement.target)
        result, cases = outcomes(operation, kinds, given, kind, self._code.is_numbas)
        self._note(statement, cases, kinds, kind)
        return result

    def _inner(self, statement: Any, code: TypedCode) -> "_Call":
        return _Call(self._flow, code, (*self._path, id(statement), id(code)))

    def _through_functions(self, statement: Any, kinds: list[Any], items: Contents) -> Contents:
        """The contents of what the user's functions return when a library calls them on `items`.

        `map` does that, and so does any function with a `key`.
        """
        functions = (one.dispatcher.py_func for one in kinds if isinstance(one, types.Dispatcher))
        return joined(
            self._inner(statement, code).result([items] * len(arguments))
            for function in functions
            for arguments, code in self._flow.typed.get(function, {}).items()
        )

    def _store(
        self,
        statement: Any,
        function: Any,
        kinds: list[Any],
        given: list[Contents],
        items: list[Contents],
    ) -> None:
        """Record what an operation puts into a list, set or dict, or which array it sets."""
        if not kinds or len(given) < 2:
            return
        if isinstance(kinds[0], types.Array) and function in (operator.setitem, "fill"):
            cases = {Case((), one) for one in classes_in(given[0])}
            self._note(statement, cases, kinds, kinds[0])
        elif isinstance(kinds[0], MUTABLE):
            is_slice = isinstance(kinds[1], types.SliceType)
            if is_slice or function in ("extend", "update", operator.add):
                stored = items[-1]
            elif isinstance(kinds[0], types.DictType):
                stored = flat(joined(given[1:]))
            else:
                is_store = function in ("append", "add", "insert", operator.setitem)
                stored = given[-1] if is_store else frozenset()
            for one in contents.lists_in(given[0]):
                self._flow.add(one, stored)

    def _note(self, statement: Any, cases: set[Case], kinds: list[Any], kind: Any) -> None:
        if not all(is_as_compiled(case, kinds, kind) for case in cases):
            self._flow.cases[self._code.sites[id(statement)]] |= cases


def _bound(
    function: Callable[..., Any], operation: Operation, given: list[Contents]
) -> list[Contents]:
    """The contents of a call's arguments, in the order of the function's parameters."""
    signature, count = inspect.signature(function), len(given) - len(operation.keywords)
    named = dict(zip(operation.keywords, given[count:], strict=True))
    bound = signature.bind(*given[:count], **named).arguments
    return [
        within(bound.get(name, ()))
        if parameter.kind is parameter.VAR_POSITIONAL
        else bound.get(name, contents.of_value(parameter.default))
        for name, parameter in signature.parameters.items()
    ]


def _rearranges(function: Any, kinds: list[Any]) -> bool:
    """Whether an operator or a method only moves the items of tuples, lists and the like."""
    is_own = isinstance(function, str) or (function in OPERATORS and function not in COMPARISONS)
    holders = [one for one in kinds if isinstance(one, MUTABLE | types.BaseTuple)]
    has_array = any(isinstance(one, types.Array) for one in kinds)
    return is_own and not has_array and any(one != LOW_BITS for one in holders)
