"""Declare an option once, for the command line, the Python and HTTP APIs and the dashboard."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, fields
from functools import cache, partial
from typing import Any, Literal, NamedTuple

from plywave.common.checks import check_choice, check_whole
from plywave.common.errors import BadValueError, InputError
from plywave.common.phrases import option_named
from plywave.common.wording import unknown

Kind = Literal["text", "lines", "whole", "decimal", "size", "time", "choice", "switch"]


class Value(NamedTuple):
    """What an option takes."""

    metavar: str | None  # stands for the value in --help
    accepts: Any = str  # the type that a user may give
    check: Callable[[Any], Any] = lambda given: given  # returns the field's value, or raises
    kind: Kind = "text"  # how the dashboard reads it and writes it
    choices: tuple[str, ...] = ()


class OnForm(NamedTuple):
    """How the dashboard's form shows an option."""

    label: str | None = None  # by default its name, as in "Max levels"
    hint: str | None = None  # what its field says while it is empty; by default the default
    choices: Mapping[str, str] = {}  # the labels of any choices that need one
    needs_offer: bool = False  # it has a field only if the puzzle's preview offers it
    is_for_text: bool = False  # it says how to read the user's text, so a drawing has no use for it


PLAIN_FIELD = OnForm()


class Option(NamedTuple):
    help: str
    value: Value
    default: Any
    changes_answer: bool
    flag: str | None
    form: OnForm | None  # None if the dashboard has no field for it
    limit_in_words: Callable[[Any], str] | None = None  # only a limit has this


def option(
    help: str,
    value: Value,
    default: Any = None,
    changes_answer: bool = True,
    flag: str | None = None,
    form: OnForm | None = PLAIN_FIELD,
) -> Any:
    """A field of a dataclass that users can set. `flag` is needed if it differs from the name.

    A stored answer is reused only by a job that is equal in every option that `changes_answer`.
    """
    return field(
        default=default, metadata={Option: Option(help, value, default, changes_answer, flag, form)}
    )


def limit(
    help: str,
    value: Value,
    in_words: Callable[[Any], str],
    changes_answer: bool = True,
    form: OnForm = PLAIN_FIELD,
) -> Any:
    """An option that stops a job, and that `resume` may replace.

    Unless it `changes_answer`, a job takes a stored answer although its own search might stop.
    """
    declared = Option(help, value, None, changes_answer, None, form, in_words)
    return field(default=None, metadata={Option: declared})


def switch(help: str, changes_answer: bool = True, form: OnForm | None = PLAIN_FIELD) -> Any:
    """An option that is off unless it is given."""
    return option(help, Value(None, bool, bool, "switch"), False, changes_answer, form=form)


def whole(name: str, least: int, most: int) -> Value:
    return Value("N", int, partial(check_whole, name, least=least, most=most), "whole")


def one_of(name: str, *choices: str) -> Value:
    check = partial(check_choice, name, choices=choices)
    return Value("|".join(choices), str, check, "choice", choices)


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
        name: _checked(name, declared.value, given[name])
        for name, declared in options_of(holder).items()
        if given.get(name, declared.default) is not declared.default
    }


def _checked(name: str, value: Value, given: Any) -> Any:
    """The value as its check returns it. An error is tied here to the option that it is about."""
    try:
        return value.check(given)
    except BadValueError as error:
        raise BadValueError(option_named(name, text=error.subject), error.problem) from None
    except InputError as error:
        error.field = name
        raise
