"""A permutation puzzle as arrays. A state is a row, with the number of the piece in each place."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.families.permutation.parts import Generator, Piece, Pieces

Array = NDArray[Any]


class Image(NamedTuple):
    """Turns one state into another: for each place and piece, a new place and a new piece."""

    places: Array
    pieces: Array

    def of(self, states: Array) -> Array:
        every, images = np.arange(states.shape[1]), np.empty_like(states)
        np.put_along_axis(images, self.places[every, states], self.pieces[every, states], axis=1)
        return images

    def then(self, other: "Image") -> "Image":
        return Image(self.weights(other.places), self.weights(other.pieces))

    def weights(self, weights: Array) -> Array:
        """Weights that give a state the key that these give its image."""
        moved: Array = weights[self.places, self.pieces]
        return moved


def keys_of(weights: Array, states: Array) -> Array:
    """A *key* is a sum with a weight for each place, by the piece that is there."""
    keys = np.zeros(len(states), weights.dtype)
    for place in np.flatnonzero(weights.any(axis=1)):
        keys += weights[place].take(states[:, place])
    return keys


@dataclass(frozen=True)
class Mechanics:
    turns: Sequence[Generator]
    orbits: Sequence[Sequence[int]]
    pieces: Sequence[Sequence[Piece]]  # for each place, all that can be there
    orientations: Mapping[str, int]
    goals: Sequence[Pieces]  # all have the same colours in each orbit

    @cached_property
    def shape(self) -> tuple[int, int]:
        return len(self.pieces), max(map(len, self.pieces))

    @cached_property
    def goal_states(self) -> Array:
        rows = [[self._numbers[at][one] for at, one in enumerate(goal)] for goal in self.goals]
        return np.array(rows, np.int16)

    @cached_property
    def moves(self) -> list[Image]:
        return [self._move(turn) for turn in self.turns]

    @cached_property
    def moves_back(self) -> list[Image]:
        return [self._move(turn.inverse()) for turn in self.turns]

    @cached_property
    def _numbers(self) -> list[dict[Piece, int]]:
        return [{piece: number for number, piece in enumerate(own)} for own in self.pieces]

    @cached_property
    def points(self) -> dict[tuple[int, int], int]:
        """A *point* is a place with a twist, like a sticker on a cube."""
        full_turns = self.turns[0].full_turns
        every = ((at, by) for at, full in enumerate(full_turns) for by in range(full))
        return {point: number for number, point in enumerate(every)}

    @cached_property
    def permutations(self) -> list[list[int]]:
        """For each turn, the point that each point gets its sticker from."""
        return [
            [
                self.points[turn.sources[at], (by + turn.twists[at]) % turn.full_turns[at]]
                for at, by in self.points
            ]
            for turn in self.turns
        ]

    def moves_within(self, orbit: int) -> tuple[tuple[int, ...], ...]:
        """Each turn's sources, with the orbit's places numbered from 0."""
        numbers = {at: number for number, at in enumerate(self.orbits[orbit])}
        return tuple(tuple(numbers[turn.sources[at]] for at in numbers) for turn in self.turns)

    def colours(self, orbit: Sequence[int]) -> Counter[str]:
        return Counter(self.goals[0][at].colour for at in orbit)

    def turned(self, piece: Piece, by: int) -> Piece:
        return piece.turned(by, self.orientations)

    def image(self, change: Callable[[int, Piece], tuple[int, Piece]]) -> Image:
        """`change` is asked only about the colours that the goals have in the place's orbit."""
        places, pieces = np.indices(self.shape)
        for orbit in self.orbits:
            colours = self.colours(orbit)
            for at in orbit:
                for number, piece in enumerate(self.pieces[at]):
                    if piece.colour in colours:
                        place, new = change(at, piece)
                        places[at, number], pieces[at, number] = place, self._numbers[place][new]
        return Image(places, pieces)

    def _move(self, turn: Generator) -> Image:
        target = {source: at for at, source in enumerate(turn.sources)}
        return self.image(lambda at, one: (target[at], self.turned(one, turn.twists[target[at]])))
