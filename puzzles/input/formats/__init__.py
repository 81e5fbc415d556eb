"""The file formats. A new one needs its module and a line in FORMATS.

Each module has `recognises(text)` and `read(text)`. If its puzzles are short enough to be typed in
place of a file's name, it has `recognises_argument(text)` too.
"""

from importlib import import_module
from itertools import islice
from types import ModuleType

from plywave.common.wording import unknown
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats.entries import Entry, SourceText
from plywave.puzzles.syntax.text import clean_lines

MAX_ENTRIES = 100_000
# Each format's module, in the order in which they are asked whether a text is theirs.
# The first claims most lines like `key = value`, and the last claims every text.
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
    """The text's entries, at least one. A bad one raises only when it is asked for its puzzle."""
    text = SourceText(clean_lines(content, origin), origin)
    for name in FORMATS if forced is None else [chosen(forced)]:
        module = _module(name)
        if forced or module.recognises(text):
            break
    entries = list(islice(module.read(text), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise PuzzleError.at(origin, f"too many puzzles; the limit is {MAX_ENTRIES:,}")
    if not entries:
        raise PuzzleError.at(origin, f"no puzzle in the format {name!r} is in it")
    return entries


def recognises_argument(line: str) -> bool:
    """Whether a command's argument is itself a puzzle, and not a name."""
    tests = (getattr(_module(name), "recognises_argument", None) for name in FORMATS)
    return any(test(SourceText([line], "the puzzle")) for test in tests if test)


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{FORMATS[name]}")
