"""Copies of a service's blobs on a worker's own disk, which spare Redis most reads.

A blob never changes, so a copy cannot be stale. The workers of one host share the folder. Whatever
goes wrong with it, the store itself still answers.
"""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from plywave.store.backends.base import SeenSet, Store
from plywave.store.backends.directory import DirectoryStore
from plywave.store.errors import StoreError
from plywave.store.index import Slice

_LEAST_BYTES = 2**16  # less is as quickly fetched
_SPARE_DISK = 2**32


class BlobCache:
    def __init__(self, folder: Path, store_of: Callable[[str], Store]) -> None:
        self.folder, self._store_of = folder, store_of
        self.has_room = False  # until `tidy` has looked

    def store(self, job: str) -> "CachedStore":
        return CachedStore(self._store_of(job), self, job)

    def forget(self, job: str) -> None:
        shutil.rmtree(self.folder / job, ignore_errors=True)

    def tidy(self) -> None:
        """Drop the copies of blobs that are gone. The rest may take half of the disk's room."""
        held = 0
        with suppress(OSError, StoreError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for job in [path.name for path in self.folder.iterdir()]:
                copies = DirectoryStore(self.folder / job)
                sizes, living = copies.contents(), self._store_of(job).contents()
                gone = {name for name in sizes if name.partition("@")[0] not in living}
                copies.delete(gone)
                held += sum(sizes[name] for name in sizes.keys() - gone)
                if not living:
                    self.forget(job)
            self.has_room = shutil.disk_usage(self.folder).free > max(_SPARE_DISK, held)


class CachedStore:
    def __init__(self, store: Store, cache: BlobCache, job: str) -> None:
        self._store, self._cache, self._folder = store, cache, cache.folder / job
        self._copies = DirectoryStore(self._folder)

    def description(self) -> bytes:
        return self._store.description()

    def seen_set(self, name: str) -> SeenSet:
        return self._store.seen_set(name)

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        data = self._store.publish(blob, data, lasting)
        self._keep(blob, data)
        return data

    def published(self, blob: str) -> bytes | None:
        return self._store.published(blob)

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        found = {piece: self._copy_of(piece) for piece in pieces}
        missing = [piece for piece, data in found.items() if not data]
        for piece, data in zip(missing, self._store.read(missing) if missing else (), strict=True):
            found[piece] = data
            self._keep(_name_of(piece), data)
        return [found[piece] for piece in pieces]

    def _copy_of(self, piece: Slice) -> bytes:
        """From the whole blob if this host made it, or as it was read before; else empty."""
        length = piece.stop - piece.start
        for place in (piece, Slice(_name_of(piece), 0, length))[: 1 + (length >= _LEAST_BYTES)]:
            with suppress(StoreError):
                return self._copies.read([place])[0]
        return b""

    def _keep(self, name: str, data: bytes) -> None:
        if len(data) >= _LEAST_BYTES and self._cache.has_room:
            with suppress(OSError, StoreError):
                self._folder.mkdir(exist_ok=True)
                self._copies.publish(name, data)


def _name_of(piece: Slice) -> str:
    return f"{piece.blob}@{piece.start}-{piece.stop}"
