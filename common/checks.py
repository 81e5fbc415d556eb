"""Check a value that a user gave. Each function returns it in its plain form, or raises."""

import os
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Integral

from plywave.common.costs import MAX_DECIMALS, decimals_of
from plywave.common.errors import BadValueError, InputError
from plywave.common.wording import quote, unknown

MAX_NUMBER = 10**18  # fits an SQL integer
MAX_NAME = 200
MAX_TAGS = 20
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_DECIMAL = re.compile(r"\s*[-+]?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?\s*")


def check_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise BadValueError(name, f"must be a whole number, not {quote(value)}")
    if int(value) < least:
        raise BadValueError(name, f"must be at least {least}")
    if most is not None and int(value) > most:
        raise BadValueError(name, f"must be at most {most:,}")
    return int(value)


def number_in(text: str) -> Decimal | str:
    """The number exactly as written. A text that is no number, or too long a one, stays text."""
    return Decimal(text) if _DECIMAL.fullmatch(text.replace("_", "")) else text


def check_decimal(name: str, value: object, most: int) -> Decimal:
    number = number_in(str(value))
    if not isinstance(number, Decimal):
        if str(value).isdecimal():
            raise BadValueError(name, f"must be at most {most:,}")
        raise BadValueError(name, f"must be a number such as 12 or 2.5, not {quote(value)}")
    if number < 0:
        raise BadValueError(name, f"is negative; it must be at least 0, not {number}")
    if number > most:
        raise BadValueError(name, f"must be at most {most:,}, not {number}")
    if decimals_of(number) > MAX_DECIMALS:
        raise BadValueError(name, f"may have at most {MAX_DECIMALS} decimal places, not {number}")
    return number


def check_label(name: str, value: object) -> str:
    """The value as a name that is safe to print on one line."""
    if isinstance(value, list | dict):
        raise BadValueError(name, f"must be text, not {quote(value)}")
    text = " ".join(str(value).split())
    if CONTROL.search(text):
        raise BadValueError(name, f"holds a control character: {quote(text)}")
    if len(text) > MAX_NAME:
        raise BadValueError(name, f"is longer than {MAX_NAME} characters")
    return text


def check_path(given: object) -> str:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"expected a name or a path, not {quote(given)}")
    return os.fsdecode(given)


def check_choice(name: str, word: object, choices: Sequence[str]) -> str:
    if str(word).lower() not in choices:
        raise InputError(unknown(name, str(word), choices))
    return str(word).lower()


def check_tags(given: object) -> tuple[str, ...]:
    tags = tuple(dict.fromkeys(tag.lower() for tag in comma_separated(given)))
    for tag in tags:
        if not re.fullmatch(r"[\w.:=/+@#-]{1,50}", tag):
            raise InputError(
                f"a tag is one word of up to 50 letters, digits and .:=/+@#-, not {quote(tag)}"
            )
    if len(tags) > MAX_TAGS:
        raise InputError(f"too many tags; the limit is {MAX_TAGS}")
    return tags


def comma_separated(given: object) -> list[str]:
    """The items between the commas of one text or of several."""
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given or ""]
    return [word for text in texts for part in str(text).split(",") if (word := part.strip())]
