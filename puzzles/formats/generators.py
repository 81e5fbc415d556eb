"""Generators as text: zero-based lists or one-based cycles, each with a name or without."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from plywave.puzzles.errors import PuzzleError, quote
from plywave.puzzles.families.permutation_parts import CYCLES
from plywave.puzzles.formats.entries import Entry, Line, Text, named, without_titles
from plywave.puzzles.grids import words

_NAMED = re.compile(r"""\s*["']?([^\W\d][\w']{0,50}?)["']?\s*(?::=|=|:)(.*)""", re.DOTALL)
_GROUP = re.compile(r"\s*Group\s*\((.*)\)\s*", re.DOTALL)
_KEYS = {"start": "start", "state": "start", "goal": "goal", "central_state": "goal"}
_SETTINGS = ("name", "metric", "scramble", "budget")


def recognises(text: Text) -> bool:
    lines = [line for line in text.sample if not _is_title(line)]
    bodies = [match[2] if (match := _NAMED.fullmatch(line)) else line for line in lines]
    has_names = bodies != lines
    cycles = [body for body in bodies if re.match(r"""\s*(Group\s*\(\s*)?["'\[\s]*\(\s*\d""", body)]
    # Tiles in brackets have a 0.
    if cycles and not any(re.search(r"\b0\b", body) for body in cycles):
        return True
    rows = [row for body in bodies for row in _parts(body)]
    lists = [numbers for row in rows if (numbers := _permutation(row))]
    could_be_tiles = not has_names and (len(lists) < 2 or len(lists[0]) in (9, 10, 16, 17, 25, 26))
    return bool(lists) and not could_be_tiles and (has_names or len(lists) == len(rows))


def read(text: Text) -> Iterator[Entry]:
    title, lines = without_titles(text.content, _is_title)
    if lines:
        size = sum(len(line) for _, line in lines)
        yield text.entry(lines[0][0], partial(_values, lines, title), size)


def _is_title(line: str) -> bool:
    return not re.search(r"[=(\[]|\d[\s,]+\d", line) and not (
        (match := _NAMED.fullmatch(line)) and match[1].lower() in (*_KEYS, *_SETTINGS)
    )


def _permutation(row: str) -> list[str] | None:
    numbers = words(row.strip(" \t\n[]"))
    is_one = len(numbers) > 1 and set(numbers) == set(map(str, range(len(numbers))))
    return numbers if is_one else None


def _parts(body: str) -> list[str]:
    """A comma between brackets parts two generators."""
    body = body.strip(" \t\n;,\"'")
    body = group[1] if (group := _GROUP.fullmatch(body)) else body
    parts = (part.strip(" \t\n[]") for part in re.split(r"(?<=[)\]])\s*,", body))
    return [part for part in parts if part]


def _statements(lines: list[Line]) -> Iterator[Line]:
    """A statement goes on while a bracket is open, or while cycles follow a name."""
    first, statement, depth = 0, "", 0
    for number, line in lines:
        goes_on = line.lstrip()[0] == "(" and _NAMED.match(statement) and ";" not in statement
        if statement and depth <= 0 and not goes_on:
            yield first, statement
            statement = ""
        first, statement = first if statement else number, f"{statement} {line}"
        depth += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
    yield first, statement


def _values(lines: list[Line], title: str) -> dict[str, Any]:
    values: dict[str, Any] = {"kind": "permutation", **named(title)}
    generators: dict[str, Any] = {}
    for number, whole in _statements(lines):
        for statement in filter(str.strip, re.split(r";(?=\s*[^\W\d])", whole)):
            name, body = (
                match.groups() if (match := _NAMED.fullmatch(statement)) else ("", statement)
            )
            if name.lower() in _KEYS:
                values[_KEYS[name.lower()]] = body.strip(" \t[];").replace("'", " ")
                continue
            if name.lower() in _SETTINGS:
                values[name.lower()] = body.strip(' \t;"')
                continue
            parts = _parts(body)
            if (group := _GROUP.fullmatch(body.strip(" ;"))) and re.search(r"[^\W\d]", group[1]):
                generators = _chosen(generators, words(group[1].strip(" []")), number)
                continue
            for part in parts:
                label = name if name and len(parts) == 1 else f"g{len(generators) + 1}"
                if label in generators:
                    raise PuzzleError(f"line {number} gives {quote(label)} again")
                generators[label] = part if CYCLES.fullmatch(part) else words(part)
    return values | {"generators": generators}


def _chosen(generators: dict[str, Any], names: list[str], number: int) -> dict[str, Any]:
    """Those that GAP's Group(a, b) names."""
    for name in (name for name in names if name not in generators):
        raise PuzzleError(f"the group in line {number} names {quote(name)}, which is not given")
    return {name: generators[name] for name in names}
