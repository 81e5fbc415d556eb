"""Room that is set aside beside an SQLite file. Even a change that frees space needs a journal."""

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
        """Set the room aside if there is plenty: another command may just have released it."""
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
            with suppress(OSError):  # it keeps as much as fits
                self._fill()

    def _fill(self) -> None:
        self._file.unlink(missing_ok=True)
        with self._file.open("xb", buffering=0) as file:
            file.write(os.urandom(_BYTES))  # a file system may store zeros in no room at all
