"""Images of a state that are as far from the goal as it is. The database is read for each.

They are found from the moves alone. A *symmetry* renames the points so that the moves stay the same
set, as a rotation of a cube does. And the inverse position is solved by the moves run backwards.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Image, Mechanics
from plywave.puzzles.families.permutation.parts import Piece

Permutation = Sequence[int]

_MOST_SYMMETRIES = 120
_MOST_STEPS = 3_000_000  # in points; a search that is cut short only finds fewer


def symmetries(mechanics: Mechanics) -> list[Image]:
    """The first changes nothing."""
    images = (_image(mechanics, one) for one in _Renamings(mechanics.permutations).all())
    kept = (image for image in images if image and _keeps_distances(mechanics, image))
    return [mechanics.image(lambda *same: same), *islice(kept, _MOST_SYMMETRIES)]


def inverse(mechanics: Mechanics) -> Image | None:
    """A position has an inverse only if it tells just what the moves have done."""
    [goal, *others], turns = mechanics.goals, set(mechanics.turns)
    if others or any(turn.inverse() not in turns for turn in turns):
        return None
    homes: dict[int, dict[str, int]] = {}
    for orbit in mechanics.orbits:
        own = {goal[at].colour: at for at in orbit}
        twists = {mechanics.orientations[colour] for colour in own}
        if len(own) < len(orbit) or twists != {mechanics.turns[0].full_turns[orbit[0]]}:
            return None
        homes |= dict.fromkeys(orbit, own)

    def change(at: int, piece: Piece) -> tuple[int, Piece]:
        home = homes[at][piece.colour]
        return home, mechanics.turned(goal[at], goal[home].twist - piece.twist)

    return mechanics.image(change)


def _keeps_distances(mechanics: Mechanics, image: Image) -> bool:
    """Whether the image of every goal is a goal, and that of every move a move."""
    goals = mechanics.goal_states
    before = {np.stack(move.then(image)).tobytes() for move in mechanics.moves}
    after = {np.stack(image.then(move)).tobytes() for move in mechanics.moves}
    return before == after and set(map(bytes, image.of(goals))) == set(map(bytes, goals))


def _image(mechanics: Mechanics, renamed: Permutation) -> Image | None:
    """None unless the renaming keeps each piece's points together, and like pieces alike."""
    points, goal = list(mechanics.points), mechanics.goals[0]
    orbit_of = {at: orbit[0] for orbit in mechanics.orbits for at in orbit}
    places: dict[int, tuple[int, int]] = {}
    stickers: dict[tuple[int, Piece], Piece] = {}
    for (at, by), (place, twist) in zip(points, map(points.__getitem__, renamed), strict=True):
        old, new = mechanics.turned(goal[at], by), mechanics.turned(goal[place], twist)
        if places.setdefault(at, (place, twist))[0] != place:
            return None
        if stickers.setdefault((orbit_of[at], old), new) != new:
            return None
    if len({place for place, _ in places.values()}) < len(places):
        return None

    def change(at: int, piece: Piece) -> tuple[int, Piece]:
        place, twist = places[at]
        return place, mechanics.turned(stickers[orbit_of[at], piece], -twist)

    try:
        return mechanics.image(change)
    except KeyError:  # a twist that no move gives
        return None


class _Renamings:
    """Choose each generator's image among the moves, and then see what that makes of the points."""

    def __init__(self, moves: Sequence[Permutation]) -> None:
        self._moves, self._steps = list(dict.fromkeys(map(tuple, moves))), 0
        self._generators: list[Permutation] = []
        powers: set[Permutation] = set()
        for move in self._moves:
            if move not in powers:
                self._generators.append(power := move)
                for _ in self._moves:
                    powers.add(power)
                    if (power := _product(power, move)) not in self._moves or power == move:
                        break

    def all(self, images: Sequence[Permutation] = ()) -> Iterator[Permutation]:
        if len(images) == len(self._generators):
            if renamed := self._renaming(images):
                yield renamed
            return
        own = self._generators[len(images)]
        shapes = [self._shape(_product(own, one)) for one in self._generators[: len(images)]]
        for move in self._moves:
            if self._steps > _MOST_STEPS:
                return
            if self._shape(move) == self._shape(own) and all(
                self._shape(_product(move, one)) == shape
                for one, shape in zip(images, shapes, strict=True)
            ):
                yield from self.all([*images, move])

    def _renaming(self, images: Sequence[Permutation]) -> Permutation | None:
        points = range(len(images[0]))
        renamed: dict[int, int] = {}
        for point in points:
            if point not in renamed:
                taken = set(renamed.values())
                free = (one for one in (point, *points) if one not in taken)
                orbits = (self._orbit(images, point, one) for one in free)
                if (orbit := next(filter(None, orbits), None)) is None:
                    return None
                renamed |= orbit
        return [renamed[point] for point in points]

    def _orbit(self, images: Sequence[Permutation], point: int, new: int) -> dict[int, int] | None:
        """The names that follow for a point's orbit, if it is renamed so."""
        renamed, reached = {point: new}, [point]
        for old in reached:
            self._steps += len(images)
            for own, image in zip(self._generators, images, strict=True):
                if own[old] not in renamed:
                    reached.append(own[old])
                if renamed.setdefault(own[old], image[renamed[old]]) != image[renamed[old]]:
                    return None
        return renamed if len(set(renamed.values())) == len(renamed) else None

    def _shape(self, permutation: Permutation) -> Counter[int]:
        """The lengths of its cycles, which no renaming changes."""
        self._steps += len(permutation)
        left, lengths = set(permutation), Counter[int]()
        while left:
            point, length = left.pop(), 1
            while (point := permutation[point]) in left:
                left.remove(point)
                length += 1
            lengths[length] += 1
        return lengths


def _product(first: Permutation, second: Permutation) -> tuple[int, ...]:
    return tuple(first[point] for point in second)
