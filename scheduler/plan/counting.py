"""Plan the backward pass: a layer of the solution graph for each remaining cost, from 0 up.

A cheapest solution of cost C passes a state of level c with exactly C - c to go, so a layer
lies within one level. One within a budget B may reach a state late, so the layer with r to
go lies within all levels up to B - r. Either way the start's count in layer r is the number of
solutions that cost r.
"""

import heapq
from bisect import bisect_left, bisect_right
from itertools import accumulate, chain

from plywave.puzzles.model.claims import is_proved
from plywave.puzzles.model.goals import can_list_goals
from plywave.scheduler.plan import limits
from plywave.scheduler.plan.checkpoint import Checkpoint, Counting
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import (
    Commit,
    CopyPages,
    Finish,
    PageToCopy,
    Plan,
    Stop,
    dispatch,
)
from plywave.scheduler.plan.splitting import chunks, key_ranges
from plywave.store.index import EVERYTHING, SortedRun, slices, total_size
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.messages import CountGoals, LayerSearch, Spread, Trace

# With --all a solution may walk in circles, so only these bound the graph of a large budget.
MAX_GRAPH_LAYERS = 10_000
MAX_GRAPH_BYTES = 2**30
_PAGES_A_TRANSACTION = 256


class BackwardPass:
    def __init__(self, context: PlanContext, checkpoint: Checkpoint, counting: Counting) -> None:
        self._context, self._levels, self._counting = context, checkpoint.levels, counting
        self._checkpoint = checkpoint
        self._move_costs = sorted(checkpoint.move_costs)
        self._seeks_all, self._symmetric = (
            context.spec.mode == "all",
            checkpoint.choice.symmetries > 1,
        )
        # Classes do not tell which of their goals the real start leads to.
        self._must_count_goals = self._symmetric and not can_list_goals(context.puzzle, 1)
        self._goes_back = checkpoint.is_reversal_checked or is_proved(context.puzzle)
        self._costs = [level.cost for level in checkpoint.levels]
        self._states_before = [0, *accumulate(level.size for level in checkpoint.levels)]

    def run(self) -> Plan[None]:
        counting = self._counting
        while steps := self._next_steps():
            reports = yield from self._trace(steps)
            made: dict[int, list[SortedRun]] = {}
            counts: dict[int, int] = {}
            for part in chain(*(report.layers for report in reports)):
                made.setdefault(part.remaining, []).append(part.run)
                counting.graph_bytes += part.run.offsets[-1] - part.run.offsets[0]
                if ways := int(part.ways_from_start, 16):
                    counts[part.remaining] = ways
            counting.goal_positions += total_size(made.get(0, []))
            counting.layer_count += len(made)
            if self._seeks_all and (stop := self._passed_limit()):
                yield stop
                return
            counting.pages = yield from copy_to_sql(made, counting.pages)
            counting.done, reach = steps[-1].remaining, max(self._move_costs, default=0)
            counting.layers |= made
            if self._must_count_goals:
                counting.totals += counts
            else:
                counting.layers = {
                    r: runs for r, runs in counting.layers.items() if r + reach > counting.done
                }
            yield Commit(counts=counts)
        if self._must_count_goals:
            layers = {remaining: slices(runs) for remaining, runs in counting.layers.items()}
            task = CountGoals(
                self._context.token, self._context.name("reach"), counting.totals, layers
            )
            [report] = yield from dispatch("counting", 1, [task])
            counting.goal_positions = report.goal_positions
        yield Finish(counting.goal_positions, pages=counting.pages)

    def _passed_limit(self) -> Stop | None:
        """Layers leave the store for SQL, where no other check of the memory limit sees them."""
        counting = self._counting
        if counting.layer_count > MAX_GRAPH_LAYERS or counting.graph_bytes > MAX_GRAPH_BYTES:
            return Stop(
                limits.CAPACITY,
                f"the plans within {counting.total:,} pass the limit of {MAX_GRAPH_LAYERS:,} "
                f"different costs or {MAX_GRAPH_BYTES >> 30} GiB; lower the budget",
            )
        if stop := limits.passed(self._context.spec, memory=counting.graph_bytes):
            return Stop(stop.limit, f"its plans {stop.reason}")
        return None

    def _next_steps(self) -> list[LayerSearch]:
        """The next layer, and while they are narrow, those that may follow from it."""
        counting = self._counting
        onward = (r + price for r in counting.layers for price in self._move_costs)
        due = [0] if counting.done < 0 else [r for r in onward if r > counting.done]
        heapq.heapify(due)
        most = max(self._context.tuning.levels_ahead, 1)
        steps: list[LayerSearch] = []
        states = 0
        while due and len(steps) < most:
            remaining = heapq.heappop(due)
            highest = counting.total - remaining
            step = LayerSearch(remaining, 0 if self._seeks_all else highest, highest)
            first, stop = self._span(step.lowest, step.highest)
            if first >= stop or step in steps[-1:]:
                continue
            states += self._states_before[stop] - self._states_before[first]
            if steps and states > self._context.chunk_size:
                break
            steps.append(step)
            for price in self._move_costs:
                heapq.heappush(due, remaining + price)
        return steps

    def _span(self, lowest: int, highest: int) -> tuple[int, int]:
        return bisect_left(self._costs, lowest), bisect_right(self._costs, highest)

    def _trace(self, steps: list[LayerSearch]) -> Plan[list[Report]]:
        context = self._context
        spans = {self._span(step.lowest, step.highest) for step in steps}
        levels = [self._levels[i] for i in sorted({i for span in spans for i in range(*span)})]
        partitioned = {
            one.cost: self._checkpoint.pages_of(one, EVERYTHING)
            for one in levels
            if one.is_partitioned
        }
        levels = [level for level in levels if not level.is_partitioned]
        onward = {step.remaining - price for step in steps for price in self._move_costs}
        needed = {r: runs for r, runs in self._counting.layers.items() if r in onward}
        layers, large = {r: slices(runs) for r, runs in needed.items()}, {}
        most = max(context.chunk_size, context.merge_size // 4)
        if total_size(chain(*needed.values())) > most:
            layers, large = {}, {r: list(chunks(runs, most)) for r, runs in needed.items()}
        # Partitions have no keys to cut at, but a layer's are spread much as the last one's were.
        guides = needed.values() if partitioned else (level.runs for level in levels)
        runs = list(chain(*guides))
        # Each task goes back from the whole of the last layer, so there are few of them.
        size = context.even_share(total_size(runs), most, context.narrow)
        cut = [EVERYTHING] if len(steps) > 1 else list(key_ranges(runs, size))
        shares = None
        if self._should_spread(len(cut), total_size(chain(*needed.values()))):
            shares = yield from self._spread(steps[0].remaining, needed)
            runs, layers, large = [*shares, *(run for one in levels for run in one.runs)], {}, {}
            ranges = key_ranges(runs, context.share(total_size(runs), most))
            cut = [keys for keys in ranges if any(run.covering(keys) for run in shares)]

        tasks = (
            Trace(
                context.token,
                context.name("trace", steps[0].remaining, number),
                steps,
                keys,
                levels={level.cost: level.slices(keys) for level in levels},
                layers=layers,
                large_layers=large,
                move_costs=self._move_costs,
                symmetric=self._symmetric,
                partitioned_levels=partitioned,
                shares=slices(shares, keys) if shares else None,
                goes_back=self._goes_back,
            )
            for number, keys in enumerate(cut)
        )
        return (yield from dispatch("counting", len(cut), tasks))

    def _should_spread(self, tasks: int, onward_states: int) -> bool:
        """Spreading tries more predecessors, but each only once, however many tasks there are."""
        context, puzzle = self._context, self._context.puzzle
        is_large = tasks > context.tuning.whole_layer_tasks and onward_states > context.narrow
        return is_large and self._goes_back and (puzzle.reversible or puzzle.runs_backwards)

    def _spread(self, remaining: int, onward: dict[int, list[SortedRun]]) -> Plan[list[SortedRun]]:
        context = self._context
        size = context.share(total_size(chain(*onward.values())), max(1, context.chunk_size // 2))
        parts = [
            (chunk, remaining - r) for r, runs in onward.items() for chunk in chunks(runs, size)
        ]
        tasks = (
            Spread(context.token, context.name("spread", remaining, n), *part, self._symmetric)
            for n, part in enumerate(parts)
        )
        reports = yield from dispatch("counting", len(parts), tasks)
        return [run for report in reports for run in report.waiting.values()]


def copy_to_sql(layers: dict[int, list[SortedRun]], done: int) -> Plan[int]:
    """Copy layers to SQL, as the pages that follow number `done`. Returns the last number."""
    pages = [
        (remaining, key, run.pages(at, at + 1))
        for remaining, runs in layers.items()
        for run in runs
        for at, key in enumerate(run.first_keys)
    ]
    numbered = [PageToCopy(number, *page) for number, page in enumerate(pages, done + 1)]
    for start in range(0, len(numbered), _PAGES_A_TRANSACTION):
        yield CopyPages(numbered[start : start + _PAGES_A_TRANSACTION])
    return done + len(pages)
