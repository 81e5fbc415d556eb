"""Write a puzzle's definition as a file that people can read and edit."""

from collections.abc import Mapping
from typing import Any

import tomlkit

_LONG_LIST = 90  # characters
_ESCAPES = {ord(c): f"\\u{ord(c):04x}" for c in "\u200b\ufeff"}  # a reader drops them if bare


def to_toml(definition: Mapping[str, Any], heading: str = "") -> str:
    """The text of a puzzle's file; with a `heading`, of one entry of a collection."""
    keys = {
        key: _table(value) if isinstance(value, dict) else _laid_out(value)
        for key, value in definition.items()
    }
    return tomlkit.dumps({heading: [keys]} if heading else keys).translate(_ESCAPES)


def _table(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: _laid_out(value) for key, value in keys.items()}


def _laid_out(value: Any) -> Any:
    if isinstance(value, dict):
        # A table with a heading would go after the other keys, and their order ranks the moves.
        table = tomlkit.inline_table()
        table.update(_table(value))
        return table
    if isinstance(value, list):
        return _array(value)
    if isinstance(value, str) and "\n" in value:
        # A grid's first row belongs under the opening quotes, where TOML skips one line break.
        written = tomlkit.string(value, multiline=True).as_string().removeprefix('"""')
        return tomlkit.value('"""\n' + written.removeprefix("\n"))
    return value


def _array(items: list[Any]) -> Any:
    """A list as a TOML array.

    A long one is broken into lines, since a very long line is refused.
    """
    array = tomlkit.array()
    if len(str(items)) <= _LONG_LIST:
        array.extend(map(_laid_out, items))
        return array
    abreast = max(1, _LONG_LIST // max(len(f"{item!r}, ") for item in items))
    for at in range(0, len(items), abreast):
        array.add_line(*map(_laid_out, items[at : at + abreast]), indent="  ")
    array.add_line(indent="")
    return array
