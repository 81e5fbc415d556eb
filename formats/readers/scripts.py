"""The statements of a GAP, Sage or SymPy script, and the permutations that they write.

statement = [name (":=" | "=" | ":")] values
values    = product ([","] product)*
product   = power ("*" power)*
power     = atom ("^" (number | atom))*
atom      = number | name | cycles | "[" values "]" | "(" values ")" | call
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.formats.source_text import Line, SourceText, bracketed, joined
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import MAX_PLACES
from plywave.puzzles.syntax.rows import Row

Images = dict[int, int]  # where each point goes, counted from 1

_NAME = re.compile(r"""\s*+["']?([^\W\d][\w']{0,50}?)["']?\s*+(?::=|=(?!=)|:)""")
_PROMPT = re.compile(r"\s*+((gap)?>+|sage:|\.{3,4}:?)")
_ASKS = re.compile(r"\s*(gap>|sage:|>>>)")
_TOKEN = re.compile(r"""-?\d+|[^\W\d]\w*(?:'(?!\s*[,\])]))?|\*\*|[^\s"']""")
_MOST_DEPTH = 20


class Statement(NamedTuple):
    name: str  # what it assigns to, if anything
    body: Row
    is_gap: bool  # it assigns with :=


class Value(NamedTuple):
    data: "int | Images | list[Value]"
    row: Row
    at: int  # its index in the row
    name: str = ""

    def error(self, problem: str) -> PuzzleError:
        return self.row.error(problem, self.at)


def statements(text: SourceText, lines: list[Line]) -> Iterator[Statement]:
    """The statements of a script, less what a session printed in answer to a prompt."""
    bare = (Line(line.number, _without_prompt(line.text)) for line in lines)
    awaits_answer = False
    for line in _continued(bracketed(line for line in bare if line.text.strip())):
        row, asks = text.row(line), _ASKS.match(text.lines[line.number - 1])
        if asks or not awaits_answer or "=" in row.text:
            for part in re.finditer(r"[^;\s][^;]*", row.text):
                name = _NAME.match(part[0])
                body = row.part(part.start() + (name.end() if name else 0), part.end())
                yield Statement(name[1] if name else "", body, bool(name and ":=" in name[0]))
        if asks:
            awaits_answer = not row.text.rstrip().endswith(";;")


def _without_prompt(line: str) -> str:
    end = prompt.end() if (prompt := _PROMPT.match(line)) else 0
    return " " * end + line[end:]


def _continued(lines: Iterator[Line]) -> Iterator[Line]:
    some: list[Line] = []
    for line in lines:
        if some and not _goes_on(some[0].text[:200], some[-1].text.rstrip(), line.text):
            yield joined(some)
            some = []
        some.append(line)
    if some:
        yield joined(some)


def _goes_on(first: str, last: str, line: str) -> bool:
    """Whether a line continues an assignment.

    It does after = or *, and with cycles that are indented or await GAP's semicolon.
    """
    has_cycles = line.lstrip()[0] in "(*" and (line[0].isspace() or ":=" in first)
    return bool(_NAME.match(first)) and ";" not in last and (has_cycles or last[-1] in "=*")


class Parser:
    def __init__(self, row: Row, known: Mapping[str, Value]) -> None:
        self.used: set[str] = set()
        self._row, self._known = row, known
        self._tokens = [(token[0], token.start()) for token in _TOKEN.finditer(row.text)]
        self._tokens = [("", len(row.text.rstrip())), *reversed(self._tokens)]  # a stack
        self._depth = 0

    def values(self, end: str = "") -> list[Value]:
        """The values up to the token `end`, or to the end of the row."""
        self._depth += 1
        if self._depth > _MOST_DEPTH:
            raise self._error("these brackets are nested too deeply")
        found = []
        while not self._take(end):
            found.append(self._product())
            is_a_number = isinstance(found[-1].data, int) and self._next[-1:].isdecimal()
            if not (self._take(",") or self._next == end or is_a_number):
                raise self._error(f"expected a comma or {quote(end) if end else 'the end'}")
        self._depth -= 1
        return found

    @property
    def _next(self) -> str:
        return self._tokens[-1][0]

    def _take(self, *tokens: str) -> bool:
        if (is_next := self._next in tokens) and self._next:
            self._tokens.pop()
        return is_next

    def _error(self, problem: str) -> PuzzleError:
        token, at = self._tokens[-1]
        return self._row.error(f"{problem}, at {quote(token) if token else 'the end'}", at)

    def _product(self) -> Value:
        value = self._power()
        while self._take("*"):
            value = value._replace(data=times(images_of(value), images_of(self._power())), name="")
        return value

    def _power(self) -> Value:
        value = self._atom()
        while self._take("^", "**"):
            base, by = images_of(value), self._atom()
            if isinstance(by.data, int):
                images = _power(base, by.data)
            else:  # a conjugate
                images = times(times(_power(images_of(by), -1), base), images_of(by))
            value = value._replace(data=images, name="")
        return value

    def _atom(self) -> Value:
        token, at = self._tokens[-1]
        here = Value(0, self._row, at)
        if re.fullmatch(r"-?\d{1,9}", token):
            return here._replace(data=int(self._tokens.pop()[0]))
        if self._take("["):
            return here._replace(data=self.values("]"))
        if self._take("("):
            return self._in_parentheses(here)
        if self._take("Permutation", "PermutationGroupElement", "PermList"):
            if not self._take("("):
                raise self._error("expected '('")
            return here._replace(data=self._element(here, self.values(")")))
        if token not in self._known:
            raise self._error(
                "expected a name that is given above, or cycles like (1,2,3)"
                if token.isidentifier()
                else "expected cycles like (1,2,3), or a list like [1, 2, 0]"
            )
        self.used.add(self._tokens.pop()[0])
        return self._known[token]._replace(name=token)

    def _in_parentheses(self, here: Value) -> Value:
        items = self.values(")")
        if not all(isinstance(item.data, int) for item in items):
            return items[0] if len(items) == 1 else here._replace(data=items)
        if len(items) == 1 and isinstance(number := items[0].data, int) and number < 0:
            return items[0]  # a power, as in r^(-1)
        cycles = [items, *self._more_cycles()]
        for cycle in cycles:
            if len(cycle) == 1 and isinstance(point := cycle[0].data, int) and point > 9:
                raise cycle[0].error("this is a cycle of one place; part its places with commas")
        return here._replace(data=_from_cycles(cycles, first=1))

    def _more_cycles(self) -> Iterator[list[Value]]:
        while self._take("("):
            yield self.values(")")

    def _element(self, here: Value, items: list[Value]) -> Images:
        """The permutation that a call's arguments give.

        SymPy counts from 0, Sage and GAP from 1.
        """
        if all(isinstance(item.data, int) for item in items):
            return _from_cycles([items, *self._more_cycles()], first=0)
        if len(items) != 1:
            raise here.error("a permutation takes its cycles, or one list")
        if not isinstance(listed := items[0].data, list):
            return images_of(items[0])
        cycles = [item.data for item in listed if isinstance(item.data, list)]
        if listed and len(cycles) == len(listed):
            return _from_cycles(cycles, first=0)
        return from_images(items[0]) or images_of(items[0])


def from_images(value: Value, firsts: tuple[int, ...] = (0, 1)) -> Images | None:
    """The permutation that a list of where each point goes gives, or None if it is no such list."""
    items = value.data if isinstance(value.data, list) else []
    numbers = [item.data for item in items if isinstance(item.data, int)]
    for first in firsts:
        if (
            items
            and sorted(numbers) == list(range(first, first + len(items)))
            and len(items) <= MAX_PLACES
        ):
            return {point: image + 1 - first for point, image in enumerate(numbers, 1)}
    return None


def images_of(value: Value) -> Images:
    """A value as a permutation. As in Sage, a list of disjoint ones is their product."""
    if isinstance(value.data, dict):
        return value.data
    images: Images = {}
    for item in value.data if isinstance(value.data, list) else [value]:
        if not isinstance(item.data, dict) or images.keys() & item.data.keys():
            raise item.error("expected disjoint cycles here, as in (1,2)(3,4)")
        images |= item.data
    return images


def times(first: Images, then: Images) -> Images:
    return {point: then.get(image := first.get(point, point), image) for point in first | then}


def cycles_of(images: Images) -> Iterator[list[int]]:
    left = dict(images)
    for point in images:
        cycle = []
        while point in left:
            cycle.append(point)
            point = left.pop(point)
        if cycle:
            yield cycle


def _power(images: Images, by: int) -> Images:
    return {p: c[(at + by) % len(c)] for c in cycles_of(images) for at, p in enumerate(c)}


def _from_cycles(cycles: list[list[Value]], first: int) -> Images:
    images: Images = {}
    for cycle in cycles:
        points: list[int] = []
        for item in cycle:
            if not (isinstance(item.data, int) and first <= item.data < first + MAX_PLACES):
                raise item.error(
                    f"a place must be at least {first}, and at most {first + MAX_PLACES - 1}"
                )
            point = item.data + 1 - first
            if point in points or images.get(point, point) != point:
                raise item.error(
                    "this names a place twice; write disjoint cycles, or a product a*b"
                )
            points.append(point)
        images |= zip(points, points[1:] + points[:1], strict=True)
    return images
