"""Draw a permutation puzzle as a cube, a pile or a ring if it is one, and else as a row."""

from collections.abc import Mapping
from math import cos, pi, sin

from plywave.puzzles.families.permutation import nets, presets
from plywave.puzzles.families.permutation.parts import Generator, Pieces
from plywave.puzzles.model import scenes
from plywave.puzzles.model.scenes import Scene

_IN_A_ROW = 12
_BY_INITIAL = {letter: nets.PAINTS[face] for face, letter in nets.LETTERS.items()}


def scene(
    solid: str | None, generators: Mapping[str, Generator], goal: Pieces, position: Pieces
) -> Scene:
    if solid and nets.can_draw(solid, position):
        return nets.scene(solid, position)
    written = {name: one.to_json() for name, one in generators.items()}

    def is_like(name: str, size: str) -> bool:
        preset = presets.fields(name, size)
        has_its_goal = list(map(str, goal)) == list(map(str, preset["goal"]))
        return has_its_goal and written == preset["generators"]

    if len(goal) <= presets.MAX_PIECES and is_like("burnt", str(len(goal))):
        return scenes.pile([(int(p.colour), bool(p.twist)) for p in position])
    colours = list(dict.fromkeys(piece.colour for piece in goal))
    paints = [scenes.colour(colours.index(piece.colour)) for piece in position]
    if {piece.colour.upper() for piece in position} <= _BY_INITIAL.keys():
        paints = [_BY_INITIAL[piece.colour.upper()] for piece in position]
    if generators.keys() == {"L", "R", "X"}:
        return _ring(position, paints, generators["X"])
    width = max(1, 0.9 + 0.24 * max(map(len, colours)))
    places = [(width * (at % _IN_A_ROW), at // _IN_A_ROW) for at in range(len(goal))]
    return Scene(
        [scenes.bar("", *place, width, 1, scenes.FLOOR) for place in places],
        [
            scenes.bar(piece.colour, *place, width, 1, paint, str(piece))
            for piece, place, paint in zip(position, places, paints, strict=True)
        ],
    )


def _ring(position: Pieces, paints: list[str], flip: Generator) -> Scene:
    radius = max(1, 1.1 * len(position) / (2 * pi))
    angles = [2 * pi * at / len(position) for at in range(len(position))]
    places = [(radius * sin(angle), -radius * cos(angle)) for angle in angles]
    flipped = [0, *(at for at, source in enumerate(flip.sources) if at != source)]
    backdrop = [
        scenes.disc("", *place, 1.1, scenes.WALL if at <= max(flipped) else scenes.FLOOR)
        for at, place in enumerate(places)
    ]
    pieces = zip(position, places, paints, strict=True)
    return Scene(
        backdrop, [scenes.disc(p.colour, *at, 0.88, paint, str(p)) for p, at, paint in pieces]
    )
