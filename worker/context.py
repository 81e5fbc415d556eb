"""What a worker keeps between the tasks of one job."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import msgspec

from plywave.puzzles.families import from_definition
from plywave.puzzles.protocol import Kernel, Puzzle
from plywave.puzzles.ranking import Ranking
from plywave.store.backend import Store, TaskStore
from plywave.store.deltas import decode_pages
from plywave.store.index import Slice
from plywave.store.rows import Rows
from plywave.worker.messages import Search, unseal

_JOBS_KEPT = 128  # more than run at once
_DESCRIPTION = msgspec.json.Decoder(Search)


@dataclass(frozen=True)
class Context:
    search: Search
    puzzle: Puzzle[Any]
    kernel: Kernel
    ranking: Ranking | None
    store: TaskStore

    @classmethod
    def of(cls, search: Search, puzzle: Puzzle[Any], store: TaskStore) -> Self:
        return cls(search, puzzle, puzzle.kernel(), puzzle.ranking(search.free_places), store)

    @cached_property
    def backward_kernel(self) -> Kernel | None:
        return self.puzzle.backward_kernel()

    def read(self, pieces: Sequence[Slice]) -> Rows:
        """The states of these slices, one after another."""
        return decode_pages(self.store.read(pieces), self.puzzle.words)


class Contexts:
    def __init__(self, store_of: Callable[[str], Store]) -> None:
        self._store_of = store_of
        self._recent: dict[str, Context] = {}
        self._lock = threading.Lock()

    def get(self, job: str) -> Context:
        with self._lock:
            context = self._recent.pop(job, None) or self._load(job)
            self._recent[job] = context
            if len(self._recent) > _JOBS_KEPT:
                del self._recent[next(iter(self._recent))]
            return context

    def _load(self, job: str) -> Context:
        store = self._store_of(job)
        search = unseal(store.description(), _DESCRIPTION)
        return Context.of(search, from_definition(search.puzzle), store)
