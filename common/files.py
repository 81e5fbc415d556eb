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
    """Open a file that replaces `path` only once it is whole.

    The options are those of boltons' `atomic_save`.
    """
    draft = path.with_name(f".plywave-{uuid.uuid4().hex}")  # two processes may write at once
    try:
        with atomic_save(str(path), part_file=draft.name, **options) as file:
            assert file
            yield file
    finally:
        draft.unlink(missing_ok=True)  # boltons leaves it behind on a full disk


def make_private(path: Path) -> None:
    """Make a file that everyone may read its owner's alone.

    A file that is shared only with a group stays so, since somebody chose that.
    """
    if (mode := path.stat().st_mode) & stat.S_IROTH:
        path.chmod(mode & stat.S_IRWXU)
