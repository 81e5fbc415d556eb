"""cubing.js's KPuzzle definitions. The places of all orbits stand in one row."""

from typing import Any

import msgspec
from msgspec import Struct

from plywave.common.wording import quote
from plywave.formats.line_kinds import refuse_other_keys
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation.parts import MAX_PLACES


class _Orbit(Struct, rename="camel", forbid_unknown_fields=True):
    orbit_name: str
    num_pieces: int
    num_orientations: int


class _Pattern(Struct, rename="camel", forbid_unknown_fields=True):
    pieces: list[int]
    orientation: list[int] | None = None
    orientation_mod: list[int] | None = None  # for each piece; 0 means the orbit's own


class _Move(Struct, rename="camel", forbid_unknown_fields=True):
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
        puzzle = msgspec.convert(given, _Definition, strict=False)
    except msgspec.ValidationError as error:
        raise PuzzleError(f"this is not a KPuzzle definition: {str(error)[:200]}") from None
    names = {orbit.orbit_name for orbit in puzzle.orbits}
    refuse_other_keys(given, ["orbits", "defaultPattern", "moves", "scramble", "derivedMoves"])
    if given.get("derivedMoves"):
        raise PuzzleError(
            "derivedMoves are not read, and would change the answer; write those that count "
            "under moves, or delete the key"
        )
    for label, parts in puzzle.moves.items():
        # A move of a larger puzzle may have parts to spare, but then it has all of this one's.
        if (spare := parts.keys() - names) and names - parts.keys():
            raise PuzzleError(
                f"the orbit {quote(min(spare))} of the move {quote(label)} is not defined"
            )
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
    return keys | {"scramble": puzzle.scramble, "orientations": orientations, "generators": moves}


def _sized(numbers: list[int] | None, size: int, orbit: str) -> list[int]:
    if numbers is not None and len(numbers) != size:
        raise PuzzleError(f"a list for the orbit {quote(orbit)} lacks its {size} numbers")
    return numbers or [0] * size
