"""A file that sets disk space aside beside an SQLite database, to be released on a full disk.

Even a change that frees space needs room for its journal.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_BYTES = 2**20


class Reserve:
    def __init__(self, database: Path) -> None:
        self._file = database.with_name(".plywave-reserve")

    def keep(self) -> None:
        """Set the space aside, but only if there is plenty: a command may just have released it."""
        with suppress(OSError):
            is_whole = self._file.exists() and self._file.stat().st_size == _BYTES
            if not is_whole and shutil.disk_usage(self._file.parent).free > 2 * _BYTES:
                self._fill()

    @contextmanager
    def released(self) -> Iterator[None]:
        with suppress(OSError):
            self._file.unlink()
        try:
            yield
        finally:
            with suppress(OSError):  # on a full disk, as much as fits is set aside
                self._fill()

    def _fill(self) -> None:
        self._file.unlink(missing_ok=True)
        with self._file.open("xb", buffering=0) as file:
            file.write(os.urandom(_BYTES))  # a file system may store zeros in no room at all
