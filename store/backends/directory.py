"""A store in a directory: one file for each blob."""

import errno
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from plywave.store.backends.base import DESCRIPTION, SeenSet, check_length
from plywave.store.errors import ArchiveError, LostDataError, StoreError
from plywave.store.index import Slice

# The errors of a network file system whose server is away. On a local disk they are permanent.
_OUTAGES = (
    errno.EAGAIN,
    errno.ECONNABORTED,
    errno.ECONNRESET,
    errno.EHOSTDOWN,
    errno.EHOSTUNREACH,
    errno.EIO,
    errno.ENETDOWN,
    errno.ENETUNREACH,
    errno.ENOTCONN,
    errno.ESTALE,
    errno.ETIMEDOUT,
)
# The disk space that blobs leave free. Otherwise a job that waits for room would take the
# database's reserve, just as that is released in order to cancel the job.
_SPARE_BYTES = 2**20


class DirectoryStore:
    def __init__(self, path: Path, is_shared: bool = False) -> None:
        self._path, self._is_shared = path, is_shared
        self._explained = partial(as_store_errors, path, is_shared)

    def seen_set(self, name: str) -> SeenSet:
        raise StoreError("a directory holds only the packed encoding of the seen set")

    def open(self, description: bytes) -> None:
        with self._explained():
            self._path.mkdir(parents=True, exist_ok=True)
            (self._path / DESCRIPTION).write_bytes(description)

    def description(self) -> bytes:
        with self._explained():
            return (self._path / DESCRIPTION).read_bytes()

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        path, draft = self._path / blob, self._path / f"draft-{uuid.uuid4().hex}"
        with self._explained():
            if (
                not self._is_shared
                and shutil.disk_usage(self._path).free < len(data) + _SPARE_BYTES
            ):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            try:
                draft.write_bytes(data)
                try:
                    path.hardlink_to(draft)  # unlike a rename, a link never replaces a file
                except OSError:
                    if path.exists():
                        return path.read_bytes()
                    draft.rename(path)  # the file system has no hard links
            finally:
                draft.unlink(missing_ok=True)
        return data

    def published(self, blob: str) -> bytes | None:
        with self._explained(), suppress(FileNotFoundError):
            return (self._path / blob).read_bytes()
        return None

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        found = []
        with self._explained():
            for blob, same_blob in groupby(pieces, lambda piece: piece.blob):
                with open(f"{self._path}/{blob}", "rb", buffering=0) as file:  # noqa: PTH123
                    for piece in same_blob:
                        file.seek(piece.start)
                        found.append(check_length(piece, file.read(piece.stop - piece.start)))
        return found

    def contents(self) -> dict[str, int]:
        sizes = {}
        with self._explained(), suppress(FileNotFoundError):
            for entry in os.scandir(self._path):
                with suppress(FileNotFoundError):  # a task's draft may be gone by now
                    sizes[entry.name] = entry.stat().st_size
        sizes.pop(DESCRIPTION, None)
        return sizes

    def delete(self, names: Collection[str]) -> None:
        with self._explained():
            for name in names:
                (self._path / name).unlink(missing_ok=True)

    def retire(self, names: Collection[str]) -> None:
        pass

    def destroy(self) -> None:
        # Rename the directory first, so that a late task cannot add a file during the removal.
        doomed = self._path.with_name(f"{self._path.name}-ended")
        try:
            self._path.rename(doomed)
        except OSError:
            doomed = self._path
        shutil.rmtree(doomed, ignore_errors=True)


@contextmanager
def as_store_errors(path: Path, is_shared: bool) -> Iterator[None]:
    """Raise a failure of the file system as the matching kind of StoreError."""
    try:
        yield
    except FileNotFoundError as error:
        raise LostDataError(f"stored states are missing: {error.filename}") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ArchiveError(f"the disk is full; free space for {path}") from error
        if is_shared and error.errno in _OUTAGES:
            raise ArchiveError(f"cannot use the archive {path}: {error.strerror}") from error
        raise StoreError(f"cannot keep states in {path}: {error.strerror}") from error
