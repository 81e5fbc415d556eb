"""Find puzzles from what the user named: a file, standard input, the catalogue or a size."""

import os
import re
import sys
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from plywave.common.checks import MAX_NAME
from plywave.common.phrases import Phrase, action, option_named, phrase_of
from plywave.common.wording import quote, unknown
from plywave.formats import readers, sizes
from plywave.formats.entries import Entry
from plywave.puzzles import catalogue
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import KINDS, family, python_family
from plywave.puzzles.families.examples import HasExamples
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.python import functions
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import read_text

Source = str | os.PathLike[str] | Mapping[str, Any] | functions.Puzzle
SOURCE_TYPES = (str, os.PathLike, Mapping, functions.Puzzle)  # for isinstance

_FILE_NAME = re.compile(r".*\.(csv|g|json|py|slc|sok|toml|txt|xml|xsb)", re.IGNORECASE)


def load(
    source: Source,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    **options: Any,
) -> Puzzle[Any]:
    found = entries(source, format, entry, second)
    if (
        len(found) > 1
        and isinstance(source, str)
        and found[0].place == sizes.each_in_range(source)[0]
    ):
        raise PuzzleError(f"{quote(source)} is a range, where one puzzle is needed; give one size")
    if len(found) > 1:
        problem = f"a second of {len(found):,} puzzles, where one is needed; choose it with "
        raise PuzzleError.at(found[1].place, Phrase(problem, option_named("entry", "N")))
    return found[0].puzzle(**options)


def entries(
    source: Source, format: str | None = None, entry: int | None = None, second: str | None = None
) -> list[Entry]:
    return _chosen(_entries(source, format, _second_for(entry, second)), entry)


def from_text(
    text: str,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    origin: str = "the puzzle",
) -> list[Entry]:
    """The entries of a stranger's text or name. This opens no file and loads no code."""
    second = _second_for(entry, second)
    if "\n" in text.strip() or "\r" in text.strip():
        return _chosen(readers.read(text, origin, format, second), entry)
    if found := _each_size(text, _built_in):
        return _chosen(found, entry)
    if format or not text.strip() or _is_pasted(text.strip(), None):
        return _chosen(readers.read(text, origin, format, second), entry)
    if "=" in text:
        return _chosen(readers.read(text, origin, "toml"), entry)
    is_a_path = re.search(r"[/\\]|\.[a-z]{2,4}$", text.strip())
    advice = Phrase(
        f"{quote(text)} looks like a path; ", action("open_file", "send the file's text instead")
    )
    raise PuzzleError(advice if is_a_path else unknown_name(text.strip()))


def _second_for(entry: int | None, second: str | None) -> str | None:
    """To choose among a file's puzzles is to say that it has several."""
    return second or ("puzzle" if entry else None)


def _chosen(found: list[Entry], entry: int | None) -> list[Entry]:
    if entry is not None and not 1 <= entry <= len(found):
        raise PuzzleError(f"there is no entry {entry}; they go from 1 to {len(found):,}")
    return found if entry is None else [found[entry - 1]]


def _entries(source: Source, format: str | None, second: str | None) -> list[Entry]:
    """A source with a line break is the puzzle's own text. A file hides a like-named entry."""
    if isinstance(source, functions.Puzzle):
        return [Entry("the puzzle", partial(python_family().from_functions, source))]
    if isinstance(source, Mapping):
        return [Entry("the puzzle", partial(Document.from_python, source, "the puzzle"))]
    if source == "-":
        return readers.read(
            read_text(sys.stdin.buffer, "standard input"), "standard input", format, second
        )
    if isinstance(source, str) and "\n" in source:
        return readers.read(source, "the puzzle", format, second)
    name = os.fspath(source)
    origin = name if name.isprintable() and 0 < len(name) <= MAX_NAME else quote(name)
    try:
        with Path(name).open("rb") as file:
            if name.lower().endswith(".py") and format is None:  # never by its content
                return [_python_entry(origin, Path(name))]
            text = read_text(file, origin)
    except PuzzleError:
        raise
    except (OSError, ValueError) as error:
        if isinstance(source, str) and _opens_a_bracket(name):
            return readers.read(name, "the puzzle", format, second)
        if format is None and (members := _each_size(name, _python_member)):
            return members
        if isinstance(source, str) and (members := _each_size(name, named)):
            return members
        if isinstance(source, str) and _is_pasted(name, format):
            return readers.read(name, "the puzzle", format, second)
        if name and not isinstance(error, FileNotFoundError):
            reason = getattr(error, "strerror", None) or str(error)
            raise PuzzleError.at(origin, f"cannot be read: {reason.lower()}") from None
        raise PuzzleError(_not_found(name, origin)) from None
    return readers.read(text, origin, format, second)


def named(name: str) -> Entry | None:
    """A catalogue entry, a family with a size, or an installed plug-in."""
    if found := _built_in(name):
        return found
    stem, size = sizes.split(name := name.strip())
    path = python_family().installed_path(stem)
    return _python_entry(name, path, stem, size) if path else None


def _each_size(name: str, find: Callable[[str], Entry | None]) -> list[Entry]:
    """The entry of a name, or one for each size if it has a range. A bad size spoils no other."""
    names, found = sizes.each_in_range(name), []
    for one in names:
        try:
            entry = find(one)
        except PuzzleError as error:
            if len(names) == 1:
                raise
            entry = Entry.of_error(one, error)
        if entry is None:
            return []
        found.append(entry)
    return found


def _python_member(name: str) -> Entry | None:
    """One puzzle of a family in Python, such as frogs.py:5."""
    file, size = sizes.split(name)
    if not (size and file.lower().endswith(".py")):
        return None
    if not os.path.isfile(file):  # noqa: PTH113 - it raises nothing
        raise PuzzleError(_not_found(file, quote(file)))
    return _python_entry(name if name.isprintable() else quote(name), Path(file), None, size)


def _built_in(name: str) -> Entry | None:
    name = name.strip().lower()
    if name in catalogue.names():
        return readers.read(catalogue.text(name), name, "toml")[0]
    stem, _, size = name.partition(":")
    for kind in sorted(KINDS, key=lambda kind: kind != stem):
        maker = family(kind)
        if issubclass(maker, HasExamples) and stem in (e.partition(":")[0] for e in maker.examples):
            try:
                values = {"kind": kind, "name": name, **maker.example_fields(stem, size.strip())}
            except PuzzleError as error:
                raise PuzzleError(Phrase(f"{quote(name)}: ", phrase_of(error))) from None
            return Entry(name, partial(Document, values, name))
    return None


def examples() -> dict[str, str]:
    makers = (maker for maker in map(family, KINDS) if issubclass(maker, HasExamples))
    return {name: about for maker in makers for name, about in maker.examples.items()}


def unknown_name(name: str) -> str:
    _, colon, size = name.partition(":")
    sized = [f"{example.partition(':')[0]}:{size[:20]}" for example in examples()]
    return unknown("puzzle", name, sized if colon else [*catalogue.names(), *examples()])


def _python_entry(origin: str, path: Path, name: str | None = None, size: str = "") -> Entry:
    return Entry(origin, lambda: python_family().from_file(path, name, sizes.numbers(size)))


def _is_pasted(line: str, format: str | None) -> bool:
    """A puzzle that fits on one line may be the argument itself."""
    if _opens_a_bracket(line):
        return True
    if os.sep in line or not line.isprintable() or _FILE_NAME.fullmatch(line):
        return False
    return readers.is_a_puzzle(line) or bool(format and " " in line)


def _opens_a_bracket(line: str) -> bool:
    return line.lstrip().startswith(("{", "[", "(")) and not _FILE_NAME.fullmatch(line)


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
