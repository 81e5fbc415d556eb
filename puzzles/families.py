"""The families of puzzles, by their `kind`."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from plywave.puzzles.blocks import Blocks
from plywave.puzzles.bridge import Bridge
from plywave.puzzles.document import Document
from plywave.puzzles.errors import unknown
from plywave.puzzles.pancake import Pancakes
from plywave.puzzles.protocol import MAX_BUDGET, Puzzle
from plywave.puzzles.tiles import Tiles

FAMILIES: dict[str, type[Puzzle[Any]]] = {
    family.kind: family for family in (Blocks, Bridge, Pancakes, Tiles)
}
COMMON_KEYS = ("kind", "name", "budget")


def build(document: Document) -> Puzzle[Any]:
    if "kind" not in document.values:
        for slip in get_close_matches("kind", document.values, n=1):
            raise document.error(slip, unknown("key", slip, ["kind"]))
        document.require("kind", " or ".join(f'kind = "{kind}"' for kind in FAMILIES))
    family = FAMILIES[document.choice("kind", FAMILIES, "")]
    document.allow_only(COMMON_KEYS + family.keys)
    puzzle = family.read(document)
    puzzle.name = document.label(document.values.get("name", ""), "the name", "name") or puzzle.name
    if "budget" in document.values:
        budget = document.values["budget"]
        puzzle.budget = document.whole(budget, "the budget", (0, MAX_BUDGET), "budget")
    return puzzle


def from_definition(definition: Mapping[str, Any]) -> Puzzle[Any]:
    """The inverse of `Puzzle.definition`."""
    return build(Document(definition, "the stored puzzle"))
