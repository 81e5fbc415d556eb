"""The entry point: turn every way of ending into one line and an exit status."""

import io
import math
import os
import signal
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from plywave.cli import runtime
from plywave.cli.exit_status import BAD_INPUT, FAILED, INTERRUPTED
from plywave.common.call_stack import with_stack_room
from plywave.common.errors import InputError, PlywaveError, PlywaveWarning
from plywave.common.wording import printable


def main() -> NoReturn:
    sys.set_int_max_str_digits(0)  # ranks and counts have any length
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whatever started us
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    _interrupt_on_signals()
    _show_our_warnings_plainly()
    runtime.tune()
    status = with_stack_room(run, sys.argv[1:])
    runtime.prepare_to_exit()
    sys.exit(status)


def _interrupt_on_signals() -> None:
    """Treat `kill` and a closed terminal like Ctrl-C. A later signal exits with no clearing up."""
    first = math.inf

    def interrupt(*_: object) -> None:
        nonlocal first
        if first == math.inf:
            first = time.monotonic()
            raise KeyboardInterrupt
        if time.monotonic() > first + 1:  # sooner, it is one signal delivered twice
            os._exit(INTERRUPTED)

    def interrupt_again(lost: Any) -> None:
        """Repeat an interrupt that struck within a finaliser, where Python drops exceptions."""
        nonlocal first
        if lost.exc_type is KeyboardInterrupt:
            first = math.inf
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()
        else:
            sys.__unraisablehook__(lost)

    sys.unraisablehook = interrupt_again
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
    if hasattr(os, "register_at_fork"):  # a puzzle's own pool ends its forks with this signal
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))


def _show_our_warnings_plainly() -> None:
    """Other warnings, such as those of a puzzle's own code, keep their file and line."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, PlywaveWarning):
            _complain(str(message), 0)
        else:
            usual(message, category, *place, **more)

    warnings.showwarning = show


def run(arguments: list[str]) -> int:
    try:
        status = _invoke(arguments)
        sys.stdout.flush()
        return status
    except PlywaveError as error:
        return _complain(str(error), BAD_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt as error:
        for note in getattr(error, "__notes__", ()):
            _complain(note, INTERRUPTED)
        return _complain("interrupted", INTERRUPTED)
    except OSError as error:
        # Python flushes again on exit, and would complain of the same failure.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A broken pipe is `| head`, which has all that it wants.
        return 0 if isinstance(error, BrokenPipeError) else _complain(str(error), FAILED)
    except Exception as error:  # Python's own status, 1, would claim that there is no solution
        return _complain(f"internal error: {type(error).__name__}: {error}", FAILED)


def _invoke(arguments: list[str]) -> int:
    # Imported here, so that an early Ctrl-C is handled too.
    import click

    from plywave.cli.group import cli

    try:
        with cli.make_context("plywave", arguments or ["--help"]) as context:
            return int(cli.invoke(context) or 0)
    except click.exceptions.Exit as early:
        return early.exit_code
    except click.UsageError as error:
        raise InputError(error.format_message()) from None


def _complain(message: str, status: int) -> int:
    with suppress(OSError):
        print(f"plywave: {printable(message)}", file=sys.stderr)
    return status
