"""Plan the backward pass: a layer of the solution graph for each remaining cost, from 0 up.

A cheapest solution of cost C passes a state of level c with exactly C - c to go, so a layer
lies within one level. A plan within a budget B may reach a state late, so the layer with r to
go lies within all levels up to B - r. Either way the start's count in layer r is the number of
solutions that cost r.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from itertools import accumulate, chain

from plywave.scheduler.plan.checkpoint import Checkpoint, Counting
from plywave.scheduler.plan.context import Brief
from plywave.scheduler.plan.instructions import (
    Commit,
    CopyPages,
    Dispatch,
    Finish,
    Instruction,
    Page,
    Stop,
)
from plywave.scheduler.plan.splitting import chunks, key_ranges
from plywave.store.index import EVERYTHING, Run, slices, total_size
from plywave.worker.protocol.messages import Reach, Step, Trace

# Plans may walk in circles, so only these bound the graph of all plans within a large budget.
MAX_PLAN_LAYERS = 10_000
MAX_PLAN_BYTES = 2**30
_PAGES_A_TRANSACTION = 256


class Backward:
    def __init__(self, brief: Brief, state: Checkpoint, counting: Counting) -> None:
        self._brief, self._levels, self._counting = brief, state.levels, counting
        self._move_costs = sorted(state.move_costs)
        self._all_plans, self._symmetric = brief.mode == "all", state.choice.symmetries > 1
        # Classes do not tell which of their goals the real start leads to.
        self._must_reach = self._symmetric and not brief.has_one_goal()
        self._costs = [level.cost for level in state.levels]
        self._states_before = [0, *accumulate(level.size for level in state.levels)]

    def run(self) -> Iterator[Instruction]:
        back = self._counting
        while steps := self._next_steps():
            yield (dispatch := self._dispatch(steps))
            made: dict[int, list[Run]] = {}
            counts: dict[int, int] = {}
            for part in chain(*(report.layers for report in dispatch.reports)):
                made.setdefault(part.remaining, []).append(part.run)
                back.graph_bytes += part.run.offsets[-1] - part.run.offsets[0]
                if ways := int(part.ways_from_start, 16):
                    counts[part.remaining] = ways
            back.goal_positions += total_size(made.get(0, []))
            back.layer_count += len(made)
            too_many = back.layer_count > MAX_PLAN_LAYERS or back.graph_bytes > MAX_PLAN_BYTES
            if self._all_plans and too_many:
                yield Stop(
                    f"the plans within {back.total:,} pass the limit of {MAX_PLAN_LAYERS:,} "
                    f"different costs or {MAX_PLAN_BYTES >> 30} GiB; lower the budget"
                )
                return
            back.pages = yield from copy_to_sql(made, back.pages)
            back.done, reach = steps[-1].remaining, max(self._move_costs, default=0)
            back.layers |= made
            if self._must_reach:
                back.totals += counts
            else:
                back.layers = {r: runs for r, runs in back.layers.items() if r + reach > back.done}
            yield Commit(counts=counts)
        if self._must_reach:
            layers = {remaining: slices(runs) for remaining, runs in back.layers.items()}
            task = Reach(self._brief.job, self._brief.name("reach"), back.totals, layers)
            yield (dispatch := Dispatch("counting", 1, iter([task])))
            back.goal_positions = dispatch.reports[0].goal_positions
        yield Finish(back.goal_positions, pages=back.pages)

    def _next_steps(self) -> list[Step]:
        """The next layer, and while they are narrow, those that may follow from it."""
        back = self._counting
        onward = (r + price for r in back.layers for price in self._move_costs)
        due = [0] if back.done < 0 else [r for r in onward if r > back.done]
        heapq.heapify(due)
        most = max(self._brief.tuning.levels_ahead, 1)
        steps: list[Step] = []
        states = 0
        while due and len(steps) < most:
            remaining = heapq.heappop(due)
            highest = back.total - remaining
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

    def _dispatch(self, steps: list[Step]) -> Dispatch:
        brief = self._brief
        spans = {self._span(step.lowest, step.highest) for step in steps}
        levels = [self._levels[i] for i in sorted({i for span in spans for i in range(*span)})]
        runs = [run for level in levels for run in level.runs]
        onward = {step.remaining - price for step in steps for price in self._move_costs}
        needed = {r: runs for r, runs in self._counting.layers.items() if r in onward}
        layers, large = {r: slices(runs) for r, runs in needed.items()}, {}
        if total_size(chain(*needed.values())) > brief.chunk_size:
            layers, large = {}, {r: list(chunks(n, brief.chunk_size)) for r, n in needed.items()}
        size = brief.share(total_size(runs), max(brief.chunk_size, brief.merge_size // 4))
        cut = [EVERYTHING] if len(steps) > 1 else list(key_ranges(runs, size))

        def tasks() -> Iterator[Trace]:
            for number, keys in enumerate(cut):
                mine = {level.cost: slices(level.runs, keys) for level in levels}
                name = brief.name("trace", steps[0].remaining, number)
                rest = large, self._move_costs, self._symmetric
                yield Trace(brief.job, name, steps, keys, mine, layers, *rest)

        return Dispatch("counting", len(cut), tasks())


def copy_to_sql(layers: dict[int, list[Run]], done: int) -> Generator[CopyPages, None, int]:
    """Pages are numbered on from `done`. Returns the last number."""
    pages = [
        (remaining, key, run.pages(at, at + 1))
        for remaining, runs in layers.items()
        for run in runs
        for at, key in enumerate(run.first_keys)
    ]
    numbered = [Page(number, *page) for number, page in enumerate(pages, done + 1)]
    for start in range(0, len(numbered), _PAGES_A_TRANSACTION):
        yield CopyPages(numbered[start : start + _PAGES_A_TRANSACTION])
    return done + len(pages)
