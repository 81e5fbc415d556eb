"""What a place that holds one job's states must offer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from plywave.store.index import Slice

if TYPE_CHECKING:
    from plywave.store.codec import Rows


class StoreError(Exception):
    """The store cannot be used, or lacks what it was given."""


class LostDataError(StoreError):
    """Stored states are missing or damaged. They are never read as an empty set."""


class SeenSet(Protocol):
    """The `set` encoding: every committed state as a member of one set."""

    def add(self, states: Rows) -> None: ...

    def unseen(self, states: Rows, expected_size: int) -> Rows:
        """The states that are no members. Fails if the set has fewer members than expected."""

    def drop(self) -> None: ...


class Store(Protocol):
    @property
    def seen_set(self) -> SeenSet: ...

    def create(self, description: bytes) -> None:
        """Open the store for writing. Workers learn what the job is from `description`."""

    def description(self) -> bytes: ...

    def publish(self, blob: str, data: bytes) -> bytes:
        """Write a blob atomically, unless it exists. Returns what the blob then holds."""

    def read(self, pieces: Sequence[Slice]) -> list[bytes]: ...

    def delete(self, blobs: Collection[str]) -> None: ...

    def destroy(self) -> None:
        """Free everything. A task that finishes later can write nothing that stays."""


def check_whole(piece: Slice, data: bytes) -> bytes:
    if len(data) != piece.stop - piece.start:
        raise LostDataError(f"the stored states {piece.blob!r} are missing or cut short")
    return data
