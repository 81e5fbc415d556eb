"""Generators as text: zero-based lists or one-based cycles, each with a name or without."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import CYCLES
from plywave.puzzles.input.formats.entries import Entry, Line, SourceText, name_key, without_titles
from plywave.puzzles.syntax.grids import split_words

_NAMED = re.compile(r"""\s*["']?([^\W\d][\w']{0,50}?)["']?\s*(?::=|=|:)(.*)""", re.DOTALL)
_GROUP = re.compile(r"\s*Group\s*\((.*)\)\s*", re.DOTALL)
_KEYS = {
    "goal": re.compile("goal|target|solved|central|final", re.IGNORECASE),
    "start": re.compile("start|initial|state|position", re.IGNORECASE),
}
_PROMPT = re.compile(r"^\s*(gap)?>")
_SETTINGS = ("name", "metric", "scramble", "budget")


def recognises(text: SourceText) -> bool:
    lines = [_PROMPT.sub("", line) for line in text.sample if not _is_title(line)]
    bodies = [match[2] if (match := _NAMED.fullmatch(line)) else line for line in lines]
    has_names = bodies != lines
    cycles = [body for body in bodies if re.match(r"""\s*(Group\s*\(\s*)?["'\[\s]*\(\s*\d""", body)]
    # Tiles in brackets have a 0.
    if cycles and (has_names or not any(re.search(r"\b0\b", body) for body in cycles)):
        return True
    if has_names and any(re.fullmatch(r"\s*\[[\d\s,]+\][\s;]*", body) for body in bodies[:1]):
        return True
    rows = [row for body in bodies for row in _parts(body)]
    lists = [numbers for row in rows if (numbers := _permutation(row))]
    could_be_tiles = not has_names and (len(lists) < 2 or len(lists[0]) in (9, 10, 16, 17, 25, 26))
    return bool(lists) and not could_be_tiles and (has_names or len(lists) == len(rows))


def read(text: SourceText) -> Iterator[Entry]:
    title, lines = without_titles(text.content, _is_title)
    if lines:
        size = sum(len(line) for _, line in lines)
        yield text.entry(lines[0][0], partial(_values, lines, title), size)


def _is_title(line: str) -> bool:
    match = _NAMED.fullmatch(line)
    is_a_setting = match and (_key_for(match[1]) or match[1].lower() in _SETTINGS)
    return not (is_a_setting or re.search(r"[=(\[]|\d[\s,]+\d", line))


def _key_for(name: str) -> str | None:
    return next((key for key, pattern in _KEYS.items() if pattern.search(name)), None)


def _permutation(row: str) -> list[str] | None:
    numbers = split_words(row.strip(" \t\n[]"))
    is_one = len(numbers) > 1 and set(numbers) == set(map(str, range(len(numbers))))
    return numbers if is_one else None


def _parts(body: str) -> list[str]:
    """A comma between brackets separates two generators."""
    body = body.strip(" \t\n;,\"'")
    body = group[1] if (group := _GROUP.fullmatch(body)) else body
    parts = (part.strip(" \t\n[]") for part in re.split(r"(?<=[)\]])\s*,", body))
    return [part for part in parts if part]


def _statements(lines: list[Line]) -> Iterator[Line]:
    """A statement goes on while a bracket is open, or while cycles follow a name."""
    first, statement, depth = 0, "", 0
    for number, typed in lines:
        line = _PROMPT.sub("", typed)
        goes_on = line.lstrip()[:1] == "(" and _NAMED.match(statement) and ";" not in statement
        if statement and depth <= 0 and not goes_on:
            yield first, statement
            statement = ""
        first, statement = first if statement else number, f"{statement} {line}"
        depth += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
    yield first, statement


def _values(lines: list[Line], title: str) -> dict[str, Any]:
    values: dict[str, Any] = {"kind": "permutation", **name_key(title)}
    generators: dict[str, Any] = {}
    groups = 0
    for number, whole in _statements(lines):
        for statement in filter(str.strip, re.split(r";(?=\s*[^\W\d])", whole)):
            match = _NAMED.fullmatch(statement)
            name, body = match.groups() if match else ("", statement)
            if key := _key_for(name):
                if "(" in body or key in values:
                    raise PuzzleError(
                        f"line {number} must give the one {key}, as a list: [2, 1, 3]"
                    )
                values[key] = body.strip(" \t[];").replace("'", " ")
                continue
            if name.lower() in _SETTINGS:
                values[name.lower()] = body.strip(' \t;"')
                continue
            parts = _parts(body)
            groups += bool(group := _GROUP.fullmatch(body.strip(" ;")))
            if groups > 1:
                raise PuzzleError(
                    f"line {number} has a second group; put each in a file of its own"
                )
            if group and re.search(r"[^\W\d]", group[1]):
                generators = _chosen(generators, split_words(group[1].strip(" []")), number)
                continue
            for part in parts:
                label = name if name and len(parts) == 1 else f"g{len(generators) + 1}"
                if label in generators:
                    raise PuzzleError(f"line {number} gives {quote(label)} again")
                if "(" in part and not CYCLES.fullmatch(part):
                    raise PuzzleError(f"line {number} must be disjoint cycles, not {quote(part)}")
                generators[label] = part if CYCLES.fullmatch(part) else split_words(part)
    return values | {"generators": generators}


def _chosen(generators: dict[str, Any], names: list[str], number: int) -> dict[str, Any]:
    """The generators that GAP's Group(a, b) names."""
    if absent := [name for name in names if name not in generators]:
        raise PuzzleError(
            f"the group in line {number} names {quote(absent[0])}, which is not given"
        )
    return {name: generators[name] for name in names}
