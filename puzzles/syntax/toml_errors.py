"""Say what is wrong with a line that is not TOML, in words for people who do not know TOML."""

import re
from collections.abc import Sequence

from plywave.common.wording import quote
from plywave.puzzles.errors import Place, PuzzleError

# The first pattern that matches the whole line, less any comment, names the mistake.
_MISTAKES = (
    (r"[\w-]+\s*=", "has no value"),
    (r"[\w.-]+", "has no value; write KEY = VALUE, and put a grid between triple quotes"),
    (".*[\u2018\u2019\u201c\u201d].*", 'has curly quotes; use straight ones (")'),
    (r"[\w-]+\s*=\s*(?i:true|false)", "needs true or false in lower case"),
    (r"[\w-]+\s*=\s*[^\W\d].*", 'needs quotes (") around its text'),
    (r"[A-Za-z0-9_-]+\s*=\s*[-+]?\d.*", "needs a plain number, with no unit or leading zero"),
    (r"[^\"'=]*[^A-Za-z0-9_=\s-][^=]*=.*|\w+\s+\w[^=]*=.*", 'needs quotes (") around its name'),
    (r"[\w-]+[\s:][^=]*", "needs an = between its key and its value"),
)


def explain_syntax(message: str, lines: Sequence[str], origin: str, skipped: int) -> PuzzleError:
    """The error to show for tomllib's `message`, which ends with the place."""
    cause, _, where = message.partition(" (at ")
    at = re.match(r"line (\d+), column (\d+)", where)
    if not at or int(at[1]) > len(lines):
        opened = [n for n, line in enumerate(lines, 1) if re.search(r'"""|\[[^\]]*$', line)]
        place = Place.of(origin, opened[-1] + skipped) if opened else origin
        return PuzzleError.at(place, f"a quote or bracket is never closed ({cause.lower()})")
    line = lines[int(at[1]) - 1].strip()
    if "overwrite" in cause or "twice" in cause:
        problem = "gives a key twice"
    else:
        statement = line.partition("#")[0].strip()[:200]
        mistakes = (mistake for pattern, mistake in _MISTAKES if re.fullmatch(pattern, statement))
        problem = next(mistakes, f"is not valid TOML ({cause[0].lower()}{cause[1:]})")
    place = Place.of(origin, int(at[1]) + skipped, int(at[2]))
    return PuzzleError.at(place, f"{quote(line)} {problem}")
