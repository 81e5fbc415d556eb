"""Write a file whole or not at all, and keep one from other users."""

import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from boltons.fileutils import atomic_save


@contextmanager
def atomic_write(path: Path, **options: Any) -> Iterator[IO[bytes]]:
    """The options are those of boltons' `atomic_save`."""
    draft = path.with_name(f".plywave-{uuid.uuid4().hex}")  # two processes may write at once
    try:
        with atomic_save(str(path), part_file=draft.name, **options) as file:
            assert file
            yield file
    finally:
        draft.unlink(missing_ok=True)  # boltons leaves it behind on a full disk


def make_private(path: Path) -> None:
    """Leave it to its owner alone, if everyone may read it. Sharing with a group is a choice."""
    if (mode := path.stat().st_mode) & stat.S_IROTH:
        path.chmod(mode & stat.S_IRWXU)
