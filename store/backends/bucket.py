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

from obstore import exceptions
from obstore.store import S3Store

from plywave.store.backends.base import SeenSet, check_whole
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.store.index import Slice

_DESCRIPTION = "description"
_ROOM = 2**40
_READS_AT_ONCE = 8
REPLY_SECONDS = 10
# The wait for a reply includes the upload, so that is given time at this many bytes a second.
UPLOAD_RATE, _SLOWEST_UPLOAD_RATE = 2**18, 2**12
_NEVER_PASS = (
    exceptions.InvalidPathError,
    exceptions.NotSupportedError,
    exceptions.PermissionDeniedError,
    exceptions.UnauthenticatedError,
    exceptions.UnknownConfigurationKeyError,
)
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


class Bucket:
    def __init__(self, url: str, uses_role: bool) -> None:
        if not re.fullmatch(r"s3://[\w.-]+(/[\w./-]*)?", url, re.ASCII):
            raise StoreError("the archive's URL is not valid; write one like s3://BUCKET/PREFIX")
        # Without keys the client looks for a role's on the network, which nobody may have meant.
        if not (uses_role or all(map(os.environ.get, _KEYS))):
            raise StoreError(
                f"the archive {url} needs {' and '.join(_KEYS)}, "
                "or PLYWAVE_ARCHIVE_CREDENTIALS=role"
            )
        self._url, self._upload_rate = url, UPLOAD_RATE
        self._client = cache(self._new_client)
        with self.explained():
            self.objects = self._client(REPLY_SECONDS)

    def create(self, path: str, data: bytes) -> None:
        """An upload that runs out of time is given longer when its task is sent again."""
        needed = 1 + len(data) // (self._upload_rate * REPLY_SECONDS // 2)
        seconds = REPLY_SECONDS * 2 ** (needed - 1).bit_length()  # so that clients are few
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
        with self.explained():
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
                "timeout": "1d",  # on a whole transfer; by default 30 s
            },
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=2)},
        )

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise LostDataError(f"stored states are missing from {self._url}") from None
        except exceptions.BaseError as error:
            text = str(error).partition("\n\nDebug source")[0]
            if re.search("InvalidRange|Requested range", text):
                raise LostDataError(f"stored states in {self._url} are cut short") from None
            # The server's own reply may quote a key's id or a signature.
            cause = match[1] if (match := re.search("<Message>(.*?)</Message>", text)) else text
            kind = StoreError if isinstance(error, _NEVER_PASS) else UnavailableError
            raise kind(f"cannot use the archive {self._url}: {cause}") from None


class BucketStore:
    """A task that ends after `destroy` can still add an object. The sweep frees that."""

    def __init__(self, bucket: Bucket, token: str) -> None:
        self._objects, self._explained = bucket.objects, bucket.explained
        self._create, self._prefix = bucket.create, f"{token}/"

    def seen_set(self, name: str) -> SeenSet:
        raise StoreError("a bucket holds only the packed encoding of the seen set")

    def open(self, description: bytes) -> None:
        with self._explained():
            self._objects.put(self._prefix + _DESCRIPTION, description)

    def description(self) -> bytes:
        with self._explained():
            return self._get(_DESCRIPTION)

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        with self._explained():
            try:
                self._create(self._prefix + blob, data)
            except exceptions.AlreadyExistsError:
                return self._get(blob)
        return data

    def published(self, blob: str) -> bytes | None:
        with self._explained(), suppress(FileNotFoundError):
            return self._get(blob)
        return None

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        by_blob = defaultdict(list)
        for piece in pieces:
            by_blob[piece.blob].append(piece)

        def fetch(some: list[Slice]) -> list[tuple[Slice, bytes]]:
            starts, ends = [p.start for p in some], [p.stop for p in some]
            ranges = self._objects.get_ranges(self._prefix + some[0].blob, starts=starts, ends=ends)
            return list(zip(some, map(bytes, ranges), strict=True))

        with self._explained(), ThreadPoolExecutor(_READS_AT_ONCE) as pool:
            found = dict(pair for pairs in pool.map(fetch, by_blob.values()) for pair in pairs)
        return [check_whole(piece, found[piece]) for piece in pieces]

    def contents(self) -> dict[str, int]:
        with self._explained():
            listed = self._objects.list(self._prefix).collect()
        sizes = {entry["path"].removeprefix(self._prefix): entry["size"] for entry in listed}
        sizes.pop(_DESCRIPTION, None)
        return sizes

    def delete(self, names: Collection[str]) -> None:
        if names:
            with self._explained():
                self._objects.delete([self._prefix + name for name in names])

    def retire(self, names: Collection[str]) -> None:
        pass

    def destroy(self) -> None:
        self.delete([_DESCRIPTION, *self.contents()])

    def _get(self, name: str) -> bytes:
        return bytes(self._objects.get(self._prefix + name).bytes())
