"""Generators as text: zero-based lists, or cycles as GAP, Sage and SymPy write them.

    file = (title | key | definition)* [group question*]

If there is a group, it must use every definition. Otherwise each definition is a generator.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from plywave.common.wording import quote
from plywave.formats.entries import Entry, name_key
from plywave.formats.line_kinds import BOARD_NAME, RULED, is_title, role_of
from plywave.formats.readers.scripts import (
    Parser,
    Statement,
    Value,
    cycles_of,
    from_images,
    images_of,
    statements,
)
from plywave.formats.source_text import SourceText
from plywave.puzzles.families.permutation.parts import MAX_TURNS
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import is_square, split_items

# As GAP, Sage and SymPy make a group, as Sage prints one, and as a textbook writes it.
_GROUP = re.compile(
    r"\s*+(?P<asked>Size\()?(?:(?P<call>Group(?:ByGenerators|WithGenerators)?|PermutationGroup)\s*\(\s*(?:gens\s*=)?"
    r"(.*)\)|Permutation Group with generators (.*)|<(.*)>)(?(asked)\))\s*",
    re.DOTALL,
)
_OTHER_GROUP = re.compile(r"\s*+\w*[gG]roup\w*\s*[(\[]")
_PERMUTATION = re.compile(r"""[\s"'\[]*+(\(\s*\d|Permutation\w*\(|PermList\()""")
_HARMLESS = re.compile(r"\s*+((from|import)\s|(LoadPackage|Order|Sign\w*|[pP]rint|Display)\()")
_KEYS = {
    "goal": re.compile(r"goal|target|solved|central|final|(\b|_)end(\b|_)", re.IGNORECASE),
    "start": re.compile("start|initial|state|position|scrambled|shuffled", re.IGNORECASE),
    **{
        key: re.compile(f"^{key}$", re.IGNORECASE)
        for key in ("name", "metric", "scramble", "budget")
    },
}
_PLURAL = ("gens", "generators")


def resembles(text: SourceText) -> bool:
    found = [one for one in statements(text, text.sample) if not _key_for(one.name)]
    if any(map(_has_cycles, found)):
        return True
    lists = [
        (one.name, split_items(row))
        for one in found
        if not (_is_title(one) or RULED.fullmatch(one.body.text))
        for row in re.split(r"\]\s*,?\s*\[", one.body.text)
    ]
    if any(name for name, _ in lists):
        return any(_is_a_named_list(name, row) for name, row in lists)
    # With no names, lists that are as long as a square board are tiles.
    orders = sum(set(row) == set(map(str, range(max(len(row), 2)))) for _, row in lists)
    are_tiles = any(len(row) > 8 and is_square(len(row)) for _, row in lists)
    return 2 <= len(lists) <= 2 * orders and not are_tiles


def _has_cycles(statement: Statement) -> bool:
    """Whether a statement gives permutations, and not tiles, which have a 0 or a board's name."""
    name, body = statement.name, statement.body.text
    if _GROUP.fullmatch(body) or _OTHER_GROUP.match(body):
        return bool(re.search(r"\w[(\[]|\(\d", body))
    could_be_tiles = BOARD_NAME.search(name) if name else re.search(r"\b0\b", body)
    return bool(_PERMUTATION.match(body)) and ("Perm" in body or not could_be_tiles)


def _is_a_named_list(name: str, row: list[str]) -> bool:
    has_places = len(set(row)) > 2 and all(word.isdecimal() and len(word) < 4 for word in row)
    return has_places and bool(name) and not (BOARD_NAME.search(name) or role_of(name))


def read(text: SourceText) -> Iterator[Entry]:
    if text.content:
        yield text.entry(text.content, partial(_document, text))


def _document(text: SourceText) -> Document:
    script = _Script()
    for statement in statements(text, text.content):
        script.run(statement)
    generators: dict[str, Any] = {}
    named = {value.name for value in script.generators()}
    spare = (name for n in range(1, 3 * MAX_TURNS) if (name := f"g{n}") not in named)
    for value in script.generators():
        if len(generators) > MAX_TURNS:
            break
        name = value.name or next(spare)
        generators[name] = _written(value)
        script.places[name] = value.row.locate(value.at) if value.row.locate else value.row.place
    keys = {"kind": "permutation", **script.keys, "generators": generators}
    return Document(keys, text.place(text.content[0].number), places=script.places)


class _Script:
    def __init__(self) -> None:
        self.keys: dict[str, Any] = {}
        self.places: dict[str, str] = {}
        self._known: dict[str, Value] = {}
        self._used: set[str] = set()
        self._definitions: list[tuple[Statement, Value]] = []
        self._group: list[Value] | None = None

    def run(self, statement: Statement) -> None:
        name, body = statement.name, statement.body
        is_a_permutation = _PERMUTATION.match(body.text) or re.match(r"[\s\[]*\d", body.text)
        if key := _key_for(name):
            self._set(key, statement)
        elif _HARMLESS.match(body.text) or (
            name.lower() in ("", *_PLURAL) and RULED.fullmatch(body.text)
        ):
            pass
        elif group := _GROUP.fullmatch(body.text):
            self._make_group(statement, group)
        elif _is_title(statement):
            if self._definitions and re.search(r"\d[\s,]+\d", body.text):
                raise body.error(f"{quote(body.text)} is neither a generator nor a comment")
            if not (self._definitions or self._group or "name" in self.keys):
                self.keys |= name_key(f"{name}:{body.text}" if name else body.text)
        elif self._group is None or (is_a_permutation and " in " not in body.text):
            self._define(statement)
        elif name and _OTHER_GROUP.match(body.text):
            raise body.error("a second group; put each in a file of its own")
        elif not re.search(r"\w\s*\(|\sin\s|\w\.\w|^\s*(od|fi|quit)\s*$", body.text):
            self._define(statement)  # anything else after the group asks a question about it

    def generators(self) -> list[Value]:
        if self._group is None:
            return self._without_a_group()
        for statement, value in self._definitions:
            if statement.name not in self._used:
                what = quote(statement.name) if statement.name else "this"
                raise value.error(f"the group leaves out {what}; add it there, or delete it")
        return self._group

    def _set(self, key: str, statement: Statement) -> None:
        body = statement.body.text.strip(" \t\n,")
        if key in ("start", "goal"):
            if "(" in body or key in self.keys:
                raise statement.body.error(f"this must give the one {key}, as a list: [2, 1, 3]")
            body = body.strip("[]").replace("'", " ")
        self.keys[key], self.places[key] = body.strip('"'), statement.body.place

    def _parse(self, statement: Statement) -> list[Value]:
        parser = Parser(statement.body, self._known)
        values = parser.values()
        self._used |= parser.used
        if not values:
            raise statement.body.error("a generator is missing here")
        return values

    def _define(self, statement: Statement) -> None:
        values = self._parse(statement)
        is_one = len(values) == 1 and not isinstance(values[0].data, int)
        value = values[0] if is_one else values[0]._replace(data=values, name="")
        if statement.name in self._known:
            raise value.error(f"{quote(statement.name)} is given again")
        if statement.name:
            self._known[statement.name] = value
        elif not is_one:  # with no brackets around them, these are several generators
            statement = statement._replace(is_gap=True)
        self._definitions.append((statement, value))

    def _make_group(self, statement: Statement, group: re.Match[str]) -> None:
        if self._group is not None:
            raise statement.body.error("a second group; put each in a file of its own")
        values = self._parse(
            statement._replace(body=statement.body.part(*group.span(group.lastindex or 0)))
        )
        self._group = (_items(values[0]) or values) if len(values) == 1 else values
        if len(self._group) == 1 and not self._group[0].name:
            self._group = [self._group[0]._replace(name=statement.name)]
        if group["call"] == "PermutationGroup":  # in Sage, [2,3,1] lists where 1, 2 and 3 go
            self._group = [
                one._replace(data=from_images(one, (1,)) or one.data) for one in self._group
            ]

    def _without_a_group(self) -> list[Value]:
        found = []
        lists = sum(bool(_items(value)) for _, value in self._definitions)
        for statement, value in self._definitions:
            if bool(statement.name) != bool(self._definitions[0][0].name):
                raise value.error("give every generator a name, or none")
            if lists == 1 and _is_in_doubt(statement, value):
                raise value.error(
                    "Sage reads this list as one generator, and GAP as one for each cycle; "
                    "write (1,2)(3,4) for the first, or Group((1,2), (3,4)) for the second"
                )
            items = _items(value)
            if role_of(statement.name) and isinstance(value.data, list) and not items:
                problem = f"{quote(statement.name)} may be a generator or a position"
                raise value.error(f"{problem}; call it start or goal, or else by a move's name")
            if not items or _is_in_doubt(statement, value):
                items = [value]
            found += items if items[1:] else [items[0]._replace(name=statement.name)]
        return found


def _items(value: Value) -> list[Value]:
    """The generators in a list of them. A list of numbers has none: it is itself a generator."""
    is_a_list = isinstance(value.data, list) and not any(
        isinstance(x.data, int) for x in value.data
    )
    return value.data if is_a_list and isinstance(value.data, list) else []


def _is_in_doubt(statement: Statement, value: Value) -> bool:
    """Whether a list may be one generator or several, as in a = [(1,2),(3,4)].

    Where a file has several such lists, each can only be one generator.
    """
    items = [item.data for item in _items(value) if isinstance(item.data, dict) and not item.name]
    if statement.is_gap or statement.name.lower() in _PLURAL or len(items) != len(_items(value)):
        return False
    points = [point for item in items for point in item]
    are_cycles = all(len(list(cycles_of(item))) == 1 for item in items)
    return len(items) > 1 and are_cycles and len(set(points)) == len(points)


def _written(value: Value) -> object:
    """The generator as the key `generators` takes it."""
    if isinstance(value.data, list) and all(isinstance(item.data, int) for item in value.data):
        return [item.data for item in value.data]
    cycles = (cycle for cycle in cycles_of(images_of(value)) if cycle[1:] or cycle[0] < 10)
    return "".join(f"({','.join(map(str, cycle))})" for cycle in cycles) or "()"


def _is_title(statement: Statement) -> bool:
    body = statement.body.text[:200]
    line = f"{statement.name}:{body}" if statement.name else body
    is_code = statement.is_gap or re.search(r"[][*^=]|\w\(|\(\s*\d+\s*[,\s)]", body)
    return not is_code and is_title(line) and (not statement.name or " " in body.strip())


def _key_for(name: str) -> str | None:
    return next((key for key, pattern in _KEYS.items() if pattern.search(name)), None)
