"""All that a plan knows about its job."""

import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from plywave.common.job_spec import JobSpec
from plywave.puzzles.model.census import Census
from plywave.puzzles.model.puzzle import Puzzle
from plywave.worker.protocol.messages import Description

_WORDS_A_SMALL_STATE = 32  # of successors; a puzzle with more stops being small sooner

_FEW_TASKS = 8


def new_salt() -> str:
    return secrets.token_hex(4)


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
    screen_moves: int = 4  # a screen pays if a state has this many moves for each worker
    fan_in: int = 256  # the most runs that one merge joins; it reads at least a page of each
    whole_layer_tasks: int = 12  # the most tasks that each go back from the whole of a layer
    # A search may turn to partitions after this many states, if its puzzle has coordinates,
    dense_states: int = 100_000
    link_states: int = 200  # and once a level has this many for each link between partitions.
    partition_size: int = 2**22  # in states; a partition then fits the processor's cache
    most_bands: int = 2**13  # more partitions than this are known to the scheduler only in bands
    overlap_workers: int = (
        8  # with this many, a level of partitions begins before the last has ended
    )
    pattern_words: int = 2**24  # for the patterns and their moves; every worker holds them all
    dive_work: int = 40_000_000  # the moves that one dive is meant to try, in about half a second
    least_frontier: int = 1000  # the states that are stored before the first dive
    work_a_root: int = 256  # one more is stored for this many moves that a pass is to try
    small_states: int = 1_000_000  # `auto` leaves breadth-first search after the level past this


@dataclass(frozen=True)
class PlanContext:
    spec: JobSpec
    puzzle: Puzzle[Any]
    token: str  # names the job in every store
    tuning: Tuning
    uses_redis: bool = False  # the engine then offers a seen set, and its workers serve many jobs
    workers: Callable[[], int] = lambda: 1  # they come and go
    # In every task's name. It changes when stored states are in doubt, so that none is used again.
    salt: str = field(default_factory=new_salt)
    set_name: str = field(default_factory=lambda: f"seen.{new_salt()}")  # each attempt has its own
    census: Census | None = None  # of the boards that a census or a pack goes through

    @cached_property
    def seen(self) -> str:
        """The user's choice of seen set, unless the engine or the strategy rules a set out."""
        may_use_set = self.uses_redis and self.spec.strategy in ("auto", "bfs")
        return self.spec.seen if may_use_set else "packed"

    @cached_property
    def merge_size(self) -> int:
        """The most states that one task merges."""
        return max(1, self.tuning.task_words // self.puzzle.words)

    @cached_property
    def chunk_size(self) -> int:
        """The most states that one task expands."""
        puzzle = self.puzzle
        work = max(puzzle.words, puzzle.effort) * max(1, puzzle.max_moves)
        return self.tuning.chunk_size or max(1, self.tuning.task_words // work)

    @property
    def narrow(self) -> int:
        return min(-(-self.tuning.narrow // self.puzzle.effort), self.chunk_size)

    @property
    def small_states(self) -> int:
        """How many states a search may have before `auto` chooses again."""
        weight = max(_WORDS_A_SMALL_STATE, self.puzzle.max_moves * self.puzzle.words)
        return self.tuning.small_states * _WORDS_A_SMALL_STATE // weight

    @property
    def unsolvable_reason(self) -> str | None:
        """Why the job has no solution, if that is known without a search."""
        reason = self.puzzle.unsolvable_reason
        return str(reason) if reason and self.spec.mode != "explore" else None

    def name(self, *parts: str | int) -> str:
        """How the name of a task and its blob begins."""
        return "-".join(map(str, parts)) + f".{self.salt}"

    def description(self) -> Description:
        # A chunk is whole pages, so slow rules need small ones to share a level out.
        page_size = -(-self.tuning.page_size // math.isqrt(self.puzzle.effort))
        return Description(
            self.spec, self.chunk_size, min(page_size, self.chunk_size), self.uses_redis
        )

    def least_share(self, total: int) -> int:
        """Tasks are sent one by one, so with smaller ones the last would only start later."""
        return max(self.narrow, math.isqrt(total * self.narrow // 2))

    def even_share(self, total: int, most: int, least: int) -> int:
        """Like `share`, for work that is best done in as few tasks as keep the workers busy."""
        workers = max(1, self.workers())
        tasks = workers * max(1, -(-total // (most * workers)))
        return max(min(least, most), -(-total // tasks))

    def share(self, total: int, most: int, least: int | None = None) -> int:
        """How much of `total` one task takes, so that all workers get equally many tasks."""
        workers = max(1, self.workers())
        # Small tasks need less memory, but every merge must read from each of them.
        most = min(most, max(1, most // 8, total // _FEW_TASKS))
        rounds = -(-total // (most * workers))
        return min(
            most, max(least or self.least_share(total), -(-total // max(1, rounds * workers)))
        )
