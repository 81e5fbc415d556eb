"""What a place that holds one job's states must offer."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from plywave.store.errors import LostDataError
from plywave.store.index import Slice

if TYPE_CHECKING:
    from plywave.store.rows import Rows

DESCRIPTION = "description"  # the name under which a store keeps the job's description


class SeenSet(Protocol):
    """The seen set in its `set` encoding: every committed state as a member of one Redis SET."""

    def add(self, states: Rows) -> None: ...

    def unseen(self, states: Rows, expected_size: int) -> Rows:
        """The states that are not in the set. Raises LostDataError if its size is unexpected."""

    def members(self, words: int, expected_size: int) -> Rows:
        """Every state in the set, in any order."""


class TaskStore(Protocol):
    """The part of a store that a task uses."""

    def seen_set(self, name: str) -> SeenSet: ...

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        """Write a blob atomically, unless it exists. Returns what the blob then holds.

        A lasting blob is one that a checkpoint may name.
        """

    def published(self, blob: str) -> bytes | None:
        """What a blob holds, or None if it is absent."""

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        """The bytes of each slice. Raises LostDataError if one is missing or cut short."""


class WorkersStore(TaskStore, Protocol):
    def description(self) -> bytes: ...


class Store(WorkersStore, Protocol):
    """A whole store, as the scheduler manages it."""

    def open(self, description: bytes) -> None:
        """Allow writing, and leave any blobs as they are.

        Workers learn the job from `description`.
        """

    def contents(self) -> dict[str, int]:
        """The names of all blobs and sets, with each blob's size in bytes."""

    def delete(self, names: Collection[str]) -> None: ...

    def retire(self, names: Collection[str]) -> None:
        """Drop any copy in memory of these lasting blobs, which will not be read soon."""

    def destroy(self) -> None:
        """Free everything. A task that finishes later can write nothing that stays."""


def check_length(piece: Slice, data: bytes) -> bytes:
    if len(data) != piece.stop - piece.start:
        raise LostDataError(f"the stored states {piece.blob!r} are missing or cut short")
    return data
