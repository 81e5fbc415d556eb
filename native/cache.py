"""The disk cache of machine code, pattern databases, groups and state counts.

Each file starts with a checksum of the rest, so a damaged one is never used.
"""

import hashlib
import mmap
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import reduce
from pathlib import Path

from platformdirs import user_cache_path
from zlib_ng import zlib_ng

from plywave.common.files import atomic_write

PATTERNS = ".patterns"  # ends the name of a pattern database
USERS_KERNEL = ".puzzle"  # ends the name of a user's compiled code
STATE_COUNT = ".count"
GROUP = ".group"
_PASSING = (PATTERNS, USERS_KERNEL, STATE_COUNT, GROUP)
_MOST_PATTERN_BYTES = 2**33
_CHECKSUM_BYTES, _QUICKLY_HASHED = 32, 2**26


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
    return [path for path in named if _sound_data(path) is not None]


def read(name: str) -> bytes | None:
    data = mapped(name)
    return None if data is None else bytes(data)


def mapped(name: str) -> memoryview | None:
    """A file's data in memory that all the processes of this machine share."""
    found = (_sound_data(folder / name) for folder in _folders_for(name))
    return next((data for data in found if data is not None), None)


def write(name: str, *parts: bytes | memoryview) -> bool:
    """Cache the joined parts in the first folder that can be written. Returns whether any can."""
    for folder in _folders_for(name):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            # A user's compiled code holds their puzzle's tables.
            mode = 0o600 if name.endswith(USERS_KERNEL) else None
            with atomic_write(folder / name, file_perms=mode) as file:
                file.writelines([_checksum(*parts), *parts])
            return True
    return False


@contextmanager
def building() -> Iterator[None]:
    """Wait until no other process of this machine builds a pattern database."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):  # with no folder to write to, each process builds its own
            stack.enter_context(FileLock(folders()[-1] / "plywave-patterns.lock"))
        yield


def make_room_for_patterns(size: int) -> None:
    """Remove the pattern databases that were read longest ago, if all would take too much."""
    with suppress(OSError):
        files = [(path.stat(), path) for path in folders()[-1].glob(f"*{PATTERNS}")]
        for stat, path in sorted(files, key=lambda file: -file[0].st_atime):
            size += stat.st_size
            if size > _MOST_PATTERN_BYTES and _sound_data(path) is not None:
                path.unlink()


def _sound_data(path: Path) -> memoryview | None:
    with suppress(OSError, ValueError):  # an empty file cannot be mapped
        if path.is_file():
            with path.open("rb") as file:
                pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            with suppress(OSError, AttributeError):  # only Linux has it
                pages.madvise(mmap.MADV_HUGEPAGE)  # a search reads all over a table
            data = memoryview(pages)[_CHECKSUM_BYTES:]
            return data if pages[:_CHECKSUM_BYTES] == _checksum(data) else None
    return None


def _checksum(*parts: bytes | memoryview) -> bytes:
    """The SHA-256 of the joined parts; or if that would be slow, their length and CRC-32."""
    size = sum(map(len, parts))
    if size <= _QUICKLY_HASHED:
        return hashlib.sha256(b"".join(parts)).digest()
    crc = reduce(lambda so_far, part: zlib_ng.crc32(part, so_far), parts, 0)
    return (size << 32 | crc).to_bytes(_CHECKSUM_BYTES)


def _folders_for(name: str) -> list[Path]:
    """The folders that may hold a file.

    The one in the package is only for the package's kernels.
    """
    return folders()[-1:] if name.endswith(_PASSING) else folders()
