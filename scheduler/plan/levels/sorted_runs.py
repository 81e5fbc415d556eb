"""Levels as sorted runs of states: delayed duplicate detection, for any puzzle."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice

from plywave.scheduler.plan.checkpoint import Checkpoint, Level
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Commit, Plan, dispatch
from plywave.scheduler.plan.levels.base import LevelFormat
from plywave.scheduler.plan.splitting import chunks, key_ranges
from plywave.store.index import EVERYTHING, KeyRange, Slice, SortedRun, slices, total_size
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import (
    ANY_COST,
    Expand,
    Graph,
    Merge,
    RunAhead,
    Screen,
    Seed,
    Seen,
)


class SortedRuns(LevelFormat):
    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        super().__init__(context, checkpoint, graph)
        # A strategy may set these. `among` has all that a level of a cost, or ANY_COST, may hold.
        self.among: Mapping[int, list[SortedRun]] = {}
        self.targets: list[SortedRun] | None = None  # these states count as the goals
        self.subtracts_seen = True
        # Each attempt fills a seen set of its own, from the levels.
        self._set_size, self._set_holds_below = 0, 0
        self._frontier: Level | None = None
        self._screened_cost: int | None = None  # its successors hold no seen state

    @classmethod
    def suits(cls, context: PlanContext) -> bool:
        return True

    def seed(self) -> Seed:
        return Seed(self.context.token, self.task_name("seed"), self.graph)

    def expand(self, until: Until) -> Plan[list[Level]]:
        if not self.side.levels:  # its first level is still waiting
            return []
        yield from self.reversal.on_the_way()
        context, level = self.context, self._frontier or self.side.levels[-1]
        self._frontier = None
        backlog, ahead = self._fill_the_set(), self._run_ahead(level, until)
        size = level.size if ahead else context.share(level.size, context.chunk_size)
        cut, screen = list(chunks(level.runs, size)), None if ahead else self._screen(level)
        self._screened_cost = level.cost + 1 if screen else None

        def task(number: int, chunk: list[Slice]) -> Expand:
            # Each task adds its own chunk to the set, and the first adds the backlog too.
            remember = chunk if number else chunk + backlog
            return Expand(
                context.token,
                self.task_name("expand", level.cost, number),
                level.cost,
                chunk,
                remember=remember if self.checkpoint.seen == "set" else [],
                set_name=context.set_name if self.checkpoint.seen == "set" else "",
                ahead=ahead,
                graph=self.graph,
                screen=screen,
            )

        reports = yield from dispatch("expanding", len(cut), map(task, range(len(cut)), cut))
        if ahead:  # the task has taken over all that was waiting
            self.waiting.clear()
        self.reversal.record(reports)
        return self.record(reports)

    def merge(self, cost: int, runs: list[SortedRun]) -> Plan[list[Level]]:
        packed = [] if cost == self._screened_cost else self._packed(self.to_subtract(cost))
        among = self.among.get(cost, self.among.get(ANY_COST))
        runs = yield from self._join_some(cost, runs)
        cut = self._cut(runs, [*packed, *(among or ()), *(self.targets or ())])
        tasks = (
            Merge(
                self.context.token,
                self.task_name("merge", cost, number),
                cost,
                keys,
                slices(runs, keys),
                seen=self._seen_in(packed, keys),
                among=None if among is None else slices(among, keys),
                targets=None if self.targets is None else slices(self.targets, keys),
                graph=self.graph,
            )
            for number, keys in enumerate(cut)
        )
        return self.record((yield from dispatch("merging", len(cut), tasks)))

    def append(self, made: list[Level]) -> Iterator[Commit]:
        context, states = self.context, self.checkpoint.states + sum(one.size for one in made)
        if context.seen == "auto" and states > context.tuning.set_states:
            self.checkpoint.seen = "packed"
        return super().append(made)

    def narrow_frontier(self, among: list[SortedRun]) -> Plan[None]:
        """Have the next `expand` take only those states of the newest level that are in `among`."""
        token, level = self.context.token, self.side.levels[-1]
        cut = self._cut(level.runs, among)
        tasks = (
            Merge(
                token,
                self.task_name("meet", number),
                0,
                keys,
                slices(level.runs, keys),
                among=slices(among, keys),
            )
            for number, keys in enumerate(cut)
        )
        reports = yield from dispatch("merging", len(cut), tasks)
        runs = [run for report in reports for run in report.waiting.values()]
        self._frontier = Level(level.cost, runs, has_goal=False, size=total_size(runs))

    def _fill_the_set(self) -> list[Slice]:
        """Count every level as in the set. Returns those still to be added, but the newest."""
        if self.checkpoint.seen != "set":
            return []
        missing = self.levels_from(self._set_holds_below)
        self._set_size += sum(level.size for level in missing)
        self._set_holds_below = missing[-1].cost + 1
        return slices(run for level in missing[:-1] for run in level.runs)

    def _screen(self, level: Level) -> Screen | None:
        """Where any level may hold a successor, most are old, and are best dropped at once."""
        context, puzzle, tally = self.context, self.context.puzzle, self.checkpoint.tally
        if context.uses_redis:  # a service's workers turn from job to job, and could keep none
            return None
        is_plain = puzzle.lookback is None and puzzle.words == 1 and not puzzle.weighted
        # Each worker takes in every state, but looks up only its share of the successors.
        pays = tally.moves >= context.tuning.screen_moves * context.workers() * tally.expanded
        if not (is_plain and pays and level.cost + 1 not in self.waiting):
            return None
        runs, most = self._packed(self.side.levels), context.merge_size * 3 // 4
        return Screen(slices(runs), size, most) if 0 < (size := total_size(runs)) <= most else None

    def _run_ahead(self, level: Level, until: Until) -> RunAhead | None:
        """Let one task go on through several levels, if all that it needs fits its memory."""
        context, levels_ahead = self.context, self.context.tuning.levels_ahead
        if level.size > context.narrow or not levels_ahead:
            return None
        packed = self._packed(self.seen_levels(level.cost + 1))
        inputs = [*packed, *chain(*self.waiting.values()), *(self.targets or ())]
        room, among = context.merge_size // 4 - total_size(inputs), {}
        still_to_come = (cost for cost in self.among if cost == ANY_COST or cost > level.cost)
        for cost in islice(still_to_come, levels_ahead):
            if (size := total_size(self.among[cost])) > room:
                break
            room, among[cost] = room - size, slices(self.among[cost])
        if room < 0 or (self.among and not among):
            return None
        # With a level for each run read, reading costs no more than the search itself.
        levels = len(among) if among and ANY_COST not in among else max(levels_ahead, len(inputs))
        fits = Until(levels=levels, states=max(1, context.chunk_size // 4), width=context.narrow)
        return RunAhead(
            until.or_else(fits),
            waiting={cost: slices(runs) for cost, runs in self.waiting.items()},
            seen=self._seen_in(packed, EVERYTHING),
            among=among,
            targets=None if self.targets is None else slices(self.targets),
        )

    def _join_some(self, cost: int, runs: list[SortedRun]) -> Plan[list[SortedRun]]:
        """Join runs in groups until few enough overlap, however wide the level is."""
        token, fan_in = self.context.token, self.context.tuning.fan_in
        chains = [[run] for run in runs]  # the runs of a chain have no key range in common
        while len(chains) > fan_in:
            count = -(-len(chains) // fan_in)
            groups = [list(chain(*chains[first::count])) for first in range(count)]
            cuts = [self._cut(group, []) for group in groups]
            parts = [(group, keys) for group, cut in zip(groups, cuts, strict=True) for keys in cut]
            tasks = (
                Merge(
                    token,
                    self.task_name("join", cost, len(chains), number),
                    cost,
                    keys,
                    slices(group, keys),
                )
                for number, (group, keys) in enumerate(parts)
            )
            reports = iter((yield from dispatch("merging", len(parts), tasks)))
            chains = [[run for _ in cut for run in next(reports).waiting.values()] for cut in cuts]
        return list(chain(*chains))

    def _cut(self, runs: list[SortedRun], also_read: list[SortedRun]) -> list[KeyRange]:
        """A key range for each task that merges `runs`."""
        size = self.context.share(total_size(runs + also_read), self.context.merge_size)
        ranges = key_ranges(runs + also_read, size)
        return [keys for keys in ranges if any(run.covering(keys) for run in runs)]

    def _packed(self, levels: list[Level]) -> list[SortedRun]:
        if self.checkpoint.seen == "set" or not self.subtracts_seen:
            return []
        return [run for level in levels for run in level.runs]

    def _seen_in(self, packed: list[SortedRun], keys: KeyRange) -> Seen:
        if self.checkpoint.seen == "set":
            return Seen([], self.context.set_name, self._set_size)
        return Seen(slices(packed, keys))
