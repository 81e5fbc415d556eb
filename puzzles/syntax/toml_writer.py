"""Write a puzzle's definition as a file that people can read and edit."""

import json
import re
from collections.abc import Mapping
from typing import Any

_LONG, _LONGEST_NESTED = 90, 400
_ESCAPES = {ord(c): f"\\u{ord(c):04x}" for c in "\u200b\ufeff"}  # a reader drops them if bare


def to_toml(definition: Mapping[str, Any], heading: str = "") -> str:
    """Only the last value may be a table. With a `heading`, write one entry of a collection."""
    lines = [f"[[{heading}]]\n"] if heading else []
    for key, value in definition.items():
        if isinstance(value, dict):
            lines.append(f"\n[{heading}.{key}]\n" if heading else f"\n[{key}]\n")
            lines += (f"{_key(name)} = {_value(item)}\n" for name, item in value.items())
        elif isinstance(value, str) and "\n" in value:
            rows = "\n".join(_inline(row)[1:-1] for row in value.split("\n"))
            lines.append(f'{key} = """\n{rows}"""\n')
        else:
            lines.append(f"{key} = {_value(value)}\n")
    return "".join(lines)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _inline(name)


def _value(value: object, indent: str = "") -> str:
    """Long lists are broken into lines, at any depth, since a reader refuses a very long one."""
    if len(whole := _inline(value)) <= (_LONGEST_NESTED if indent else _LONG):
        return whole
    if isinstance(value, dict) and len(whole) > _LONGEST_NESTED:
        pairs = (f"{_key(name)} = {_value(item, indent)}" for name, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        lines = [""]
        for item in (_value(one, f"{indent}  ") for one in value):
            if lines[-1] and (len(lines[-1] + item) > _LONG or " " in item):
                lines.append("")
            lines[-1] += f" {item},"
        return "".join(["[\n", *(f"{indent} {line}\n" for line in lines), f"{indent}]"])
    return whole


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(k)} = {_inline(item)}" for k, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False).translate(_ESCAPES)
