"""Plan the backward pass: a layer of the solution graph for each remaining cost, from 0 up.

A cheapest solution of cost C passes a state of level c with exactly C - c to go, so a layer
lies within one level. A plan within a budget B may reach a state late, so the layer with r to
go lies within all levels up to B - r. Either way the start's count in layer r is the number of
solutions that cost r.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain

from plywave.scheduler.brief import Brief
from plywave.scheduler.cutting import key_ranges
from plywave.scheduler.instructions import (
    CommitLayers,
    Dispatch,
    Finish,
    Instruction,
    KeepOnly,
    Level,
    Stop,
)
from plywave.store.index import EVERYTHING, Run, slices, total_size
from plywave.worker.messages import Step, Trace

# Plans may walk in circles, so only these bound the graph of all plans within a large budget.
MAX_PLAN_LAYERS = 10_000
MAX_PLAN_BYTES = 2**30


class Backward:
    def __init__(self, brief: Brief, levels: list[Level], move_costs: set[int]) -> None:
        self._brief, self._levels, self._move_costs = brief, levels, sorted(move_costs)
        self._all_plans = brief.mode == "all"
        self._total = (brief.budget or 0) if self._all_plans else levels[-1].cost
        self._costs = [level.cost for level in levels]
        self._states_before = [0, *accumulate(level.size for level in levels)]
        self._layers: dict[int, list[Run]] = {}  # those that a later layer can lead to

    def run(self) -> Iterator[Instruction]:
        counts: dict[int, int] = {}
        goal_positions = layer_count = graph_bytes = 0
        due = [0]
        while steps := self._next_steps(due):
            yield (dispatch := Dispatch(self._tasks(steps)))
            made: dict[int, list[Run]] = {}
            for part in chain(*(report.layers for report in dispatch.reports)):
                made.setdefault(part.remaining, []).append(part.run)
                graph_bytes += part.run.offsets[-1] - part.run.offsets[0]
                if ways := int(part.ways_from_start, 16):
                    counts[part.remaining] = ways
            goal_positions += total_size(made.get(0, []))
            layer_count += len(made)
            if self._all_plans and (layer_count > MAX_PLAN_LAYERS or graph_bytes > MAX_PLAN_BYTES):
                yield Stop(
                    f"the plans within {self._total:,} pass the limit of {MAX_PLAN_LAYERS:,} "
                    f"different costs or {MAX_PLAN_BYTES >> 30} GiB; lower the budget"
                )
                return
            yield CommitLayers(made)

            done, reach = steps[-1].remaining, max(self._move_costs, default=0)
            self._layers = {
                r: runs for r, runs in (self._layers | made).items() if r + reach > done
            }
            due = [
                r + price for r in self._layers for price in self._move_costs if r + price > done
            ]
            ahead = self._levels[: bisect_left(self._costs, self._total - done)]
            runs = chain(*(level.runs for level in ahead), *self._layers.values())
            yield KeepOnly({run.blob for run in runs})
        yield Finish(counts, goal_positions)

    def _next_steps(self, due: list[int]) -> list[Step]:
        """The next layer, and while they are narrow, those that may follow from it."""
        heapq.heapify(due)
        most = max(self._brief.tuning.levels_ahead, 1)
        steps: list[Step] = []
        states = 0
        while due and len(steps) < most:
            remaining = heapq.heappop(due)
            highest = self._total - remaining
            step = Step(remaining, 0 if self._all_plans else highest, highest)
            first, stop = self._span(step.lowest, step.highest)
            if first >= stop or step in steps[-1:]:
                continue
            states += self._states_before[stop] - self._states_before[first]
            if steps and states > self._brief.chunk_size:
                break
            steps.append(step)
            for price in self._move_costs:
                heapq.heappush(due, remaining + price)
        return steps

    def _span(self, lowest: int, highest: int) -> tuple[int, int]:
        return bisect_left(self._costs, lowest), bisect_right(self._costs, highest)

    def _tasks(self, steps: list[Step]) -> list[Trace]:
        brief = self._brief
        spans = {self._span(step.lowest, step.highest) for step in steps}
        levels = [self._levels[i] for i in sorted({i for span in spans for i in range(*span)})]
        runs = [run for level in levels for run in level.runs]
        onward = {step.remaining - price for step in steps for price in self._move_costs}
        layers = {r: slices(runs) for r, runs in self._layers.items() if r in onward}
        size = brief.share(total_size(runs), brief.chunk_size)
        tasks = []
        for number, keys in enumerate([EVERYTHING] if len(steps) > 1 else key_ranges(runs, size)):
            mine = {level.cost: slices(level.runs, keys) for level in levels}
            name = f"trace-{steps[0].remaining}-{number}"
            tasks.append(Trace(brief.job, name, steps, keys, mine, layers, self._move_costs))
        return tasks
