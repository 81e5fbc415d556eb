"""Start the installed `plywave` command as a process."""

import signal
import sys
from pathlib import Path

PLYWAVE = str(Path(sys.executable).with_name("plywave"))


def with_ctrl_c() -> None:
    """A shell starts background jobs, perhaps this one, with Ctrl-C ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
