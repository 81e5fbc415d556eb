"""A plug-in's states as Python text, and back. Reading runs no code."""

import ast
import dataclasses
import re
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from typing import Any

from plywave.puzzles.python.codec import Codec, UnfitError

_MAX_TEXT = 100_000
# Quoted text, or an Enum's member as Python prints it.
_PRINTED_MEMBER = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|<(\w+\.\w+): [^<>\n]*>""")


def written(value: Any) -> str:
    name = type(value).__name__
    if isinstance(value, Enum):
        return f"{name}({written(value.value)})"
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        names = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        return f"{name}({', '.join(f'{n}={written(getattr(value, n))}' for n in names)})"
    if isinstance(value, tuple):
        parts = ", ".join(map(written, value))
        return f"({parts},)" if len(value) == 1 else f"({parts})"
    if isinstance(value, frozenset):
        return f"frozenset([{', '.join(sorted(map(written, value)))}])"
    return repr(value).replace("inf", "1e999") if isinstance(value, float) else repr(value)


def read(text: str, names: Mapping[str, Any], codec: Codec) -> Any:
    """The state that a text gives: alone, or as the last `start = ...` of a file."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Tuple(parts) | ast.List(parts):
                return tuple(map(value, parts))
            case ast.Set(parts):
                return frozenset(map(value, parts))
            case ast.Attribute(ast.Name(name), member) if _is_enum(names.get(name)):
                return names[name][member]
            case ast.Call(ast.Name(name), given, named):
                return called(name, [*map(value, given)], {k.arg: value(k.value) for k in named})
        return ast.literal_eval(node)

    def called(name: str, given: list[Any], named: dict[Any, Any]) -> Any:
        if plain := {"tuple": tuple, "frozenset": frozenset}.get(name):
            return plain(*given)
        if name == "Fraction" and all(isinstance(number, int) for number in given):
            return Fraction(*given)
        kind = names[name]
        if _is_enum(kind):
            return kind(*given)
        if (fields := codec.parts_of(kind)) is None or len(fields) != len(given) + len(named):
            raise KeyError(name)
        return codec.instance(kind, [*given, *(named[field] for field in fields[len(given) :])])

    try:
        if len(text) > _MAX_TEXT:
            raise ValueError
        last = ast.parse(_PRINTED_MEMBER.sub(_as_written, text.strip())).body[-1]
        if not isinstance(last, ast.Expr | ast.Assign):
            raise ValueError
        return value(last.value)
    except (
        ArithmeticError,
        LookupError,
        MemoryError,
        RecursionError,
        SyntaxError,
        TypeError,
        ValueError,
    ):
        raise UnfitError("this is not a state of the puzzle") from None


def _as_written(found: re.Match[str]) -> str:
    return found[1] or found[0]


def _is_enum(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Enum)
