"""Twisty puzzles as stickers in space, turned by trigonometry. They share nothing with plywave.

A puzzle has a colour for each sticker's place: its piece's middle, and its face's normal.
"""

import re
from functools import cache
from itertools import product
from math import cos, pi, sin

import numpy as np

NORMALS = {"R": (1, 0, 0), "L": (-1, 0, 0), "U": (0, 1, 0), "D": (0, -1, 0)}
NORMALS |= {"F": (0, 0, 1), "B": (0, 0, -1)}
_POINTS = [point for point in product((-1, 0, 1), repeat=3) if any(point)]


@cache
def rotated(point, axis, share):
    """The point after a share of a full turn, clockwise as seen from the axis's end."""
    angle, unit = -2 * pi * share, np.array(axis) / np.linalg.norm(axis)
    along, across = unit * np.dot(unit, point), np.cross(unit, point)
    turned = along + (point - along) * cos(angle) + across * sin(angle)
    return tuple(round(one) for one in turned)


def _height(point, axis):
    return sum(map(int.__mul__, point, axis))


def _on_a_cube(points):
    sides = product(points, NORMALS.items())
    return {(point, normal): face for point, (face, normal) in sides if _height(point, normal) > 0}


_CUBE_MOVES = {face: (normal, 4, [1]) for face, normal in NORMALS.items()}
for _face, _normal in NORMALS.items():
    _CUBE_MOVES[f"{_face}w"] = _CUBE_MOVES[_face.lower()] = _normal, 4, [0, 1]
_CUBE_MOVES |= {name: (NORMALS[face], 4, [0]) for name, face in zip("MES", "LDF", strict=True)}
_CUBE_MOVES |= {n: (NORMALS[face], 4, [-1, 0, 1]) for n, face in zip("xyz", "RUF", strict=True)}
# The WCA's regulation 12h: the farthest corners that one sees at the top, left and right, and the
# hidden one, with the corner between U, R and F in front.
_SKEWB_AXES = {"U": (-1, 1, -1), "L": (-1, -1, 1), "R": (1, -1, -1), "B": (-1, -1, -1)}
# Seen from the top, the left, back and right vertices follow one another clockwise.
_TOP, _LEFT = (1, 1, 1), (1, -1, -1)
_VERTICES = {"U": _TOP} | {name: rotated(_LEFT, _TOP, n / 3) for n, name in enumerate("LBR")}

MOVES = {
    "cube2": _CUBE_MOVES,
    "cube3": _CUBE_MOVES,
    "skewb": {name: (axis, 3, [1, 2, 3]) for name, axis in _SKEWB_AXES.items()},
    "pyraminx": {name: (axis, 3, [1, 2, 3]) for name, axis in _VERTICES.items()},
}
SOLVED = {
    "cube2": _on_a_cube(point for point in _POINTS if all(point)),
    "cube3": _on_a_cube(_POINTS),
    "skewb": _on_a_cube(point for point in _POINTS if point.count(0) != 1),
    "pyraminx": {
        (point, far): name  # a face is known by the vertex that it lacks
        for point in (*_VERTICES.values(), *NORMALS.values())
        for name, far in _VERTICES.items()
        if _height(point, far) < 0
    },
}


def turned(puzzle, moves, stickers=None):
    stickers = stickers or SOLVED[puzzle]
    for move in moves.split():
        name, twice, back = re.fullmatch(r"(\D+?)(2?)('?)", move).groups()
        axis, order, heights = MOVES[puzzle][name]
        share = int(twice or 1) * (-1 if back else 1) / order
        stickers = {
            (
                tuple(rotated(one, axis, share) for one in at)
                if _height(at[0], axis) in heights
                else at
            ): colour
            for at, colour in stickers.items()
        }
    return stickers


def is_solved(stickers):
    """Whether each face has one colour, however the puzzle is held."""
    faces = {(normal, colour) for (_, normal), colour in stickers.items()}
    return len(faces) == len(dict(faces))


def undone(moves):
    return " ".join(one[:-1] if one[-1] == "'" else f"{one}'" for one in moves.split()[::-1])
