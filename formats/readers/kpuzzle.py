"""cubing.js's KPuzzle definitions. The places of all orbits stand in one row."""

from typing import Any

import msgspec
from msgspec import Struct

from plywave.common.wording import quote
from plywave.formats.entries import note_key
from plywave.formats.readers.accounting import ignored_keys
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import MAX_PLACES


class _Orbit(Struct, rename="camel"):
    orbit_name: str
    num_pieces: int
    num_orientations: int


class _Pattern(Struct, rename="camel"):
    pieces: list[int]
    orientation: list[int] | None = None
    orientation_mod: list[int] | None = None  # for each piece; 0 means the orbit's own


class _Move(Struct, rename="camel"):
    permutation: list[int]
    orientation_delta: list[int] | None = None


class _Definition(Struct, rename="camel"):
    orbits: list[_Orbit]
    default_pattern: dict[str, _Pattern]
    moves: dict[str, dict[str, _Move]]
    name: str = "KPuzzle"
    scramble: str = ""


def values(given: dict[str, Any]) -> dict[str, Any]:
    try:
        puzzle = msgspec.convert(given, _Definition)
    except msgspec.ValidationError as error:
        raise PuzzleError(f"this is not a KPuzzle definition: {str(error)[:200]}") from None
    names = {orbit.orbit_name for orbit in puzzle.orbits}
    moved = {name for move in puzzle.moves.values() for name in move}
    if moved and not moved & names:
        raise PuzzleError(f"a move names the orbit {quote(min(moved))}, which is not defined")
    goal: list[str] = []
    orientations: list[int] = []
    moves: dict[str, Any] = {name: {"permutation": [], "twist": []} for name in puzzle.moves}
    for orbit in puzzle.orbits:
        name, first, size = orbit.orbit_name, len(goal), orbit.num_pieces
        pattern = puzzle.default_pattern.get(name)
        if pattern is None or not 0 < size <= MAX_PLACES - first or orbit.num_orientations < 1:
            problem = (
                f"needs a default pattern, an orientation, and at most {MAX_PLACES} pieces in all"
            )
            raise PuzzleError(f"the orbit {quote(name)} {problem}")
        prefix = "".join(filter(str.isalnum, name)) + ":" if len(names) > 1 else ""
        columns = pattern.pieces, pattern.orientation, pattern.orientation_mod
        for piece, twist, mod in zip(*(_sized(c, size, name) for c in columns), strict=True):
            orientations.append(mod := mod or orbit.num_orientations)
            goal.append(f"{prefix}{piece}+{twist % mod}")
        for label, move in puzzle.moves.items():
            part = move.get(name, _Move(list(range(size))))
            if sorted(part.permutation) != list(range(size)):
                raise PuzzleError(
                    f"the move {quote(label)} does not permute the orbit {quote(name)}"
                )
            moves[label]["permutation"] += (first + at for at in part.permutation)
            moves[label]["twist"] += _sized(part.orientation_delta, size, name)
    if set(orientations) == {1}:
        moves = {label: move["permutation"] for label, move in moves.items()}
    keys = {"kind": "permutation", "name": puzzle.name, "metric": "half", "goal": goal}
    keys |= note_key(_spare_orbits(moved - names), ignored_keys(given.keys() & {"derivedMoves"}))
    return keys | {"scramble": puzzle.scramble, "orientations": orientations, "generators": moves}


def _spare_orbits(names: set[str]) -> str:
    if not names:
        return ""
    return f"Moves name the orbit {quote(min(names))}, which the puzzle lacks, so it was ignored."


def _sized(numbers: list[int] | None, size: int, orbit: str) -> list[int]:
    if numbers is not None and len(numbers) != size:
        raise PuzzleError(f"a list for the orbit {quote(orbit)} lacks its {size} numbers")
    return numbers or [0] * size
