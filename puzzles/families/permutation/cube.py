"""Turns of the 2x2x2 cube's faces L, D and B, which its generators lack.

To turn L is to turn R, and then the whole cube with it.
"""

from collections.abc import Iterable, Mapping

from plywave.puzzles.families.permutation import presets

Turn = tuple[str, int]  # a face, and how many quarters it turns clockwise

OPPOSITE = {"L": "R", "D": "U", "B": "F"}
_AROUND = {"L": "FDBU", "D": "FRBL", "B": "ULDR"}  # where each turn takes the faces beside it


def is_the_cube(generators: Mapping[str, object]) -> bool:
    """Whether these are the generators of `cube2`, each as `Generator.to_json` gives it."""
    return bool(generators == presets.fields("cube2", "")["generators"])


def as_scramble(turns: Iterable[Turn]) -> list[Turn]:
    """Turns of U, R and F that make the same position, with the cube held as it is at the end."""
    place, made = {face: face for face in "URFLDB"}, []
    for face, quarters in reversed(list(turns)):
        face = place[face]
        made.append((OPPOSITE.get(face, face), quarters))
        if ring := _AROUND.get(face):
            turned = {one: ring[(at + quarters) % 4] for at, one in enumerate(ring)}
            place = {one: turned.get(now, now) for one, now in place.items()}
    return made[::-1]


def as_solution(turns: Iterable[Turn]) -> list[Turn]:
    """Turns of U, R and F that do what `turns` do, with the cube held as it is at the start."""
    return _undone(as_scramble(_undone(turns)))


def _undone(turns: Iterable[Turn]) -> list[Turn]:
    return [(face, -quarters) for face, quarters in reversed(list(turns))]
