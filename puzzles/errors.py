"""How bad input is reported."""

from plywave.common.errors import InputError


class PuzzleError(InputError):
    """A puzzle or an option that cannot be used. The message names the place and the cause."""


class IllegalMoveError(Exception):
    """The message says why, and reads on from the move's name."""


class TooManyError(Exception):
    """Listing something would take too long."""
