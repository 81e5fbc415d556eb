"""plywave's own files: one puzzle, or a [[puzzles]] table for each of many."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from plywave.common.checks import MAX_NAME
from plywave.formats.entries import Entry
from plywave.formats.line_kinds import is_title
from plywave.formats.source_text import SourceText
from plywave.puzzles.families import KINDS, family
from plywave.puzzles.model.puzzle import COMMON_KEYS
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import check_one_puzzle

_KEY_LINE = re.compile(r"""\s*(["']?\w{2,}["']?\s*=|\[[^\W\d]\w+\])""")
_KIND_LINE = re.compile(r"""\s*["']?kind["']?\s*=""", re.IGNORECASE)
_ONLY_OURS = re.compile(r'.*"""|\s*((stack|capacities|discs|people)\s*=|\[(times|generators)\])')
_HEADING = re.compile(r"\s*\[\[\s*puzzles?\s*\]\]\s*(#.*)?", re.IGNORECASE)
_OWN_TABLE = re.compile(r"^(\s*\[+\s*)puzzles?\.", re.IGNORECASE)


def resembles(text: SourceText) -> bool:
    """Whether the text has a key that only TOML has. Tiles, generators and notes have keys too."""
    lines = [line.text for line in text.filled if "=" in line.text or "[" in line.text]
    has_keys = any(map(_KEY_LINE.match, lines[:2000]))
    return any(map(_KIND_LINE.match, lines)) or (has_keys and any(map(_ONLY_OURS.match, lines)))


def read(text: SourceText) -> Iterator[Entry]:
    headings = [line.number for line in text.filled if _HEADING.fullmatch(line.text)]
    if not headings:
        yield Entry(text.origin, partial(_document, text.lines, text.origin))
        return
    for line in text.content:
        if line.number < headings[0] and "=" in line.text:
            raise text.error(line, "every key must stand under a [[puzzles]] line")
    text.check_titles_above(headings[0])
    for heading, following in pairwise([*headings, len(text.lines) + 1]):
        yield Entry(text.place(heading), partial(_table, text, heading, following - 1))


def _table(text: SourceText, heading: int, end: int) -> Document:
    """One [[puzzles]] table, parsed by itself so that a mistake in it spoils no other."""
    lines = [_OWN_TABLE.sub(r"\1", line) for line in text.lines[heading:end]]
    check_one_puzzle(lines, text.origin, heading + 1)
    return Document.from_toml(lines, text.place(heading), heading)


def _document(lines: Sequence[str], origin: str) -> Document:
    check_one_puzzle(lines, origin)
    first = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    title = lines[first].strip()
    if "=" in title or title[:1] in ("", "#", "[") or not is_title(title):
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
