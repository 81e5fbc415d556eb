"""Find a puzzle from what the user named: a file, standard input, the catalogue or a size."""

import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from plywave.puzzles import catalogue
from plywave.puzzles.bare_grid import read_bare_grid
from plywave.puzzles.document import MAX_NAME, Document
from plywave.puzzles.errors import PuzzleError, quote, unknown
from plywave.puzzles.families import COMMON_KEYS, FAMILIES, build, from_definition
from plywave.puzzles.protocol import Puzzle
from plywave.puzzles.text import clean_lines, read_text

_TOML_LINE = re.compile(r"""\s*(["']?\w{2,}["']?\s*=|\[\w{2,}\])""")
_KEYS = {*COMMON_KEYS, *(key for family in FAMILIES.values() for key in family.keys)}


def load(source: str | os.PathLike[str]) -> Puzzle[Any]:
    """A string with a line break is the puzzle's own text. A file hides a like-named entry."""
    if source == "-":
        return parse(read_text(sys.stdin.buffer, "standard input"), "standard input")
    if isinstance(source, str) and "\n" in source:
        return parse(source, "the puzzle")
    name = os.fspath(source)
    origin = name if name.isprintable() and 0 < len(name) <= MAX_NAME else quote(name)
    try:
        with Path(name).open("rb") as file:
            text = read_text(file, origin)
    except PuzzleError:
        raise
    except (OSError, ValueError) as error:
        if isinstance(source, str) and (puzzle := named(name)):
            return puzzle
        if name and not isinstance(error, FileNotFoundError):
            reason = getattr(error, "strerror", None) or str(error)
            raise PuzzleError(f"{origin}: cannot be read: {reason.lower()}") from None
        raise PuzzleError(_not_found(name, origin)) from None
    return parse(text, origin)


def named(name: str) -> Puzzle[Any] | None:
    """A catalogue entry, or a family with a size."""
    name = name.strip().lower()
    if name in catalogue.names():
        return parse(catalogue.text(name), name)
    kind, _, size = name.partition(":")
    try:
        fields = FAMILIES[kind].sized(size.strip()) if kind in FAMILIES else None
    except PuzzleError as error:
        raise PuzzleError(f"{quote(name)}: {error}") from None
    return None if fields is None else from_definition({"kind": kind, "name": name, **fields})


def unknown_name(name: str) -> str:
    _, colon, size = name.partition(":")
    sized = [f"{example.partition(':')[0]}:{size[:20]}" for example in catalogue.SIZED]
    return unknown("puzzle", name, sized if colon else [*catalogue.names(), *catalogue.SIZED])


def parse(text: str, origin: str) -> Puzzle[Any]:
    lines = clean_lines(text, origin)
    if any(map(_TOML_LINE.match, lines)):
        return build(_toml_under_a_title(lines, origin))
    if re.match(r"""\s*(\{\s*["']|\[\s*\{|["']?kind["']?\s*:)""", "\n".join(lines), re.IGNORECASE):
        raise PuzzleError(
            f'{origin}: this looks like JSON or YAML, but puzzles are TOML, as in kind = "blocks"'
        )
    return build(Document(read_bare_grid(lines, origin), origin))


def _toml_under_a_title(lines: Sequence[str], origin: str) -> Document:
    first = next(n for n, line in enumerate(lines) if line.strip() and line.strip()[0] != "#")
    title = lines[first].strip()
    # "budget 60" is a slip, not a title.
    if "=" in title or title[0] == "[" or re.split(r"\W", title.lower())[0] in _KEYS:
        return Document.from_toml(lines, origin)
    document = Document.from_toml([*lines[:first], "", *lines[first + 1 :]], origin)
    document.values.setdefault("name", title[:MAX_NAME])
    return document


def _not_found(name: str, origin: str) -> str:
    path = Path(name)
    try:
        beside = [entry.name for entry in islice(path.parent.iterdir(), 2000)]
    except OSError:
        beside = []
    if likely := get_close_matches(path.name, beside, n=1, cutoff=0.8):
        return f"{origin}: no such file; did you mean {quote(str(path.parent / likely[0]))}?"
    if not path.suffix and os.sep not in name:
        return unknown_name(name)
    if path.stem.lower() in catalogue.names():
        return f"{origin}: no such file; did you mean {path.stem.lower()!r}, from the catalogue?"
    return f"{origin}: no such file"
