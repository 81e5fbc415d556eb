"""A store in an S3-compatible bucket: one object for each blob."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache

from obstore import Bytes, exceptions
from obstore.store import S3Store

from plywave.store.backends.base import DESCRIPTION, SeenSet, check_length
from plywave.store.errors import ArchiveError, LostDataError, StoreError
from plywave.store.index import Slice

_ROOM = 2**40  # the bytes that a job may take if it is given no limit
_READS_AT_ONCE = 8
REPLY_SECONDS = 10
# The wait for a reply includes the upload, which is at first taken to go at this many bytes a
# second.
UPLOAD_RATE = 2**18
_SLOWEST_UPLOAD_RATE = 2**12
_PERMANENT_ERRORS = (
    exceptions.InvalidPathError,
    exceptions.NotSupportedError,
    exceptions.PermissionDeniedError,
    exceptions.UnauthenticatedError,
    exceptions.UnknownConfigurationKeyError,
)
_KEY_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


class Bucket:
    def __init__(self, url: str, uses_role: bool) -> None:
        if not re.fullmatch(r"s3://[\w.-]+(/[\w./-]*)?", url, re.ASCII):
            raise StoreError("the archive's URL is not valid; write one like s3://BUCKET/PREFIX")
        # Without keys, obstore asks the network for a role's credentials. That must be a choice.
        if not (uses_role or all(map(os.environ.get, _KEY_VARIABLES))):
            raise StoreError(
                f"the archive {url} needs {' and '.join(_KEY_VARIABLES)}, "
                "or PLYWAVE_ARCHIVE_CREDENTIALS=role"
            )
        self._url, self._upload_rate = url, UPLOAD_RATE
        self._client = cache(self._new_client)
        with self.as_store_errors():
            self.objects = self._client(REPLY_SECONDS)

    def create(self, path: str, data: bytes) -> None:
        """Upload a new object. After a timeout, later uploads are given more time."""
        periods = 1 + len(data) // (self._upload_rate * REPLY_SECONDS // 2)
        # Each timeout needs a client of its own, so timeouts are rounded up to a power of two.
        seconds = REPLY_SECONDS * 2 ** (periods - 1).bit_length()
        began = time.monotonic()
        try:
            self._client(seconds).put(path, data, mode="create")
        except exceptions.GenericError:
            if time.monotonic() >= began + seconds:
                self._upload_rate = max(_SLOWEST_UPLOAD_RATE, self._upload_rate // 4)
            raise

    def store(self, token: str) -> "BucketStore":
        return BucketStore(self, token)

    def tokens(self) -> list[str]:
        with self.as_store_errors():
            return list(self.objects.list_with_delimiter()["common_prefixes"])

    def room(self) -> int:
        return _ROOM

    def _new_client(self, reply_seconds: int) -> S3Store:
        return S3Store.from_url(
            self._url,
            client_options={
                "allow_http": True,
                "connect_timeout": "3s",
                "read_timeout": f"{reply_seconds}s",
                "timeout": "1d",  # for a whole transfer; the default is 30 s
            },
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=2)},
        )

    @contextmanager
    def as_store_errors(self) -> Iterator[None]:
        """Raise a failure of the bucket as the matching kind of StoreError."""
        try:
            yield
        except FileNotFoundError:
            raise LostDataError(f"stored states are missing from {self._url}") from None
        except exceptions.BaseError as error:
            text = str(error).partition("\n\nDebug source")[0]
            if re.search("InvalidRange|Requested range", text):
                raise LostDataError(f"stored states in {self._url} are cut short") from None
            # Keep only the reply's message: the rest may quote a key's id or a signature.
            cause = match[1] if (match := re.search("<Message>(.*?)</Message>", text)) else text
            kind = StoreError if isinstance(error, _PERMANENT_ERRORS) else ArchiveError
            raise kind(f"cannot use the archive {self._url}: {cause}") from None


class BucketStore:
    """One job's store in a bucket. Garbage collection frees what a task adds after `destroy`."""

    def __init__(self, bucket: Bucket, token: str) -> None:
        self._bucket = bucket
        self._prefix = f"{token}/"

    def seen_set(self, name: str) -> SeenSet:
        raise StoreError("a bucket holds only the packed encoding of the seen set")

    def open(self, description: bytes) -> None:
        with self._bucket.as_store_errors():
            self._bucket.objects.put(self._prefix + DESCRIPTION, description)

    def description(self) -> bytes:
        with self._bucket.as_store_errors():
            return self._get(DESCRIPTION)

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        with self._bucket.as_store_errors():
            try:
                self._bucket.create(self._prefix + blob, data)
            except exceptions.AlreadyExistsError:
                return self._get(blob)
        return data

    def published(self, blob: str) -> bytes | None:
        with self._bucket.as_store_errors(), suppress(FileNotFoundError):
            return self._get(blob)
        return None

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        by_blob = defaultdict(list)
        for piece in pieces:
            by_blob[piece.blob].append(piece)

        def fetch(blob: str) -> list[Bytes]:
            starts = [piece.start for piece in by_blob[blob]]
            ends = [piece.stop for piece in by_blob[blob]]
            return self._bucket.objects.get_ranges(self._prefix + blob, starts=starts, ends=ends)

        found: dict[Slice, bytes] = {}
        with self._bucket.as_store_errors(), ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            for blob, ranges in zip(by_blob, pool.map(fetch, by_blob), strict=True):
                found |= zip(by_blob[blob], map(bytes, ranges), strict=True)
        return [check_length(piece, found[piece]) for piece in pieces]

    def contents(self) -> dict[str, int]:
        with self._bucket.as_store_errors():
            listed = self._bucket.objects.list(self._prefix).collect()
        sizes = {entry["path"].removeprefix(self._prefix): entry["size"] for entry in listed}
        sizes.pop(DESCRIPTION, None)
        return sizes

    def delete(self, names: Collection[str]) -> None:
        if names:
            with self._bucket.as_store_errors():
                self._bucket.objects.delete([self._prefix + name for name in names])

    def retire(self, names: Collection[str]) -> None:
        pass

    def destroy(self) -> None:
        self.delete([DESCRIPTION, *self.contents()])

    def _get(self, name: str) -> bytes:
        return bytes(self._bucket.objects.get(self._prefix + name).bytes())
