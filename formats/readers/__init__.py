"""The file formats. A new one needs its module and a line in FORMATS.

Each module has two functions. `resembles(text)` tells whether a file is meant to be in its format,
even with a slip. `read(text)` gives the entries. A format of boards in lines gives its Grammar to
`boards_in`, which splits the file and refuses any line left over.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from types import ModuleType
from typing import NamedTuple

from plywave.common.phrases import Phrase, either, option_named
from plywave.common.wording import unknown
from plywave.formats.entries import Entry
from plywave.formats.readers.unread import refusal_of
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.text import clean_lines


class Format(NamedTuple):
    module: str
    called: str
    is_distinct: bool = False  # a file that resembles it can be in no later format
    has_goals: bool = False  # a second board may be a goal
    signature: str = ""  # begins a line of every such file; it spares loading the module to ask


MAX_ENTRIES = 100_000
_SLC = r"\s*(<\?xml\b|<(!DOCTYPE\s+)?(SokobanLevels|LevelCollection|Level)\b)"
FORMATS = {
    "toml": Format("toml", "TOML", is_distinct=True),
    "tws": Format("twsearch", "a puzzle for twsearch", is_distinct=True),
    "slc": Format("slc", "SLC", is_distinct=True, signature=_SLC),
    "json": Format("json_files", "JSON", is_distinct=True),
    "gnome": Format("gnome", "GNOME Klotski", is_distinct=True),
    "sokoban": Format("sokoban", "Sokoban", is_distinct=True),
    "cars": Format("car_lists", "a list of cars", is_distinct=True),
    "peg": Format("pegs", "peg solitaire", is_distinct=True, has_goals=True),
    "tiles": Format("tiles", "tiles", has_goals=True),
    "rush": Format("rush", "Rush Hour"),
    "generators": Format("generators", "generators"),
    "hex": Format("hex_codes", "a Klotski code"),
    "grid": Format("klotski", "a Klotski grid", has_goals=True),
}
_ALSO_CALLED = {"huarong": "json", "kpuzzle": "json", "xsb": "sokoban", "sok": "sokoban"}
_ENTRIES_TO_TRY = 8


def chosen(word: str) -> str:
    name = _ALSO_CALLED.get(str(word).lower(), str(word).lower())
    if name not in FORMATS:
        raise PuzzleError(unknown("format", name, FORMATS))
    return name


def read(
    content: str, origin: str, format: str | None = None, second: str | None = None
) -> list[Entry]:
    """The text's entries, at least one. A bad one raises only when it is asked for its puzzle."""
    text = SourceText(clean_lines(content, origin), origin, second)
    name = _only_format(text) if format is None else chosen(format)
    entries = list(islice(_module(name).read(text), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise PuzzleError.at(origin, f"too many puzzles; the limit is {MAX_ENTRIES:,}")
    if not entries:
        raise PuzzleError.at(origin, f"no puzzle in the format {name!r} is in it")
    if second == "goal" and len(entries) > 1 and not FORMATS[name].has_goals:
        problem = f" is for tiles and Klotski or peg grids, not {FORMATS[name].called}"
        raise PuzzleError.at(entries[1].place, Phrase(option_named("second", "goal"), problem))
    return entries


def is_a_puzzle(argument: str) -> bool:
    """Whether a command's argument is itself a puzzle, and not a name."""
    is_a_name = len(argument) < 5 or (argument.isalpha() and len(argument) < 16)
    return not is_a_name and any(_resembled(SourceText([argument], "the puzzle")))


def _only_format(text: SourceText) -> str:
    """Of the formats that the text resembles, the one that reads most of its first entries."""
    if not (close := list(_resembled(text))):
        raise refusal_of(text)
    if len(close) == 1:
        return close[0]
    shares = {name: _share_read(name, text) for name in close}
    fitting = [name for name in close if shares[name] > 0.5]
    if len(fitting) > 1:
        readings = " or as ".join(FORMATS[name].called for name in fitting)
        options = either(option_named("format", name) for name in fitting)
        problem = Phrase(f"this can be read as {readings}; say which with ", options)
        raise text.error(text.content[0], problem)
    return max(close, key=shares.__getitem__)


def _resembled(text: SourceText) -> Iterator[str]:
    for name, format in FORMATS.items():
        if format.signature:
            resembles = any(re.match(format.signature, line.text) for line in text.filled[:20])
        else:
            resembles = _module(name).resembles(text)
        if resembles:
            yield name
            if format.is_distinct:
                return


def _share_read(name: str, text: SourceText) -> float:
    """What share of the first entries are good puzzles in a format."""
    try:
        entries = _module(name).read(SourceText(text.lines, text.origin, "puzzle"))
        good = list(map(_is_good, islice(entries, _ENTRIES_TO_TRY)))
    except PuzzleError:
        return 0
    return sum(good) / max(len(good), 1)


def _is_good(entry: Entry) -> bool:
    try:
        entry.puzzle()
    except PuzzleError:
        return False
    return True


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{FORMATS[name].module}")
