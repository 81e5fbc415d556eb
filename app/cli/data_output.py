"""Standard output for --json and --csv. What a puzzle's own code prints must stay out of it."""

import sys
from contextlib import redirect_stdout
from typing import TextIO

import click

_STREAM = "plywave.data_stream"


def reserve_stdout(context: click.Context, _: click.Parameter, is_given: bool) -> bool:
    """The callback of such an option. Until the command ends, `print` goes to standard error."""
    if is_given and _STREAM not in context.meta:
        context.meta[_STREAM] = sys.stdout
        context.with_resource(redirect_stdout(sys.stderr))
    return is_given


def data_stream() -> TextIO:
    stream: TextIO = click.get_current_context().meta.get(_STREAM) or sys.stdout
    return stream
