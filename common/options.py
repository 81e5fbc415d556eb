"""Declare an option once, for the command line, the Python API and the HTTP API alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Option:
    """Annotate a field of a dataclass with this. Given only its help, the option is a flag."""

    help: str
    metavar: str | None = None  # stands for the value in --help
    accepts: Any = bool  # the type that a user may give
    check: Callable[[Any], Any] = bool  # returns the field's value, or raises InputError
    # A stored answer is reused only by a job that is equal in every such option.
    changes_answer: bool = True
    flag: str | None = None  # if it differs from the field's name
    default: Any = None  # filled in from the field


@cache
def options_of(holder: Any) -> dict[str, Option]:
    return {
        field.name: replace(option, default=field.default)
        for field in fields(holder)
        for option in getattr(field.type, "__metadata__", ())
    }


def check_options(holder: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """The checked value of each option of `holder` that is given."""
    return {
        name: option.check(given[name])
        for name, option in options_of(holder).items()
        if given.get(name, option.default) is not option.default
    }
