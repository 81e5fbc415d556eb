"""The `plywave` command, with its subcommands. Each returns its exit status."""

import click

import plywave
from plywave.cli import audit, catalogue, designing, distances, jobs, searches, service, solutions


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(plywave.__version__, message="plywave %(version)s")
def cli() -> None:
    """Solve puzzles exactly, and keep every solution. Try: plywave solve klotski

    PUZZLE is a file, - for standard input, a name from 'plywave puzzles', or a family with a
    size, such as pancake:10 or hanoi:4x8. A file may hold many puzzles, in any common format.
    """


for module in (searches, jobs, solutions, distances, designing, audit, catalogue, service):
    for command in module.commands.commands.values():
        cli.add_command(command)
