"""Declare an option once, for the command line, the Python API and the HTTP API alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, fields
from functools import cache, partial
from typing import Any, NamedTuple

from plywave.common.checks import check_choice, check_whole
from plywave.common.wording import unknown


class Value(NamedTuple):
    """What an option takes."""

    metavar: str | None  # stands for the value in --help
    accepts: Any = str  # the type that a user may give
    check: Callable[[Any], Any] = lambda given: given  # returns the field's value, or raises


class Option(NamedTuple):
    help: str
    value: Value
    default: Any
    changes_answer: bool
    flag: str | None
    limit_in_words: Callable[[Any], str] | None = None  # only a limit has this


def option(
    help: str,
    value: Value,
    default: Any = None,
    changes_answer: bool = True,
    flag: str | None = None,
) -> Any:
    """A field of a dataclass that users can set. `flag` is needed if it differs from the name.

    A stored answer is reused only by a job that is equal in every option that `changes_answer`.
    """
    return field(
        default=default, metadata={Option: Option(help, value, default, changes_answer, flag)}
    )


def limit(
    help: str, value: Value, in_words: Callable[[Any], str], changes_answer: bool = True
) -> Any:
    """An option that stops a job, and that `resume` may replace.

    Unless it `changes_answer`, a job takes a stored answer although its own search might stop.
    """
    declared = Option(help, value, None, changes_answer, None, in_words)
    return field(default=None, metadata={Option: declared})


def switch(help: str, changes_answer: bool = True) -> Any:
    """An option that is off unless it is given."""
    return option(help, Value(None, bool, bool), default=False, changes_answer=changes_answer)


def whole(name: str, least: int, most: int) -> Value:
    return Value("N", int, partial(check_whole, name, least=least, most=most))


def one_of(name: str, *choices: str) -> Value:
    return Value("|".join(choices), str, partial(check_choice, name, choices=choices))


@cache
def options_of(holder: Any) -> dict[str, Option]:
    return {one.name: one.metadata[Option] for one in fields(holder) if Option in one.metadata}


def limits_of(holder: Any) -> dict[str, Callable[[Any], str]]:
    """Each limit's name, and what puts its value in words."""
    declared = options_of(holder).items()
    return {name: one.limit_in_words for name, one in declared if one.limit_in_words}


def check_names(given: Iterable[str], known: list[str]) -> None:
    """Refuse an unknown keyword argument, as Python would."""
    if strays := [name for name in given if name not in known]:
        raise TypeError(unknown("option", strays[0], known))


def check_options(holder: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """The checked value of each option of `holder` that is given."""
    return {
        name: declared.value.check(given[name])
        for name, declared in options_of(holder).items()
        if given.get(name, declared.default) is not declared.default
    }
