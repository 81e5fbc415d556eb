"""Account for every line. One that no entry used must be prose, a comment or a rule."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from plywave.common.wording import quote
from plywave.formats.entries import Entry, Line, SourceText, is_data

_KEYS_LISTED = 5
_RULE = re.compile(r"[^\w.@$]*|[\s_]*")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\x00-\x7f]")


def with_unused_lines_noted(text: SourceText, entries: list[Entry]) -> list[Entry]:
    """Each line of data that was not used is named in a note of the entry that follows it."""
    if not (unused := unused_lines(text.content, entries)):
        return entries
    ends = [max(entry.lines, default=0) for entry in entries]
    before: dict[int, list[Line]] = defaultdict(list)
    for line in unused:
        before[min(bisect_left(ends, line[0]), len(entries) - 1)].append(line)
    return [
        entry.noted(ignored(before[at])) if at in before else entry
        for at, entry in enumerate(entries)
    ]


def unused_lines(lines: list[Line], entries: list[Entry]) -> list[Line]:
    used = set(chain.from_iterable(entry.lines for entry in entries))
    return [(n, line) for n, line in lines if n not in used and not _is_prose_or_a_rule(line[:200])]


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


def _is_prose_or_a_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) or (_WORD.search(line) and not is_data(line)))
