"""Find the moves in a solution as people and programs write it."""

import re

from plywave.puzzles.errors import NotationError, PuzzleError

MAX_MOVES = 1_000_000
WAY_WORD = r"(?:up|down|left|right)(?![^\W\d])"
WAY_MARK = "[udlr\u2191\u2193\u2190\u2192\u4e0a\u4e0b\u5de6\u53f3]"  # also arrows, and Chinese

_WAYS = str.maketrans("\u2191\u2193\u2190\u2192\u4e0a\u4e0b\u5de6\u53f3", "udlr" * 2)
_WAY = re.compile(rf"({WAY_WORD}|{WAY_MARK})(?:[\s,]*(?:by\s+)?([0-9]+))?", re.IGNORECASE)
_HEADING = re.compile(
    r"^[ \t]*(solution|moves|path|answer|actions|rank \d)[^:=\n]{0,60}[:=]"
    r"|^[ \t]*(moves|(car|id|vehicle),[ \t]*moves?)[ \t]*$"
    r"|^[ \t]*(best )?solution(/(moves|pushes))?( \(?\d+/\d+\)?)?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_STEP_NUMBER = re.compile(
    r"(?<!\S)((move|step)\s*#?)?\d+[.:](?=\s+\S)|^[ \t]*\d+\)", re.IGNORECASE | re.MULTILINE
)
_COUNT_LINE = re.compile(
    r"\s*(?:(?:moves|steps|length)[ \t]*[:=][ \t]*(\d{1,7})|(\d{1,7})(?: moves| steps)?:?)"
    r"[ \t]*\n(?(1)|(?=\s*\S*[^\W\d]))",  # before other bare numbers, a bare number is a move
    re.IGNORECASE,
)
_NUMBERED_LINE = re.compile(r"\s*(\d+)[ \t,;]+(\D.*)")
_BETWEEN = re.compile(r"""[-=]+>|[\s,;|"'\[\]().]|-(?=\s|[^\W\d])""")


def check_count(moves: int) -> None:
    if moves > MAX_MOVES:
        raise PuzzleError(f"too many moves; the limit is {MAX_MOVES:,}")


def without_headings(text: str) -> str:
    """The text, less such as "Solution:" and the numbers of its steps."""
    if "(" not in text:
        text = re.sub(r"(?<!\S)\d+\)", " ", text)
    return _STEP_NUMBER.sub(" ", _HEADING.sub(" ", text))


def without_count(text: str) -> tuple[str, int] | None:
    """The moves and their number, if the first line may be that number."""
    found = _COUNT_LINE.match(text)
    return (text[found.end() :], int(found[1] or found[2])) if found else None


def without_line_numbers(text: str) -> str | None:
    """The moves, if the lines begin with 1, 2, 3 and so on."""
    moves = []
    for number, line in enumerate(filter(str.strip, text.splitlines()), 1):
        if not (found := _NUMBERED_LINE.fullmatch(line)) or found[1] != str(number):
            return None
        moves.append(found[2])
    return "\n".join(moves) if len(moves) > 1 else None


def scan(text: str, move: str, example: str) -> list[re.Match[str]]:
    """The matches of the pattern `move`, in any case. Only separators may stand between them."""
    text, form, found, at = without_headings(text), re.compile(move, re.IGNORECASE), [], 0
    while at < len(text):
        if match := form.match(text, at):
            found.append(match)
            check_count(len(found))
        elif not (match := _BETWEEN.match(text, at)):
            raise unreadable(text, at, example)
        at = match.end()
    return found


def unreadable(text: str, at: int, example: str) -> NotationError:
    """An error that names the word at an index of the text."""
    before = re.split(r"[\s,]", text[max(at - 20, 0) : at])[-1]
    word = before + re.split(r"[\s,]", text[at : at + 30])[0]
    return NotationError(word, f"is not a move like {example}", before=text[:at])


def path_in(text: str) -> str:
    """A letter of u, d, l or r for each step: "down 2, left" is ddl."""
    steps = [(way[0].lower(), int(times or 1)) for way, times in _WAY.findall(text)]
    check_count(sum(times for _, times in steps))
    return "".join(way * times for way, times in steps).translate(_WAYS)
