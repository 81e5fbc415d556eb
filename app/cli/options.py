"""The arguments and options that commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from plywave.common.wording import quote

Command = TypeVar("Command", bound=Callable[..., Any])


class WholeNumber(click.ParamType[int]):
    """Also with the commas that our own output has."""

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
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print a table as CSV.")
budget_option = click.option(
    "--budget", callback=_without_commas, metavar="N", help="The most that a solution may cost."
)
keep_option = click.option(
    "--keep", is_flag=True, help="Store each position's distance to the goal."
)
job_argument = click.argument("job_id", metavar="ID", type=NUMBER)


def _with(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
workers_option = click.option(
    "--workers",
    type=NUMBER,
    metavar="N",
    help="Threads or processes to start here; one for each core by default.",
)
limit_options = _with(
    click.option("--max-states", type=NUMBER, metavar="N", help="Stop at the level that passes N."),
    click.option("--memory", metavar="SIZE", help="Stop when the states take more, as in 8G."),
    click.option("--time-limit", metavar="TIME", help="Stop after running this long, as in 8h."),
)
puzzle_options = _with(
    click.option("--format", metavar="NAME", help="Read the file so; by default it is recognised."),
    click.option("--entry", type=NUMBER, metavar="N", help="Only the N-th puzzle of the file."),
    click.option("--metric", metavar="NAME", help="What counts as one move, such as step or push."),
    click.option("--goal", metavar="hole-last|hole-first", help="For tiles."),
    click.option("--scramble", metavar="MOVES", help="For a permutation puzzle: make these first."),
)
search_options = _with(
    click.argument("puzzles", metavar="PUZZLE...", nargs=-1, required=True),
    puzzle_options,
    budget_option,
    click.option(
        "--engine",
        default="auto",
        metavar="auto|local|celery",
        help="Threads, or Celery workers. By default the service if there is one, else threads.",
    ),
    workers_option,
    click.option(
        "--seen", default="auto", metavar="auto|set|packed", help="How Redis holds the seen states."
    ),
    limit_options,
    click.option(
        "--priority",
        type=NUMBER,
        default=0,
        metavar="N",
        help="From -100 to 100. A higher one gets more of the service's workers.",
    ),
    click.option(
        "--strategy",
        default="auto",
        metavar="auto|bfs|bidirectional|bounded",
        help="How to search. All give the same solutions, in the same order.",
    ),
    click.option("--symmetry", is_flag=True, help="Store one of each set of symmetric positions."),
    click.option("--fresh", is_flag=True, help="Search even if the answer is stored."),
    click.option("--name", metavar="TEXT", help="The job's name, in place of the puzzle's."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="For 'jobs --tag'."),
    quiet_option,
    json_option,
    csv_option,
)
