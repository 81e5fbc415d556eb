"""Measure one attempt at a job: its speed, and how long the rest should take."""

import math
from collections.abc import Sequence
from dataclasses import replace

from plywave.common.costs import as_number, in_units
from plywave.common.progress import Progress
from plywave.scheduler.plan.checkpoint import Checkpoint, Level

# Smaller levels go at the pace of round trips, which says nothing about large ones.
_STATES_TO_JUDGE_BY = 200_000
_LARGEST_ESTIMATE = 10**200  # fits a float


class Meter:
    """Times are real seconds, less those in which the job could not run at all."""

    def __init__(self, state: Checkpoint, total: int | None, seconds: float, decimals: int) -> None:
        self._state, self._decimals = state, decimals
        self.progress = Progress(states=state.states, total=total)
        if state.levels:
            newest, before = state.levels[-1], state.levels[-2:-1]
            frontier = sum(level.size for level in before)
            self.reach(newest.cost, new_states=newest.size, frontier=frontier)
        self._last_level_at = seconds
        self.update(stage=self._stage())
        self._baseline: tuple[float, int] | None = None  # a time, and the states expanded by then

    def update(self, **changes: object) -> None:
        self.progress = replace(self.progress, **changes)  # type: ignore[arg-type]

    def reach(self, cost: int, **changes: object) -> None:
        self.update(cost=as_number(in_units(cost, self._decimals)), **changes)

    def add_levels(self, levels: Sequence[Level], seconds: float) -> list[Progress]:
        """Returns a report for each."""
        state, new = self._state, sum(level.size for level in levels)
        rate = new / max(1e-4, seconds - self._last_level_at)
        self._last_level_at = seconds
        self.update(states=state.states - new, stage=self._stage())
        if levels and not levels[0].cost:
            self.update(new_states=0)
        if state.is_measuring:
            self.update(total=None, seconds_left=None)
        reports = []
        for level in levels:
            last = self.progress
            self.reach(level.cost, phase="expanding", rate=rate, chunks_done=0, chunks=0)
            self.update(frontier=last.new_states, new_states=level.size)
            self.update(states=last.states + level.size)
            self._estimate(seconds)
            reports.append(replace(self.progress, phase="searching"))
        return reports

    def add_chunk(self, seconds: float) -> None:
        self.update(chunks_done=self.progress.chunks_done + 1)
        self._estimate(seconds)

    def _stage(self) -> str | None:
        state, parts = self._state, []
        goal = state.goal_side.levels if state.goal_side else []
        far = f"{in_units(goal[-1].cost if goal else 0, self._decimals)} from the goal"
        if state.is_measuring:
            parts.append(f"measuring distances, {far}")
        elif state.limit and state.limit.is_set:
            parts.append(f"bounded, within {in_units(state.limit.cost, self._decimals)}")
        elif state.choice.strategy == "bidirectional":
            parts.append("bidirectional, " + (far if state.met_at is None else "the sides met"))
        if state.choice.symmetries > 1:
            parts.append(f"{state.choice.symmetries} symmetries")
        return "; ".join(parts) or None

    def _estimate(self, seconds: float) -> None:
        """Work is in step with the states expanded, not those found: the last levels find few."""
        now = self.progress
        if now.total is None or now.total > _LARGEST_ESTIMATE:
            return
        # Expanding and merging take about equally long; bitmaps need no merge.
        part = now.chunks_done / max(1, now.chunks)
        done = part if self._state.free_places else ((now.phase == "merging") + part) / 2
        expanded = now.states - round(now.new_states * (1 - done))
        if self._baseline is None or expanded < _STATES_TO_JUDGE_BY // 10:
            self._baseline = seconds, expanded
        since, before = self._baseline
        if expanded - before >= _STATES_TO_JUDGE_BY:
            left = (now.total - expanded) * (seconds - since) / (expanded - before)
            self.update(seconds_left=min(left, self._sweeps_left(now.total)))

    def _sweeps_left(self, total: int) -> float:
        """A level of bitmaps costs little more for being fuller, so count the levels to come."""
        now = self.progress
        growth = now.new_states / max(1, now.frontier)
        if not (self._state.free_places and now.rate and growth > 1 and now.states < total / 2):
            return math.inf
        # Growth slows, and there are about as many levels after the widest one again.
        levels = 2.5 * math.log(total / now.states, growth)
        return levels * 2 * now.new_states / now.rate
