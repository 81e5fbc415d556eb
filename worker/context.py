"""What a worker keeps between the tasks of one job."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from plywave.puzzles.families import from_definition
from plywave.puzzles.protocol import Kernel, Puzzle
from plywave.store.backend import Store
from plywave.worker.compiled import load_kernel
from plywave.worker.messages import Search, unseal

_JOBS_KEPT = 128  # more than run at once
_DESCRIPTION = msgspec.json.Decoder(Search)


@dataclass(frozen=True)
class Context:
    search: Search
    puzzle: Puzzle[Any]
    kernel: Kernel
    store: Store


class Contexts:
    def __init__(self, store_of: Callable[[str], Store]) -> None:
        self._store_of = store_of
        self._recent: dict[str, Context] = {}
        self._lock = threading.Lock()

    def get(self, job: str, on_compile: Callable[[], None]) -> Context:
        with self._lock:
            context = self._recent.pop(job, None) or self._load(job, on_compile)
            self._recent[job] = context
            if len(self._recent) > _JOBS_KEPT:
                del self._recent[next(iter(self._recent))]
            return context

    def _load(self, job: str, on_compile: Callable[[], None]) -> Context:
        store = self._store_of(job)
        search = unseal(store.description(), _DESCRIPTION)
        puzzle = from_definition(search.puzzle)
        return Context(search, puzzle, load_kernel(puzzle, on_compile), store)
