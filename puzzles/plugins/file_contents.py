"""The puzzle that a Python file defines: by its own names, or as what `puzzle` is or returns."""

import inspect
from collections.abc import Mapping
from typing import Any

from plywave.puzzles.plugins import functions
from plywave.puzzles.plugins.code import NEEDED, Origin, PluginCode, abridged
from plywave.puzzles.plugins.snapshot import snapshot

Sizes = tuple[int, ...]
Loaded = PluginCode | Mapping[str, Any]  # code, or the keys of a built-in family


def puzzle_in(names: dict[str, Any], origin: Origin, sizes: Sizes) -> Loaded:
    if not sizes and ("puzzle" not in names or NEEDED.keys() <= names.keys()):
        return PluginCode(names, origin)
    puzzle, expression = names.get("puzzle"), "puzzle"
    if callable(puzzle):
        expression += f"({', '.join(map(str, sizes))})"
        _check_count(puzzle, origin, sizes)
        with origin.explaining_errors():
            puzzle = puzzle(*sizes)
    elif sizes:
        raise origin.error("it takes no size; for a family, add def puzzle(size): return ...")
    if isinstance(puzzle, Mapping):
        return puzzle
    if not isinstance(puzzle, functions.Puzzle):
        raise origin.error(
            f"its puzzle is {abridged(puzzle)}; give a plywave.Puzzle, or a dict of a family's keys"
        )
    own, files = snapshot(puzzle)
    classes = {name: value for name, value in names.items() if isinstance(value, type)}
    return PluginCode(classes | own, origin._replace(other_files=files, expression=expression))


def _check_count(family: Any, origin: Origin, sizes: Sizes) -> None:
    with origin.explaining_errors():
        signature = inspect.signature(family)
    try:
        signature.bind(*sizes)
    except TypeError:
        example = "x".join("4" * len(signature.parameters))
        advice = f"write {origin.label}:{example}" if example else "give it no size"
        raise origin.error(f"it has puzzle({', '.join(signature.parameters)}); {advice}") from None
