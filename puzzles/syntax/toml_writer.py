"""Write a puzzle's definition as a file that people can read and edit."""

import json
import re
from collections.abc import Mapping
from typing import Any

_LONG = 90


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


def _value(value: object) -> str:
    if isinstance(value, list) and len(_inline(value)) > _LONG:
        lines = [""]
        for item in map(_inline, value):
            if lines[-1] and (len(lines[-1] + item) > _LONG or " " in item):
                lines.append("")
            lines[-1] += f" {item},"
        return "".join(["[\n", *(f" {line}\n" for line in lines), "]"])
    return _inline(value)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(k)} = {_inline(item)}" for k, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)
