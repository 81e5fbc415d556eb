"""A service's store: blobs spread over Redis servers by name, and perhaps an archive behind them.

With an archive, every blob that a checkpoint can name is written there first. Redis then holds only
copies and work in progress, and whatever it has no room for goes to the archive instead.
"""

import os
import socket
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence

from plywave.store.backends.base import SeenSet, Store, check_length
from plywave.store.backends.redis_store import RedisStore
from plywave.store.backends.waits import waiting_for
from plywave.store.errors import FullError, LostDataError
from plywave.store.index import Slice


class ServiceStore:
    def __init__(self, servers: Sequence[RedisStore], archive: Store | None) -> None:
        self._servers, self._archive = servers, archive
        self._parts: list[Store] = [*servers, archive] if archive else [*servers]

    def seen_set(self, name: str) -> SeenSet:
        return self._server_of(name).seen_set(name)

    def open(self, description: bytes) -> None:
        for part in self._parts:
            part.open(description)

    def description(self) -> bytes:
        """The job's description. Every part is asked, to notice a worker with other settings."""
        descriptions = {self._parts[0].description()}
        try:
            descriptions |= {part.description() for part in self._parts[1:]}
        except LostDataError as error:
            worker = f"{socket.gethostname()}:{os.getpid()}"
            hint = f"has worker {worker} the scheduler's shards and archive?"
            raise LostDataError(f"{error} ({hint})") from None
        if len(descriptions) > 1:
            raise LostDataError("the job's stores disagree about it")
        return descriptions.pop()

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        server = self._server_of(blob)
        if self._archive and lasting:
            data = self._archived(blob, data)
        try:
            with waiting_for("redis"):
                if not self._archive or server.has_room_to_spare(len(data)):
                    return server.publish(blob, data)
        except FullError:  # a server that hides its limit gives no earlier warning
            if not self._archive:
                raise
            self._spill(server, sum(server.contents().values()) // 2)
        return data if lasting else self._archived(blob, data)

    def spill(self, size: int) -> None:
        """Move about `size` bytes from each Redis to the archive, if there is one."""
        for server in self._servers:
            self._spill(server, size)

    def published(self, blob: str) -> bytes | None:
        with waiting_for("redis"):
            data = self._server_of(blob).published(blob)
        with waiting_for("archive"):
            return data or (self._archive.published(blob) if self._archive else None)

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        by_server = defaultdict(list)
        for piece in pieces:
            by_server[self._server_of(piece.blob)].append(piece)
        found: dict[Slice, bytes] = {}
        for server, its_pieces in by_server.items():
            with waiting_for("redis"):
                found |= zip(its_pieces, server.read_unchecked(its_pieces), strict=True)
        if self._archive:
            absent = [piece for piece in pieces if not found[piece]]
            with waiting_for("archive"):
                found |= zip(absent, self._archive.read(absent), strict=True)
        return [check_length(piece, found[piece]) for piece in pieces]

    def contents(self) -> dict[str, int]:
        return {name: size for part in self._parts for name, size in part.contents().items()}

    def gone(self, blobs: set[str], ask_archive: bool) -> set[str]:
        """Those of `blobs` that the job is known to have freed: all, once the job has left Redis.

        Without `ask_archive`, a blob that may still be in the archive does not count as freed.
        """
        missing = blobs.difference(*(server.contents() for server in self._servers))
        if missing and self._archive and self._servers[0].is_open():
            return missing.difference(self._archive.contents()) if ask_archive else set()
        return missing

    def delete(self, names: Collection[str]) -> None:
        for part in self._parts:
            part.delete(names)

    def retire(self, names: Collection[str]) -> None:
        if self._archive and names:
            for server in self._servers:
                server.delete(server.contents().keys() & names)

    def destroy(self) -> None:
        for part in self._parts:
            part.destroy()

    def _archived(self, blob: str, data: bytes) -> bytes:
        assert self._archive
        with waiting_for("archive"):
            return self._archive.publish(blob, data)

    def _spill(self, server: RedisStore, size: int) -> None:
        if not self._archive:
            return
        for name, length in server.contents().items():
            if size <= 0:
                break
            if length:  # a seen set is listed with no length, and stays in Redis
                if data := server.published(name):
                    self._archive.publish(name, data)
                    size -= len(data)
                server.delete([name])

    def _server_of(self, name: str) -> RedisStore:
        return self._servers[zlib.crc32(name.encode()) % len(self._servers)]
