"""Account for every line. One that no entry used must be prose, a comment or a rule."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from plywave.common.wording import quote
from plywave.puzzles.input.formats.entries import Entry, Line, SourceText

_KEYS_LISTED = 5
_RULE = re.compile(r"[^\w.@$]*|[\s_]*")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\x00-\x7f]")
# An assignment, three numbers in a row, or the doubled marks of a board.
_DATA = re.compile(r"\w\s*:?=[^=]|\d[\s,;|]+\d+[\s,;|]+\d|^\s*\S*(\w\.\.+\w|([A-Z])\2\S*([A-Z])\3)")


def with_unused_lines_noted(text: SourceText, entries: list[Entry]) -> list[Entry]:
    """Each line of data that was not used is named in a note of the entry that follows it."""
    used = set(chain.from_iterable(entry.lines for entry in entries))
    unused = [(n, line) for n, line in text.content if n not in used and _is_data(line[:200])]
    if not unused:
        return entries
    ends = [max(entry.lines, default=0) for entry in entries]
    before: dict[int, list[Line]] = defaultdict(list)
    for line in unused:
        before[min(bisect_left(ends, line[0]), len(entries) - 1)].append(line)
    return [
        entry.noted(ignored(before[at])) if at in before else entry
        for at, entry in enumerate(entries)
    ]


def ignored(lines: list[Line]) -> str:
    """A note that these lines, or parts of lines, were not used."""
    if not lines:
        return ""
    (number, line), more = lines[0], len(lines) - 1
    others = f", and {more:,} more after it" if more else ""
    return f"Ignored: {quote(line.strip())} in line {number}{others}."


def ignored_keys(keys: Iterable[str]) -> str:
    listed = sorted(keys)
    more = ", ..." if len(listed) > _KEYS_LISTED else ""
    return f"Ignored: {', '.join(map(quote, listed[:_KEYS_LISTED]))}{more}." if listed else ""


def _is_data(line: str) -> bool:
    return not _RULE.fullmatch(line) and bool(_DATA.search(line) or not _WORD.search(line))
