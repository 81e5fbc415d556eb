"""The size after a puzzle's name, such as 4x3. One of its numbers may be a range, such as 4..10."""

import re

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError

MAX_RANGE = 1000
_RANGE = re.compile(r"(?<![0-9])([0-9]{1,8})\s*\.\.\s*([0-9]{1,8})(?![0-9])")


def split(name: str) -> tuple[str, str]:
    """What comes before the size, and the size, which is empty if there is none."""
    stem, colon, size = name.rpartition(":")
    return (stem, size.strip()) if colon and not re.search(r"[/\\]", size) else (name, "")


def each_in_range(name: str) -> list[str]:
    """The name with each number of its range, ends included; or the name alone."""
    stem, size = split(name)
    if not (re.fullmatch(r"[0-9\sxX\xd7.]+", size) and (found := _RANGE.search(size))):
        return [name]
    first, last = map(int, found.groups())
    before, after = size[: found.start()], size[found.end() :]
    if "." in before + after:
        raise PuzzleError(f"{quote(name)}: only one number may be a range, as in hanoi:4x3..9")
    if not 0 <= last - first < MAX_RANGE:
        raise PuzzleError(f"{quote(name)}: a range goes upwards, over at most {MAX_RANGE:,} sizes")
    return [f"{stem}:{before}{number}{after}" for number in range(first, last + 1)]


def numbers(size: str) -> tuple[int, ...]:
    words = [word.strip() for word in re.split(r"[xX\xd7]", size)] if size else []
    if not all(re.fullmatch("[0-9]{1,18}", word) for word in words):
        raise PuzzleError(f"{quote(size)} is not a size like 5, 4x3 or 4..10")
    return tuple(map(int, words))
