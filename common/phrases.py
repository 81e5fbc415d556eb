"""Text for users that mentions options, actions and places, which each interface has its names for.

A Phrase is a string in the command line's words, so most code need not know of it. The dashboard
is sent its parts, and words each mention itself. An f-string keeps only the words: to build on a
phrase, make another, as in Phrase("it needs ", option_named("budget")).
"""

from collections.abc import Iterable
from typing import Any, Self

Mention = dict[str, Any]  # its `text`, and one of the keys `option`, `action` and `place`
Part = str | Mention


class Phrase(str):
    parts: list[Part]

    def __new__(cls, *pieces: Part) -> Self:
        parts = [part for piece in pieces for part in parts_of(piece)]
        words = (part if isinstance(part, str) else part["text"] for part in parts)
        phrase = super().__new__(cls, "".join(words))
        phrase.parts = parts
        return phrase


def parts_of(text: Part | None) -> list[Part]:
    """The parts of a phrase or of any other text, as plain JSON."""
    if isinstance(text, Phrase):
        return text.parts
    return [str(text) if isinstance(text, str) else text] if text else []


def option_named(name: str, value: str | None = None, text: str | None = None) -> Phrase:
    """A mention of an option, perhaps with a value. Its `text` is by default its flag."""
    flag = f"--{name.replace('_', '-')}" + (f" {value}" if value else "")
    return Phrase({"text": str(text or flag), "option": name, "value": value})


def action(name: str, text: str) -> Phrase:
    """A mention of something to do. An interface with no words of its own for it uses `text`."""
    return Phrase({"text": text, "action": name})


def either(choices: Iterable[str]) -> Phrase:
    pieces = [piece for choice in choices for piece in (" or ", choice)]
    return Phrase(*pieces[1:])


def first_mentioned(text: str, kind: str) -> Any:
    """The first `option`, `action` or `place` that a text mentions, or None."""
    mentions = (part for part in parts_of(text) if not isinstance(part, str))
    return next((mention[kind] for mention in mentions if kind in mention), None)


def phrase_of(error: BaseException) -> str:
    """An error's message with its mentions, which str(error) would lose."""
    return error.args[0] if error.args and isinstance(error.args[0], Phrase) else str(error)
