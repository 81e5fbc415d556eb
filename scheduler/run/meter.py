"""Measure a running job for its progress reports: its speed, and how long the rest should take."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from plywave.common.costs import as_number, in_units
from plywave.common.job_spec import JobSpec
from plywave.common.progress import Bottleneck, Progress
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.state_count import StateCount
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.plan.checkpoint import Checkpoint, Level
from plywave.scheduler.plan.instructions import Dispatch
from plywave.scheduler.plan.job_plan import stage_of
from plywave.worker.protocol.status import LATELY_SECONDS

# Smaller levels go at the pace of round trips, which says nothing about large ones.
_STATES_TO_JUDGE_BY = 200_000
_SECONDS_WORTH_A_COUNT = 1.0  # counting by a group takes a process, and about as long
_SECONDS_A_DIVE = 0.05  # at least, in a pass that is long enough to watch
LARGEST_ESTIMATE = 10**200  # fits a float


class Meter:
    def __init__(self, spec: JobSpec, states: int) -> None:
        self.capacity = Capacity(workers=0, job_bytes=0)  # the engine's, as last seen
        self.memory_limit = spec.memory or 0
        self._spec, self._checkpoint, self._progress = spec, Checkpoint(), Progress(states=states)
        # Real seconds, since sharing the workers does slow a job down; but none in an outage.
        self._elapsed, self._observed_at, self._last_level_at = 0.0, time.monotonic(), 0.0
        self._baseline: tuple[float, int] | None = None  # a time, and the states expanded by then
        self._count: StateCount | None = None
        self._done_before = 0  # the tasks of this pass's earlier rounds
        self._first_dive: tuple[float, int, int] | None = None  # a time, with tasks and states

    def start(self, checkpoint: Checkpoint, puzzle: Puzzle[Any], seconds: float) -> None:
        """Measure a new attempt, of a job that has worked for `seconds` already.

        Until the attempt has made a level, the rate is the job's mean.
        """
        if self._spec.counts_every_position:
            self._count = self._count or StateCount(puzzle)
        self._checkpoint, self._last_level_at, self._baseline = checkpoint, self._elapsed, None
        total = self._count.total if self._count else None
        self._progress = Progress(states=checkpoint.states, total=total, stage=self._stage())
        if checkpoint.levels:
            newest, before = checkpoint.levels[-1], checkpoint.levels[-2:-1]
            frontier = sum(level.size for level in before)
            self._reach(newest.cost, new_states=newest.size, frontier=frontier)
            self.update(
                partial=newest.partial, rate=checkpoint.states / seconds if seconds else 0.0
            )

    def close(self) -> None:
        if self._count:
            self._count.close()

    def current(self, compiling: Mapping[str, str]) -> Progress:
        if self.capacity.obstacle:
            return replace(self._progress, phase="waiting")
        if what := next(iter(compiling.values()), None):
            return replace(self._progress, phase="compiling", stage=what)
        return self._progress

    def waiting_for(self) -> Bottleneck | None:
        is_sure = self.capacity.obstacle or self._elapsed > LATELY_SECONDS
        return self.capacity.bottleneck if is_sure else None

    def update(self, **changes: Any) -> None:
        self._progress = replace(self._progress, **changes)

    def observe(self, capacity: Capacity, now: float) -> None:
        if not self.capacity.obstacle:
            self._elapsed += now - self._observed_at
        self.capacity, self._observed_at = capacity, now
        if self._spec.memory is None:  # a store that shrinks holds a job back, not stops it
            self.memory_limit = max(self.memory_limit, capacity.job_bytes)

    def begin_round(self, dispatch: Dispatch, done: int) -> None:
        """Take note of a round of tasks, of which `done` were early."""
        among = dispatch.among or range(dispatch.count)
        if not among.start:
            self._first_dive = None
            if self._progress.phase == "diving":
                self.update(seconds_left=None)
        self._done_before = among.start
        self.update(phase=dispatch.phase, chunks=among.stop, chunks_done=among.start + done)
        if dispatch.phase == "diving":
            self.update(stage=self._stage(), states=self._checkpoint.states)

    def count_tasks(self, done: int, visited: int) -> None:
        self.update(chunks_done=self._done_before + done)
        if self._progress.phase == "diving":
            self._estimate_the_pass(visited)
        else:
            self._estimate()

    def add_levels(self, levels: Sequence[Level]) -> list[Progress]:
        """Take note of a commit. Returns a Progress for each of its levels."""
        checkpoint, new = self._checkpoint, sum(level.size for level in levels)
        rate = new / max(1e-4, self._elapsed - self._last_level_at)
        self._last_level_at = self._elapsed
        self.update(states=checkpoint.states - new, stage=self._stage())
        if levels and not levels[0].cost:
            self.update(new_states=0)
        if checkpoint.measuring:
            self.update(total=None, seconds_left=None)
        if checkpoint.counting:
            self._reach(checkpoint.counting.done)
        reports = []
        for level in levels:
            last = self._progress
            self._reach(level.cost, phase="expanding", rate=rate, chunks_done=0, chunks=0)
            self.update(frontier=last.new_states, new_states=level.size, partial=level.partial)
            self.update(states=last.states + level.size)
            self._estimate()
            reports.append(replace(self._progress, phase="searching"))
        return reports

    def _reach(self, cost: int, **changes: Any) -> None:
        self.update(cost=as_number(in_units(cost, self._spec.puzzle.decimals)), **changes)

    def _stage(self) -> str | None:
        return stage_of(self._checkpoint, self._spec.puzzle.decimals)

    def _estimate(self) -> None:
        """Update the total of states and the seconds left.

        Work is in step with the states expanded, not those found: the last levels find few.
        """
        if (
            self._count
            and self._elapsed > _SECONDS_WORTH_A_COUNT
            and not self._checkpoint.measuring
        ):
            self.update(total=self._count.work_out())
        now, seconds = self._progress, self._elapsed
        if not self._count or (now.total or 0) > LARGEST_ESTIMATE:
            return
        is_dense = self._checkpoint.partitioning is not None
        done = now.chunks_done / max(1, now.chunks)
        if not is_dense:  # expanding and merging take about equally long
            done = done / 2 + (0.5 if now.phase == "merging" else 0)
        expanded = now.states - round(now.new_states * (1 - done))
        if self._baseline is None or expanded < _STATES_TO_JUDGE_BY // 10:
            self._baseline = seconds, expanded
        since, before = self._baseline
        if now.total and expanded - before >= _STATES_TO_JUDGE_BY:
            left = (now.total - expanded) * (seconds - since) / (expanded - before)
            self.update(
                seconds_left=min(left, self._by_levels_left(now.total)) if is_dense else left
            )

    def _estimate_the_pass(self, visited: int) -> None:
        """Each dive has states from all over the frontier, so they take about equally long."""
        self.update(states=self._progress.states + visited)
        now = self._progress
        # The first may have built tables, and those after a pause may have been done before.
        if self._first_dive is None or self._elapsed < self._first_dive[0] + _SECONDS_A_DIVE:
            self._first_dive = self._elapsed, now.chunks_done, now.states
            return
        since, done, states = self._first_dive
        seconds = self._elapsed - since
        left = (now.chunks - now.chunks_done) * seconds / (now.chunks_done - done)
        self.update(seconds_left=left, rate=(now.states - states) / seconds)

    def _by_levels_left(self, total: int) -> float:
        """The seconds left, by the levels to come: partitions cost little more for being fuller."""
        now = self._progress
        growth = now.new_states / max(1, now.frontier)
        if not (now.rate and growth > 1 and now.states < total / 2):
            return math.inf
        # Growth slows, and there are about as many levels after the widest one again.
        levels = 2.5 * math.log(total / now.states, growth)
        return levels * 2 * now.new_states / now.rate
