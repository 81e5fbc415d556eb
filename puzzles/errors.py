"""How bad input is reported."""

from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from unicodedata import normalize


class PuzzleError(ValueError):
    """A puzzle or an option that cannot be used. The message names the place and the cause."""


class IllegalMoveError(Exception):
    """The message says why, and reads on from the move's name."""


class TooManyError(Exception):
    """Listing something would take too long."""


def quote(value: object) -> str:
    """A user's value, short and with control characters escaped."""
    text = str(value).lower() if isinstance(value, bool | Decimal) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def on_one_line(text: str) -> str:
    """With a space for each character that cannot be printed."""
    return "".join(c if c.isprintable() else " " for c in text)


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Say that `word` is unknown, with the likely word or else all the choices."""
    choices = list(known)
    likely = get_close_matches(normalize("NFKC", word[:100]).lower(), choices, n=1)
    advice = f"did you mean {likely[0]!r}?" if likely else f"choose from {', '.join(choices)}"
    return f"unknown {what} {quote(word)}; {advice}"
