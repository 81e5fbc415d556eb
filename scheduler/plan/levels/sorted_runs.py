"""Levels as sorted runs of states: delayed duplicate detection, for any puzzle."""

from itertools import chain, islice

from plywave.scheduler.plan.checkpoint import Level
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.record import LevelRecord
from plywave.scheduler.plan.splitting import chunks, key_ranges
from plywave.store.index import EVERYTHING, KeyRange, Slice, SortedRun, slices, total_size
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import (
    ANY_COST,
    Expand,
    Merge,
    RunAhead,
    Screen,
    Seen,
)


class Sorter:
    def __init__(self, levels: LevelRecord) -> None:
        self._levels, self._context, self._checkpoint = levels, levels.context, levels.checkpoint
        # Each attempt fills a seen set of its own, from the levels.
        self._set_size, self._set_holds_below = 0, 0
        self._screened_cost: int | None = None  # its successors hold no seen state

    def expand(self, level: Level, until: Until) -> Plan[list[Level]]:
        yield from self._levels.reversal.on_the_way()
        context = self._context
        backlog, ahead = self._fill_the_set(), self._run_ahead(level, until)
        size = level.size if ahead else context.share(level.size, context.chunk_size)
        cut, screen = list(chunks(level.runs, size)), None if ahead else self._screen(level)
        self._screened_cost = level.cost + 1 if screen else None

        def task(number: int, chunk: list[Slice]) -> Expand:
            # Each task adds its own chunk to the set, and the first adds the backlog too.
            remember = chunk if number else chunk + backlog
            return Expand(
                context.token,
                self._levels.task_name("expand", level.cost, number),
                level.cost,
                chunk,
                remember=remember if self._checkpoint.seen == "set" else [],
                set_name=context.set_name if self._checkpoint.seen == "set" else "",
                ahead=ahead,
                graph=self._levels.graph,
                screen=screen,
            )

        reports = yield from dispatch("expanding", len(cut), map(task, range(len(cut)), cut))
        if ahead:  # the task has taken over all that was waiting
            self._levels.waiting.clear()
        self._levels.reversal.record(reports)
        return self._levels.record(reports)

    def merge(self, cost: int, runs: list[SortedRun]) -> Plan[list[Level]]:
        levels = self._levels
        packed = [] if cost == self._screened_cost else self._packed(levels.to_subtract(cost))
        among, targets = levels.among.get(cost, levels.among.get(ANY_COST)), levels.targets
        runs = yield from self._join_some(cost, runs)
        cut = self._cut(runs, [*packed, *_sorted_runs_of(among), *_sorted_runs_of(targets)])
        tasks = (
            Merge(
                self._context.token,
                self._levels.task_name("merge", cost, number),
                cost,
                keys,
                slices(runs, keys),
                seen=self._seen_in(packed, keys),
                among=self._checkpoint.pages_of(among, keys) if among else None,
                targets=targets.slices(keys) if targets else None,
                graph=self._levels.graph,
            )
            for number, keys in enumerate(cut)
        )
        return self._levels.record((yield from dispatch("merging", len(cut), tasks)))

    def _fill_the_set(self) -> list[Slice]:
        """Count every level as in the set. Returns those still to be added, but the newest."""
        if self._checkpoint.seen != "set":
            return []
        missing = self._levels.levels_from(self._set_holds_below)
        self._set_size += sum(level.size for level in missing)
        self._set_holds_below = missing[-1].cost + 1
        return slices(run for level in missing[:-1] for run in level.runs)

    def _screen(self, level: Level) -> Screen | None:
        """Where any level may hold a successor, most are old, and are best dropped at once."""
        context, puzzle, tally = self._context, self._context.puzzle, self._checkpoint.tally
        if context.uses_redis:  # a service's workers turn from job to job, and could keep none
            return None
        is_plain = puzzle.lookback is None and puzzle.words == 1 and not puzzle.weighted
        # Each worker takes in every state, but looks up only its share of the successors.
        pays = tally.moves >= context.tuning.screen_moves * context.workers() * tally.expanded
        if not (is_plain and pays and level.cost + 1 not in self._levels.waiting):
            return None
        runs, most = self._packed(self._levels.side.levels), context.merge_size * 3 // 4
        size, has_bits = total_size(runs), 2**puzzle.bits <= 128 * context.merge_size
        # Where the merges read only every second level, they are quicker than a hash set.
        if size and (has_bits or (size <= most and not puzzle.is_bipartite)):
            return Screen(slices(runs), size, None if has_bits else most)
        return None

    def _run_ahead(self, level: Level, until: Until) -> RunAhead | None:
        """Let one task go on through several levels, if all that it needs fits its memory."""
        context, levels_ahead = self._context, self._context.tuning.levels_ahead
        if level.size > context.narrow or not levels_ahead:
            return None
        packed = self._packed(self._levels.seen_levels(level.cost + 1))
        side, targets = self._levels, self._levels.targets
        inputs = [*packed, *chain(*side.waiting.values()), *_sorted_runs_of(targets)]
        room, among = context.merge_size // 4 - total_size(inputs), {}
        still_to_come = (cost for cost in side.among if cost == ANY_COST or cost > level.cost)
        for cost in islice(still_to_come, levels_ahead):
            if side.among[cost].is_partitioned or side.among[cost].size > room:
                break
            room, among[cost] = room - side.among[cost].size, slices(side.among[cost].runs)
        if room < 0 or (side.among and not among):
            return None
        # With a level for each run read, reading costs no more than the search itself.
        levels = len(among) if among and ANY_COST not in among else max(levels_ahead, len(inputs))
        fits = Until(levels=levels, states=max(1, context.chunk_size // 4), width=context.narrow)
        return RunAhead(
            until.or_else(fits),
            waiting={cost: slices(runs) for cost, runs in self._levels.waiting.items()},
            seen=self._seen_in(packed, EVERYTHING),
            among=among,
            targets=slices(targets.runs) if targets else None,
        )

    def _join_some(self, cost: int, runs: list[SortedRun]) -> Plan[list[SortedRun]]:
        """Join runs in groups until few enough overlap, however wide the level is."""
        token, fan_in = self._context.token, self._context.tuning.fan_in
        chains = [[run] for run in runs]  # the runs of a chain have no key range in common
        while len(chains) > fan_in:
            count = -(-len(chains) // fan_in)
            groups = [list(chain(*chains[first::count])) for first in range(count)]
            cuts = [self._cut(group, []) for group in groups]
            parts = [(group, keys) for group, cut in zip(groups, cuts, strict=True) for keys in cut]
            tasks = (
                Merge(
                    token,
                    self._levels.task_name("join", cost, len(chains), number),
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
        size = self._context.share(total_size(runs + also_read), self._context.merge_size)
        ranges = key_ranges(runs + also_read, size)
        return [keys for keys in ranges if any(run.covering(keys) for run in runs)]

    def _packed(self, levels: list[Level]) -> list[SortedRun]:
        if self._checkpoint.seen == "set" or not self._levels.subtracts_seen:
            return []
        return [run for level in levels for run in level.runs]

    def _seen_in(self, packed: list[SortedRun], keys: KeyRange) -> Seen:
        if self._checkpoint.seen == "set":
            return Seen([], self._context.set_name, self._set_size)
        return Seen(slices(packed, keys))


def _sorted_runs_of(level: Level | None) -> list[SortedRun]:
    return level.runs if level and not level.is_partitioned else []
