"""A store in a directory: one file for each blob."""

import shutil
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from plywave.store.backend import LostDataError, SeenSet, StoreError, check_whole
from plywave.store.index import Slice


class DirectoryStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    @property
    def seen_set(self) -> SeenSet:
        raise StoreError("a directory holds only the packed encoding of the seen set")

    def create(self, description: bytes) -> None:
        with self._explained():
            self._path.mkdir(parents=True)
        self.publish("description", description)

    def description(self) -> bytes:
        with self._explained():
            return (self._path / "description").read_bytes()

    def publish(self, blob: str, data: bytes) -> bytes:
        path, draft = self._path / blob, self._path / f"draft-{uuid.uuid4().hex}"
        with self._explained():
            try:
                draft.write_bytes(data)
                try:
                    path.hardlink_to(draft)  # unlike a rename, this never replaces
                except OSError:
                    if path.exists():
                        return path.read_bytes()
                    draft.rename(path)  # the file system has no hard links
            finally:
                draft.unlink(missing_ok=True)
        return data

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        found = []
        with self._explained():
            for blob, same_blob in groupby(pieces, lambda piece: piece.blob):
                with (self._path / blob).open("rb") as file:
                    for piece in same_blob:
                        file.seek(piece.start)
                        found.append(check_whole(piece, file.read(piece.stop - piece.start)))
        return found

    def delete(self, blobs: Collection[str]) -> None:
        with self._explained():
            for blob in blobs:
                (self._path / blob).unlink(missing_ok=True)

    def destroy(self) -> None:
        # Move it away first, so that a late task cannot add a file during the removal.
        doomed = self._path.with_name(f"{self._path.name}-ended")
        try:
            self._path.rename(doomed)
        except OSError:
            doomed = self._path
        shutil.rmtree(doomed, ignore_errors=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise LostDataError(f"stored states are missing: {error.filename}") from error
        except OSError as error:
            raise StoreError(f"cannot keep states in {self._path}: {error.strerror}") from error
