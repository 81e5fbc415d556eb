"""A store for a job so small that it is run in one go, and never resumed."""

from collections.abc import Collection, Sequence

from plywave.store.backends.base import SeenSet, check_length
from plywave.store.errors import StoreError
from plywave.store.index import Slice


class MemoryStore:
    def __init__(self) -> None:
        self._blobs: dict[str, bytes] = {}
        self._description = b""

    def open(self, description: bytes) -> None:
        self._description = description

    def description(self) -> bytes:
        return self._description

    def seen_set(self, name: str) -> SeenSet:
        raise StoreError("memory holds only the packed encoding of the seen set")

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        return self._blobs.setdefault(blob, data)

    def published(self, blob: str) -> bytes | None:
        return self._blobs.get(blob)

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        return [check_length(p, self._blobs.get(p.blob, b"")[p.start : p.stop]) for p in pieces]

    def contents(self) -> dict[str, int]:
        return {name: len(data) for name, data in self._blobs.items()}

    def delete(self, names: Collection[str]) -> None:
        for name in names:
            self._blobs.pop(name, None)

    def retire(self, names: Collection[str]) -> None:
        """The copy in memory is the only one, so it stays."""

    def destroy(self) -> None:
        self._blobs.clear()
