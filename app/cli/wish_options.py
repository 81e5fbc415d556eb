"""The options of a census and of a pack."""

from collections.abc import Callable

import click

from plywave.cli.options import NUMBER, Command, marks_options

unique_option = click.option("--unique", is_flag=True, help="Only with one shortest solution.")
seed_option = click.option(
    "--seed", type=NUMBER, metavar="S", help="The same gives the same boards."
)
walls_option = click.option("--walls", type=NUMBER, metavar="N", help="Up to N, in Rush Hour.")
like_option = click.option("--like", metavar="LEVEL", help="Move the marks of this level.")


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


board_options = _all_of(
    click.option("--min-cost", type=NUMBER, metavar="A", help="The fewest moves of a board."),
    click.option("--max-cost", type=NUMBER, metavar="B", help="The most moves of a board."),
    unique_option,
    click.option("--minimal", is_flag=True, help="Taking away any one piece changes the cost."),
)


def pack_options(count: int | None) -> Callable[[Command], Command]:
    how_many = click.option(
        "--count", type=NUMBER, default=count, metavar="N", help="10 by default."
    )
    return _all_of(like_option, how_many, marks_options, seed_option)
