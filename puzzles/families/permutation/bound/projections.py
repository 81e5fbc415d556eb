"""What a pattern database may know of a state.

A *feature* is where one piece is, which places a set of pieces fills, or how all the pieces of an
orbit are twisted. A *projection* is some features, in *factors* that each have a table of moves.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, pairwise
from math import comb, perm, prod
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.bound.mechanics import Array, Mechanics
from plywave.puzzles.families.permutation.bound.relative import free_orders
from plywave.puzzles.families.permutation.parts import Piece

_KEY_BITS, _FACTOR_KEY_BITS = 64, 24
_FACTOR_STATES, _FACTOR_MOVES = 2**18, 2**23
_LEAST_RELATIVE_SLOTS, _MOST_FREE_ORDERS = 1000, 2**18
_MOST_SETS = 24
_ENOUGH_STATES = 10**8


class Feature(NamedTuple):
    orbit: int
    colours: tuple[str, ...]  # none for the twists of the orbit
    pieces: int
    places: int  # of the orbit
    twists: int  # that it tells apart: of its one piece, or of all that can be reached

    def keys(self, mechanics: Mechanics) -> int:
        """Its keys are below this."""
        if not self.colours:
            return int(max(_orientations(mechanics, self.orbit)) ** self.places)
        return self.places * self.twists if self.pieces == 1 else int(2**self.places)

    def weights(self, mechanics: Mechanics) -> Array:
        if not self.colours:
            [each] = _orientations(mechanics, self.orbit)
            return self._weights(mechanics, lambda place, piece: piece.twist * int(each**place))
        if self.pieces > 1:
            return self.mask_weights(mechanics)
        return self._weights(
            mechanics, lambda place, piece: place * self.twists + piece.twist % self.twists
        )

    def mask_weights(self, mechanics: Mechanics) -> Array:
        """For a key with a bit for each place that its pieces take."""
        return self._weights(mechanics, lambda place, _: 1 << place)

    def _weights(self, mechanics: Mechanics, weight: Callable[[int, Piece], int]) -> Array:
        weights = np.zeros(mechanics.shape, np.uint64)
        for place, at in enumerate(mechanics.orbits[self.orbit]):
            for number, piece in enumerate(mechanics.pieces[at]):
                if piece.colour in self.colours or not self.colours:
                    weights[at, number] = weight(place, piece)
        return weights


Factor = list[Feature]  # features that are numbered together


class Projection(NamedTuple):
    factors: list[Factor]
    relative: Factor  # if any, its pieces are numbered among the places that the last factor leaves
    reached: int = 1  # about how many of its states the moves reach

    @property
    def free_places(self) -> int:
        return self.relative[0].places - sum(one.pieces for one in self.factors[-1])

    @property
    def entries(self) -> int:
        slots = perm(self.free_places, len(self.relative)) if self.relative else 1
        return prod(map(_states, self.factors)) * slots

    @property
    def states(self) -> int:
        every = chain(*self.factors, self.relative)
        return _states(sorted(every, key=lambda one: one.orbit))


def can_know_enough(colours: Iterable[tuple[int, int]]) -> bool:
    """Each colour has its orbit's places and its own pieces. Many like pieces are no feature."""
    usable = (comb(*one) for one in colours if one[1] == 1 or one[0] <= _FACTOR_KEY_BITS)
    return prod(ways for ways in usable if ways <= _FACTOR_STATES) >= _ENOUGH_STATES


def features(mechanics: Mechanics) -> Iterator[Feature]:
    for number, orbit in enumerate(mechanics.orbits):
        colours, places = mechanics.colours(orbit), len(orbit)
        sums = [sum(turn.twists[at] for at in orbit) for turn in mechanics.turns]
        [each, *others] = _orientations(mechanics, number)
        found = []
        if any(sums) and not others:  # the sum of all twists often stays as it is
            free = places - all(total % each == 0 for total in sums)
            found.append(Feature(number, (), 0, places, each**free))
        for own in [*((colour,) for colour in colours), *_sets_moved_together(mechanics, orbit)]:
            pieces = sum(colours[colour] for colour in own)
            twists = mechanics.orientations[own[0]] if pieces == 1 and any(sums) else 1
            found.append(Feature(number, own, pieces, places, twists))
        for one in dict.fromkeys(found):
            if _states([one]) > 1 and _is_a_factor(mechanics, [one]):
                yield one


def projection_of(mechanics: Mechanics, chosen: Sequence[Feature]) -> Projection:
    """Two factors may put pieces in one place, and such entries are wasted. So they are large."""
    twisted = {one.orbit for one in chosen if not one.colours}
    factors: list[Factor] = []
    for one in sorted(chosen, key=lambda one: (one.orbit, one.pieces)):
        if one.colours and one.orbit in twisted:
            one = one._replace(twists=1)
        last = factors[-1] if factors else []
        may_join = last and last[0].orbit == one.orbit and last[0].colours
        if may_join and _is_a_factor(mechanics, [*last, one]):
            last.append(one)
        else:
            factors.append([one])
    for first, second in pairwise(factors):
        if first[0].colours and first[0].orbit == second[0].orbit:
            others = [one for one in factors if one is not first and one is not second]
            if _may_be_relative(mechanics, found := Projection([*others, first], second)):
                return found
    return Projection(factors, [])


def _may_be_relative(mechanics: Mechanics, projection: Projection) -> bool:
    own, free = projection.relative, projection.free_places
    slots, taken = perm(free, len(own)), own[0].places - free
    return (
        all(one.pieces == one.twists == 1 for one in own)
        and slots >= _LEAST_RELATIVE_SLOTS
        and key_fits(mechanics, projection)
        and comb(own[0].places, taken) * len(mechanics.turns) <= _MOST_FREE_ORDERS
        and slots * len(free_orders(mechanics.moves_within(own[0].orbit), taken).orders)
        <= _FACTOR_MOVES
    )


def key_fits(mechanics: Mechanics, projection: Projection) -> bool:
    """Whether it fits a word. A relative factor has its places there, and a mask of those taken."""
    bits = sum(key_bits(mechanics, factor) for factor in projection.factors)
    if own := projection.relative:
        bits += own[0].places + len(own) * (own[0].places - 1).bit_length()
    return bits <= _KEY_BITS


def key_bits(mechanics: Mechanics, factor: Factor) -> int:
    return (prod(one.keys(mechanics) for one in factor) - 1).bit_length()


def _is_a_factor(mechanics: Mechanics, factor: Factor) -> bool:
    most = min(_FACTOR_STATES, _FACTOR_MOVES // len(mechanics.turns))
    # Keys of several features are sparse, and their numbers should stay in the processor's cache.
    bits = _FACTOR_KEY_BITS if len(factor) == 1 else _FACTOR_KEY_BITS - 3
    return _states(factor) <= most and key_bits(mechanics, factor) <= bits


def _orientations(mechanics: Mechanics, orbit: int) -> set[int]:
    pieces = mechanics.pieces[mechanics.orbits[orbit][0]]
    return {mechanics.orientations[piece.colour] for piece in pieces}


def _sets_moved_together(mechanics: Mechanics, orbit: Sequence[int]) -> list[tuple[str, ...]]:
    """The pieces that one move shifts, and those that two moves share or both leave alone."""
    every = frozenset(orbit)
    shifted = (frozenset(at for at in orbit if turn.sources[at] != at) for turn in mechanics.turns)
    own = list(dict.fromkeys(shifted))[:_MOST_SETS]
    alone = [every - a - b for a, b in combinations(own, 2) if not a & b]
    sets = [*alone, *own, *(a & b for a, b in combinations(own, 2))]
    colours = (tuple(sorted({mechanics.goals[0][at].colour for at in one})) for one in sets)
    return [one for one in dict.fromkeys(colours) if len(one) > 1][:_MOST_SETS]


def _states(chosen: Sequence[Feature]) -> int:
    """How many ways there are for these features to be. Those of an orbit are side by side."""
    states = 1
    for _, own in groupby(chosen, lambda one: one.orbit):
        taken = 0
        for one in own:
            states *= comb(one.places - taken, one.pieces) * one.twists
            taken += one.pieces
    return states
