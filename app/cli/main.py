"""The entry point: turn every way of ending into one line and an exit status."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from plywave.cli.commands import BAD_INPUT, FAILED, INTERRUPTED, cli
from plywave.errors import InputError, PlywaveError


def main() -> NoReturn:
    sys.set_int_max_str_digits(0)  # ranks and counts have any length
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Clear up after `kill` or a closed terminal as after Ctrl-C, unless run under nohup.
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    try:
        try:
            with cli.make_context("plywave", arguments or ["--help"]) as context:
                status = cli.invoke(context)
        except click.exceptions.Exit as early:
            status = early.exit_code
        sys.stdout.flush()
        return status or 0
    except click.UsageError as error:
        return _complain(error.format_message(), BAD_INPUT)
    except PlywaveError as error:
        return _complain(str(error), BAD_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt:
        return _complain("interrupted", INTERRUPTED)
    except OSError as error:
        # Python flushes again on exit, and would complain of the same failure.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A broken pipe is `| head`, which has all that it wants.
        return 0 if isinstance(error, BrokenPipeError) else _complain(str(error), FAILED)


def _complain(message: str, status: int) -> int:
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
    with suppress(OSError):
        print(f"plywave: {line}", file=sys.stderr)
    return status
