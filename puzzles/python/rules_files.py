"""A rules file: a plug-in whose `level(text)` makes a puzzle of each level."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from plywave.common.wording import unknown
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.levels import Level
from plywave.puzzles.python import loading
from plywave.puzzles.python.code import Origin, abridged
from plywave.puzzles.python.own_files import OwnFiles

MAX_LEVELS = 100_000  # in one file
_DEFINES_LEVEL = re.compile(rb"^(def level\b|level *=|from .* import .*\blevel\b)", re.MULTILINE)


class RulesFile(NamedTuple):
    origin: Origin
    files: OwnFiles
    names: Mapping[str, Any]  # all that it sets

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> Self:
        """Read and run the file. All levels get these very bytes, even if it is edited."""
        rules = cls(*loading.run_file(path, name))
        if not callable(rules.names.get("level")):
            raise rules.origin.error(
                "it has no level(text); add def level(text): return plywave.Puzzle(...)"
            )
        return rules

    @classmethod
    def named(cls, name: str) -> Self:
        """Rules that this machine's owner has provided, or that come with plywave."""
        plugin = name.strip().removesuffix(".py")
        for spelling in (plugin, plugin.lower().replace("-", "_")):
            if path := next(loading.provided(spelling), None):
                return cls.at(path, spelling)
        raise PuzzleError(unknown("rules", name, cls.provided_names()))

    @staticmethod
    def provided_names() -> list[str]:
        """The names of the rules that `named` finds, as far as their source tells."""
        names = (
            name.replace("_", "-") if path.parent == loading.GAMES else name
            for name, path in loading.all_provided()
            if _seems_to_be_rules(path)
        )
        return list(dict.fromkeys(names))

    def split(self, whole: Level) -> list[str] | None:
        """The levels of a file, or None if the rules take a file for one level."""
        if not callable(split := self.names.get("split")):
            return None
        origin = self.origin._replace(level=whole)
        self.files.activate()
        with origin.explaining_errors():
            found = split(whole.text)
            is_a_list = isinstance(found, Iterable) and not isinstance(found, str | Mapping)
            texts = list(islice(found, MAX_LEVELS + 1)) if is_a_list else [None]
        if not all(isinstance(text, str) for text in texts):
            shown = abridged(texts if is_a_list else found)
            raise origin.error(f"split gave {shown}; return a list with the text of each level")
        if not texts:
            raise origin.error("split found no level in it")
        if len(texts) > MAX_LEVELS:
            raise origin.error(f"too many levels; the limit is {MAX_LEVELS:,}")
        return [str(text) for text in texts]


def _seems_to_be_rules(path: Path) -> bool:
    with suppress(PuzzleError):
        return bool(_DEFINES_LEVEL.search(loading.source_of(path)))
    return False
