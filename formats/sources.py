"""Find puzzles from what the user named: a file, a folder, standard input, a name or a size."""

import os
import re
import sys
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plywave.common.checks import MAX_NAME
from plywave.common.phrases import Phrase, action, option_named, phrase_of
from plywave.common.wording import quote, unknown
from plywave.formats import levels, readers, scrambles, sizes
from plywave.formats.entries import Entry
from plywave.puzzles import catalogue, games
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import DESIGNERS, KINDS, family, python_family
from plywave.puzzles.families.examples import HasExamples
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.python import functions
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import read_text

if TYPE_CHECKING:
    from plywave.puzzles.python.rules_files import RulesFile

Source = str | os.PathLike[str] | Mapping[str, Any] | functions.Puzzle
SOURCE_TYPES = (str, os.PathLike, Mapping, functions.Puzzle)  # for isinstance

_FILE_NAME = re.compile(r".*\.(csv|g|json|py|scr|slc|sok|toml|tws|txt|xml|xsb)", re.IGNORECASE)
# What editors and desktops leave in a folder, and what people write about it.
_IS_NO_PUZZLE = re.compile(
    r"\..*|.*~|thumbs\.db|desktop\.ini|(readme|licen[cs]e|copying|changelog)(\.\w+)?", re.IGNORECASE
)


def load(
    source: Source,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    rules: "RulesFile | None" = None,
    **options: Any,
) -> Puzzle[Any]:
    if len(files := files_of(source, rules)) > 1:
        problem = f"a folder of {len(files):,} files, where one puzzle is needed; name one"
        raise PuzzleError.at(_origin_of(str(source)), problem)
    found = entries(source := files[0], format, entry, second, rules)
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


def files_of(source: Source, rules: "RulesFile | None" = None) -> list[Source]:
    """A folder's files in the order of their names, less the rules and what is no puzzle.

    Any other source stands for itself, and so does a puzzle's name that a folder happens to have.
    """
    if not (isinstance(source, str | os.PathLike) and os.path.isdir(source)):  # noqa: PTH112
        return [source]
    if isinstance(source, str) and not rules and (source == "-" or named(source)):
        return [source]
    origin, own = _origin_of(os.fspath(source)), rules and Path(str(rules.origin.path)).resolve()
    try:
        inside = sorted(Path(source).iterdir())
        shown = (path for path in inside if not _IS_NO_PUZZLE.fullmatch(path.name))
        files: list[Source] = [path for path in shown if path.is_file() and path.resolve() != own]
    except OSError as error:
        raise _unreadable(origin, error) from None
    if not files:
        raise PuzzleError.at(origin, "this folder has no files")
    return files


def entries(
    source: Source,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    rules: "RulesFile | None" = None,
) -> list[Entry]:
    if rules:
        return _chosen(_levels(source, rules), entry)
    return _chosen(_entries(source, format, _second_for(entry, second)), entry)


def from_text(
    text: str,
    format: str | None = None,
    entry: int | None = None,
    second: str | None = None,
    origin: str = "the puzzle",
    rules: "RulesFile | None" = None,
    is_one_level: bool = False,
) -> list[Entry]:
    """The entries of a stranger's text or name. It opens no file, and runs only the `rules`."""
    if rules:
        return _chosen(levels.read(rules, text, origin, "." in origin, is_one_level), entry)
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
    """What the second of two boards is. Choosing an `entry` says that it is another puzzle."""
    return second or ("puzzle" if entry else None)


def _chosen(found: list[Entry], entry: int | None) -> list[Entry]:
    if entry is not None and not 1 <= entry <= len(found):
        raise PuzzleError(f"there is no entry {entry}; they go from 1 to {len(found):,}")
    return found if entry is None else [found[entry - 1]]


def _entries(source: Source, format: str | None, second: str | None) -> list[Entry]:
    """The entries of a source.

    One with a line break is the puzzle's own text, and a file hides a catalogue entry of the same
    name.
    """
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
    origin = _origin_of(name := os.fspath(source))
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
            raise _unreadable(origin, error) from None
        raise PuzzleError(_not_found(name, origin)) from None
    return readers.read(text, origin, format, second)


def _levels(source: Source, rules: "RulesFile") -> list[Entry]:
    if not isinstance(source, str | os.PathLike):
        raise PuzzleError(Phrase("with ", option_named("rules"), ", a level is a file or a text"))
    if isinstance(source, str) and "\n" in source:
        return levels.read(rules, source, "the level")
    name = os.fspath(source)
    if not os.path.lexists(name) and (own := games.file(name)) and own.suffix == ".txt":
        return _levels(own, rules)
    return levels.read(rules, *_text_of(source), is_a_file=source != "-")


def scrambled(puzzles: list[Entry], source: str) -> list[Entry]:
    """An entry for each scramble of a file, of standard input, or of a text with a line break."""
    if "\n" in source:
        return scrambles.read(puzzles, source, "the scrambles")
    return scrambles.read(puzzles, *_text_of(source))


def _text_of(source: str | os.PathLike[str]) -> tuple[str, str]:
    """The text of a file or of standard input, and what messages call it."""
    if source == "-":
        return read_text(sys.stdin.buffer, "standard input"), "standard input"
    origin = _origin_of(name := os.fspath(source))
    try:
        with Path(name).open("rb") as file:
            return read_text(file, origin), origin
    except PuzzleError:
        raise
    except FileNotFoundError:
        raise PuzzleError(_no_such_file(name, origin) or f"{origin}: no such file") from None
    except (OSError, ValueError) as error:
        raise _unreadable(origin, error) from None


def _origin_of(name: str) -> str:
    return name if name.isprintable() and 0 < len(name) <= MAX_NAME else quote(name)


def _unreadable(origin: str, error: Exception) -> PuzzleError:
    reason = getattr(error, "strerror", None) or str(error)
    return PuzzleError.at(origin, f"cannot be read: {reason.lower()}")


def named(name: str) -> Entry | None:
    """A catalogue entry, a family with a size, an installed plug-in, or a game's own level."""
    if found := _built_in(name):
        return found
    stem, size = sizes.split(name := name.strip())
    path = python_family().installed_path(stem)
    return _python_entry(name, path, stem, size) if path else levels.of_a_game(name)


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
    kind, colon, size = name.partition(":")
    if colon and kind.strip().lower() in DESIGNERS:
        return (
            f"{quote(name)} is a whole family of boards, for 'plywave census' or 'plywave generate'"
        )
    kinds = dict.fromkeys(one.partition(":")[0] for one in examples() if ":" in one)
    sized = [f"{one}:{size[:20]}" for one in kinds]
    return unknown(
        "puzzle", name, sized if colon else [*catalogue.names(), *examples(), *games.names()]
    )


def _python_entry(origin: str, path: Path, name: str | None = None, size: str = "") -> Entry:
    return Entry(origin, lambda: python_family().from_file(path, name, sizes.numbers(size)))


def _is_pasted(line: str, format: str | None) -> bool:
    """Whether a command's argument is itself a puzzle on one line, and not a file's name."""
    if _opens_a_bracket(line):
        return True
    if os.sep in line or not line.isprintable() or _FILE_NAME.fullmatch(line):
        return False
    return readers.is_a_puzzle(line) or bool(format and " " in line)


def _opens_a_bracket(line: str) -> bool:
    return line.lstrip().startswith(("{", "[", "(")) and not _FILE_NAME.fullmatch(line)


def _no_such_file(name: str, origin: str) -> str | None:
    """The message for a missing file, if one beside it has nearly its name."""
    path = Path(name)
    try:
        beside = [entry.name for entry in islice(path.parent.iterdir(), 2000)]
    except OSError:
        beside = []
    if likely := get_close_matches(path.name, beside, n=1, cutoff=0.8):
        return f"{origin}: no such file; did you mean {quote(str(path.parent / likely[0]))}?"
    return None


def _not_found(name: str, origin: str) -> str:
    path = Path(name)
    if misspelt := _no_such_file(name, origin):
        return misspelt
    if not path.suffix and os.sep not in name:
        return unknown_name(name)
    if path.stem.lower() in catalogue.names():
        return f"{origin}: no such file; did you mean {path.stem.lower()!r}, from the catalogue?"
    return f"{origin}: no such file"
