"""Checksums of plywave's own code, which tell two releases or two checkouts apart."""

import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_TASK_PACKAGES = ("common", "native", "puzzles", "store", "worker")


def task_checksum() -> str:
    """Of the code that workers run."""
    return _checksum(*_TASK_PACKAGES)


def solver_checksum() -> str:
    """Of all the code that makes an answer. A stored answer is reused only while this holds."""
    return task_checksum() + _checksum("scheduler")


@cache
def _checksum(*packages: str) -> str:
    checksum = 0
    for package in packages:
        spec = find_spec(f"plywave.{package}")
        assert spec
        for path in sorted(Path(str(spec.origin)).parent.rglob("*.py")):
            checksum = zlib.crc32(path.read_bytes().replace(b"\r\n", b"\n"), checksum)
    return f"{checksum:08x}"
