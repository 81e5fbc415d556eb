"""What bridges and rivers share: how a crossing and two banks are written."""

import re

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError


def may_mean(word: str, name: str) -> bool:
    """The group may be in any order, and the arrow left out."""

    def group(text: str) -> list[str]:
        return sorted(part.strip() for part in text.strip("<>").casefold().split("+"))

    return group(word) == group(name) and set(word) & set("<>") <= set(name)


def drawn_banks(lines: list[str], names: list[str], example: str) -> tuple[list[str], str]:
    """Who is across, and what is drawn between the banks."""
    parts = re.fullmatch(r"([^|*]*)(\*?\|.*\|\*?)([^|*]*)", " ".join(lines))
    if not parts:
        raise PuzzleError(f"write the two banks as 'show' does, as in {quote(example)}")
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    near, far = (re.findall(rf"(?:{known})(?![^\s,])|[^\s,]+", parts[n], re.I) for n in (1, 3))
    if sorted(map(str.casefold, near + far)) != sorted(map(str.casefold, names)):
        raise PuzzleError(f"the banks must hold everyone once, as in {quote(example)}")
    own = {name.casefold(): name for name in names}
    return [name if name in names else own[name.casefold()] for name in far], parts[2]
