"""A store in a directory: one file for each blob."""

import errno
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from plywave.store.backend import SeenSet, check_whole
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.store.index import Slice

_DESCRIPTION = "description"


class DirectoryStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def seen_set(self, name: str) -> SeenSet:
        raise StoreError("a directory holds only the packed encoding of the seen set")

    def open(self, description: bytes) -> None:
        with explained(self._path):
            self._path.mkdir(parents=True, exist_ok=True)
            (self._path / _DESCRIPTION).write_bytes(description)

    def description(self) -> bytes:
        with explained(self._path):
            return (self._path / _DESCRIPTION).read_bytes()

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        path, draft = self._path / blob, self._path / f"draft-{uuid.uuid4().hex}"
        with explained(self._path):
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

    def published(self, blob: str) -> bytes | None:
        with explained(self._path), suppress(FileNotFoundError):
            return (self._path / blob).read_bytes()
        return None

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        found = []
        with explained(self._path):
            for blob, same_blob in groupby(pieces, lambda piece: piece.blob):
                with open(f"{self._path}/{blob}", "rb", 0) as file:  # noqa: PTH123
                    for piece in same_blob:
                        file.seek(piece.start)
                        found.append(check_whole(piece, file.read(piece.stop - piece.start)))
        return found

    def contents(self) -> dict[str, int]:
        sizes = {}
        with explained(self._path), suppress(FileNotFoundError):
            for entry in os.scandir(self._path):
                with suppress(FileNotFoundError):  # a late task's draft
                    sizes[entry.name] = entry.stat().st_size
        sizes.pop(_DESCRIPTION, None)
        return sizes

    def delete(self, names: Collection[str]) -> None:
        with explained(self._path):
            for name in names:
                (self._path / name).unlink(missing_ok=True)

    def retire(self, names: Collection[str]) -> None:
        pass

    def destroy(self) -> None:
        # Move it away first, so that a late task cannot add a file during the removal.
        doomed = self._path.with_name(f"{self._path.name}-ended")
        try:
            self._path.rename(doomed)
        except OSError:
            doomed = self._path
        shutil.rmtree(doomed, ignore_errors=True)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise LostDataError(f"stored states are missing: {error.filename}") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UnavailableError(f"the disk is full; free space for {path}") from error
        raise StoreError(f"cannot keep states in {path}: {error.strerror}") from error
