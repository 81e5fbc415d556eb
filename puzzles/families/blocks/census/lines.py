"""What one row or column of a Rush Hour board can hold, as tables for a kernel.

A *filling* is a line's walls, and the lengths of its cars in their order. A *placing* says where
those cars stand. The placings of all fillings are numbered together, each filling's in a row.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

Placing = tuple[int, ...]  # each piece's squares as a mask, in order; a single square is a wall
MOST_PIECES = 7


class Lines(NamedTuple):
    first: Any  # by filling: its first placing; the next filling's ends it
    fits: Any  # by filling and by the squares that are blocked: a bit for each placing that is free
    moves: Any  # by placing and by the squares that are blocked: a bit for each that a move reaches
    crossing: Any  # by placing: its squares, a byte apart, as the lines that cross it see them
    pieces: Any  # by placing: the masks of its pieces, and then zeros
    without: Any  # by placing and piece: the filling that is left, and which of its placings


class Fillings(NamedTuple):
    """The numbers of the fillings that each kind of line can have, and the tables of them all."""

    red: list[list[int]]  # by their number of walls
    rows: list[list[int]]  # likewise
    columns: range
    lines: Lines


def placings(length: int, walls: int, is_red: bool = False) -> list[Placing]:
    """No line is full. The red car is alone in its row, with no wall before the exit."""

    def from_square(start: int, walls: int) -> Iterator[Placing]:
        yield ()
        for at in range(start, length):
            for size in range(1 if walls else 2, min(3, length - at) + 1):
                for rest in from_square(at + size, walls - (size == 1)):
                    yield ((2**size - 1) << at, *rest)

    found = [one for one in from_square(0, walls) if sum(one) != 2**length - 1]
    if is_red:
        return [one for one in found if _cars(one) == (2,) and not _is_wall(one[-1])]
    return found


def walls_in(placing: Placing) -> tuple[int, ...]:
    return tuple(filter(_is_wall, placing))


@cache
def fillings_of(width: int, height: int, walls: int, slides: bool) -> Fillings:
    kinds = [(width, walls, True), (width, walls, False), (height, 0, False)]
    fillings = [
        (kind, list(own))
        for kind, line in enumerate(kinds)
        for _, own in groupby(sorted(placings(*line), key=lambda p: (_filling(p), p)), _filling)
    ]
    numbers: list[list[list[int]]] = [[[] for _ in range(walls + 1)] for _ in kinds]
    for number, (kind, own) in enumerate(fillings):
        numbers[kind][len(walls_in(own[0]))].append(number)
    red, rows, (columns, *_) = numbers
    lines = _tables(fillings, np.arange(2 ** max(width, height)), slides)
    return Fillings(red, rows, range(columns[0], columns[-1] + 1), lines)


def _tables(fillings: list[tuple[int, list[Placing]]], blocked: Any, slides: bool) -> Lines:
    places = {
        (kind, placing): (filling, place)
        for filling, (kind, own) in enumerate(fillings)
        for place, placing in enumerate(own)
    }
    lines = Lines(
        first=np.cumsum([0, *(len(own) for _, own in fillings)]).astype(np.uint32),
        fits=np.zeros((len(fillings), len(blocked)), np.uint16),
        moves=np.zeros((len(places), len(blocked)), np.uint16),
        crossing=np.zeros(len(places), np.int64),
        pieces=np.zeros((len(places), MOST_PIECES + 1), np.uint8),
        without=np.zeros((len(places), MOST_PIECES, 2), np.uint32),
    )
    for number, ((kind, placing), (filling, place)) in enumerate(places.items()):
        lines.fits[filling, blocked & sum(placing) == 0] |= 1 << place
        lines.crossing[number] = sum(1 << 8 * at for at in range(8) if sum(placing) >> at & 1)
        lines.pieces[number, : len(placing)] = placing
        for piece, mask in enumerate(placing):
            before, after = placing[:piece], placing[piece + 1 :]
            lines.without[number, piece] = places.get((kind, before + after), 0)  # not the red car
            for way in () if _is_wall(mask) else (-1, 1):
                at, path = mask, 0
                while (at := at << 1 if way > 0 else at >> 1).bit_count() == mask.bit_count():
                    if not (there := places.get((kind, (*before, at, *after)))):
                        break
                    path |= at
                    lines.moves[number, blocked & path == 0] |= 1 << there[1]
                    if not slides:
                        break
    return lines


def _is_wall(mask: int) -> bool:
    return mask.bit_count() == 1


def _cars(placing: Placing) -> tuple[int, ...]:
    return tuple(mask.bit_count() for mask in placing if not _is_wall(mask))


def _filling(placing: Placing) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return walls_in(placing), _cars(placing)
