"""JSON: plywave's own keys, Huarong Dao layouts or KPuzzle; one, a list, or one to a line."""

import json
import re
from collections.abc import Iterator
from functools import partial
from math import isqrt
from typing import Any

from plywave.common.checks import number_in
from plywave.common.phrases import Phrase, action, phrase_of
from plywave.common.wording import quote
from plywave.formats.entries import Entry, Keys
from plywave.formats.line_kinds import RULED, Kind, kind_of, refuse_other_keys, role_of
from plywave.formats.readers import huarong, kpuzzle
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import in_rows, split_words

# The start of the JSON: at the top, or under a title.
_OPENING = re.compile(r"""(?:[^{\[]*\n)?[ \t]*(?=\{\s*["'\w]|\[\s*\{)""")
_LIST_IN_AN_OBJECT = re.compile(r'\{\s*"puzzles"\s*:\s*\[')
_KEY = re.compile(r"""[\[{\s]*("[^\W\d]|(["'][^"'\n]*["']|[^\W\d]\w*)\s*:)""")
_SIZE_KEYS = ("size", "width", "height", "rows", "cols", "columns")
_GAP = re.compile(r"[\s,]*")


def resembles(text: SourceText) -> bool:
    """Whether the text opens an object with a key. A Sokoban saved game has braces, but no key."""
    head = "\n".join(line.text[:5000] for line in text.filled[:50])[:5000]
    if not ((opening := _OPENING.match(head)) and _KEY.match(head, opening.end())):
        return False
    above = [line for line in opening[0].splitlines() if not RULED.fullmatch(line)]
    return sum(kind_of(line) == Kind.ROW for line in above) < 3  # or else it stands under a grid


def read(text: SourceText) -> Iterator[Entry]:
    """An entry for each JSON value.

    They are decoded one by one, since only that tells their lines.
    """
    source = "\n".join(text.lines)
    at = opening.end() if (opening := _OPENING.match(source)) else _skip(source, 0)
    text.check_titles_above(1 + source.count("\n", 0, at))
    opened = _LIST_IN_AN_OBJECT.match(source, at) or re.compile(r"\[").match(source, at)
    line, counted, has_mistakes = 1, 0, False
    at = opened.end() if opened else at
    while (at := _skip(source, at)) < len(source) and not (opened and source[at] == "]"):
        line, counted = line + source.count("\n", counted, at), at
        try:
            # An error costs the length of its text, so after one, each value gets only its own.
            if has_mistakes:
                value, size = _DECODER.raw_decode(source[at : _next_value(source, at)])
            else:
                value, end = _DECODER.raw_decode(source, at)
                size = end - at
        except (ValueError, RecursionError):
            end, has_mistakes = _next_value(source, at), True
            indent = at - source.rfind("\n", 0, at) - 1
            yield Entry(
                text.place(line), partial(_refuse, text, line, " " * indent + source[at:end])
            )
            if (at := end) == len(source):
                return
            continue
        lines = range(line, line + source.count("\n", at, at + size) + 1)
        yield Entry.of_keys(text.place(line), size, partial(_document, text, lines, value))
        at += size
    if opened and source[at:].strip() not in ("]", "];") and "".join(source[at:].split()) != "]}":
        line += source.count("\n", counted, at)
        raise PuzzleError.at(text.place(line), "the list must end here, with one ]")


def _next_value(source: str, at: int) -> int:
    """Where the next line begins that opens an object, and is indented no more than this value."""
    indent = min(at - source.rfind("\n", max(at - 100, 0), at) - 1, 100)
    found = re.compile(rf"\n[ \t]{{0,{indent}}}\{{").search(source, at)
    return found.start() if found else len(source)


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


def _refuse(text: SourceText, line: int, written: str) -> Any:
    """Raise the error of a spoilt value, decoded by itself so that the error lies within it."""
    place, cause = text.place(line), "it does not end where the next begins"
    try:
        _DECODER.decode(written.rstrip())
    except json.JSONDecodeError as error:
        place = Place.of(text.origin, line + error.lineno - 1, error.colno)
        is_cut_short = error.pos >= len(written.rstrip())
        cause = (
            "a closing brace is missing" if is_cut_short else error.msg.lower().removesuffix(" at")
        )
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)[:100]
    raise PuzzleError.at(place, f"this is not valid JSON: {cause}")


def _document(text: SourceText, lines: range, value: object) -> Document:
    place, skipped = text.place(lines[0]), lines[0] - 1
    try:
        keys = _keys(value)
    except PuzzleError as error:
        raise PuzzleError.at(place, phrase_of(error)) from None
    return Document(keys, place, text.lines[skipped : lines[-1]] if len(lines) > 1 else (), skipped)


def _keys(value: object) -> Keys:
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
    if found := _cayleypy(given) if "generators" in given else _tiles(given):
        return found
    raise PuzzleError(
        Phrase(
            'this object has no "kind", and is in no other form that can be read; write '
            '{"kind": ...} with the keys of that kind (',
            action("see_examples", "'plywave puzzles' lists examples"),
            ")",
        )
    )


def _tiles(given: dict[str, Any]) -> Keys | None:
    """The keys of a tile puzzle, if the object has a start and perhaps a goal.

    Each of those is a list of different numbers, or a list of such rows.
    """
    roles = [(role, key) for key in given if (role := role_of(key))]
    named = dict(roles)
    if "start" not in named or len(named) < len(roles):
        return None
    boards = {role: _tile_rows(given[key]) for role, key in roles}
    tiles = [str(tile) for row in boards["start"] or () for tile in row]
    if len(tiles) < 4 or 4 * len(set(tiles)) < 3 * len(tiles):
        return None
    keys = {"kind": "tiles", "board": boards["start"]}
    if "goal" in named:
        keys["goal"] = boards["goal"] or given[named["goal"]]
    refuse_other_keys(given, [*named.values(), "budget", "n", *_SIZE_KEYS])
    height = len(boards["start"] or ())
    width = len(tiles) // height
    for key in given.keys() & _SIZE_KEYS:
        if given[key] not in (height, width, len(tiles), len(tiles) - 1, [height, width]):
            raise PuzzleError(
                f"{key} is {quote(given[key])}, but the board has {height} rows of {width}"
            )
    return keys | {key: given[key] for key in ("name", "budget") if key in given}


def _tile_rows(board: object) -> list[Any] | None:
    if isinstance(board, str) and len(words := split_words(board)) > 0:
        board = words if len(words) > 1 else list(words[0])
    if not isinstance(board, list):
        return None
    if all(isinstance(row, list) for row in board):
        return board
    side = isqrt(len(board))
    return in_rows(board, side) if side * side == len(board) else None


def _cayleypy(given: dict[str, Any]) -> dict[str, Any]:
    names, generators = given.pop("generator_names", None), given["generators"]
    if isinstance(names, list) and isinstance(generators, list):
        given["generators"] = dict(zip(map(str, names), generators, strict=False))
        if not len(names) == len(generators) == len(given["generators"]):
            raise PuzzleError("generator_names must give each generator a name of its own")
    renamed = {"central_state": "goal", "start_state": "start", "state": "start"}
    return {"kind": "permutation"} | {renamed.get(key, key): item for key, item in given.items()}
