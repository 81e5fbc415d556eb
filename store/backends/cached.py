"""Copies of a service's blobs on a worker's own disk, which spare Redis most reads.

A blob never changes, so a copy cannot be stale. The workers of one host share the folder. Whatever
goes wrong with it, the store itself still answers.
"""

import os
import shutil
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from plywave.store.backends.base import SeenSet, Store
from plywave.store.backends.directory import DirectoryStore
from plywave.store.backends.service_store import ServiceStore
from plywave.store.errors import StoreError
from plywave.store.index import Slice

if sys.platform != "win32":  # Windows has no workers, and so no copies
    import fcntl

_ARCHIVE_SECONDS = 60  # between listings of the archive, since a bucket charges for each
_LEAST_BYTES = 2**16  # to be worth a copy; less is fetched as quickly
_SPARE_DISK = 2**32


class BlobCache:
    """One host's copies of one service's blobs.

    Each worker holds a shared lock on their folder while it lives, so an unlocked one is abandoned.
    """

    def __init__(self, folder: Path, store_of: Callable[[str], ServiceStore]) -> None:
        self.folder, self._store_of = folder, store_of
        self.has_room = False  # whether to make copies; `tidy` decides
        self._lock, self._tidying = ExitStack(), threading.Lock()
        self._archive_listed_at, self._is_closed = time.monotonic(), False

    def store(self, job: str) -> "CachedStore":
        return CachedStore(self._store_of(job), self, job)

    def forget(self, job: str) -> None:
        shutil.rmtree(self.folder / job, ignore_errors=True)

    def tidy(self) -> None:
        """Drop the copies of blobs that are gone, and allow new ones if the disk has room.

        The copies may take up to half of the space that would be free without them.
        """
        with self._tidying, suppress(OSError):
            if self._is_closed:
                return
            self._hold_the_folder()
            remove_abandoned(self.folder.parent)
            if ask_archive := time.monotonic() > self._archive_listed_at + _ARCHIVE_SECONDS:
                self._archive_listed_at = time.monotonic()
            held = sum(self._tidy_job(job.name, ask_archive) for job in _jobs_in(self.folder))
            self.has_room = shutil.disk_usage(self.folder).free > max(_SPARE_DISK, held)

    def close(self) -> None:
        """Let go of the folder. The last worker of a service to do so removes the copies."""
        with self._tidying:
            self._is_closed = True
            self._lock.close()
            remove_abandoned(self.folder.parent)

    def _hold_the_folder(self) -> None:
        """Make the folder and lock it anew, since anyone may have removed it meanwhile."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock:
            self._lock = ExitStack()
            with suppress(OSError):  # a file system without locks still holds copies
                self._lock.enter_context(_locked(self.folder, fcntl.LOCK_SH))

    def _tidy_job(self, job: str, ask_archive: bool) -> int:
        """Drop a job's copies of blobs that are gone, and return the bytes of those that stay.

        Errors are ignored, so that one does not stop other copies from being dropped.
        """
        copies, sizes = DirectoryStore(self.folder / job), dict[str, int]()
        with suppress(StoreError):
            sizes = copies.contents()
            gone = self._store_of(job).gone(set(map(_blob_of, sizes)), ask_archive)
            for name in [name for name in sizes if _blob_of(name) in gone]:
                with suppress(StoreError):
                    copies.delete([name])
                del sizes[name]
            if not sizes:
                with suppress(OSError):  # a task has just added a copy
                    (self.folder / job).rmdir()
        return sum(sizes.values())


def service_folder(root: Path, service: str) -> Path:
    return root / f"blobs-{zlib.crc32(service.encode()):08x}"


def service_folders(root: Path) -> list[Path]:
    return list(root.glob(f"blobs-{'[0-9a-f]' * 8}"))


def remove_abandoned(root: Path) -> None:
    """Remove the copies of each service that has no worker on this host."""
    for folder in service_folders(root):
        with suppress(OSError), _locked(folder, fcntl.LOCK_EX):
            _empty(folder)
            folder.rmdir()


def free(root: Path) -> None:
    """Remove every copy under `root`. A running worker fetches again what it needs."""
    for folder in service_folders(root):
        with suppress(OSError):
            _empty(folder)
    remove_abandoned(root)


def _empty(folder: Path) -> None:
    for job in _jobs_in(folder):
        shutil.rmtree(job, ignore_errors=True)


def _jobs_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.is_dir() and not path.is_symlink()]


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    """Hold a lock on a folder, or raise OSError if another process's lock is in the way."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


class CachedStore:
    """A job's store as a worker sees it: reads come from the host's copies where they can."""

    def __init__(self, store: Store, cache: BlobCache, job: str) -> None:
        self._store, self._cache, self._folder = store, cache, cache.folder / job
        self._copies = DirectoryStore(self._folder)

    def description(self) -> bytes:
        return self._store.description()

    def seen_set(self, name: str) -> SeenSet:
        return self._store.seen_set(name)

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        data = self._store.publish(blob, data, lasting)
        self._copy(blob, data)
        return data

    def published(self, blob: str) -> bytes | None:
        return self._store.published(blob)

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        found = {piece: self._copy_of(piece) for piece in pieces}
        missing = [piece for piece, data in found.items() if not data]
        for piece, data in zip(missing, self._store.read(missing) if missing else (), strict=True):
            found[piece] = data
            self._copy(_name_of(piece), data)
        return [found[piece] for piece in pieces]

    def _copy_of(self, piece: Slice) -> bytes:
        """A slice's bytes from this host's copies, or b"" if it has none.

        The host may have the whole blob, if it made that, or this very slice, if it read that
        before.
        """
        length = piece.stop - piece.start
        for place in (piece, Slice(_name_of(piece), 0, length))[: 1 + (length >= _LEAST_BYTES)]:
            with suppress(StoreError):
                return self._copies.read([place])[0]
        return b""

    def _copy(self, name: str, data: bytes) -> None:
        if len(data) >= _LEAST_BYTES and self._cache.has_room:
            with suppress(OSError, StoreError):
                self._folder.mkdir(exist_ok=True)
                self._copies.publish(name, data)


def _name_of(piece: Slice) -> str:
    return f"{piece.blob}@{piece.start}-{piece.stop}"


def _blob_of(name: str) -> str:
    return name.partition("@")[0]
