"""How bad input is reported."""

import os
import socket
from typing import Self

from plywave.common.errors import InputError


class Place(str):
    """A place in a user's text, as a message names it. It also knows its line."""

    line: int | None = None

    @classmethod
    def of(cls, origin: str, line: int | None, remark: str = "") -> Self:
        """`origin` names the text, and may itself be a place."""
        place = cls(f"{origin}, line {line}{remark}" if line else f"{origin}{remark}")
        place.line = line or line_of(origin)
        return place


def line_of(place: str | None) -> int | None:
    return place.line if isinstance(place, Place) else None


class PuzzleError(InputError):
    """A puzzle or an option that cannot be used. The message names the place and the cause."""

    place: str | None = None
    missing_key: str | None = None

    @classmethod
    def at(cls, place: str, problem: str) -> Self:
        error = cls(f"{place}: {problem}")
        error.place = place
        return error


class IllegalMoveError(Exception):
    """The message says why, and reads on from the move's name."""


class TooManyError(Exception):
    """Listing something would take too long."""


class MissingCodeError(PuzzleError):
    """A job's plug-in is not to be found. The message names this process, which may be a worker."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{socket.gethostname()}:{os.getpid()} {problem}")
        self.problem = problem
