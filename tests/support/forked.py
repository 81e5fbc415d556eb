"""Run the `plywave` command in a fork of a process that has already done its imports.

It is a process of its own, and starts in a tenth of the time. But forks share their modules and
Python's hash seed, and skip the interpreter's shutdown. A test of those starts the real command.
"""

import gc
import multiprocessing
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from plywave.cli.main import main

from support.executable import with_ctrl_c

_PRELOADED = [
    "celery.apps.worker",
    "kombu.transport.redis",
    "llvmlite.binding",
    "plywave.cli.group",
    "plywave.cli.main",
    "plywave.cli.processes",
    "plywave.client.local",
    "plywave.db.postgresql",
    "plywave.scheduler.run.service",
    "plywave.web.server",
    "plywave.worker.cluster.celery_worker",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
]


class ForkedCommand:
    """It has the methods of Popen that a test needs to kill, freeze and await a process."""

    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str], cwd: Path, log: Path
    ) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        self._process = context.Process(target=_run, args=(arguments, dict(environment), cwd, log))
        self._process.start()
        assert self._process.pid
        self.pid = self._process.pid

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if (status := self.poll()) is None:
            raise TimeoutError(f"the process still runs after {timeout} s")
        return status

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()


def _run(arguments: Sequence[str], environment: Mapping[str, str], cwd: Path, log: Path) -> None:
    gc.freeze()  # a collection would copy every page that the forks share
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for stream, path in ((1, Path(os.devnull)), (2, log)):
        with path.open("ab") as file:
            os.dup2(file.fileno(), stream)
    with_ctrl_c()
    sys.argv[1:] = arguments
    main()
