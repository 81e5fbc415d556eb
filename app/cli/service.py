"""The commands that run a service and look at it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from functools import partial

import click

import plywave
from plywave.cli import reports
from plywave.cli.options import NUMBER, json_option, spec_options

commands = click.Group()
check_option = click.option("--check", is_flag=True, help="Only exit with 0 if it is healthy.")
host_option = click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen; loopback by default."
)
port_option = click.option("--port", type=NUMBER, metavar="P", help="8700 by default; 0 for any.")
_announce = partial(print, flush=True)


@contextmanager
def _until_interrupted(check: bool = False) -> Iterator[None]:
    """Let Ctrl-C or SIGTERM end a service's process with no error, unless this is a `check`."""
    with nullcontext() if check else suppress(KeyboardInterrupt):
        yield


@commands.command()
@spec_options("workers")
@host_option
@port_option
def up(workers: int | None, host: str, port: int | None) -> None:
    """Run Redis, the scheduler, workers and the dashboard here, until Ctrl-C.

    A process that dies is started again. With PLYWAVE_REDIS_URL set, that Redis is used instead.
    """
    from plywave.cli import processes

    with _until_interrupted():
        processes.run_everything(workers, host, port, _announce)


@commands.command()
@host_option
@port_option
@check_option
def serve(host: str, port: int | None, check: bool) -> None:
    """Serve the dashboard and the HTTP API."""
    from plywave.cli import processes

    with _until_interrupted(check):
        if check:
            processes.check_web(host, port)
        else:
            processes.run_web(host, port, _announce)


@commands.command()
@json_option
def token(as_json: bool) -> None:
    """Print the token that 'up' and 'serve' ask for: PLYWAVE_TOKEN, or else their own."""
    from plywave.common.settings import read_settings
    from plywave.web.tokens import server_token

    found = server_token(read_settings())
    if as_json:
        reports.print_json({"token": found})
    else:
        print(found)


@commands.command()
@check_option
def scheduler(check: bool) -> None:
    """Run the job queue, or stand by while another scheduler does."""
    from plywave.cli import processes

    with _until_interrupted(check):
        if check:
            processes.check_scheduler()
        else:
            processes.run_scheduler()


@commands.command()
@click.option(
    "--concurrency", type=NUMBER, metavar="N", help="Processes; one for each core by default."
)
@check_option
def worker(concurrency: int | None, check: bool) -> None:
    """Take tasks from Redis. It needs no database."""
    from plywave.cli import processes

    with _until_interrupted(check):
        if check:
            processes.check_worker()
        else:
            processes.run_workers(concurrency)


@commands.command()
@json_option
def workers(as_json: bool) -> None:
    """Show who is alive, doing what, and how fast."""
    found = plywave.list_workers()
    if as_json:
        reports.print_json([asdict(worker) for worker in found])
    else:
        reports.print_workers(found)


@commands.group(no_args_is_help=False)
def db() -> None:
    """Look after the database."""


@db.command()
@json_option
def upgrade(as_json: bool) -> None:
    """Create the tables, or bring them up to this version."""
    from plywave.client.connection import connect_to_database

    database = connect_to_database(upgrade=True).database
    name, revision = database.name, database.revision
    if as_json:
        reports.print_json({"database": name, "revision": revision})
    else:
        print(f"The database {name} is up to date, at revision {revision}.")
