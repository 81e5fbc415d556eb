"""Plan the forward pass: a level for each cost, cheapest first."""

from bisect import bisect_left
from collections.abc import Generator, Iterator
from itertools import chain, groupby

from plywave.scheduler.brief import Brief
from plywave.scheduler.checkpoint import Checkpoint, Level
from plywave.scheduler.cutting import chunks, key_ranges
from plywave.scheduler.instructions import Commit, Dispatch, Instruction
from plywave.scheduler.sweeping import Sweeping
from plywave.store.index import EVERYTHING, KeyRange, Run, Slice, slices, total_size
from plywave.worker.messages import Ahead, Expand, Merge, Report, Seed, Seen

NewLevels = Generator[Instruction, None, list[Level]]


class Forward:
    def __init__(self, brief: Brief, state: Checkpoint) -> None:
        self._brief, self._state = brief, state
        # Each attempt fills a set of its own, from the levels.
        self._set_size, self._set_holds_below = 0, 0
        self._sweeping = brief.ranking and Sweeping(brief, brief.ranking)

    def run(self) -> Generator[Instruction, None, bool]:
        """Returns False if it stopped at the limit on states."""
        brief, state = self._brief, self._state
        if not state.levels:
            yield (seed := Dispatch("expanding", 1, iter([Seed(brief.job, brief.name("seed"))])))
            yield self._commit(_levels_in(seed.reports))
        while not (brief.hopeless or (brief.mode == "solve" and state.levels[-1].has_goal)):
            if brief.max_states is not None and state.states > brief.max_states:
                return False
            made = yield from self._expand(state.levels[-1])
            while state.waiting and not made:
                made = yield from self._merge(min(state.waiting))
            if not made:
                break
            yield self._commit(made)
        return True

    def _commit(self, made: list[Level]) -> Commit:
        brief, state = self._brief, self._state
        state.levels += made
        state.states += sum(level.size for level in made)
        if brief.seen == "auto" and state.states > brief.tuning.set_states:
            state.seen = "packed"
        if brief.mode == "explore":  # there is no backward pass to keep levels for
            state.levels = self._looked_back_to(made[-1].cost + 1) or made[-1:]
        return Commit(made)

    def _expand(self, level: Level) -> NewLevels:
        brief, state = self._brief, self._state
        if self._sweeping:
            if level.cost == brief.budget:
                return []
            yield (sweep := self._sweeping.dispatch(self._looked_back_to(level.cost + 1)))
            return _levels_in(sweep.reports)
        backlog = self._fill_the_set()
        ahead = self._leave_to_run_ahead(level)
        size = level.size if ahead else brief.share(level.size, brief.chunk_size)
        cut = list(chunks(level.runs, size))

        def tasks() -> Iterator[Expand]:
            for number, chunk in enumerate(cut):
                # Each task adds its own chunk to the set, and the first adds the backlog.
                remember = [*chunk, *(() if number else backlog)] if state.seen == "set" else []
                name = brief.name("expand", level.cost, number)
                yield Expand(brief.job, name, level.cost, chunk, remember, brief.set_name, ahead)

        yield (dispatch := Dispatch("expanding", len(cut), tasks()))
        if ahead:
            state.waiting = {}
        for report in dispatch.reports:
            state.move_costs |= report.move_costs
            for cost, run in report.waiting.items():
                state.waiting.setdefault(cost, []).append(run)
        return _levels_in(dispatch.reports)

    def _fill_the_set(self) -> list[Slice]:
        """Count every level as in the set. Returns those still to be added, but the newest."""
        if self._state.seen != "set":
            return []
        missing = self._levels_from(self._set_holds_below)
        self._set_size += sum(level.size for level in missing)
        self._set_holds_below = missing[-1].cost + 1
        return slices(run for level in missing[:-1] for run in level.runs)

    def _leave_to_run_ahead(self, level: Level) -> Ahead | None:
        brief, state = self._brief, self._state
        if level.size > brief.narrow or not brief.tuning.levels_ahead:
            return None
        packed = self._packed(level.cost + 1)
        inputs = [*packed, *chain(*state.waiting.values())]
        if total_size(inputs) > brief.merge_size // 4:
            return None
        most = brief.chunk_size // 4
        if brief.max_states is not None:  # so that it ends with the level that passes the limit
            most = min(most, brief.max_states + 1 - state.states)
        return Ahead(
            waiting={cost: slices(runs) for cost, runs in state.waiting.items()},
            seen=self._seen_in(packed, EVERYTHING),
            # With a level for each run read, reading costs no more than the search itself.
            max_levels=max(brief.tuning.levels_ahead, len(inputs)),
            max_width=brief.narrow,
            max_states=most,
        )

    def _merge(self, cost: int) -> NewLevels:
        runs = yield from self._join_some(cost, self._state.waiting.pop(cost))
        cut = self._cut(runs, packed := self._packed(cost))
        tasks = (
            Merge(
                self._brief.job, name, cost, keys, slices(runs, keys), self._seen_in(packed, keys)
            )
            for number, keys in enumerate(cut)
            for name in [self._brief.name("merge", cost, number)]
        )
        yield (dispatch := Dispatch("merging", len(cut), tasks))
        return _levels_in(dispatch.reports)

    def _join_some(self, cost: int, runs: list[Run]) -> Generator[Instruction, None, list[Run]]:
        """Join runs in groups until few enough overlap, however wide the level is."""
        brief, fan_in = self._brief, self._brief.tuning.fan_in
        chains = [[run] for run in runs]  # the runs of a chain have no key range in common
        while len(chains) > fan_in:
            count = -(-len(chains) // fan_in)
            groups = [list(chain(*chains[first::count])) for first in range(count)]
            cuts = [self._cut(group, []) for group in groups]
            parts = [(group, keys) for group, cut in zip(groups, cuts, strict=True) for keys in cut]
            tasks = (
                Merge(brief.job, name, cost, keys, slices(group, keys), seen=None)
                for number, (group, keys) in enumerate(parts)
                for name in [brief.name("join", cost, len(chains), number)]
            )
            yield (dispatch := Dispatch("merging", len(parts), tasks))
            reports = iter(dispatch.reports)
            chains = [[run for _ in cut for run in next(reports).waiting.values()] for cut in cuts]
        return list(chain(*chains))

    def _cut(self, runs: list[Run], packed: list[Run]) -> list[KeyRange]:
        size = self._brief.share(total_size(runs + packed), self._brief.merge_size)
        return [k for k in key_ranges(runs + packed, size) if any(run.covering(k) for run in runs)]

    def _levels_from(self, cost: int) -> list[Level]:
        levels = self._state.levels
        return levels[bisect_left(levels, cost, key=lambda level: level.cost) :]

    def _looked_back_to(self, cost: int) -> list[Level]:
        """The levels in which a successor that reaches `cost` may already be."""
        # Plans stop at a goal, so a move into it has no way back and no lookback is safe.
        if self._brief.lookback is None or self._brief.mode == "all":
            return self._state.levels
        return self._levels_from(cost - self._brief.lookback)

    def _packed(self, cost: int) -> list[Run]:
        levels = self._looked_back_to(cost) if self._state.seen == "packed" else []
        return [run for level in levels for run in level.runs]

    def _seen_in(self, packed: list[Run], keys: KeyRange) -> Seen:
        if self._state.seen == "set":
            return Seen([], self._brief.set_name, self._set_size)
        return Seen(slices(packed, keys))


def _levels_in(reports: list[Report]) -> list[Level]:
    parts = [part for report in reports for part in report.levels]
    levels = []
    for cost, group in groupby(parts, lambda part: part.cost):
        same = list(group)
        runs = [part.run for part in same]
        levels.append(Level(cost, runs, any(part.has_goal for part in same), total_size(runs)))
    return levels
