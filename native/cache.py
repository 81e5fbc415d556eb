"""The disk cache of machine code, pattern databases and state counts.

Each file starts with the SHA-256 of the rest, so a damaged one is never used.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from plywave.common.files import atomic_write

PATTERNS = ".patterns"  # ends the name of a pattern database
USERS_KERNEL = ".puzzle"  # ends the name of a user's compiled code
STATE_COUNT = ".count"
_PASSING = (PATTERNS, USERS_KERNEL, STATE_COUNT)


def folders() -> list[Path]:
    """The cache's folders, in the order in which they are tried, which is much like Numba's own."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen)]
    return [Path(__file__).parent / "__pycache__", user_cache_path("plywave", False)]


def made_for_puzzles() -> list[Path]:
    """The cached files that serve only some puzzles, and so pile up.

    The folder may hold other programs' files too, so only those with our checksum are listed.
    """
    named = (path for folder in folders() for end in _PASSING for path in folder.glob(f"*{end}"))
    return list(filter(_starts_with_its_checksum, named))


def read(name: str) -> bytes | None:
    for folder in _folders_for(name):
        with suppress(OSError), (folder / name).open("rb") as file:
            checksum, data = file.read(32), file.read()
            if checksum == hashlib.sha256(data).digest():
                return data
    return None


def write(name: str, data: bytes) -> None:
    """Cache `data` in the first folder that can be written. It is no error if none can."""
    for folder in _folders_for(name):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # A user's compiled code holds their puzzle's tables.
            mode = 0o600 if name.endswith(USERS_KERNEL) else None
            with atomic_write(folder / name, file_perms=mode) as file:
                file.write(hashlib.sha256(data).digest() + data)
            return


def _starts_with_its_checksum(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(32) == hashlib.file_digest(file, "sha256").digest()
    return False


def _folders_for(name: str) -> list[Path]:
    """The folders that may hold a file.

    The one in the package is only for the package's kernels.
    """
    return folders()[-1:] if name.endswith(_PASSING) else folders()
