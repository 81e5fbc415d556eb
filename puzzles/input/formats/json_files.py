"""JSON: plywave's own keys, Huarong Dao layouts or KPuzzle; one, a list, or one to a line."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from plywave.common.checks import number_in
from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats import huarong, kpuzzle
from plywave.puzzles.input.formats.entries import Entry, SourceText

# The start of the JSON: at the top, or under a title.
_OPENING = re.compile(r"""(?:[^{\[]*\n)?[ \t]*(?=\{\s*["'\w]|\[\s*\{)""")
_LIST_IN_AN_OBJECT = re.compile(r'\{\s*"puzzles"\s*:\s*\[')
_GAP = re.compile(r"[\s,]*")


def recognises(text: SourceText) -> bool:
    return bool(_OPENING.match(head := "\n".join(text.lines[:50])[:5000])) and ":" in head


def read(text: SourceText) -> Iterator[Entry]:
    """Values are decoded one by one, since only that tells their lines."""
    source = "\n".join(text.lines)
    at = opening.end() if (opening := _OPENING.match(source)) else _skip(source, 0)
    opened = _LIST_IN_AN_OBJECT.match(source, at) or re.compile(r"\[").match(source, at)
    line, counted = 1, 0
    at = opened.end() if opened else at
    while (at := _skip(source, at)) < len(source) and not (opened and source[at] == "]"):
        line, counted = line + source.count("\n", counted, at), at
        try:
            value, end = _DECODER.raw_decode(source, at)
        except (ValueError, RecursionError) as error:
            yield Entry(text.place(line), partial(_refuse, error, text, line))
            # Go on with the next line that begins as this one does.
            start = source[source.rfind("\n", 0, at) + 1 : at + 1]
            if (at := source.find(f"\n{start}", at)) < 0 or start.strip() != "{":
                return
            continue
        yield text.entry(line, partial(_values, value), end - at)
        at = end
    if opened and source[at:].strip() not in ("]", "];") and "".join(source[at:].split()) != "]}":
        line += source.count("\n", counted, at)
        raise PuzzleError.at(text.place(line), "the list must end here, with one ]")


def _skip(source: str, at: int) -> int:
    return match.end() if (match := _GAP.match(source, at)) else at


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{quote(key)} is given twice")
        found[key] = value
    return found


_DECODER = json.JSONDecoder(
    parse_float=number_in, parse_constant=str, object_pairs_hook=_no_repeats
)


def _refuse(error: Exception, text: SourceText, line: int) -> Any:
    if isinstance(error, json.JSONDecodeError):
        line, cause = error.lineno, f"{error.msg.lower()}, at column {error.colno}"
    else:
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)[:100]
    raise PuzzleError.at(text.place(line), f"this is not valid JSON: {cause}")


def _values(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise PuzzleError(f'a puzzle must be an object like {{"kind": ...}}, not {quote(value)}')
    keys = {key.lower() for key in value}
    given = {key: item for key, item in value.items() if item is not None}
    if "kind" in keys:
        return given
    if "blocks" in map(str.lower, given):
        return huarong.values(given)
    if "orbits" in given:
        return kpuzzle.values(given)
    return _cayleypy(given) if "generators" in given else given


def _cayleypy(given: dict[str, Any]) -> dict[str, Any]:
    names, generators = given.pop("generator_names", None), given["generators"]
    if isinstance(names, list) and isinstance(generators, list):
        given["generators"] = dict(zip(map(str, names), generators, strict=False))
        if not len(names) == len(generators) == len(given["generators"]):
            raise PuzzleError("generator_names must give each generator a name of its own")
    renamed = {"central_state": "goal", "start_state": "start", "state": "start"}
    return {"kind": "permutation"} | {renamed.get(key, key): item for key, item in given.items()}
