"""The file formats. A new one needs its module and a line in FORMATS.

Each module has `read(text)`, and `likeness(text)` unless the format has a signature.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from types import ModuleType
from typing import NamedTuple

from plywave.common.wording import unknown
from plywave.formats.entries import Entry, Likeness, SourceText
from plywave.formats.readers.accounting import unused_lines, with_unused_lines_noted
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.text import check_one_puzzle, clean_lines


class Format(NamedTuple):
    module: str
    called: str
    signature: str = ""  # a pattern that begins a line of every such file, and of no other


MAX_ENTRIES = 100_000
# Of two formats that a text is equally like, the first is preferred.
FORMATS = {
    "toml": Format("toml", "TOML"),
    "slc": Format("slc", "SLC", r"<\?xml\b|<(!DOCTYPE\s+)?(SokobanLevels|LevelCollection|Level)\b"),
    "json": Format("json_files", "JSON"),
    "sokoban": Format("sokoban", "Sokoban"),
    "gnome": Format("gnome", "GNOME Klotski"),
    "cars": Format("car_lists", "a list of cars"),
    "rush": Format("rush", "Rush Hour"),
    "generators": Format("generators", "generators"),
    "tiles": Format("tiles", "tiles"),
    "hex": Format("hex_codes", "a Klotski code"),
    "grid": Format("bare_grid", "a Klotski grid"),
}
_ALSO_CALLED = {"huarong": "json", "kpuzzle": "json", "xsb": "sokoban", "sok": "sokoban"}
_READERS = {"foreign": Format("foreign", "a form that is not read"), **FORMATS}
_ENTRIES_TO_TRY = 4
_LINES_FOR_A_SIGNATURE = 20


def chosen(word: str) -> str:
    name = _ALSO_CALLED.get(str(word).lower(), str(word).lower())
    if name not in FORMATS:
        raise PuzzleError(unknown("format", name, FORMATS))
    return name


def read(content: str, origin: str, forced: str | None = None) -> list[Entry]:
    """The text's entries, at least one. A bad one raises only when it is asked for its puzzle."""
    text = SourceText(clean_lines(content, origin), origin)
    name, note = _weigh(text) if forced is None else (chosen(forced), "")
    entries = list(islice(_module(name).read(text), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise PuzzleError.at(origin, f"too many puzzles; the limit is {MAX_ENTRIES:,}")
    if not entries:
        raise PuzzleError.at(origin, f"no puzzle in the format {name!r} is in it")
    entries = with_unused_lines_noted(text, entries)
    return [entry.noted(note) for entry in entries] if note else entries


def is_a_puzzle(argument: str) -> bool:
    """Whether a command's argument is itself a puzzle, and not a name."""
    likenesses = _likenesses(SourceText([argument], "the puzzle"))
    return any(likeness >= Likeness.LIKELY for _, likeness in likenesses)


def _weigh(text: SourceText) -> tuple[str, str]:
    """The format to read the text in, and what to say if there was a choice.

    That is the nearest format that fits. If none fits, it is the nearest of all, for its errors.
    """
    likeness = {name: like for name, like in _likenesses(text) if like}
    if not likeness:
        raise _unrecognised(text)
    nearest, *others = sorted(likeness, key=lambda name: -likeness[name])
    if likeness[nearest] == Likeness.CERTAIN:
        return nearest, ""
    rivals = [
        name
        for name in others
        if likeness[name] > Likeness.FAINT
        and not _misfit(name, text, must_use_all=likeness[name] < likeness[nearest])
    ]
    if not rivals:
        return nearest, ""
    called = {name: _READERS[name].called for name in likeness}
    if not (misfit := _misfit(nearest, text)):
        choices = (f"--format {rival} reads it as {called[rival]}" for rival in rivals)
        return nearest, f"This was read as {called[nearest]}; {' and '.join(choices)}."
    taken = rivals[0]
    if likeness[taken] == likeness[nearest]:
        return taken, ""
    why = str(misfit).removeprefix(f"{misfit.place}: ")
    return taken, f"This was read as {called[taken]}, since it fails as {called[nearest]}: {why}."


def _likenesses(text: SourceText) -> Iterator[tuple[str, Likeness]]:
    """How much the text is like each format, up to the first that is certain."""
    head = "\n".join(line[:200] for _, line in text.content[:_LINES_FOR_A_SIGNATURE])
    for name, reader in _READERS.items():
        if not reader.signature:
            likeness = _module(name).likeness(text)
        elif re.search(rf"^ *(?:{reader.signature})", head, re.MULTILINE):
            likeness = Likeness.CERTAIN
        else:
            continue
        yield name, likeness
        if likeness == Likeness.CERTAIN:
            return


def _misfit(name: str, text: SourceText, must_use_all: bool = False) -> PuzzleError | None:
    """Why the text is not in this format. It is, if at least half of its first entries are good."""
    try:
        entries = list(islice(_module(name).read(text), _ENTRIES_TO_TRY))
    except PuzzleError as error:
        return error
    if not entries:
        return PuzzleError("there is no puzzle")
    lines = text.sample
    if len(entries) == _ENTRIES_TO_TRY:
        end = max(entries[-1].lines, default=0)
        lines = [line for line in lines if line[0] <= end]
    if must_use_all and unused_lines(lines, entries):
        return PuzzleError("some lines have no use")
    errors = []
    for entry in entries:
        try:
            entry.puzzle()
        except PuzzleError as error:
            errors.append(error)
    return errors[0] if 2 * len(errors) > len(entries) else None


def _unrecognised(text: SourceText) -> PuzzleError:
    check_one_puzzle(text.lines, text.origin)
    if not text.content:
        return PuzzleError.at(text.origin, "only comments; expected a grid or a TOML puzzle")
    return PuzzleError.at(
        text.place(text.content[0][0]),
        "this is not like any puzzle that plywave knows; name its format with --format, "
        "or write TOML ('plywave puzzles' lists examples)",
    )


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{_READERS[name].module}")
