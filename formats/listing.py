"""The catalogue as users see it: each entry with a file that they can edit."""

from typing import NamedTuple

from plywave.formats import sources
from plywave.puzzles import catalogue, games
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.position_notation import has_data_file
from plywave.puzzles.model.puzzle import REVISION
from plywave.puzzles.syntax.toml_writer import to_toml


class CatalogueEntry(NamedTuple):
    name: str
    kind: str
    about: str
    text: str


def entries() -> list[CatalogueEntry]:
    return [entry(name) for name in (*catalogue.names(), *sources.examples())]


def entry(name: str) -> CatalogueEntry:
    if file := games.file(name):
        return CatalogueEntry(name, "python", "", file.read_text(encoding="utf-8"))
    found = sources.named(name)
    if found is None or not has_data_file(found.puzzle()):
        raise PuzzleError(sources.unknown_name(name))
    name, puzzle = name.strip().lower(), found.puzzle()
    if name in catalogue.names():
        return CatalogueEntry(name, puzzle.kind, catalogue.summary(name), catalogue.text(name))
    keys = {key: value for key, value in puzzle.definition().items() if key != REVISION}
    return CatalogueEntry(name, puzzle.kind, sources.examples().get(name, ""), to_toml(keys))
