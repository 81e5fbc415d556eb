"""The arguments and options that commands share."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, get_args

import click

from plywave.cli.data_output import reserve_stdout
from plywave.common.job_spec import ONLY_EXPLORING, JobSpec, Reading
from plywave.common.options import Option, options_of
from plywave.common.wording import quote

Command = TypeVar("Command", bound=Callable[..., Any])


class WholeNumber(click.ParamType[int]):
    """A whole number, also with the commas that our own output has."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if not re.fullmatch(r"-?([0-9]+|[0-9]{1,3}(,[0-9]{3})+)", text):
            self.fail(f"{quote(text)} is not a whole number", param, ctx)
        return int(text.replace(",", ""))


def _without_commas(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    grouped = text and re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?", text)
    return text.replace(",", "") if text and grouped else text


NUMBER = WholeNumber()
_data_option = partial(click.option, is_flag=True, callback=reserve_stdout)
json_option = _data_option("--json", "as_json", help="Print JSON.")
csv_option = _data_option("--csv", "as_csv", help="Print a table as CSV.")
quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
verbose_option = click.option("--verbose", "-v", is_flag=True, help="Print a line for each level.")
job_argument = click.argument("job_id", metavar="ID", type=NUMBER)
puzzles_argument = click.argument("puzzles", metavar="PUZZLE...", nargs=-1, required=True)


def marks_options(command: Command) -> Command:
    floor = click.option("--floor", metavar="MARK", help="The mark that a piece leaves behind.")
    pieces = click.option("--pieces", metavar="MARKS", help="The marks to try taking away.")
    return pieces(floor(command))


def spec_options(*names: str) -> Callable[[Command], Command]:
    """Give a command these fields of Reading and JobSpec as options."""
    declared = options_of(Reading) | options_of(JobSpec)

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = _click_option(name, declared[name])(command)
        return command

    return decorate


def _click_option(name: str, option: Option) -> Callable[[Command], Command]:
    accepts, how = option.value.accepts, dict[str, Any]()
    if accepts is bool:
        how["is_flag"] = True
    elif accepts is int:
        how["type"] = NUMBER
    elif list[str] in get_args(accepts):
        how["multiple"] = True
    elif int in get_args(accepts):
        how["callback"] = _without_commas
    if option.default not in (None, ()):
        how["default"] = option.default
    flag = option.flag or f"--{name.replace('_', '-')}"
    return click.option(flag, name, metavar=option.value.metavar, help=option.help, **how)


reading_options = spec_options(*(n for n in options_of(Reading) if n != "scrambles"))
search_options = spec_options(*options_of(Reading), *options_of(JobSpec))
solve_options = spec_options(
    *options_of(Reading), *(n for n in options_of(JobSpec) if n not in ONLY_EXPLORING)
)
