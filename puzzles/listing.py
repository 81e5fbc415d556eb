"""The catalogue as users see it: each entry with a file that they can edit."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from plywave.puzzles import catalogue, sources
from plywave.puzzles.errors import PuzzleError


class Entry(NamedTuple):
    name: str
    kind: str
    about: str
    text: str


def entries() -> list[Entry]:
    return [entry(name) for name in (*catalogue.names(), *sources.examples())]


def entry(name: str) -> Entry:
    found = sources.named(name)
    if found is None or found.puzzle().kind == "python":
        raise PuzzleError(sources.unknown_name(name))
    name, puzzle = name.strip().lower(), found.puzzle()
    if name in catalogue.names():
        return Entry(name, puzzle.kind, catalogue.summary(name), catalogue.text(name))
    return Entry(name, puzzle.kind, sources.examples().get(name, ""), _to_toml(puzzle.definition()))


def _to_toml(definition: Mapping[str, Any]) -> str:
    """Enough for the sized puzzles. Only their last value may be a table."""
    lines = []
    for key, value in definition.items():
        if isinstance(value, dict):
            lines += [f"\n[{key}]\n", *(f"{k} = {_inline(v)}\n" for k, v in value.items())]
        elif isinstance(value, str) and "\n" in value:
            lines.append(f'{key} = """\n{value}"""\n')
        else:
            lines.append(f"{key} = {_inline(value)}\n")
    return "".join(lines)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {json.dumps(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)
