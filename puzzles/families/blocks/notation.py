"""Moves of blocks and cars, as people write them."""

import re
from collections.abc import Iterable

from plywave.puzzles.syntax.written_moves import WAY_MARK, WAY_WORD, path_in, scan

_COUNT = "[1-9][0-9]{0,2}"
_GAP = r"(?:\s*[-=]>\s*|\s+-\s+|-|[\s,:'\"]*)"
_PATH = rf"(?:{WAY_MARK}(?:{_COUNT})?)+(?![\w+]|-[\d\s]|-$)"
_WORDS = rf"{WAY_WORD}(?:[\s,-]+{WAY_WORD})*"


def block_moves(text: str, labels: Iterable[str]) -> list[str]:
    """The moves in a text, each as a letter and a path.

    A move may be written Dll, Dl2, "D left left" or "D left 2".
    """
    found = scan(text, _move_regex(list(labels)), "Dl, Gdr or 'D left 2'")
    return [move["block"] + path_in(move["path"]) for move in found]


def car_moves(text: str, labels: Iterable[str]) -> list[str]:
    """The moves in a text, each as a letter and a distance or a path.

    A move by a distance may be written B+2, B,2 or B2.
    """
    distance = rf"[\s,:'\"]*(?P<by>[-+](?:{_COUNT})?|{_COUNT})(?!\w)"
    found = scan(text, _move_regex(list(labels), f"|{distance}"), "B+2, C,-1 or 'B down 2'")
    return [move["block"] + (_signed(move["by"]) or path_in(move["path"])) for move in found]


def _move_regex(labels: list[str], more: str = "") -> str:
    # A number after a path is a count, unless it is a block that has a path of its own.
    digits = "".join(filter(str.isdecimal, labels))
    not_a_block = rf"(?![{digits}]{_GAP}(?:{_WORDS}|{_PATH}))" if digits else ""
    count = rf"[\s,]*(?:by\s+)?{not_a_block}{_COUNT}(?![\w+-])"
    units = r"(?:\s+(?:steps?|squares?|spaces?|cells?)\b)?"
    block = (
        rf"(?:move\s+)?(?:(?:car|truck|block|piece)\s+)?(?P<block>[\w{re.escape(''.join(labels))}])"
    )
    return rf"{block}(?:{_GAP}(?P<path>(?:{_WORDS}|{_PATH})(?:{count})?){units}{more})"


def _signed(distance: str | None) -> str:
    return f"+{distance}" if distance and distance[0].isdecimal() else distance or ""
