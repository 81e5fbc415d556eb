"""plywave's version, and checksums of its code, which also tell two checkouts apart."""

import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

VERSION = "0.1.0"
_TASK_PACKAGES = ("common", "native", "puzzles", "store", "worker")


def worker_version() -> str:
    """The version that a scheduler and its workers must share. It covers what workers run."""
    return f"{VERSION}+{_checksum(*_TASK_PACKAGES)}"


def solver_checksum() -> str:
    """A checksum of all the code that makes an answer.

    A stored one is reused only if it matches.
    """
    return _checksum(*_TASK_PACKAGES) + _checksum("scheduler")


@cache
def _checksum(*packages: str) -> str:
    checksum = 0
    for package in packages:
        spec = find_spec(f"plywave.{package}")
        assert spec
        for path in sorted(Path(str(spec.origin)).parent.rglob("*.py")):
            checksum = zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"), checksum)
    return f"{checksum:08x}"
