"""Find states in a job's stored pages. Only the needed parts of their index are read."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

import numpy as np

from plywave.common.job_record import JobRecord
from plywave.db.results import PageEntry, ResultReader
from plywave.puzzles.model.canonical import canonicaliser_of
from plywave.puzzles.model.coordinates import HasSplitter, Splitter
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle
from plywave.store.codecs import grids
from plywave.store.codecs.counted import count_in
from plywave.store.codecs.distances import distance_in
from plywave.store.codecs.planes import decode_pages
from plywave.store.errors import LostDataError
from plywave.store.index import DISTANCE_TABLE
from plywave.store.rows import Rows, key_of

_BLOCK = 256  # pages, or entries of the index, that are read together
_WHOLE_INDEX = 1024  # an index with no more entries is one block
_SMALL_LAYER_BYTES = 2**15  # a walk passes every layer, so small ones are read many at a time
_BYTES_KEPT = 2**26
_start_of = attrgetter("remaining", "first_key")


class Pages:
    def __init__(self, results: ResultReader, job: JobRecord, puzzle: Puzzle[Any]) -> None:
        self._results, self._job_id, self._count = results, job.id, job.pages
        self._puzzle, self._words, self._is_table = puzzle, puzzle.words, job.spec.keep
        self._canon = canonicaliser_of(puzzle) if job.symmetries > 1 else None
        self._block = lru_cache(maxsize=256)(self._read_block)
        self._block_size = _BLOCK if job.pages > _WHOLE_INDEX else _WHOLE_INDEX
        firsts = range(1, job.pages + 1, self._block_size)
        entries = self._block(0)[:1] if len(firsts) <= 1 else self._entries(firsts)
        self._firsts = list(map(_start_of, entries))
        self._small = lru_cache(maxsize=256)(self._in_small_layers)
        self._decoded = lru_cache(maxsize=256)(self._decode)
        self._fetched: dict[int, bytes] = {}

    def keys(self, states: Rows) -> Rows:
        """The states as the pages hold them: their canonical forms, if the job used symmetry."""
        if self._splitter:
            patterns, slots = self._splitter.split(states)
            return np.column_stack([patterns, slots.view(np.uint64)])
        return self._canon(states) if self._canon else states

    def states(self, rows: Rows) -> Rows:
        """The states that these rows of keys, or of a page, stand for."""
        if not self._splitter:
            return rows[:, : self._words]
        width = len(self._firsts[0][1]) // 8 - 1
        patterns = np.ascontiguousarray(rows[:, :width])
        return self._splitter.join(patterns, rows[:, width].astype(np.int64))

    @cached_property
    def _splitter(self) -> Splitter | None:
        """What gives the keys of a table that is stored by coordinates."""
        if not (self._is_table and self._count):
            return None
        self._fetch(self._block(0)[:1])
        if (slots := grids.slots_in(self._fetched.get(1, b""))) is None:
            return None
        splitter = self._puzzle.splitter(slots) if isinstance(self._puzzle, HasSplitter) else None
        if not splitter or splitter.slots != slots:
            raise LostDataError("the stored distances are damaged: they are another puzzle's")
        return splitter

    def ways(self, wanted: Sequence[tuple[State, int]]) -> list[int]:
        """For each state and remaining cost, how many solutions go on from there."""
        return [0 if page is None else count_in(page, key) for key, page in self._find(wanted)]

    def distances(self, states: Sequence[State]) -> list[int | None]:
        """Each state's distance to the goal, or None if it is in no page.

        Only for the first state is a None confirmed against a damaged index.
        """
        found = self._find([(state, DISTANCE_TABLE) for state in states])
        distances = [None if page is None else distance_in(page, key) for key, page in found]
        if distances[0] is None:
            self._confirm_absent(found[0][0], DISTANCE_TABLE)
        return distances

    def layer(self, remaining: int) -> list[PageEntry]:
        first = max(0, bisect_left(self._firsts, (remaining, b"")) - 1)
        blocks = map(self._block, range(first, bisect_left(self._firsts, (remaining + 1, b""))))
        return [entry for block in blocks for entry in block if entry.remaining == remaining]

    def read(self, entries: Sequence[PageEntry]) -> Iterator[Rows]:
        for at in range(0, len(entries), 64):
            self._fetch(some := entries[at : at + 64])
            yield from map(self._decoded, some)

    def stream(self, remaining: int) -> Iterator[Rows]:
        """The pages of a layer, one by one. Nothing is cached, so memory does not grow with it."""
        for block in map(self._read_block, range(len(self._firsts))):
            own = [entry for entry in block if entry.remaining == remaining]
            for some in (own[at : at + 16] for at in range(0, len(own), 16)):
                data = self._results.pages(self._job_id, [entry.number for entry in some])
                yield from (
                    checked_rows(data.get(e.number, b""), e.first_key, self._words) for e in some
                )

    def raw(self) -> Iterator[tuple[PageEntry, bytes]]:
        """Every page's entry and stored bytes, once they have passed their checks."""
        for block in map(self._block, range(len(self._firsts))):
            for at in range(0, len(block), _BLOCK):
                self._fetch(some := block[at : at + _BLOCK])
                for entry in some:
                    self._decode(entry)
                    yield entry, self._fetched[entry.number]

    def _find(self, wanted: Sequence[tuple[State, int]]) -> list[tuple[State, Rows | None]]:
        """For each state and layer: its key, and the page that has the key if any does."""
        keys = [state for state, _ in wanted]
        if keys and (self._canon or self._splitter):
            keys = list(map(tuple, self.keys(np.array(keys, np.uint64)).tolist()))
        entries = [
            self._entry_for(key, layer) for key, (_, layer) in zip(keys, wanted, strict=True)
        ]
        self._fetch([entry for entry in entries if entry])
        pages = [self._decoded(entry) if entry else None for entry in entries]
        return list(zip(keys, pages, strict=True))

    def _confirm_absent(self, state: State, remaining: int) -> None:
        """Raise if a damaged index hid the state: the next page must begin where it says."""
        entry = self._entry_for(state, remaining)
        number = entry.number + 1 if entry else 1
        if number <= self._count:
            block, place = divmod(number - 1, self._block_size)
            self._decoded(self._block(block)[place])

    def _entry_for(self, state: State, remaining: int) -> PageEntry | None:
        wanted = remaining, b"".join([word.to_bytes(8) for word in state])
        if not (block := bisect_right(self._firsts, wanted)):
            return None
        entries = self._block(block - 1)
        entry = entries[bisect_right(entries, wanted, key=_start_of) - 1]
        return entry if entry.remaining == remaining else None

    def _read_block(self, block: int) -> list[PageEntry]:
        size = self._block_size
        return self._entries(range(1, self._count + 1)[block * size :][:size])

    def _entries(self, numbers: range) -> list[PageEntry]:
        entries = self._results.page_index(self._job_id, numbers)
        starts = list(map(_start_of, entries))
        if [entry.number for entry in entries] != list(numbers) or starts != sorted(starts):
            raise LostDataError("the stored pages are damaged: some are missing or out of order")
        return entries

    def _fetch(self, entries: Sequence[PageEntry]) -> None:
        if not (missing := {entry for entry in entries if entry.number not in self._fetched}):
            return
        if (
            len(self._fetched) > 2 * _WHOLE_INDEX
            or sum(map(len, self._fetched.values())) > _BYTES_KEPT
        ):
            self._fetched, missing = {}, set(entries)
        for block in {(entry.number - 1) // self._block_size for entry in missing}:
            if not missing.isdisjoint(small := self._small(block)):
                missing |= small
        numbers = sorted(entry.number for entry in missing)
        for at in range(0, len(numbers), _BLOCK):
            self._fetched |= self._results.pages(self._job_id, numbers[at : at + _BLOCK])

    def _in_small_layers(self, block: int) -> set[PageEntry]:
        layers = (list(same) for _, same in groupby(self._block(block), attrgetter("remaining")))
        small = (one for one in layers if sum(e.length for e in one) <= _SMALL_LAYER_BYTES)
        return set(chain.from_iterable(small))

    def _decode(self, entry: PageEntry) -> Rows:
        self._fetch([entry])
        return checked_rows(self._fetched.get(entry.number, b""), entry.first_key, self._words)


def checked_rows(data: bytes, first_key: bytes, words: int) -> Rows:
    if grids.slots_in(data) is None:
        rows = decode_pages(data)
    else:
        rows = grids.decode_page(data)
        words = rows.shape[1] - 1
    if key_of(rows[0, :words]) != first_key:
        raise LostDataError("the stored pages are damaged: one is not what their index says")
    return rows
