"""Cubers' moves that also turn the whole cube, as turns of the faces that are generators.

cube3 has its centres fixed, so Rw is L and a rotation. cube2 has a corner fixed, so L is R and one.
"""

from collections.abc import Iterable
from typing import Literal

from plywave.puzzles.families.permutation.solids import AROUND, OPPOSITE

Step = tuple[str, int]  # a move's name, and its power
Layers = Literal["face", "wide", "slice", "whole"]
Moves = dict[str, tuple[Layers, str]]  # each move's layers, and the face that they turn with

_CUBE2: Moves = {face: ("face", face) for face in OPPOSITE}
_CUBE2 |= {"x": ("whole", "R"), "y": ("whole", "U"), "z": ("whole", "F")}
_CUBE3: Moves = {**_CUBE2, "M": ("slice", "L"), "E": ("slice", "D"), "S": ("slice", "F")}
_CUBE3 |= {name: ("wide", face) for face in OPPOSITE for name in (f"{face}w", face.lower())}
MOVES = {"cube2": _CUBE2, "cube3": _CUBE3}


def as_scramble(cube: str, steps: Iterable[Step]) -> tuple[list[Step], bool]:
    """Generators' turns that make the same position, with the cube held as it is at the end.

    The second result tells whether that is another way than at the start.
    """
    place, made = {face: face for face in OPPOSITE}, list[Step]()
    for name, quarters in reversed(list(steps)):
        layers, face = MOVES[cube][name]
        face = place[face]
        if cube == "cube2" and layers == "face" and face not in "URF":
            layers = "wide"
        if layers in ("face", "slice"):
            made.append((face, quarters if layers == "face" else -quarters))
        if layers in ("wide", "slice"):
            made.append((OPPOSITE[face], quarters))
        if layers != "face":
            ring = AROUND[face]
            turned = {one: ring[(at + quarters) % 4] for at, one in enumerate(ring)}
            place = {one: turned.get(now, now) for one, now in place.items()}
    return made[::-1], any(one != now for one, now in place.items())


def as_solution(cube: str, steps: Iterable[Step]) -> list[Step]:
    """Generators' turns that do what `steps` do, with the cube held as it is at the start."""
    return undone(as_scramble(cube, undone(steps))[0])


def undone(steps: Iterable[Step]) -> list[Step]:
    return [(name, -power) for name, power in reversed(list(steps))]
