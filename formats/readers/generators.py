"""Generators as text: zero-based lists, or one-based cycles as GAP and Sage write them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from plywave.common.wording import quote
from plywave.formats.entries import (
    Entry,
    Likeness,
    Line,
    SourceText,
    name_key,
    note_key,
    text_of,
    without_titles,
)
from plywave.formats.readers.accounting import ignored
from plywave.formats.readers.statements import (
    A_GROUP,
    NAMED,
    PROMPT,
    Statement,
    items_in,
    statements,
)
from plywave.formats.readers.tile_labels import role_of
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import CYCLES, MAX_TURNS
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_words

_CALL = re.compile(r"([^\W\d][\w.]*)\s*\((.*)\)", re.DOTALL)
_GROUPS = ("Group", "GroupByGenerators", "GroupWithGenerators", "PermutationGroup")
_ELEMENTS = ("Permutation", "PermutationGroupElement")
_KEYS = {
    "goal": re.compile("goal|target|solved|central|final", re.IGNORECASE),
    "start": re.compile("start|initial|state|position", re.IGNORECASE),
}
_SETTINGS = ("name", "metric", "scramble", "budget")
_A_CYCLE = re.compile(r"""(\w*Group\w*\s*\(|Permutation\s*\(|["'\[\s])*\(\s*\d""")
_TUPLES = re.compile(r"\[\s*\([\d\s,()]*\]")
_A_BOARD = re.compile("easy|medium|hard|test|case|example|instance|problem|level", re.IGNORECASE)
_TILE_COUNTS = (9, 10, 16, 17, 25, 26)
_CYCLES_APART = (
    "Each cycle of the list in line {} was read as a generator; "
    "for one generator, as in Sage, write them with no commas between: (1,2)(3,4)."
)


def likeness(text: SourceText) -> Likeness:
    found = list(statements(without_titles(text.sample, _is_title)[1]))
    names = [one.name for one in found if one.name and one.name.lower() not in _SETTINGS]
    cycles = [one.body for one in found if _A_CYCLE.match(one.body)]
    if any(A_GROUP.search(one.body) for one in found):
        return Likeness.LIKELY
    if cycles:  # Tiles in brackets have a 0.
        has_a_hole = any(re.search(r"\b0\b", body) for body in cycles)
        return Likeness.FAINT if has_a_hole and not names else Likeness.LIKELY
    rows = [row for one in found if not _key_for(one.name) for row in _rows(one.body)]
    lists = [numbers for row in rows if (numbers := _permutation(row))]
    if not lists or not (names or len(lists) == len(rows) > 1):
        is_a_list = names and rows and re.fullmatch(r"\[[\d\s,]+\]", found[0].body)
        return Likeness.FAINT if is_a_list else Likeness.NONE
    like_boards = all(role_of(name) or _A_BOARD.match(name) for name in names)
    like_boards |= len(names) == 1 and len(names[0]) > 3
    could_be_tiles = like_boards and (len(lists[0]) in _TILE_COUNTS or bool(names))
    if could_be_tiles and len(text.content) > MAX_TURNS:
        return Likeness.FAINT
    return Likeness.POSSIBLE if could_be_tiles else Likeness.LIKELY


def read(text: SourceText) -> Iterator[Entry]:
    title, lines = without_titles(text.content, _is_title)
    if lines:
        yield text.entry(lines, partial(_document, text, lines, text_of(title)), title)


def _document(text: SourceText, lines: list[Line], title: str) -> Document:
    script = _Script(text, list(statements(lines)))
    keys = {"kind": "permutation", **name_key(title), **script.keys}
    keys |= {"generators": script.generators} | note_key(*script.notes, ignored(script.unused))
    return Document(keys, text.place(lines[0][0]), places=script.places)


class _Script:
    """What a file's statements define. If one makes a group, its generators are the puzzle's."""

    def __init__(self, text: SourceText, found: list[Statement]) -> None:
        self.keys: dict[str, Any] = {}
        self.generators: dict[str, Any] = {}
        self.places: dict[str, str] = {}
        self.notes: list[str] = []
        self.unused: list[Line] = []
        self._text = text
        self._labels: dict[str, list[str]] = {}  # the generators that each name stands for
        self._unread: dict[str, PuzzleError] = {}
        self._group: list[str] | None = None
        self._tuple_lists = sum(bool(_TUPLES.fullmatch(one.body)) for one in found)
        lists = (re.search(r"PermutationGroup\(\s*\[(.*)", one.body) for one in found)
        self._listed = {
            item for one in lists if one for item in items_in(one[1].rpartition("]")[0])
        }
        for statement in found:
            self._run(statement)
        if self._group is None:
            for error in self._unread.values():
                raise error
            return
        if spare := self.generators.keys() - set(self._group):
            self.notes.append(f"The group leaves out {quote(min(spare))}, so it was ignored.")
        self.generators = {label: self.generators[label] for label in self._group}

    def _run(self, statement: Statement) -> None:
        name, body, call = statement.name, statement.body, _CALL.fullmatch(statement.body)
        if key := _key_for(name):
            if "(" in body or key in self.keys:
                raise self._error(statement, f"this must give the one {key}, as a list: [2, 1, 3]")
            self.keys[key] = body.strip("[]").replace("'", " ")
            self.places[key] = statement.place(self._text)
        elif name.lower() in _SETTINGS:
            self.keys[name.lower()] = body.strip('"')
            self.places[name.lower()] = statement.place(self._text)
        elif call and call[1] in _GROUPS:
            if self._group is not None:
                raise self._error(statement, "a second group; put each in a file of its own")
            items = _unwrapped(re.sub(r"^\s*gens\s*=", "", call[2]))
            if call[1] == "PermutationGroup":
                items = list(map(_cycles_if_images, items))
            self._group = self._define(statement, items)
        elif _is_a_command(statement, call):
            self.unused.append((statement.line, statement.text))
        else:
            self._assign(statement)

    def _assign(self, statement: Statement) -> None:
        """A mistake in a named value matters only if no group leaves that name out."""
        items = _unwrapped(statement.body)
        if _is_a_list_of_tuples(statement):
            is_plural = statement.name.lower() in ("gens", "generators")
            if statement.name in self._listed or (self._tuple_lists > 1 and not is_plural):
                items = [statement.body]
            elif not is_plural:
                self.notes.append(_CYCLES_APART.format(statement.line))
        try:
            self._labels[statement.name] = self._define(statement, items)
        except PuzzleError as error:
            if not statement.name or statement.name in self.generators:
                raise
            self._unread[statement.name] = error
            self.unused.append((statement.line, statement.text))

    def _define(self, statement: Statement, items: list[str]) -> list[str]:
        """The labels of these items, each a generator or the name of some."""
        labels = []
        for item in items:
            if item in self._unread:
                raise self._unread[item]
            if item in self._labels or item in self.generators:
                labels += self._labels.get(item, [item])
                continue
            if item.isidentifier():
                raise self._error(statement, f"{quote(item)} is not given above", item)
            is_own = statement.name and len(items) == 1
            label = statement.name if is_own else f"g{len(self.generators) + 1}"
            if label in self.generators:
                raise self._error(statement, f"{quote(label)} is given again")
            if (generator := _generator(item)) is None:
                problem = f"a generator must be disjoint cycles or a list, not {quote(item)}"
                raise self._error(statement, problem, item)
            self.generators[label] = generator
            self.places[label] = statement.place(self._text, item)
            labels.append(label)
        return labels

    def _error(self, statement: Statement, problem: str, item: str = "") -> PuzzleError:
        return PuzzleError.at(statement.place(self._text, item), problem)


def _generator(item: str) -> str | list[str] | None:
    """Cycles as one text, or the numbers of a list. In Sage, a list of tuples is one generator."""
    if (call := _CALL.fullmatch(item)) and call[1] in _ELEMENTS and "(" in call[2]:
        item = call[2]
    item = item.strip(" \t\n\"'[]")
    if "(" not in item:
        return split_words(item) if re.match(r"\s*-?\d", item) else None
    cycles = re.sub(r"\)\s*,", ")", item)
    return cycles if CYCLES.fullmatch(cycles) else None


def _cycles_if_images(item: str) -> str:
    """In Sage, [2,3,1] lists where 1, 2 and 3 go, and so is (1,2,3)."""
    words = split_words(item.strip("[]"))
    images = {str(point): image for point, image in enumerate(words, 1)}
    if set(words) != images.keys():
        return item
    cycles = []
    for point in words:
        cycle = []
        while point in images:
            cycle.append(point := images.pop(point))
        cycles += [f"({','.join(cycle)})"] if cycle else []
    return "".join(cycles)


def _unwrapped(body: str) -> list[str]:
    """The items of a list of generators, in brackets or not; or the one generator."""
    items = items_in(body)
    if len(items) == 1 and re.match(r"\[\s*[^\d\s-]", body := items[0]) and body.endswith("]"):
        items = items_in(body[1:-1])
    return [body] if any(re.fullmatch(r"[\d\s]+", item) for item in items) else items


def _rows(body: str) -> list[str]:
    return _unwrapped(body) if len(body) < 20_000 else []


def _is_a_list_of_tuples(statement: Statement) -> bool:
    """As in a = [(1,2),(3,4)]: one generator in Sage, and two in GAP, which assigns with :=."""
    if ":=" in statement.text or not _TUPLES.fullmatch(statement.body):
        return False
    points = re.findall(r"\d+", statement.body)
    tuples = items_in(statement.body[1:-1])
    is_disjoint = len(set(points)) == len(points) and statement.body.count("(") == len(tuples)
    return is_disjoint and len(tuples) > 1


def _is_a_command(statement: Statement, call: re.Match[str] | None) -> bool:
    """Whether a statement only asks about the group, as Size(G) does."""
    if statement.name or (call and call[1] in _ELEMENTS):
        return False
    if call:  # but "a (1,2)" only lacks its :=
        return not re.fullmatch(r"[\d\s]+,[\d\s,()]+", call[2])
    has_a_cycle = re.search(r"[(\[]\s*\d+\s*,", statement.body) and " in " not in statement.body
    return not has_a_cycle and bool(re.search(r"[^\W\d]{2}", statement.body))


def _is_title(line: str) -> bool:
    match = NAMED.fullmatch(PROMPT.sub("", line))
    is_a_setting = match and (_key_for(match[1]) or match[1].lower() in _SETTINGS)
    return not (
        is_a_setting
        or re.search(r"[\w'\"]\s*:?=|[\[\]]|\(\s*(\d+\s*[,\s)]|\(|$)|\w\(|^\W*\)|\d[\s,]+\d", line)
    )


def _key_for(name: str) -> str | None:
    return next((key for key, pattern in _KEYS.items() if pattern.search(name)), None)


def _permutation(row: str) -> list[str] | None:
    numbers = split_words(row.strip(" \t\n[]"))
    is_one = len(numbers) > 1 and set(numbers) == set(map(str, range(len(numbers))))
    return numbers if is_one else None
