"""Levels for a rules file. Their text means whatever the rules make of it."""

import os
import re
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from plywave.common.checks import MAX_NAME
from plywave.common.wording import on_one_line, quote
from plywave.formats.entries import Entry
from plywave.puzzles import games
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import python_family
from plywave.puzzles.model.levels import Level
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import MAX_BYTES, plain_lines

if TYPE_CHECKING:
    from plywave.puzzles.python.rules_files import RulesFile


def rules_of(given: str | None) -> "RulesFile | None":
    """The rules that a user names on their own machine. A file hides like-named rules."""
    if given is None:
        return None
    if os.path.isfile(given):  # noqa: PTH113 - it raises nothing
        if not given.lower().endswith(".py"):  # no file is run for its content
            raise PuzzleError(f"{quote(given)}: rules are a file whose name ends in .py")
        return python_family().rules_files.at(Path(given))
    if re.search(r"[/\\.]", given):
        raise PuzzleError(f"{quote(given)}: no such file of rules")
    return rules_named(given)


def rules_named(name: str | None) -> "RulesFile | None":
    """The rules that a stranger names. It is never taken for a path."""
    return None if name is None else python_family().rules_files.named(name)


def read(
    rules: "RulesFile", content: str, origin: str, is_a_file: bool = False, is_one: bool = False
) -> list[Entry]:
    """The text's entries, at least one. A bad one raises only when it is asked for its puzzle."""
    text, file = "\n".join(plain_lines(content, origin)), PurePath(origin)
    if not text.strip():
        raise PuzzleError.at(origin, "empty; expected a level")
    label, name = (file.name, file.stem) if is_a_file else (origin, None)
    texts = None if is_one else rules.split(Level(text, label))
    if texts is None or len(texts) == 1:
        level = Level(texts[0] if texts else text, label)
        return [Entry(origin, partial(_puzzle, rules, level, name))]
    return [
        Entry(
            f"{origin}, level {number}",
            partial(
                _puzzle,
                rules,
                Level(one, f"{label}, level {number}"),
                f"{name or 'level'} {number}",
            ),
        )
        for number, one in enumerate(texts, 1)
    ]


def of_a_game(name: str) -> Entry | None:
    """The level that comes with one of our own games, under that game's rules."""
    if not (file := games.file(name)) or file.suffix != ".txt":
        return None
    rules = python_family().rules_files.at(file.with_suffix(".py"))
    level = Level(file.read_text(encoding="utf-8"), name)
    return Entry(name, partial(_puzzle, rules, level, name))


def _puzzle(rules: "RulesFile", level: Level, name: str | None) -> Puzzle[Any] | Document:
    if len(level.text) > MAX_BYTES:
        limit = f"the limit is {MAX_BYTES >> 10} KiB"
        raise PuzzleError.at(level.label, f"too large for a level; {limit}")
    name = name and on_one_line(name)[-MAX_NAME:]
    return python_family().from_level(rules.origin._replace(level=level), name)
