"""How bad input is reported."""

import os
import socket
from typing import Self

from plywave.common.errors import InputError
from plywave.common.phrases import Phrase
from plywave.common.wording import quote


class Place(str):
    """A place in a user's text, as a message names it. It also knows its line and column."""

    origin: str
    line: int | None
    column: int | None
    remark: str

    @classmethod
    def of(cls, origin: str, line: int | None, column: int | None = None, remark: str = "") -> Self:
        """`origin` names the text. If it is itself a place, its line serves where none is given."""
        if isinstance(origin, Place):
            line, remark = line or origin.line, remark or origin.remark
            origin = origin.origin
        where = f", line {line}, column {column}" if column else f", line {line}"
        place = cls(f"{origin}{where if line else ''}{remark}")
        place.origin, place.line, place.column, place.remark = origin, line, column, remark
        return place


def placed(place: str, problem: str) -> Phrase:
    """A problem after its place, as in "mine.txt, line 3: ragged grid"."""
    at = place if isinstance(place, Place) else Place.of(place, None)
    facts = {"name": str(at), "line": at.line, "column": at.column, "remark": at.remark}
    return Phrase({"text": f"{place}: ", "place": facts}, problem)


class PuzzleError(InputError):
    """A puzzle or an option that cannot be used. The message names the place and the cause."""

    place: str | None = None
    problem: str = ""  # the message without its place
    missing_key: str | None = None

    @classmethod
    def at(cls, place: str, problem: str) -> Self:
        error = cls(placed(place, problem))
        error.place, error.problem = place, problem
        return error


class NotationError(PuzzleError):
    """Written moves that cannot be read, whatever the position."""

    def __init__(self, word: str, problem: str, before: str | None = None, number: int = 0) -> None:
        """`before` is the text that could be read, and `number` that of the move after it."""
        which = f"move {number}, {quote(word)}," if number else quote(word)
        super().__init__(f"the moves cannot be read: {which} {problem}")
        self.word, self.problem, self.before = word, problem, before


class IllegalMoveError(Exception):
    """The message says why, and reads on from the move's name."""


class TooManyError(Exception):
    """Listing something would take too long."""


class MissingCodeError(PuzzleError):
    """A job's plug-in is not to be found. The message names this process, which may be a worker."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{socket.gethostname()}:{os.getpid()} {problem}")
        self.problem = problem


class ChangedRulesError(PuzzleError):
    """What a job's plug-in reads is no longer what it was when the job began."""

    @classmethod
    def of_file(cls, name: str) -> Self:
        shown = name.removeprefix("./").rpartition("#")[0] or name.removeprefix("./")
        return cls(f"{shown} has changed since the job began; put it back, or begin a new job")

    @classmethod
    def of_moves(cls) -> Self:
        return cls(
            "the puzzle's moves or goals are not what they were when the job began; restore what "
            "they depend on, or begin a new job"
        )

    @classmethod
    def of_value(cls, name: str) -> Self:
        return cls(
            f"the puzzle's {name} is not what it was when the job began; restore it, or begin a "
            "new job. It must not depend on chance, the clock or the order of a set"
        )
