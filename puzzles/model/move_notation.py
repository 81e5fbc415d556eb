"""Optional: a family's own ways to write moves."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.model.rules import Move, Position, Rules
from plywave.puzzles.syntax.grids import split_words

_MOVES_LISTED = 12


class WrittenMoves(NamedTuple):
    """One way to read a solution."""

    words: list[str]
    note: str | None = None  # which reading this is, if the text has others


class MoveNotation:
    """The usual way to write moves. A family that differs inherits this and overrides a part."""

    has_free_names: ClassVar[bool] = False  # the user names the moves, perhaps with spaces
    separator: ClassVar[str] = " "  # between the moves of a solution

    def split(self, text: str) -> list[str]:
        """The written moves in a text, one by one, or NotationError."""
        return split_words(text)

    def readings(self, text: str) -> list[WrittenMoves]:
        """The ways to read a text, the likeliest first."""
        return [WrittenMoves(self.split(text))]

    def count_of(self, things: str) -> int | None:
        """How many the puzzle has of what a heading counts, as in "Solution for 3 discs:"."""
        return None

    def may_mean(self, word: str, name: str) -> bool:
        """Whether `word` is another way to write the move of that name."""
        return word.casefold().replace("\u2019", "'") == name.casefold()


class PlaysMoves(Rules[Position]):
    """Rules that accept written moves which `moves` does not list, such as a whole path."""

    @abstractmethod
    def play(self, position: Position, word: str) -> list[Move[Position]]:
        """The moves that one word stands for, or IllegalMoveError. A move may cost nothing."""


def notation_of(rules: Rules[Any]) -> MoveNotation:
    return rules if isinstance(rules, MoveNotation) else MoveNotation()


def play(rules: Rules[Position], position: Position, word: str) -> list[Move[Position]]:
    """The moves that one written word stands for, or IllegalMoveError."""
    if isinstance(rules, PlaysMoves):
        return rules.play(position, word)
    return [listed_move(rules, position, word)]


def listed_move(rules: Rules[Position], position: Position, word: str) -> Move[Position]:
    """The one of the position's moves that a word names, or IllegalMoveError."""
    moves = list(rules.moves(position))
    meant = [move for move in moves if move.name == word]
    meant = meant or [move for move in moves if notation_of(rules).may_mean(word, move.name)]
    if len({move.position for move in meant}) == 1:
        return meant[0]
    names = [move.name for move in meant or moves]
    listed = ", ".join(names if len(names) <= _MOVES_LISTED else [*names[:_MOVES_LISTED], "..."])
    if meant:
        raise IllegalMoveError(f"could mean any of {listed}")
    raise IllegalMoveError(f"is not among the moves there: {listed or 'there are none'}")
