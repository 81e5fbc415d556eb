"""The twisty puzzles of the catalogue, derived from their shapes.

A place is named by the faces that it shows, clockwise, and a piece by its home. A piece with the
twist t has its first sticker on face t of its place.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

CORNERS = ("URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DBL", "DRB")
EDGES = ("UR", "UF", "UL", "UB", "DR", "DF", "DL", "DB", "FR", "FL", "BL", "BR")
OPPOSITE = dict(zip("URFDLB", "DLBURF", strict=True))
# The faces beside each face of a cube, clockwise.
AROUND = {"U": "FLBR", "R": "FUBD", "F": "URDL", "D": "FRBL", "L": "FDBU", "B": "ULDR"}
_PYRAMINX_AXES = {"U": "FLR", "L": "DLF", "R": "DFR", "B": "DRL"}
_SKEWB_AXES = {"U": "ULB", "L": "DLF", "R": "DRB", "B": "DBL"}  # as the WCA has them: URF stays

PLACES = {
    "cube2": tuple(corner for corner in CORNERS if corner != "DBL"),
    "cube3": (*CORNERS, *EDGES),
    "pyraminx": (*_PYRAMINX_AXES.values(), "FL", "FR", "LR", "DF", "DL", "DR"),
    "skewb": (*CORNERS[1:], *"urfdlb"),  # a centre in capitals could be taken for a move
}


def fields(name: str) -> dict[str, Any]:
    keys = {"orientations": list(map(len, PLACES[name])), "goal": list(PLACES[name])}
    return {"metric": "half", **keys, "generators": _generators(name)}


def solid_of(generators: Mapping[str, object]) -> str | None:
    """The puzzle that has these generators, each as `Generator.to_json` gives it."""
    return next((name for name in PLACES if generators == _generators(name)), None)


def cycled(*rings: str) -> dict[str, str]:
    """Each face of some rings, with the next in its ring."""
    return {face: ring[(at + 1) % len(ring)] for ring in rings for at, face in enumerate(ring)}


@cache
def _generators(name: str) -> dict[str, Any]:
    places = [place.upper() for place in PLACES[name]]
    if name == "pyraminx":
        return {
            move: _turn(places, cycled(axis), set(axis).issuperset)
            for move, axis in _PYRAMINX_AXES.items()
        }
    if name == "skewb":
        return {move: _skewb_turn(places, axis) for move, axis in _SKEWB_AXES.items()}
    return {
        face: _turn(places, cycled(AROUND[face]), {face}.issubset)
        for face in ("URF" if name == "cube2" else "URFDLB")
    }


def _skewb_turn(places: list[str], axis: str) -> Any:
    onward = cycled(axis, "".join(OPPOSITE[face] for face in axis))
    return _turn(places, onward, lambda place: 2 * len(set(place) & set(axis)) > len(place))


def _turn(places: list[str], onward: dict[str, str], is_moved: Callable[[str], bool]) -> Any:
    """The generator that takes the stickers of some places from each face to the `onward` one."""
    sources, twists = list(range(len(places))), [0] * len(places)
    for source, place in enumerate(places):
        if is_moved(place):
            faces = [onward.get(face, face) for face in place]
            target = list(map(set, places)).index(set(faces))
            sources[target], twists[target] = source, places[target].index(faces[0])
    return {"permutation": sources, "twist": twists} if any(twists) else sources
