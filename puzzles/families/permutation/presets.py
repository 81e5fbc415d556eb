"""Permutation puzzles that have a name."""

from typing import Any

from plywave.common.phrases import Phrase, option_named
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.examples import size_pair
from plywave.puzzles.families.permutation import solids

_SCRAMBLE = option_named("scramble")
EXAMPLES: dict[str, str] = {
    "burnt:8": Phrase("Burnt pancakes, to explore or ", _SCRAMBLE, ". Any size works."),
    "cube2": Phrase("The 2x2x2 cube with one corner fixed, to explore or ", _SCRAMBLE, "."),
    "cube3": Phrase("The 3x3x3 cube, to ", _SCRAMBLE, "."),
    "pyraminx": Phrase("The pyraminx without its tips, to explore or ", _SCRAMBLE, "."),
    "skewb": Phrase("The skewb, to explore or ", _SCRAMBLE, "."),
    "topspin:10x4": Phrase("TopSpin, to explore or ", _SCRAMBLE, ". Any PIECESxREVERSED works."),
}
MAX_PIECES = 64


def fields(name: str, size: str) -> dict[str, Any]:
    if name in solids.PLACES:
        if size:
            advice = option_named("scramble", '"R U R\'"')
            raise PuzzleError(Phrase(f"{name} takes no size; give a position with ", advice))
        return solids.fields(name)
    count, top = size_pair(size) or size_pair(f"{size}x4") or (0, 0)
    places, goal = range(count), list(range(1, min(count, MAX_PIECES) + 1))
    if name == "burnt":
        if not 1 <= count <= MAX_PIECES or not size.isdecimal():
            raise PuzzleError(f"the size must be 1 to {MAX_PIECES} pancakes, as in burnt:8")
        flips = {
            f"f{n}": {"permutation": _flip(n, count), "twist": [int(at < n) for at in places]}
            for n in goal
        }
        return {"orientations": 2, "goal": goal, "generators": flips}
    if not 2 <= top <= count <= MAX_PIECES:
        raise PuzzleError(
            f"the size must be PIECESxREVERSED, up to {MAX_PIECES}, as in topspin:10x4"
        )
    left, right = ([(at + by) % count for at in places] for by in (1, -1))
    return {"goal": goal, "generators": {"L": left, "R": right, "X": _flip(top, count)}}


def _flip(top: int, count: int) -> list[int]:
    return [*range(top - 1, -1, -1), *range(top, count)]
