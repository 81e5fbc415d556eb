"""An *archive*: where a service has states outside Redis, in a shared directory or a bucket."""

import secrets
import shutil
from pathlib import Path
from typing import Protocol

from plywave.store.backends.base import Store
from plywave.store.backends.directory import DirectoryStore, as_store_errors
from plywave.store.errors import StoreError


class Archive(Protocol):
    def store(self, token: str) -> Store:
        """The part of the archive that belongs to the job with this token."""

    def tokens(self) -> list[str]:
        """The tokens of the jobs that have anything here. Raises StoreError in an outage."""

    def room(self) -> int:
        """The bytes that a job may take here if it is given no limit."""


def check_archive(archive: Archive) -> None:
    """List the archive and write to it, to raise now any error that a job would meet."""
    archive.tokens()
    store = archive.store(f"probe-{secrets.token_hex(8)}")
    store.open(b"")
    try:
        store.publish("probe", b"probe")
    finally:
        store.destroy()


def open_archive(url: str, uses_role: bool = False) -> Archive:
    if url.startswith("s3://"):
        from plywave.store.backends.bucket import Bucket  # obstore is slow to import

        return Bucket(url, uses_role)
    path = Path(url.removeprefix("file://")).expanduser()
    if not path.is_absolute():
        raise StoreError("the archive must be an absolute path, or a URL like s3://BUCKET/PREFIX")
    if path.is_file():
        raise StoreError(f"the archive {path} is not a directory")
    return _DirectoryArchive(path)


class _DirectoryArchive:
    def __init__(self, path: Path) -> None:
        self._path = path

    def store(self, token: str) -> Store:
        return DirectoryStore(self._path / token, is_shared=True)

    def tokens(self) -> list[str]:
        with as_store_errors(self._path, is_shared=True):
            self._path.mkdir(parents=True, exist_ok=True)
            return [path.name for path in self._path.iterdir()]

    def room(self) -> int:
        with as_store_errors(self._path, is_shared=True):
            self._path.mkdir(parents=True, exist_ok=True)
            return shutil.disk_usage(self._path).free // 2
