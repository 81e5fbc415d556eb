"""Files that are made once and kept: machine code and pattern databases. Each has a checksum."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

PATTERNS = ".patterns"  # ends the name of a pattern database


def folders() -> list[Path]:
    """Where Numba would keep its own cache."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen)]
    return [Path(__file__).parent / "__pycache__", user_cache_path("plywave", False)]


def pattern_databases() -> list[Path]:
    return [path for folder in folders() for path in folder.glob(f"*{PATTERNS}")]


def read(name: str) -> bytes | None:
    for folder in _folders_for(name):
        with suppress(OSError), (folder / name).open("rb") as file:
            checksum, data = file.read(32), file.read()
            if checksum == hashlib.sha256(data).digest():
                return data
    return None


def write(name: str, data: bytes) -> None:
    """If no folder takes it, the next process makes it again."""
    for folder in _folders_for(name):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"draft-{uuid.uuid4().hex}"
            try:
                draft.write_bytes(hashlib.sha256(data).digest() + data)
                draft.replace(folder / name)
                return
            finally:
                draft.unlink(missing_ok=True)


def _folders_for(name: str) -> list[Path]:
    """A pattern database takes tens of megabytes, which do not belong in the package."""
    return folders()[-1:] if name.endswith(PATTERNS) else folders()
