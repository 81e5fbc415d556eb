"""All that a plan knows about its job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from plywave.puzzles.model.ranking import Ranking
from plywave.scheduler.plan.checkpoint import Choice
from plywave.worker.protocol.messages import Mode, Search

SeenChoice = Literal["auto", "set", "packed"]

_FEW_TASKS = 32


@dataclass(frozen=True)
class Tuning:
    """Sizes that change how fast a job runs, never its answer."""

    task_words: int = 16_000_000  # what one task may sort; this bounds a worker's memory
    chunk_size: int | None = None  # states to expand at once; None derives it from task_words
    page_size: int = 8192
    narrow: int = 16_384  # a level of up to this many states is not worth sharing out
    levels_ahead: int = 256  # one task may make this many narrow levels or layers
    # When `auto` leaves the Redis SET, which takes some 30 times the room of pages.
    set_states: int = 100_000
    fan_in: int = 256  # the most runs that one merge joins; it reads at least a page of each
    ranked_states: int = 1_000_000  # a larger exploration uses bitmaps, if its puzzle has a rank
    free_places: int = 10  # their blocks, of 10! states, then fit the processor's cache
    small_states: int = 1_000_000  # `auto` leaves breadth-first search after the level past this


@dataclass(frozen=True)
class Brief:
    job: str
    attempt: str  # another attempt may cut a level differently, so it must reuse no name
    mode: Mode
    budget: int | None
    max_states: int | None
    seen: SeenChoice
    lookback: int | None
    hopeless: str | None
    keep: bool
    is_reversible: bool
    runs_backwards: bool
    has_one_goal: Callable[[], bool]
    second_choice: Callable[[], Choice] | None  # for `auto`, past `small` states
    small: int
    ranking: Ranking | None
    chunk_size: int
    merge_size: int
    workers: Callable[[], int]  # they come and go
    tuning: Tuning

    def name(self, *parts: str | int) -> str:
        """For a task and its blob."""
        return "-".join(map(str, parts)) + f".{self.attempt}"

    def search(self, definition: dict[str, Any]) -> Search:
        sizes = self.chunk_size, min(self.tuning.page_size, self.chunk_size)
        free = self.ranking.free if self.ranking else 0
        return Search(definition, self.mode, self.budget, *sizes, free, self.keep)

    @property
    def set_name(self) -> str:
        return self.name("seen")

    @property
    def narrow(self) -> int:
        return min(self.tuning.narrow, self.chunk_size)

    def share(self, total: int, most: int, least: int | None = None) -> int:
        """How much of `total` one task takes, so that all workers get equally many tasks."""
        workers = max(1, self.workers())
        # Small tasks need less memory, but every merge must read from each of them.
        most = min(most, max(1, most // 8, total // _FEW_TASKS))
        rounds = -(-total // (most * workers))
        return min(most, max(least or self.narrow, -(-total // max(1, rounds * workers))))
