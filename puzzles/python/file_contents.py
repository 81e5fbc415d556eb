"""The puzzle that a Python file defines: by its own names, or by `puzzle` or `level`."""

import inspect
from collections.abc import Mapping
from typing import Any

from plywave.puzzles.python import functions, literals
from plywave.puzzles.python.code import NEEDED, Origin, PluginCode, abridged
from plywave.puzzles.python.codec import Codec, UnfitError
from plywave.puzzles.python.own_files import OwnFiles
from plywave.puzzles.python.position_files import NAME, Footer, footer_of
from plywave.puzzles.python.snapshot import snapshot

SETTINGS = ("pieces", "floor", "colours", "keys")  # a file may set them for all of its puzzles
Sizes = tuple[int, ...]
Loaded = PluginCode | Mapping[str, Any]  # code, or the keys of a built-in family


def puzzle_in(names: dict[str, Any], origin: Origin, sizes: Sizes, files: OwnFiles) -> Loaded:
    footer = footer_of(origin.source, origin.label)
    if (sizes or origin.level) and footer.state is not None:
        refused = "size" if sizes else "level"
        raise origin.error(f"its {NAME} gives one position, so it takes no {refused}")
    sizes, text = sizes or tuple(footer.sizes), origin.level.text if origin.level else footer.level
    has_own_names = NEEDED.keys() <= names.keys()
    if text is not None:
        with origin.explaining_errors():
            puzzle = names["level"](text)
    elif callable(names.get("level")) and not has_own_names and "puzzle" not in names:
        raise origin.error(f"these are rules, which need levels: LEVEL... --rules {origin.label}")
    elif not sizes and ("puzzle" not in names or has_own_names):
        return PluginCode(_moved(names, footer, origin), origin, files)
    elif callable(puzzle := names.get("puzzle")):
        _check_count(puzzle, origin, sizes)
        with origin.explaining_errors():
            puzzle = puzzle(*sizes)
    elif sizes:
        raise origin.error("it takes no size; for a family, add def puzzle(size): return ...")
    if isinstance(puzzle, Mapping):
        return puzzle
    if not isinstance(puzzle, functions.Puzzle):
        what = f"{'its puzzle is' if text is None else 'level gave'} {abridged(puzzle)}"
        raise origin.error(f"{what}; give a plywave.Puzzle, or a dict of a family's keys")
    own, sources = snapshot(puzzle)
    classes = {name: value for name, value in names.items() if isinstance(value, type)}
    origin = origin._replace(other_files=sources)
    settings = {name: names[name] for name in SETTINGS if name in names}
    return PluginCode(_moved(classes | settings | own, footer, origin), origin, files)


def _moved(names: dict[str, Any], footer: Footer, origin: Origin) -> dict[str, Any]:
    """The names with the footer's start. The functions still see the file's own."""
    if footer.state is None:
        return names
    try:
        start = literals.read(footer.state, names, Codec(names))
    except UnfitError as error:
        raise origin.error(f"in {NAME}, {error}") from None
    sizing = {"state_bytes": footer.state_bytes, "weighted": footer.weighted}
    return names | {"start": start} | {name: value for name, value in sizing.items() if value}


def _check_count(family: Any, origin: Origin, sizes: Sizes) -> None:
    with origin.explaining_errors():
        signature = inspect.signature(family)
    try:
        signature.bind(*sizes)
    except TypeError:
        example = "x".join("4" * len(signature.parameters))
        advice = f"write {origin.label}:{example}" if example else "give it no size"
        raise origin.error(f"it has puzzle({', '.join(signature.parameters)}); {advice}") from None
