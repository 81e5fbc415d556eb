"""The files that people already have. Each module has `recognises(text)` and `read(text)`."""

from importlib import import_module
from itertools import islice

from plywave.common.wording import unknown
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats.entries import Entry, Text
from plywave.puzzles.input.text import clean_lines

MAX_ENTRIES = 100_000
# Each format's module, in the order in which they are asked whether a text is theirs.
FORMATS = {
    "toml": "toml",
    "json": "json_files",
    "sokoban": "sokoban",
    "gnome": "gnome",
    "rush": "rush",
    "generators": "generators",
    "tiles": "tiles",
    "hex": "hex_codes",
    "grid": "bare_grid",
}
_ALSO_CALLED = {"huarong": "json", "kpuzzle": "json", "xsb": "sokoban", "sok": "sokoban"}


def chosen(word: str) -> str:
    name = _ALSO_CALLED.get(str(word).lower(), str(word).lower())
    if name not in FORMATS:
        raise PuzzleError(unknown("format", name, FORMATS))
    return name


def read(content: str, origin: str, forced: str | None = None) -> list[Entry]:
    """At least one entry. A bad one raises only when it is asked for its puzzle."""
    text = Text(clean_lines(content, origin), origin)
    for name in FORMATS if forced is None else [chosen(forced)]:
        module = import_module(f"{__name__}.{FORMATS[name]}")
        if forced or module.recognises(text):
            break
    entries = list(islice(module.read(text), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise PuzzleError(f"{origin}: too many puzzles; the limit is {MAX_ENTRIES:,}")
    if not entries:
        raise PuzzleError(f"{origin}: no puzzle in the format {name!r} is in it")
    return entries
