"""A store in an S3-compatible bucket: one object for each blob."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta

from obstore import exceptions
from obstore.store import S3Store

from plywave.store.backend import SeenSet, check_whole
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.store.index import Slice

_DESCRIPTION = "description"
_ROOM = 2**40
_READS_AT_ONCE = 8
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


class Bucket:
    def __init__(self, url: str) -> None:
        if not re.fullmatch(r"s3://[\w.-]+(/[\w./-]*)?", url, re.ASCII):
            raise StoreError("the archive's URL is not valid; write one like s3://BUCKET/PREFIX")
        # Without keys the client would look for them on the network, and take long to give up.
        if not all(map(os.environ.get, _KEYS)):
            raise StoreError(f"the archive {url} needs {' and '.join(_KEYS)}")
        self._url = url
        with self.explained():
            self.objects = S3Store.from_url(
                url,
                client_options={"allow_http": True, "connect_timeout": "3s", "read_timeout": "10s"},
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=2)},
            )

    def store(self, token: str) -> "BucketStore":
        return BucketStore(self, token)

    def tokens(self) -> list[str]:
        with self.explained():
            return list(self.objects.list_with_delimiter()["common_prefixes"])

    def room(self) -> int:
        return _ROOM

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
            raise UnavailableError(f"cannot use the archive {self._url}: {cause}") from None


class BucketStore:
    """A task that ends after `destroy` can still add an object. The sweep frees that."""

    def __init__(self, bucket: Bucket, token: str) -> None:
        self._objects, self._explained = bucket.objects, bucket.explained
        self._prefix = f"{token}/"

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
                self._objects.put(self._prefix + blob, data, mode="create")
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
