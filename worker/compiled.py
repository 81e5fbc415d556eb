"""Load the compiled kernels, whatever the state of Numba's cache."""

import atexit
import importlib
import shutil
import tempfile
import threading
from collections.abc import Callable
from typing import Any

import numba.core.config
import numba.core.event

from plywave.puzzles.protocol import Kernel, Puzzle

_one_at_a_time = threading.Lock()


class _CompileListener(numba.core.event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify: Callable[[], None] | None = notify

    def on_start(self, event: object) -> None:
        if notify := self._notify:
            self._notify = None
            notify()

    def on_end(self, event: object) -> None:
        pass


def load_kernel(puzzle: Puzzle[Any], on_compile: Callable[[], None]) -> Kernel:
    """Also loads the store's kernels. Calls `on_compile` once if anything is not cached."""
    listener = _CompileListener(on_compile)
    with _one_at_a_time, numba.core.event.install_listener("numba:compile", listener):
        try:
            return _load(puzzle)
        except RuntimeError as error:
            if "no locator available" not in str(error):
                raise
        # Neither the package's folder nor the user's cache can be written.
        cache = tempfile.mkdtemp(prefix="plywave-numba-")
        atexit.register(shutil.rmtree, cache, ignore_errors=True)
        numba.core.config.CACHE_DIR = cache  # type: ignore[attr-defined]
        return _load(puzzle)


def _load(puzzle: Puzzle[Any]) -> Kernel:
    importlib.import_module("plywave.store.kernels")
    return puzzle.kernel()
