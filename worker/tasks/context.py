"""What a worker keeps between the tasks of one job."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import msgspec

from plywave.common import machine
from plywave.common.locks import fork_safe_lock
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.bounds import Allowance, Bound, bound_of
from plywave.puzzles.model.canonical import CanonicalKernel, canonicaliser_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel
from plywave.store.backends.base import TaskStore, WorkersStore
from plywave.store.codecs.deltas import decode_pages
from plywave.store.index import Slice
from plywave.store.ops import sets
from plywave.store.rows import Rows
from plywave.worker.protocol.messages import LARGE_TABLES, Description, Graph, Tables
from plywave.worker.protocol.sealing import unseal
from plywave.worker.tasks.interrupts import checker
from plywave.worker.tasks.predecessors import Predecessors

_JOBS_KEPT = 128  # more than run at once
_SMALL_TABLES = 3 * 2**24  # enough for the 15-puzzle's best
_one_at_a_time, _one_bound_at_a_time = fork_safe_lock(), fork_safe_lock()
_DESCRIPTION = msgspec.json.Decoder(Description)


@dataclass(frozen=True, eq=False)
class Context:
    description: Description
    puzzle: Puzzle[Any]
    kernel: Kernel
    store: TaskStore

    @cached_property
    def backward_kernel(self) -> Kernel | None:
        return self.puzzle.backward_kernel()

    @cached_property
    def _canon(self) -> Callable[[Rows], Rows]:
        return canonicaliser_of(self.puzzle)

    def kernel_for(self, graph: Graph) -> Kernel:
        if graph.reached:
            with _one_at_a_time:
                return _predecessors(self, tuple(graph.reached), graph.symmetric)
        plain = self.backward_kernel if graph.backwards else self.kernel
        assert plain
        return CanonicalKernel(plain, self._canon) if graph.symmetric else plain

    def keys(self, states: Rows, symmetric: bool) -> Rows:
        """The keys that stand for these states in levels and layers."""
        return self._canon(states) if symmetric else states

    def bound(self, explore: Callable[..., Any], tables: Tables = "small") -> Bound:
        with _one_bound_at_a_time:
            return _bound(self, explore, tables)

    def read(self, pieces: Sequence[Slice]) -> Rows:
        """The states of these slices, one after another."""
        return decode_pages(self.store.read(pieces), self.puzzle.words)

    def read_joined(self, pieces: Sequence[Slice]) -> Rows:
        """The states of these slices, as one sorted run."""
        return sets.union_of_runs(self.read(pieces))


# Tables of predecessors and bounds are large, so they are kept for fewer jobs than contexts are.
@lru_cache(maxsize=1)
def _predecessors(context: Context, reached: tuple[Slice, ...], symmetric: bool) -> Predecessors:
    rules, states = context.kernel_for(Graph(symmetric=symmetric)), context.read(reached)
    return Predecessors(rules, sets.sort_unique(states), context.description.chunk_size)


@lru_cache(maxsize=4)
def _bound(context: Context, explore: Callable[..., Any], tables: Tables) -> Bound:
    spec = context.description.spec
    large = min(spec.tables or min(LARGE_TABLES, machine.memory() // 4), machine.memory() * 3 // 4)
    small = min(large, _SMALL_TABLES)
    allowance = Allowance(
        partial(explore, context.puzzle),
        most_bytes=small if tables == "small" else large,
        worth_bytes=large if tables == "large" else small,
        threads=spec.workers or machine.cores(),
        check=checker(),
    )
    return bound_of(context.puzzle, allowance)


class Contexts:
    """The contexts of the jobs that this process has lately worked on."""

    def __init__(self, store_of: Callable[[str], WorkersStore]) -> None:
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
        description = unseal(store.description(), _DESCRIPTION)
        puzzle = from_definition(description.spec.puzzle.definition)
        puzzle.require_unchanged()
        return Context(description, puzzle, puzzle.kernel(), store)
