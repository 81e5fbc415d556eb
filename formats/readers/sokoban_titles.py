"""Which of the notes around a Sokoban level is its title."""

import re
from itertools import groupby, pairwise

from plywave.formats.source_text import Line

_TITLE = re.compile(r"[\s;]*title\s*:(.*)", re.IGNORECASE)
_NUMBERED = re.compile(r"\W*((level|puzzle|stage|maze|no|nr)\W*)?\d+\b", re.IGNORECASE)
_FIELD = re.compile(r"\s*[A-Za-z][\w -]{0,30}?\s*:")
_NO_TITLE = re.compile(
    r"\W*(author|collection|comment|date|e-?mail|homepage|licen[cs]e|set|source|url)[\w ]*:"
    r"|.*(copyright|\(c\)|\xa9|https?://)|\s*::|\W*$",
    re.IGNORECASE,
)
_MOVES = re.compile(r"(?=.*[lurd])[lurd\d\s()*\[\]{}]+", re.IGNORECASE)
_SAVED = re.compile(r"\W*(best\b|solution|saved? ?game|snapshot)", re.IGNORECASE)


def titles(notes: list[list[Line]]) -> list[Line | None]:
    """The title of each level, from the notes before the first, between each two and after."""
    if len(notes) < 2:
        return []
    notes = list(map(_without_saved_games, [*notes[:-1], [*notes[-1], Line(0, "")]]))
    fields, headings = _fields(notes), _headings(notes)
    has_own_fields = any(fields[1:]) or _title_in(_head(notes[0])) or _title_in(notes[1])
    if len(fields) > 1 and all(headings) and not has_own_fields:
        return headings  # a Title: at the top is the collection's
    return [field or heading for field, heading in zip(fields, headings, strict=True)]


def _fields(notes: list[list[Line]]) -> list[Line | None]:
    """Each level's Title: line, if it has one.

    Such a line names the level whose foot it touches, or else stands on the same side of its level
    as the last level's does.
    """
    touching = [_title_in(_foot(after)) for after in notes[1:]]
    follow = bool(_title_in(notes[-1])) or (any(touching) and not _title_in(_head(notes[0])))
    return [_title_in(after if follow else before[::-1]) for before, after in pairwise(notes)]


def _headings(notes: list[list[Line]]) -> list[Line | None]:
    """The plain line above each level; or below each, if the file has them so."""
    above = [_heading(notes[0])] + [_heading(gap[len(_foot(gap)) :]) for gap in notes[1:-1]]
    below = [next(filter(_is_plain, gap), None) for gap in notes[1:]]
    first, last = above[0], below[-1]
    touches_first = bool(first and first in _head(notes[0]))
    if last and last in _foot(notes[-1]) and first:
        # A line on each side of the levels: one of them is the file's header or its last word.
        numbers_follow = _is_numbered(last) and not _is_numbered(first)
        if numbers_follow or (len(above) > 1 and not any(above[1:])):
            return below
    elif last and not first and (last in _foot(notes[-1]) or _is_numbered(last)):
        return below if not any(above[1:]) or above[1:] == below[:-1] else above
    if len(above) > 1 and first and not (any(above[1:]) or touches_first or _is_numbered(first)):
        above[0] = None  # the file's header
    return above


def _heading(notes: list[Line]) -> Line | None:
    """The heading among some notes.

    In the last paragraph that has plain lines, it is the last numbered one, or else the first.
    """
    paragraphs = (list(filter(_is_plain, lines)) for _, lines in groupby(notes, _is_filled))
    last = [[], *filter(None, paragraphs)][-1]
    return next((line for line in last[::-1] if _is_numbered(line)), last[0] if last else None)


def _without_saved_games(notes: list[Line]) -> list[Line]:
    """The notes, with each saved game and its own title made a comment."""
    kept, is_saved = [], False
    for number, line, _ in notes:
        is_a_word = re.fullmatch(r"[A-Z]?[a-z]{,4}|\d+\w", line.strip()) and not is_saved
        has_moves = _MOVES.fullmatch(line[:2000]) and not is_a_word
        is_saved = bool(has_moves or _SAVED.match(line) or (is_saved and not line.strip()))
        kept.append(Line(number, "::saved" if is_saved and line.strip() else line))
    return kept


def _foot(notes: list[Line]) -> list[Line]:
    """The lines that touch the level above them, and not the one below."""
    end = next((at for at, line in enumerate(notes) if not _is_filled(line)), 0)
    return notes[:end]


def _head(notes: list[Line]) -> list[Line]:
    """The lines that touch the level below them."""
    return _foot([*notes[::-1], Line(0, "")])


def _title_in(notes: list[Line]) -> Line | None:
    return next((Line(n, found[1]) for n, line, _ in notes if (found := _TITLE.match(line))), None)


def _is_filled(line: Line) -> bool:
    return bool(line.text.strip(" \t;"))


def _is_numbered(line: Line) -> bool:
    return bool(_NUMBERED.match(line.text[:200]))


def _is_plain(line: Line) -> bool:
    text = line.text[:200]
    is_a_field = _TITLE.match(text) or (_FIELD.match(text) and not _is_numbered(line))
    return not (is_a_field or _NO_TITLE.match(text))
