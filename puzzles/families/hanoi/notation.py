"""Moves of Hanoi, as people and programs write them. A move may name its disc."""

from string import ascii_uppercase

from plywave.puzzles.errors import NotationError
from plywave.puzzles.model.move_notation import WrittenMoves
from plywave.puzzles.syntax.written_moves import scan

_SIDES = {"left": "A", "middle": "B", "center": "B", "centre": "B", "right": "C"}
_WORD = r"(?:peg|rod|pole|tower|stack)"
_PEG = (
    rf"(?:the\s+)?(?:{_WORD}\s*)?['\"]?({'|'.join(_SIDES)}|[a-z]|[0-9]{{1,2}}?)['\"]?"
    rf"(?:[ \t]+{_WORD}(?=\s+to\b|[ \t]*(?:[.,;\n]|$)))?"
)
# A disc's number, which comes after "disk", or alone before pegs that are letters.
_DISC = r"(?:dis[ck]\s*#?([0-9]{0,3})(?![0-9])[\s:,]*|([0-9]{1,3})[\s:,'\"]+(?=from\b|[a-z]\b))?"
_MOVE = (
    rf"(?:mov(?:e|ed|ing)\s+)?(?:the\s+)?(?:top\s+)?{_DISC}(?:moved\s+)?(?:from\s+)?{_PEG}"
    rf"\s*(?:to\s+|[-=>,\u2192]+\s*)?{_PEG}(?!\w)"
)


def readings(text: str, pegs: int) -> list[WrittenMoves]:
    """The ways to read a solution, with each move as A-C, or as "2 A-C" if it names its disc.

    The text may count pegs and discs from 1 or from 0.
    """
    moves = [move.groups() for move in scan(text, _MOVE, "A-C, AC or '1 to 3'")]
    named = {peg.lower() for move in moves for peg in move[2:]}
    if pegs != 3 and (sides := named & _SIDES.keys()):
        raise NotationError(min(sides), f"names one of three pegs, but there are {pegs}")
    smallest = 0 if any("0" in move[:2] for move in moves) else 1
    is_numbered = any(map(str.isdecimal, named))
    return [
        WrittenMoves(
            [_word(disc or bare, smallest, pair, first) for disc, bare, *pair in moves],
            f"Peg {first} was read as A." if is_numbered else None,
        )
        for first in ((1, 0) if is_numbered else (1,))
    ]


def _word(disc: str | None, smallest: int, pegs: list[str], first: int) -> str:
    letters = (
        ascii_uppercase[int(peg) - first]
        if peg.isdecimal() and 0 <= int(peg) - first < len(ascii_uppercase)
        else _SIDES.get(peg.lower(), peg.upper())
        for peg in pegs
    )
    return (f"{int(disc) + 1 - smallest} " if disc else "") + "-".join(letters)
