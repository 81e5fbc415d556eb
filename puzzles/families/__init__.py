"""The families of puzzles, by their `kind`. A new one needs its folder and a line here."""

from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from plywave.common.checks import MAX_NAME
from plywave.common.wish import Wish
from plywave.common.wording import on_one_line, unknown
from plywave.puzzles.model.census import Census
from plywave.puzzles.model.designs import Designer, FamilyDesigner
from plywave.puzzles.model.notes import MAX_NOTE, add_note
from plywave.puzzles.model.plugins import HasPlugin
from plywave.puzzles.model.puzzle import COMMON_KEYS, REVISION, UNCONFINED, Puzzle
from plywave.puzzles.model.variations import LikeDesigner
from plywave.puzzles.syntax.document import Document

if TYPE_CHECKING:
    from plywave.puzzles.python.family import PythonPuzzle

# Each family's module and class. They are imported on demand, so a command pays only for the one it
# uses.
KINDS = {
    "blocks": "blocks.family:Blocks",
    "bridge": "crossings.bridge:Bridge",
    "gnome": "blocks.gnome:GnomeKlotski",
    "hanoi": "hanoi.family:Hanoi",
    "jugs": "jugs.family:Jugs",
    "pancake": "pancake.family:Pancakes",
    "peg": "peg.family:Pegs",
    "permutation": "permutation.family:PermutationPuzzle",
    "river": "crossings.river:River",
    "rush": "blocks.rush:RushHour",
    "sokoban": "sokoban.family:Sokoban",
    "tiles": "tiles.family:Tiles",
}
# The kinds that need a plug-in. No file may name code, so they are not among KINDS.
PLUGIN_KINDS = ("python",)
PLUGIN_PACKAGE = "plywave.puzzles.python"  # all calls into a plug-in pass through it
DESIGNERS = {"blocks": "blocks.designs:BlocksDesigner", "rush": "blocks.designs:RushDesigner"}
CENSUSES = {"blocks": "blocks.census.blocks:BlocksCensus", "rush": "blocks.census.rush:RushCensus"}


def family(kind: str) -> type[Puzzle[Any]]:
    return cast(type[Puzzle[Any]], _loaded(KINDS[kind]))


def designer(kind: str) -> type[FamilyDesigner]:
    return cast(type[FamilyDesigner], _loaded(DESIGNERS[kind]))


def census_for(wish: Wish | None) -> Census | None:
    """The census of the boards that a job goes through, if they are of a kind and size."""
    if not (wish and (size := wish.size)):
        return None
    chosen = cast(type[Census], _loaded(CENSUSES[size.kind]))
    return chosen(size.width, size.height, size.metric, wish.walls)


def designer_for(wish: Wish, example: Puzzle[Any]) -> Designer:
    if size := wish.size:
        return designer(size.kind)(size.width, size.height, size.metric)
    return LikeDesigner(example, wish.pieces, wish.floor)


def _loaded(path: str) -> object:
    module, name = path.split(":")
    return getattr(import_module(f"{__name__}.{module}"), name)


def python_family() -> "type[PythonPuzzle]":
    """The family of puzzles in Python. It loads only when asked for, since it needs NumPy."""
    from plywave.puzzles.python.family import PythonPuzzle

    return PythonPuzzle


def plugin_of(definition: Mapping[str, Any]) -> HasPlugin | None:
    """The stored puzzle, if it needs a plug-in. This builds no other puzzle, and runs no code."""
    return python_family().from_definition(definition) if needs_plugin(definition) else None


def needs_plugin(definition: Mapping[str, Any]) -> bool:
    return definition.get("kind") in PLUGIN_KINDS


def build(document: Document) -> Puzzle[Any]:
    if "kind" not in document.values:
        if misspelt := get_close_matches("kind", document.values, n=1):
            raise document.error(misspelt[0], unknown("key", misspelt[0], ["kind"]))
        document.require("kind", f'kind = "blocks", or another of {", ".join(KINDS)}')
    chosen = family(document.choice("kind", KINDS, ""))
    stored_only = [REVISION] if REVISION in document.values else []  # so that none is told of it
    document.allow_only((*COMMON_KEYS, "note", *stored_only, *chosen.keys))
    puzzle = chosen.read(document)
    puzzle.name = document.label(document.values.get("name", ""), "the name", "name") or puzzle.name
    if "budget" in document.values:
        puzzle.budget = document.budget(document.values["budget"], puzzle.decimals)
    add_note(puzzle, on_one_line(str(document.values.get("note", ""))[:MAX_NOTE]))
    return puzzle


def from_definition(definition: Mapping[str, Any]) -> Puzzle[Any]:
    """The inverse of `Puzzle.definition`."""
    if needs_plugin(definition):
        return python_family().from_definition(definition)
    keys = {key: value for key, value in definition.items() if key != UNCONFINED}
    if "name" in keys:  # a name that plywave made may have been stored at any length
        keys["name"] = str(keys["name"])[:MAX_NAME]
    puzzle = build(Document(keys, "the stored puzzle"))
    if puzzle.revision and REVISION not in definition:
        puzzle = puzzle.unrevised()
    return puzzle.unconfined() if UNCONFINED in definition else puzzle
