"""What may stand beside a puzzle without being part of it: titles, remarks and rules.

Whatever else a reader has no use for is refused.
"""

import re
from collections.abc import Collection, Iterable

from plywave.common.checks import MAX_NAME
from plywave.common.wording import unknown
from plywave.puzzles.errors import PuzzleError

WORD = re.compile(r"([^\W\d_])(?!\1)[^\W\d_]|^\s*[^\W\x00-\x7f]+\s*$")  # no block's doubled letter
RULE = re.compile(r"[][(){}\s,;:|+=~\u2500-\u257f-]*|\s*([_*])(\s*\1){2,}\s*")

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBERS = re.compile(r"\b\d{1,3}[\s,;|]+\d{1,3}[\s,;|]+\d{1,3}\b")
_ROW_OF_BLOCKS = re.compile(r"(?=\S*(\w)\1)\S*\.\.(?<![a-z]{2}\.\.)\S*")
_MAY_SET = re.compile(r"[:=]|[a-zA-Z][\s-]|(?i:metric)|--")  # spares most rows the rest
_FIELD = re.compile(r"\W*([^\W\d][\w ]*?)\W*?(=|:=?)\s*([^\s=].*)")
_OWN_SETTING = re.compile(
    r"\W*(budget|exit|goal|target|kind|metric|rails|red|hole|blank)"
    r"([\s_](car|side|row|tile))?\s*[:=]\s*(?![\d_]{6}|[\[({])\S+\s*$"
    r"|\W*(metric|budget|rails)\s+\S+\s*$|\W*(exit|red)\s+(\S|left|right|top|bottom)\s*$"
    r"|\s*--[a-z]{3}|.*\bhole[- ](first|last)\b|\W*goal\W+spiral",
    re.IGNORECASE,
)
# The names of fields that describe a puzzle, or its known solution.
_REMARK = re.compile(
    r"title|name|label|author|by|date|source|comments?|notes?|description|remarks?|copyright"
    r"|licen[cs]e|url|https?|id|index|no|number|level|puzzle|card|problem|case|test|example"
    r"|instance|difficulty|category|version|colou?r|solvable|best|optimal|expected|answer|result"
    r"|((best|expected|known|min|minimum|optimal|solution|total)[\s_]*)?"
    r"(cost|distance|length|moves|pushes|solution|steps)",
    re.IGNORECASE,
)


def is_remark(key: str) -> bool:
    """Whether a field of this name leaves the puzzle as it is, whatever its value."""
    return bool(_REMARK.fullmatch(key))


def refuse_other_keys(given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known and not is_remark(key):
            raise PuzzleError(unknown("key", key, known))


def is_own_setting(line: str) -> bool:
    """Whether a line sets one of plywave's keys or options, as "metric: step" does."""
    return bool(_OWN_SETTING.match(line[:MAX_NAME].strip()))


def is_setting(line: str) -> bool:
    """Whether a line gives a short value to a name that is no remark, as "depth = 4" does."""
    if not _MAY_SET.search(line):
        return False
    if is_own_setting(line) or "metric" in line[:MAX_NAME].lower().split():
        return True
    if not (field := _field_in(line)) or is_remark(field[1]):
        return False
    key, sign, value = field.groups()
    if re.search(r"[\[({]|[\w.]{9}|\w[\s,;|]+\w+[\s,;|]+\w", value):  # a board, or a sentence
        return False
    has_a_number = not WORD.search(value) and not key[-1].isdecimal()
    return "=" in sign or has_a_number or (key.islower() and " " not in value.strip())


def is_title(line: str) -> bool:
    """Whether a line is prose: it has a word or a date, and is no setting, numbers or row."""
    line = line[:MAX_NAME].strip()
    if not (WORD.search(line) or _DATE.fullmatch(line)):
        return False
    return not (_NUMBERS.search(line) or _ROW_OF_BLOCKS.fullmatch(line) or is_setting(line))


def _field_in(line: str) -> re.Match[str] | None:
    return _FIELD.fullmatch(line[:MAX_NAME]) if ":" in line or "=" in line else None
