"""Where a service keeps states outside Redis: a directory that its parts share, or a bucket."""

import shutil
from pathlib import Path
from typing import Protocol

from plywave.store.backend import Store
from plywave.store.directory import DirectoryStore, explained
from plywave.store.errors import StoreError


class Archive(Protocol):
    def store(self, token: str) -> Store: ...

    def tokens(self) -> list[str]:
        """Of the jobs that have anything here. Raises StoreError if it cannot be reached."""

    def room(self) -> int:
        """The bytes that a job may take here if it is given no limit."""


def open_archive(url: str) -> Archive:
    if url.startswith("s3://"):
        from plywave.store.bucket import Bucket

        return Bucket(url)
    path = Path(url.removeprefix("file://")).expanduser()
    if not path.is_absolute():
        raise StoreError("the archive must be an absolute path, or a URL like s3://BUCKET/PREFIX")
    if path.is_file():
        raise StoreError(f"the archive {path} is not a directory")
    return _Folder(path)


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def store(self, token: str) -> Store:
        return DirectoryStore(self._path / token)

    def tokens(self) -> list[str]:
        with explained(self._path):
            self._path.mkdir(parents=True, exist_ok=True)
            return [path.name for path in self._path.iterdir()]

    def room(self) -> int:
        with explained(self._path):
            self._path.mkdir(parents=True, exist_ok=True)
            return shutil.disk_usage(self._path).free // 2
