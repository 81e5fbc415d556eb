"""The `plywave` command, with its subcommands. Each returns its exit status."""

from collections import Counter

import click

import plywave
from plywave.cli import audit, catalogue, designing, distances, jobs, searches, service, solutions


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            _refuse_repeats(command, click.Context(command, ctx, name), rest)
        return name, command, rest


def _refuse_repeats(command: click.Command, context: click.Context, arguments: list[str]) -> None:
    """Refuse an option of one value that is given twice. Click would keep the last in silence."""
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise click.UsageError(
                f"{max(option.opts, key=len)} is given {times} times; give it once"
            )
    if isinstance(command, click.Group) and rest and (inner := command.commands.get(rest[0])):
        _refuse_repeats(inner, click.Context(inner, context, rest[0]), rest[1:])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(plywave.__version__, message="plywave %(version)s")
def cli() -> None:
    """Solve puzzles exactly, and keep every solution. Try: plywave solve klotski

    PUZZLE is a file, - for standard input, a name from 'plywave puzzles', or a family with a
    size, such as pancake:10 or hanoi:4x8. A file may hold many puzzles, in any common format.
    """


for module in (searches, jobs, solutions, distances, designing, audit, catalogue, service):
    for command in module.commands.commands.values():
        cli.add_command(command)
