"""The version that a scheduler and its workers must share."""

import zlib
from functools import cache
from pathlib import Path

import plywave
from plywave import native, puzzles, store, worker


@cache
def version() -> str:
    """The release and a checksum of the code that tasks run, which tells two checkouts apart."""
    checksum = 0
    for package in (native, puzzles, store, worker):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            checksum = zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"), checksum)
    return f"{plywave.__version__}+{checksum:08x}"
