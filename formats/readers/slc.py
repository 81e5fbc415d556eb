"""Sokoban collections in SLC, which is XML. No entity is expanded and nothing is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from plywave.common.wording import quote
from plywave.formats.entries import Entry, Keys
from plywave.formats.readers import sokoban
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.rows import Row


@dataclass
class _Level:
    attributes: dict[str, str]  # by their names in lower case
    line: int
    rows: list[Row] = field(default_factory=list)


class _Collector:
    """The target of an XML parser. It builds no tree, so that each row keeps its place."""

    def __init__(self, text: SourceText, skipped: int) -> None:
        self.levels: list[_Level] = []
        self.parser = DefusedXMLParser(target=self)
        self._text, self._skipped = text, skipped
        self._row: list[str] | None = None  # the pieces of an open <L>
        self._start: tuple[int, int] = (0, 0)
        self._open: list[str] = []

    def position(self) -> tuple[int, int]:
        expat = self.parser.parser
        return expat.CurrentLineNumber + self._skipped, expat.CurrentColumnNumber

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name, self._start = tag.rpartition("}")[2].lower(), self.position()
        self._open.append(name)
        if self._row is not None:
            raise PuzzleError.at(self._text.place(self._start[0]), "a row may hold no other tag")
        if name == "level":
            named = {key.lower(): value for key, value in attributes.items()}
            self.levels.append(_Level(named, self._start[0]))
        elif name == "l" and self.levels:
            self._row = []

    def data(self, text: str) -> None:
        if self._row is not None:
            self._row.append(text)
        elif (self._open[-1] in ("level", "levelcollection") and text.strip()) or (
            "level" in self._open and re.fullmatch(r"\s*#[-#@+$*._ ]*#\s*", text[:200])
        ):
            place = self._text.place(self.position()[0] - text.lstrip().count("\n"))
            raise PuzzleError.at(place, "a row must stand between <L> and </L>")

    def end(self, tag: str) -> None:
        self._open.pop()
        if self._row is not None:
            (line, column), text = self._start, "".join(self._row).strip("\n")
            row = Row.as_written(text or "-", self._text.place(line), column + len("<L>"))
            self.levels[-1].rows.append(row)
            self._row = None


def read(text: SourceText) -> Iterator[Entry]:
    first = next((n for n, line in enumerate(text.lines) if line.lstrip()[:1] == "<"), 0)
    text.check_titles_above(first + 1)
    collector = _Collector(text, first)
    try:
        collector.parser.feed("\n".join(text.lines[first:]).lstrip())
        collector.parser.close()
    except ParseError as error:
        line, column = error.position
        place = Place.of(text.origin, line + first, column + 1)
        raise PuzzleError.at(place, f"this is not valid XML: {ErrorString(error.code)}") from None
    except DefusedXmlException:
        problem = "an SLC file may not declare entities; write out what they stand for"
        raise PuzzleError.at(text.place(collector.position()[0]), problem) from None
    for level in collector.levels:
        size = sum(len(row.text) for row in level.rows)
        yield Entry.of_keys(text.place(level.line), size, partial(_keys, level))


def _keys(level: _Level) -> Keys:
    """A level's keys. Its stated size may count blank rows and trailing spaces, or not."""
    keys = sokoban.keys(level.rows, level.attributes.get("id", ""))
    rows = [row.text for row in keys["board"]]
    sizes = {
        "Height": [len(rows), len(level.rows)],
        "Width": [max(len(row.rstrip()) for row in rows), max(map(len, rows))],
    }
    for name, right in sizes.items():
        stated = level.attributes.get(name.lower(), "").strip()
        if stated and stated.lstrip("0") not in map(str, right):
            raise PuzzleError(
                f"the level's {name} is given as {quote(stated)}, but is {right[0]}; "
                f"correct the rows, or the {name}"
            )
    return keys
