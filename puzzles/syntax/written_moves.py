"""Find the moves in a solution as people and programs write it."""

import re
from decimal import Decimal

from plywave.puzzles.errors import NotationError, PuzzleError

MAX_MOVES = 1_000_000
WAY_WORD = r"(?:up|down|left|right)(?![^\W\d])"
WAY_MARK = "[udlr\u2191\u2193\u2190\u2192\u4e0a\u4e0b\u5de6\u53f3]"  # also arrows, and Chinese

_WAYS = str.maketrans("\u2191\u2193\u2190\u2192\u4e0a\u4e0b\u5de6\u53f3", "udlr" * 2)
_WAY = re.compile(rf"({WAY_WORD}|{WAY_MARK})(?:[\s,]*(?:by\s+)?([0-9]+))?", re.IGNORECASE)
_HEADING = re.compile(
    r"^[ \t]*(solution|moves|path|answer|actions|rank \d)[^:=\n]{0,60}[:=]"
    r"|^[ \t]*(moves|(car|id|vehicle),[ \t]*moves?)[ \t]*$"
    r"|^[ \t]*(best )?solution(/(moves|pushes))?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_STEP_NUMBER = re.compile(
    r"(?<!\S)(?:(?:move|step)[ \t]*#?)?(\d{1,7})[.:)](?=\s+\S|(?<=\))\w)", re.IGNORECASE
)
# Above words or pairs, but not as the first of a column of numbers.
_COUNT_LINE = re.compile(r"\s*(\d{1,7}):?[ \t]*\n(?=\s*(\S*[^\W\d]|\d+[ \t]+\d))")
_UNIT = r"moves?|steps?|push(?:es)?|flips?|jumps?|length|cost"
_NUMBER = r"\d[\d,]{0,10}(?<!,)(?:\.\d{1,6})?"
# What may tell how many moves there are: a line such as "Moves: 7", or a heading.
_COUNTING = re.compile(
    rf"^[ \t]*(?:(?:(?:total|solved in|solution|(?:minimum |total )?number of) )?"
    rf"(?:(?:{_UNIT}) ?[:=] *\d{{1,7}}|{_NUMBER} (?:{_UNIT})[.:]?)[ \t]*$"
    r"|(?:best )?solution \(?\d{1,7}/\d{1,7}\)?:?"
    r"|(?:(?:solution|moves|path)\b|rank (?=\d))(?=[^:=\n]{0,60}\d)[^:=\n]{0,60}[:=])",
    re.IGNORECASE | re.MULTILINE,
)
_STATED = re.compile(
    rf"(?P<moves>\d+)/(?P<pushes>\d+)|(?P<unit>{_UNIT})[ :=(]+(?P<after>{_NUMBER})"
    rf"|(?P<before>{_NUMBER}) (?P<of>{_UNIT}|\w+(?=:))",
    re.IGNORECASE,
)
_LIST_OF_NUMBERS = re.compile(r"\s*moves: *(\d{1,7})((?:[ \t]*\n\s*\d+)*+)\s*", re.IGNORECASE)
_NUMBERED_LINE = re.compile(r"\s*(\d+)[ \t,;]+(\D.*)")
_BETWEEN = re.compile(r"""[-=]+>|[\s,;|"'\[\]().]|-(?=\s|[^\W\d])""")


def check_count(moves: int) -> None:
    if moves > MAX_MOVES:
        raise PuzzleError(f"too many moves; the limit is {MAX_MOVES:,}")


def without_headings(text: str) -> str:
    """The text, less headings such as "Solution:", and its steps' numbers if none is missing."""
    text = _HEADING.sub(" ", text)
    found = [
        one
        for one in _STEP_NUMBER.finditer(text)
        if one[0][-1] != ")" or "(" not in text or _begins_a_line(one)
    ]
    # A sentence may end in a number too, so those that begin a line are tried first.
    for steps in (list(filter(_begins_a_line, found)), found):
        numbers = [int(step[1]) for step in steps]
        is_all = len(steps) > 1 or len(found) == 1
        if (
            is_all
            and numbers[0] < 2
            and numbers == list(range(numbers[0], numbers[0] + len(steps)))
            and not text[: steps[0].start()].strip()
        ):
            ends = [0, *(end for step in steps for end in step.span()), len(text)]
            return " ".join(
                text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)
            )
    return text


def without_stated_counts(text: str) -> tuple[str, list[tuple[Decimal, str]]]:
    """The moves, and each number that the text gives for them, with its unit."""
    listed = _LIST_OF_NUMBERS.fullmatch(text)
    if listed and int(listed[1]) != len(listed[2].split()):
        return text, []  # the first number is a move, like the others
    counts = []
    for one in (one for line in _COUNTING.findall(text) for one in _STATED.finditer(line)):
        if one["moves"]:
            counts += [(one["moves"], "moves"), (one["pushes"], "pushes")]
        else:
            counts.append((one["after"] or one["before"], one["unit"] or one["of"]))
    stated = [(Decimal(number.replace(",", "")), unit.lower()) for number, unit in counts]
    return _COUNTING.sub("", text), stated


def without_count(text: str) -> tuple[str, int] | None:
    """The moves and their number, if the first line may be that number."""
    found = _COUNT_LINE.match(text)
    return (text[found.end() :], int(found[1])) if found else None


def _begins_a_line(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 20, 0) : found.start()]
    return not before.rpartition("\n")[2].strip()


def without_line_numbers(text: str) -> str | None:
    """The moves without their lines' numbers, or None unless the lines begin 1, 2, 3 and so on."""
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
