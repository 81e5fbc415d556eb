"""Moves of tiles, as people write them: by the tile, or by a direction alone."""

import re

from plywave.puzzles.errors import NotationError
from plywave.puzzles.model.move_notation import WrittenMoves
from plywave.puzzles.syntax.written_moves import WAY_MARK, WAY_WORD, check_count, path_in, scan

_NAMES = {"u": "up", "d": "down", "l": "left", "r": "right"}
_OPPOSITE = dict(zip("udlr", "durl", strict=True))
_TILE = (
    r"(?:tile\s+)?(?P<tile>[0-9]{1,3})"
    rf"(?:[\s:-]*(?P<way>{WAY_WORD})|(?:: *)?(?P<mark>{WAY_MARK}))?(?!\w)"
)
_WAYS = rf"(?P<hole>(?:hole|blank)\s+)?(?P<path>{WAY_WORD}|(?:{WAY_MARK}(?:[1-9][0-9]?)?)+(?!\w))"
_MOVE = rf"(?:move\s+)?(?:{_TILE}|{_WAYS})"
_SQUARE = re.compile(r"\(\s*\d+\s*,\s*\d+\s*\)")


def readings(text: str, tiles: int) -> list[WrittenMoves]:
    """The ways to read a solution, of a puzzle with this many tiles.

    A direction alone is usually the hole's, but players of the 15-puzzle give the tile's.
    """
    if len(squares := list(_SQUARE.finditer(text))) > 1:
        raise NotationError(squares[0][0], "looks like a square; name the tile that moves")
    if tiles < 10:
        text = re.sub(r"(?<!\S)[1-9]{2,}(?!\S)", lambda digits: " ".join(digits[0]), text)
    words: list[str] = []
    for move in scan(text, _MOVE, "8r, 8, or the hole's direction, as in LLUR"):
        if move["tile"]:
            words.append(f"{int(move['tile'])}{path_in(move['way'] or move['mark'] or '')}")
        else:
            path = path_in(move["path"])
            words += [f"hole {_NAMES[way]}" for way in path] if move["hole"] else path
            check_count(len(words))
    if not any(word in _NAMES for word in words):
        return [WrittenMoves(words)]
    return [
        WrittenMoves(
            [f"{mover} {_NAMES[word]}" if word in _NAMES else word for word in words],
            f"Each direction was read as the way that the {mover} goes.",
        )
        for mover in ("hole", "tile")
    ]


def may_mean(word: str, name: str) -> bool:
    way = name[-1]
    return word in (name, name[:-1], f"tile {_NAMES[way]}", f"hole {_NAMES[_OPPOSITE[way]]}")
