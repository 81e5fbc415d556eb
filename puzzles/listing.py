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
    return [entry(name) for name in (*catalogue.names(), *catalogue.SIZED)]


def entry(name: str) -> Entry:
    puzzle = sources.named(name)
    if puzzle is None:
        raise PuzzleError(sources.unknown_name(name))
    name = name.strip().lower()
    if name in catalogue.names():
        return Entry(name, puzzle.kind, catalogue.summary(name), catalogue.text(name))
    return Entry(name, puzzle.kind, catalogue.SIZED.get(name, ""), _to_toml(puzzle.definition()))


def _to_toml(definition: Mapping[str, Any]) -> str:
    """Enough for the sized puzzles, whose values are words, grids and lists of numbers."""
    lines = []
    for key, value in definition.items():
        if isinstance(value, str) and "\n" in value:
            lines.append(f'{key} = """\n{value}"""\n')
        else:
            lines.append(f"{key} = {json.dumps(value)}\n")
    return "".join(lines)
