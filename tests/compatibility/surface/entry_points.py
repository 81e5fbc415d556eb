"""Where the command is. No other file in this folder names a module of the package."""

import signal
import subprocess
import sysconfig
from contextlib import contextmanager
from pathlib import Path

from plywave.cli.group import cli as click_group

__all__ = ["click_group", "started"]


@contextmanager
def started(*arguments, **options):
    """The installed command in a new process, which is ended afterwards."""
    command = [Path(sysconfig.get_path("scripts"), "plywave"), *map(str, arguments)]
    with subprocess.Popen(command, text=True, preexec_fn=_heed_ctrl_c, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _heed_ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
