"""All that a plan knows about its job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from plywave.worker.messages import Mode

SeenChoice = Literal["auto", "set", "packed"]


@dataclass(frozen=True)
class Tuning:
    """Sizes that change how fast a job runs, never its answer."""

    task_words: int = 4_000_000  # what one task may sort; this bounds a worker's memory
    chunk_size: int | None = None  # states to expand at once; None derives it from task_words
    page_size: int = 8192
    narrow: int = 16_384  # a level of up to this many states is not worth sharing out
    levels_ahead: int = 64  # one task may make this many narrow levels or layers
    # When `auto` leaves the Redis SET, which takes some 30 times the room of pages.
    set_states: int = 100_000


@dataclass(frozen=True)
class Brief:
    job: str
    attempt: str  # another attempt may cut a level differently, so it must reuse no name
    mode: Mode
    budget: int | None
    max_states: int | None
    seen: SeenChoice
    lookback: int | None
    chunk_size: int
    merge_size: int
    workers: Callable[[], int]  # they come and go
    tuning: Tuning

    def name(self, *parts: str | int) -> str:
        """For a task and its blob."""
        return "-".join(map(str, parts)) + f".{self.attempt}"

    @property
    def set_name(self) -> str:
        return self.name("seen")

    @property
    def narrow(self) -> int:
        return min(self.tuning.narrow, self.chunk_size)

    def share(self, total: int, most: int) -> int:
        """How much of `total` one task takes, so that all workers get equally many tasks."""
        workers = max(1, self.workers())
        rounds = -(-total // (most * workers))
        return min(most, max(self.narrow, -(-total // max(1, rounds * workers))))
