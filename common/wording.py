"""Pieces of messages. A user's text is always made safe to print."""

from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from unicodedata import normalize


def quote(value: object) -> str:
    """A user's value, short and with control characters escaped."""
    text = str(value).lower() if isinstance(value, bool | Decimal) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def on_one_line(text: str) -> str:
    """The text with a space for each character that cannot be printed."""
    return "".join(c if c.isprintable() else " " for c in text)


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Say that `word` is unknown, with the likely word or else all the choices."""
    choices = list(known)
    likely = get_close_matches(normalize("NFKC", word[:100]).lower(), choices, n=1)
    advice = f"did you mean {likely[0]!r}?" if likely else f"choose from {', '.join(choices)}"
    return f"unknown {what} {quote(word)}; {advice}"


def printable(text: str) -> str:
    """The text, with each character that cannot be printed escaped."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def counted(number: int | Decimal | None, noun: str) -> str:
    """A number with its noun, as in "1 push" and "1,200 pushes"."""
    if number != 1 and noun.endswith(("sh", "ch", "x", "ss")):
        noun += "es"
    elif number != 1 and not noun.endswith("s"):
        noun += "s"
    return f"{number:,} {noun}"
