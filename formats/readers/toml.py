"""plywave's own files: one puzzle, or a [[puzzles]] table for each of many."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from plywave.common.checks import MAX_NAME
from plywave.formats.entries import Entry, Likeness, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import KINDS, family
from plywave.puzzles.model.puzzle import COMMON_KEYS
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import check_one_puzzle

_KEY_LINE = re.compile(r"""\s*(["']?\w{2,}["']?\s*=|\[[^\W\d]\w+\])""")
_KIND_LINE = re.compile(r"""\s*["']?kind["']?\s*=""", re.IGNORECASE)
_ONLY_OURS = re.compile(r'.*"""|\s*((stack|capacities|discs|people)\s*=|\[(times|generators)\])')
_HEADING = re.compile(r"\s*\[\[\s*puzzles?\s*\]\]\s*(#.*)?", re.IGNORECASE)
_OWN_TABLE = re.compile(r"^(\s*\[+\s*)puzzles?\.", re.IGNORECASE)


def likeness(text: SourceText) -> Likeness:
    if any(map(_KIND_LINE.match, text.lines)):
        return Likeness.CERTAIN
    if not any(map(_KEY_LINE.match, islice(text.lines, 2000))):
        return Likeness.NONE
    # With no kind it cannot be read. Tiles, generators and a level's notes have keys too.
    return Likeness.CERTAIN if any(map(_ONLY_OURS.match, text.lines)) else Likeness.FAINT


def read(text: SourceText) -> Iterator[Entry]:
    headings = [number for number, line in text.numbered if _HEADING.fullmatch(line)]
    end = len(text.lines) + 1
    if not headings:
        yield Entry(text.origin, partial(_document, text.lines, text.origin), range(1, end))
        return
    if (stray := text.content[0][0]) < headings[0] and "=" in text.content[0][1]:
        raise PuzzleError.at(text.place(stray), "every key must stand under a [[puzzles]] line")
    for heading, following in pairwise([*headings, end]):
        table = partial(_table, text, heading, following - 1)
        yield Entry(text.place(heading), table, range(heading, following))


def _table(text: SourceText, heading: int, end: int) -> Document:
    """One [[puzzles]] table, parsed by itself so that a mistake in it spoils no other."""
    lines = [_OWN_TABLE.sub(r"\1", line) for line in text.lines[heading:end]]
    check_one_puzzle(lines, text.origin, heading + 1)
    return Document.from_toml(lines, text.place(heading), heading)


def _document(lines: Sequence[str], origin: str) -> Document:
    check_one_puzzle(lines, origin)
    first = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    title = lines[first].strip()
    if "=" in title or title[:1] in ("", "#", "["):
        return Document.from_toml(lines, origin)
    document = Document.from_toml([*lines[:first], "", *lines[first + 1 :]], origin)
    if _is_a_key(title, str(document.values.get("kind", "")).strip().lower()):
        return Document.from_toml(lines, origin)
    document.values.setdefault("name", title[:MAX_NAME])
    return document


def _is_a_key(line: str, kind: str) -> bool:
    """Whether a line is a key that lacks its =, as "budget 60" is and "Red Donkey" is not."""
    if re.fullmatch(r"[A-Z]\w*( [A-Z]\w*|( \w+){2,})", line):
        return False
    keys = family(kind).keys if kind in KINDS else ()
    return re.split(r"\W", line.lower())[0] in (*COMMON_KEYS, *keys)
