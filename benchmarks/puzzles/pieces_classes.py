"""Five alike pieces step round a board, and two sides take turns: a dataclass of other classes."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Side(Enum):
    WHITE = 1
    BLACK = 2


class Square(NamedTuple):
    row: int
    column: int


@dataclass(frozen=True)
class Game:
    side: Side
    pieces: frozenset


start = Game(Side.WHITE, frozenset(Square(0, column) for column in range(5)))


def moves(game):
    other = Side.BLACK if game.side is Side.WHITE else Side.WHITE
    for piece in game.pieces:
        for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            to = Square(piece.row + down, piece.column + right)
            if 0 <= to.row < 6 and 0 <= to.column < 6 and to not in game.pieces:
                yield f"{piece.row}{piece.column}", Game(other, game.pieces - {piece} | {to})


def is_goal(game):
    return game == start
