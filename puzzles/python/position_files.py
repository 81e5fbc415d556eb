"""A plug-in's file that begins at another position: its source, and a last line that says where.

That line sets none of the plug-in's own names, since its goal or its moves may use `start`.
"""

import ast
import importlib.util
from collections.abc import Iterable
from contextlib import suppress
from pprint import pformat

import msgspec
from msgspec import Struct

from plywave.puzzles.errors import PuzzleError

NAME = "plywave_position"
_COMMENT = "# plywave begins at this position, in place of the puzzle's own start."


class Footer(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    state: str | None = None  # as `literals` writes it
    sizes: list[int] = []  # of a family
    level: str | None = None  # the text that a rules file was given
    # A sample near the new start may suggest less than one near the old did.
    state_bytes: int | None = None
    weighted: bool = False
    files: dict[str, str] = {}  # the checksums of the others that the plug-in reads
    folder: str | None = None  # where those are, unless they are beside this file


def with_footer(source: bytes, footer: Footer, drawing: Iterable[str]) -> str:
    text = importlib.util.decode_source(source).rsplit(f"\n{_COMMENT}\n")[0].rstrip()
    value = pformat(msgspec.to_builtins(footer), width=2**30, sort_dicts=False)
    shown = "".join(f"#   {line}".rstrip() + "\n" for line in drawing)
    return f"{text}\n\n\n{_COMMENT}\n{shown}{NAME} = {value}\n"


def footer_of(source: bytes | str, label: str) -> Footer:
    """The footer of a plug-in's source.

    It is read before the file runs, so it must be a literal.
    """
    statements: list[ast.stmt] = []
    if NAME in source if isinstance(source, str) else NAME.encode() in source:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # running it tells
            statements = ast.parse(source).body
    for statement in reversed(statements):
        match statement:
            case ast.Assign([ast.Name(name)], value) if name == NAME:
                try:
                    return msgspec.convert(ast.literal_eval(value), Footer)
                except (TypeError, ValueError, msgspec.ValidationError):
                    problem = f"{NAME} is not as plywave wrote it"
                    raise PuzzleError(f"{label}, line {statement.lineno}: {problem}") from None
    return Footer()
