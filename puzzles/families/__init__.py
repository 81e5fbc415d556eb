"""The families of puzzles, by their `kind`. A new one needs its module and a line here."""

from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from plywave.common.wording import unknown
from plywave.puzzles.input.document import Document
from plywave.puzzles.model.puzzle import Puzzle

# Named, not imported, so that a command pays only for the family that it uses.
KINDS = {
    "blocks": "Blocks",
    "bridge": "Bridge",
    "gnome": "GnomeKlotski",
    "hanoi": "Hanoi",
    "jugs": "Jugs",
    "pancake": "Pancakes",
    "peg": "Pegs",
    "permutation": "Permutation",
    "river": "River",
    "rush": "RushHour",
    "sokoban": "Sokoban",
    "tiles": "Tiles",
}
COMMON_KEYS = ("kind", "name", "budget")


def family(kind: str) -> type[Puzzle[Any]]:
    found: type[Puzzle[Any]] = getattr(import_module(f"{__name__}.{kind}"), KINDS[kind])
    return found


def build(document: Document) -> Puzzle[Any]:
    if "kind" not in document.values:
        for slip in get_close_matches("kind", document.values, n=1):
            raise document.error(slip, unknown("key", slip, ["kind"]))
        document.require("kind", f'kind = "blocks", or another of {", ".join(KINDS)}')
    chosen = family(document.choice("kind", KINDS, ""))
    document.allow_only(COMMON_KEYS + chosen.keys)
    puzzle = chosen.read(document)
    puzzle.name = document.label(document.values.get("name", ""), "the name", "name") or puzzle.name
    if "budget" in document.values:
        puzzle.budget = document.budget(document.values["budget"], puzzle.decimals)
    return puzzle


def from_definition(definition: Mapping[str, Any]) -> Puzzle[Any]:
    """The inverse of `Puzzle.definition`."""
    if definition.get("kind") == "python":  # no file may name code, so this is not among KINDS
        from plywave.puzzles.plugins.family import PythonPuzzle

        return PythonPuzzle.from_definition(definition)
    return build(Document(definition, "the stored puzzle"))
