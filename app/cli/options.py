"""The arguments and options that commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from plywave.puzzles.errors import quote

Command = TypeVar("Command", bound=Callable[..., Any])


class WholeNumber(click.ParamType[int]):
    """Also with the commas that our own output has."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip()
        if not re.fullmatch(r"-?([0-9]+|[0-9]{1,3}(,[0-9]{3})+)", text):
            self.fail(f"{quote(text)} is not a whole number", param, ctx)
        return int(text.replace(",", ""))


NUMBER = WholeNumber()
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
job_argument = click.argument("job_id", metavar="ID", type=NUMBER)


def search_options(command: Command) -> Command:
    option = click.option
    for decorate in reversed(
        [
            click.argument("puzzle"),
            option("--metric", metavar="step|slide|move", help="What one move of a block is."),
            option("--budget", type=NUMBER, metavar="N", help="Look no further than this cost."),
            option(
                "--engine",
                default="auto",
                metavar="auto|local|celery",
                help="Threads (the default), or Celery workers and a private Redis.",
            ),
            option("--workers", type=NUMBER, metavar="N", help="The default is one for each core."),
            option(
                "--seen",
                default="auto",
                metavar="auto|set|packed",
                help="How Redis holds the seen states.",
            ),
            option(
                "--max-states", type=NUMBER, metavar="N", help="Stop at the level that passes N."
            ),
            option("--strategy", default="auto", metavar="auto|bfs", help="Both mean bfs."),
            option("--fresh", is_flag=True, help="No effect: every run searches anew."),
            option("--quiet", "-q", is_flag=True, help="Show no progress."),
            json_option,
        ]
    ):
        command = decorate(command)
    return command
