"""Write a file whole, or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from boltons.fileutils import atomic_save


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".plywave-{uuid.uuid4().hex}")  # two processes may write at once
    try:
        with atomic_save(str(path), part_file=draft.name) as file:
            assert file
            yield file
    finally:
        draft.unlink(missing_ok=True)  # boltons leaves it behind on a full disk
