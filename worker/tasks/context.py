"""What a worker keeps between the tasks of one job."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import msgspec

from plywave.puzzles.families import from_definition
from plywave.puzzles.model.puzzle import Bound, Kernel, Puzzle
from plywave.puzzles.model.ranking import Ranking
from plywave.puzzles.model.symmetry import Canon, ClassKernel, canon_of
from plywave.store.backends.base import Store, TaskStore
from plywave.store.codecs.deltas import decode_pages
from plywave.store.index import Slice
from plywave.store.ops import sets
from plywave.store.rows import Rows
from plywave.worker.protocol.messages import Course, Search, unseal
from plywave.worker.tasks.predecessors import Predecessors

_JOBS_KEPT = 128  # more than run at once
_one_at_a_time = threading.Lock()
_DESCRIPTION = msgspec.json.Decoder(Search)


@dataclass(frozen=True, eq=False)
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

    @cached_property
    def _canon(self) -> Canon:
        return canon_of(self.puzzle)

    def rules(self, course: Course) -> Kernel:
        if course.reached:
            with _one_at_a_time:
                return _predecessors(self, tuple(course.reached), course.symmetric)
        plain = self.backward_kernel if course.backwards else self.kernel
        assert plain
        return ClassKernel(plain, self._canon) if course.symmetric else plain

    def keys(self, states: Rows, symmetric: bool) -> Rows:
        """What levels and layers hold for these states."""
        return self._canon(states) if symmetric else states

    def bound(self, explore: Callable[..., Any]) -> Bound:
        return _bound(self, explore)

    def read(self, pieces: Sequence[Slice]) -> Rows:
        """The states of these slices, one after another."""
        return decode_pages(self.store.read(pieces), self.puzzle.words)


# These are large, so they are kept for fewer jobs than contexts are.
@lru_cache(maxsize=1)
def _predecessors(context: Context, reached: tuple[Slice, ...], symmetric: bool) -> Predecessors:
    rules, states = context.rules(Course(symmetric=symmetric)), context.read(reached)
    return Predecessors(rules, sets.sort_unique(states), context.search.chunk_size)


@lru_cache(maxsize=4)
def _bound(context: Context, explore: Callable[..., Any]) -> Bound:
    return context.puzzle.bound(partial(explore, context.puzzle))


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
