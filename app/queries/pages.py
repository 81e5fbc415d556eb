"""Find states in a job's stored pages. Only the needed parts of their index are read."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

from plywave.db.records import PageEntry, Records
from plywave.puzzles.model.puzzle import State
from plywave.store.codecs.planes import decode_pages
from plywave.store.errors import LostDataError
from plywave.store.rows import Rows, key_of

_BLOCK = 256  # entries of the index that are read together
_NEIGHBOUR_BYTES = 2048  # a walk will soon want the pages beside one as small as this
_BYTES_KEPT = 2**25


class Pages:
    def __init__(self, records: Records, job_id: int, count: int, words: int) -> None:
        self._records, self._job_id, self._count, self._words = records, job_id, count, words
        self._firsts = list(map(_start_of, self._entries(range(1, count + 1, _BLOCK))))
        self._block = lru_cache(maxsize=256)(self._read_block)
        self._decoded = lru_cache(maxsize=256)(self._decode)
        self._fetched: dict[int, bytes] = {}

    def holding(self, wanted: Sequence[tuple[State, int]]) -> list[Rows | None]:
        """For each state and layer, the page that has the state if any does."""
        entries = [self._entry_for(*one) for one in wanted]
        self._fetch([entry for entry in entries if entry])
        return [self._decoded(entry) if entry else None for entry in entries]

    def confirm_absent(self, state: State, remaining: int) -> None:
        """The next page must really begin above the state, or the index has misled us."""
        entry = self._entry_for(state, remaining)
        number = entry.number + 1 if entry else 1
        if number <= self._count:
            self._decoded(self._block((number - 1) // _BLOCK)[(number - 1) % _BLOCK])

    def layer(self, remaining: int) -> list[PageEntry]:
        first = max(0, bisect_left(self._firsts, (remaining, b"")) - 1)
        blocks = map(self._block, range(first, bisect_left(self._firsts, (remaining + 1, b""))))
        return [entry for block in blocks for entry in block if entry.remaining == remaining]

    def read(self, entries: Sequence[PageEntry]) -> Iterator[Rows]:
        for at in range(0, len(entries), 64):
            self._fetch(some := entries[at : at + 64])
            yield from map(self._decoded, some)

    def raw(self) -> Iterator[tuple[PageEntry, bytes]]:
        """Every page, checked."""
        for block in map(self._block, range(len(self._firsts))):
            self._fetch(block)
            for entry in block:
                self._decode(entry)
                yield entry, self._fetched[entry.number]

    def _entry_for(self, state: State, remaining: int) -> PageEntry | None:
        wanted = remaining, b"".join([word.to_bytes(8) for word in state])
        if not (block := bisect_right(self._firsts, wanted)):
            return None
        entries = self._block(block - 1)
        entry = entries[bisect_right(entries, wanted, key=_start_of) - 1]
        return entry if entry.remaining == remaining else None

    def _read_block(self, block: int) -> list[PageEntry]:
        return self._entries(range(1, self._count + 1)[block * _BLOCK :][:_BLOCK])

    def _entries(self, numbers: range) -> list[PageEntry]:
        entries = self._records.page_index(self._job_id, numbers)
        starts = list(map(_start_of, entries))
        if [entry.number for entry in entries] != list(numbers) or starts != sorted(starts):
            raise LostDataError("the stored pages are damaged: some are missing or out of order")
        return entries

    def _fetch(self, entries: Sequence[PageEntry]) -> None:
        if not (missing := {entry for entry in entries if entry.number not in self._fetched}):
            return
        if len(self._fetched) > 4 * _BLOCK or sum(map(len, self._fetched.values())) > _BYTES_KEPT:
            self._fetched, missing = {}, set(entries)
        for block in {(e.number - 1) // _BLOCK for e in missing if e.length < _NEIGHBOUR_BYTES}:
            missing.update(e for e in self._block(block) if e.length < _NEIGHBOUR_BYTES)
        numbers = sorted(entry.number for entry in missing)
        for at in range(0, len(numbers), _BLOCK):
            self._fetched |= self._records.pages(self._job_id, numbers[at : at + _BLOCK])

    def _decode(self, entry: PageEntry) -> Rows:
        self._fetch([entry])
        return checked_rows(self._fetched.get(entry.number, b""), entry.first_key, self._words)


def checked_rows(data: bytes, first_key: bytes, words: int) -> Rows:
    rows = decode_pages(data)
    if key_of(rows[0, :words]) != first_key:
        raise LostDataError("the stored pages are damaged: one is not what their index says")
    return rows


def _start_of(entry: PageEntry) -> tuple[int, bytes]:
    return entry.remaining, entry.first_key
