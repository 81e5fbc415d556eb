"""Draw a permutation puzzle as a cube, a pile or a ring if it is one, and else as a row."""

from collections.abc import Iterator, Mapping
from math import cos, pi, sin

from plywave.puzzles.families.permutation import presets
from plywave.puzzles.families.permutation.parts import Generator, Pieces
from plywave.puzzles.model import scenes
from plywave.puzzles.model.scenes import Scene, Sprite

_IN_A_ROW = 12
# Each face's corner on the unfolded cube, the faces to its right and below it, and its colour.
_FACES = {
    "U": (2, 0, "R", "F", "#f4f4f5"),
    "L": (0, 2, "F", "D", "#fb923c"),
    "F": (2, 2, "R", "D", "#4ade80"),
    "R": (4, 2, "B", "D", "#f05252"),
    "B": (6, 2, "L", "D", "#60a5fa"),
    "D": (2, 4, "R", "B", "#fde047"),
}
_BY_INITIAL = {initial: face[-1] for initial, face in zip("WOGRBY", _FACES.values(), strict=True)}


def scene(generators: Mapping[str, Generator], goal: Pieces, position: Pieces) -> Scene:
    written = {name: one.to_json() for name, one in generators.items()}

    def is_like(name: str, size: str) -> bool:
        preset = presets.fields(name, size)
        has_its_goal = list(map(str, goal)) == list(map(str, preset["goal"]))
        return has_its_goal and written == preset["generators"]

    if is_like("cube2", ""):
        sides = [
            scenes.bar("", 1.1 * x, 1.1 * y, 2.1, 2.1, scenes.WALL) for x, y, *_ in _FACES.values()
        ]
        return Scene(sides, list(_stickers(goal, position)))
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


def _stickers(goal: Pieces, position: Pieces) -> Iterator[Sprite]:
    corners = [(home.colour, *piece) for home, piece in zip(goal, position, strict=True)]
    for place, piece, twist in [*corners, ("DBL", "DBL", 0)]:
        for side, letter in enumerate(piece):
            x, y, right, below, _ = _FACES[place[(side + twist) % 3]]
            at = 1.1 * x + 0.05 + (right in place), 1.1 * y + 0.05 + (below in place)
            yield scenes.bar(piece + letter, *at, 1, 1, _FACES[letter][-1])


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
