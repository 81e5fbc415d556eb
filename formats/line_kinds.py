"""The kinds of line that every format shares.

numbers  a size, an index or a count      3 3     12     size: 4
setting  a rule that the file would set   metric: step   depth = 4   exit row 4
title    any other prose                  Level 1        Author: Me  Goal state:
ruled    a line with no content           -----          +--+--+     ]
row      all else, so that a slip is reported where it stands
"""

import re
from collections.abc import Callable, Collection, Iterable
from enum import Enum, auto

from plywave.common.checks import MAX_NAME
from plywave.common.wording import unknown
from plywave.puzzles.errors import PuzzleError


class Kind(Enum):
    ROW = auto()
    TITLE = auto()
    NUMBERS = auto()
    LEFTOVER = auto()  # such as a setting; a file that has one is refused


RULED = re.compile(r"[][(){}\s,;:|+=~\u2500-\u257f-]*|\s*([_*])(\s*\1){2,}\s*")
WORD = re.compile(r"([^\W\d_])(?!\1)[^\W\d_]")  # two letters, and not those of one block
# Names that can only be a board's, and no generator's.
BOARD_NAME = re.compile(
    r"start|init|puzzle|board|tiles|grid|state|goal|target|final"
    r"|easy|medium|hard|test|case|example|instance|problem|level",
    re.IGNORECASE,
)

_SIZE = re.compile(
    r"\s*(?:(?:size|side|n|dimensions?|width|height|rows|cols|columns)\s*[:=]\s*)?"
    r"(\d{1,3})(?:(?:\s*[x\xd7,;]\s*|\s+)(\d{1,2}))?[\s,;]*",
    re.IGNORECASE,
)
# As in "Goal state:", start_board and int goal[3][3].
_ROLE = re.compile(
    r"\W*((the|const|let|var|int)[\s\[\]]+)*"
    r"((?P<goal>goal|target|final|end|solved|desired|finish|to|after)"
    r"|start|starting|initial|init|begin|input|puzzle|board|tiles|grid|state|from|before)"
    r"[\s_]*(state|position|board|node|config[a-z]*)?[\W\d]*",
    re.IGNORECASE,
)

_OTHER_PROSE = re.compile(r"\d{4}-\d\d-\d\d|\d*+([^\W\x00-\x7f][\d\s]*+)++")  # a date, or Chinese
_THREE_NUMBERS = re.compile(r"\b\d{1,3}[\s,;|]+\d{1,3}[\s,;|]+\d{1,3}\b")
_ROW_OF_BLOCKS = re.compile(r"(?=\S*(\w)\1)\S*\.\.(?<![a-z]{2}\.\.)\S*")

_FIELD = re.compile(r"\W*([^\W\d][\w ]*?)\W*?(=|:=?|\uff1a)\s*([^\s=].*)")
_OUR_KEY = r"(budget|exit|goal|target|kind|metric|rails|red|hole|blank)([\s_](car|side|row|tile))?"
_OWN_SETTINGS = (
    rf"\W*{_OUR_KEY}\s*[:=]\s*(?![\d_]{{6}}|[\[({{])\S+$",  # metric: step
    r"\W*(metric|budget|rails)\s+\S+$",  # budget 60
    r"\W*(max(imum)?[\s_](cost|depth|moves|pushes|steps)|limit)\W+\d+$",  # max moves: 9
    r"\W*(exit|red)\s+(\S|left|right|top|bottom)$",  # exit left
    r"--[a-z]{3}|.*\bhole[- ](first|last)\b",  # an option, or its value
    r"([a-z]+=\d+[\s,]*)+$",  # w=3 w=7
)
_OWN_SETTING = re.compile("|".join(_OWN_SETTINGS), re.IGNORECASE)
_ABOUT_RULES = re.compile(
    r"\W*(the\s(?=.*\sis\s))?"
    r"(goal|target|exit|escape(_?point)?|walls?|hole|blank|red car|spiral|snail|move cost)\b"
    r"|(step|slide|move)$",
    re.IGNORECASE,
)
_A_PLACE = re.compile(r"\d|\b(left|right|top|bottom|centre|center|first|last|[A-Z])\b")
_COLUMN_OF_SETTINGS = re.compile(r"[,;|\t]\W*(red|exit|budget|rails)\W*([,;|\t]|$)", re.IGNORECASE)
_LIKE_A_BOARD = re.compile(r"^[\[({]|[\w.]{9}|\d[\s,;|]+\w+[\s,;|]+\w+[\s,;|]+\d")
# The names of fields that describe a puzzle, or its known solution.
_REMARK = re.compile(
    r"title|name|label|author|by|date|source|comments?|notes?|description|remarks?|copyright"
    r"|licen[cs]e|url|https?|id|index|no|number|level|puzzle|card|problem|case|test|example"
    r"|instance|difficulty|category|version|colou?r|solvable|best|optimal|expected|answer|result"
    r"|((best|expected|known|min|minimum|optimal|solution|total)[\s_]*)?"
    r"(cost|distance|length|moves|pushes|solution|steps)",
    re.IGNORECASE,
)


def numbers_in(line: str) -> list[int]:
    """The one or two numbers of a line that gives a size, an index or a count."""
    found = _SIZE.fullmatch(line[:100])
    return [int(number) for number in found.groups() if number] if found else []


def role_of(title: str) -> str | None:
    """Whether a heading or a name means "start" or "goal"."""
    found = _ROLE.fullmatch(title[:100])
    return None if not found else "goal" if found["goal"] else "start"


def is_title(line: str) -> bool:
    """Whether a line is prose: it has a word or a date, and is no setting, numbers or row."""
    line = line[:MAX_NAME].strip()
    if not (WORD.search(line) or _OTHER_PROSE.fullmatch(line)):
        return False
    return not (_THREE_NUMBERS.search(line) or _ROW_OF_BLOCKS.fullmatch(line) or is_setting(line))


def kind_of(line: str, is_a_title: Callable[[str], bool] = is_title) -> Kind:
    """A line's kind, judged without its neighbours."""
    if numbers_in(line):
        return Kind.NUMBERS
    if is_setting(line):
        return Kind.LEFTOVER
    return Kind.TITLE if is_a_title(line) else Kind.ROW


def is_own_setting(line: str) -> bool:
    """Whether a line sets one of plywave's keys or options, as "metric: step" does."""
    return bool(_OWN_SETTING.match(line[:MAX_NAME].strip()))


def is_setting(line: str) -> bool:
    """Whether a line tells of the rules, or gives a value to a name that is no remark."""
    line = line[:MAX_NAME].strip()
    if not re.search(r"[=:]|[a-zA-Z]{3}", line):  # spares most rows the rest
        return False
    if is_own_setting(line) or _COLUMN_OF_SETTINGS.search(line):
        return True
    if re.search(r"\bmetric\b", line, re.IGNORECASE):
        return True
    field = _FIELD.fullmatch(line) if re.search("[=:\uff1a]", line) else None
    if _ABOUT_RULES.match(line) and not role_of(line):
        return bool(field or line[0].islower() or _A_PLACE.search(line))  # unlike "Exit strategy"
    return field is not None and _sets_something(*field.groups())


def _sets_something(key: str, sign: str, value: str) -> bool:
    if value.lower() in ("true", "false") and key.lower() != "solvable":
        return True
    if is_remark(key) or _LIKE_A_BOARD.search(value):
        return False
    is_a_number = not WORD.search(value) and not key[-1].isdecimal()
    return "=" in sign or is_a_number or (key.islower() and " " not in value)


def is_remark(key: str) -> bool:
    """Whether a field of this name leaves the puzzle as it is, whatever its value."""
    return bool(_REMARK.fullmatch(key))


def refuse_other_keys(given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known and not is_remark(key):
            raise PuzzleError(unknown("key", key, known))
