"""Plan one side of a search: a level for each cost, cheapest first."""

from bisect import bisect_left
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice

from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Side
from plywave.scheduler.plan.context import Brief
from plywave.scheduler.plan.instructions import Commit, Dispatch, Instruction
from plywave.scheduler.plan.levels.bitmaps import Sweeping
from plywave.scheduler.plan.splitting import chunks, key_ranges
from plywave.store.index import EVERYTHING, KeyRange, Run, Slice, slices, total_size
from plywave.worker.protocol.messages import (
    ANY_COST,
    Ahead,
    Course,
    Expand,
    Merge,
    Report,
    Seed,
    Seen,
)

NewLevels = Generator[Instruction, None, list[Level]]


@dataclass(frozen=True)
class Guide:
    """What the next levels may hold, and where a task that runs ahead must stop."""

    among: Mapping[int, list[Run]] = field(default_factory=dict)  # as in Ahead, cheapest first
    is_funnel: bool = False  # what is among those was counted before, and is not yet seen here
    meets: Level | None = None
    most_states: int | None = None  # it ends with the level that takes the job past this many
    most_levels: int | None = None
    width: int | None = None  # or with the first level that is wider


class Forward:
    def __init__(
        self, brief: Brief, state: Checkpoint, backwards: bool = False, reached: Sequence[Run] = ()
    ) -> None:
        self._brief, self._state, self._backwards = brief, state, backwards
        self._side: Side = state.goal_side if backwards and state.goal_side else state
        limit = state.limit.cost if state.limit else None
        self._course = Course(backwards, state.choice.symmetries > 1, limit, slices(reached))
        self._guide = Guide()
        # Each attempt fills a set of its own, from the levels.
        self._set_size, self._set_holds_below = 0, 0
        self._sweeping = brief.ranking and Sweeping(brief, brief.ranking)

    def begin(self) -> Generator[Instruction, None, str | None]:
        """Returns why this side cannot begin, if it cannot."""
        if not self._side.levels:
            task = Seed(self._brief.job, self._name("seed"), self._course)
            yield (seed := Dispatch("expanding", 1, iter([task])))
            if refusal := seed.reports[0].refusal:
                return refusal
            yield self._commit(self._take(seed.reports))
        return None

    def grow(
        self, guide: Guide, frontier: Level | None = None
    ) -> Generator[Instruction, None, bool]:
        """Add at least one level, or return False. `frontier` is a part of the newest."""
        side, self._guide = self._side, guide
        made = (yield from self._expand(frontier or side.levels[-1])) if side.levels else []
        while side.waiting and not made:
            made = yield from self._merge(min(side.waiting))
        if made:
            yield self._commit(made)
        return bool(made)

    def common_part(self, other: Level) -> Generator[Instruction, None, Level]:
        """The states of the newest level that `other` has too."""
        level = self._side.levels[-1]
        cut = self._cut(level.runs, other.runs)
        tasks = (
            Merge(self._brief.job, name, 0, keys, slices(level.runs, keys), None, theirs)
            for number, keys in enumerate(cut)
            for name, theirs in [(self._name("meet", number), slices(other.runs, keys))]
        )
        yield (dispatch := Dispatch("merging", len(cut), tasks))
        runs = [run for report in dispatch.reports for run in report.waiting.values()]
        return Level(level.cost, runs, False, total_size(runs))

    def _name(self, kind: str, *numbers: int) -> str:
        return self._brief.name(kind, *numbers, f"{'fb'[self._backwards]}{self._state.passes}")

    def _take(self, reports: list[Report]) -> list[Level]:
        """Note all that tasks have reported. Returns the levels."""
        state = self._state
        for report in reports:
            state.move_costs |= report.move_costs
            for cost, run in report.waiting.items():
                self._side.waiting.setdefault(cost, []).append(run)
            if not (self._backwards or self._guide.is_funnel):
                state.tally.add(report.tally)
            if report.goals:
                state.goal_side = state.goal_side or Side()
                state.goal_side.waiting.setdefault(0, []).extend(report.goals)
            if state.limit and (dropped := report.least_dropped) is not None:
                least = state.limit.least_dropped
                state.limit.least_dropped = dropped if least is None else min(least, dropped)
        return _levels_in(reports)

    def _commit(self, made: list[Level]) -> Commit:
        brief, state = self._brief, self._state
        self._side.levels += made
        if not (state.is_measuring or self._guide.is_funnel):
            state.states += sum(level.size for level in made)
        if brief.seen == "auto" and state.states > brief.tuning.set_states:
            state.seen = "packed"
        if brief.mode == "explore" and not brief.keep:  # no later pass needs the levels
            state.levels = self._looked_back_to(made[-1].cost + 1) or made[-1:]
        return Commit([] if self._backwards else made)

    def _expand(self, level: Level) -> NewLevels:
        brief, state = self._brief, self._state
        if self._sweeping:
            state.tally.add(self._sweeping.tally(level))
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
                name, rest = self._name("expand", level.cost, number), (ahead, self._course)
                yield Expand(brief.job, name, level.cost, chunk, remember, brief.set_name, *rest)

        yield (dispatch := Dispatch("expanding", len(cut), tasks()))
        if ahead:
            self._side.waiting = {}
        return self._take(dispatch.reports)

    def _fill_the_set(self) -> list[Slice]:
        """Count every level as in the set. Returns those still to be added, but the newest."""
        if self._state.seen != "set":
            return []
        missing = self._levels_from(self._set_holds_below)
        self._set_size += sum(level.size for level in missing)
        self._set_holds_below = missing[-1].cost + 1
        return slices(run for level in missing[:-1] for run in level.runs)

    def _leave_to_run_ahead(self, level: Level) -> Ahead | None:
        brief, guide, waiting = self._brief, self._guide, self._side.waiting
        if level.size > brief.narrow or not brief.tuning.levels_ahead:
            return None
        packed = self._packed(level.cost + 1)
        inputs = [*packed, *chain(*waiting.values()), *(guide.meets.runs if guide.meets else ())]
        room, among = brief.merge_size // 4 - total_size(inputs), {}
        for cost, runs in islice(guide.among.items(), brief.tuning.levels_ahead):
            if (size := total_size(runs)) > room:
                break
            room, among[cost] = room - size, slices(runs)
        if room < 0 or (guide.among and not among):
            return None
        # With a level for each run read, reading costs no more than the search itself.
        levels = len(among) if guide.is_funnel else max(brief.tuning.levels_ahead, len(inputs))
        states = brief.chunk_size // 4
        if guide.most_states is not None:
            states = min(states, guide.most_states + 1 - self._state.states)
        return Ahead(
            waiting={cost: slices(runs) for cost, runs in waiting.items()},
            seen=self._seen_in(packed, EVERYTHING),
            max_levels=min(levels, guide.most_levels or levels),
            max_width=brief.narrow if guide.width is None else min(brief.narrow, guide.width),
            max_states=states,
            among=among,
        )

    def _merge(self, cost: int) -> NewLevels:
        guide, packed = self._guide, self._packed(cost)
        runs = yield from self._join_some(cost, self._side.waiting.pop(cost))
        among = guide.among.get(cost, guide.among.get(ANY_COST))
        cut = self._cut(runs, [*packed, *(among or ()), *(guide.meets.runs if guide.meets else ())])

        def tasks() -> Iterator[Merge]:
            for number, keys in enumerate(cut):
                name, seen = self._name("merge", cost, number), self._seen_in(packed, keys)
                rest = None if among is None else slices(among, keys), self._course
                yield Merge(self._brief.job, name, cost, keys, slices(runs, keys), seen, *rest)

        yield (dispatch := Dispatch("merging", len(cut), tasks()))
        return self._take(dispatch.reports)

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
                for name in [self._name("join", cost, len(chains), number)]
            )
            yield (dispatch := Dispatch("merging", len(parts), tasks))
            reports = iter(dispatch.reports)
            chains = [[run for _ in cut for run in next(reports).waiting.values()] for cut in cuts]
        return list(chain(*chains))

    def _cut(self, runs: list[Run], packed: list[Run]) -> list[KeyRange]:
        size = self._brief.share(total_size(runs + packed), self._brief.merge_size)
        return [k for k in key_ranges(runs + packed, size) if any(run.covering(k) for run in runs)]

    def _levels_from(self, cost: int) -> list[Level]:
        levels = self._side.levels
        return levels[bisect_left(levels, cost, key=lambda level: level.cost) :]

    def _looked_back_to(self, cost: int) -> list[Level]:
        """The levels in which a successor that reaches `cost` may already be."""
        # Plans stop at a goal, so a move into it has no way back and no lookback is safe.
        if self._brief.lookback is None or self._brief.mode == "all":
            return self._side.levels
        return self._levels_from(cost - self._brief.lookback)

    def _packed(self, cost: int) -> list[Run]:
        is_packed = self._state.seen == "packed" and not self._guide.is_funnel
        levels = self._looked_back_to(cost) if is_packed else []
        return [run for level in levels for run in level.runs]

    def _seen_in(self, packed: list[Run], keys: KeyRange) -> Seen:
        if self._state.seen == "set":
            return Seen([], self._brief.set_name, self._set_size)
        meets = self._guide.meets
        return Seen(slices(packed, keys), meets=slices(meets.runs, keys) if meets else None)


def _levels_in(reports: list[Report]) -> list[Level]:
    parts = [part for report in reports for part in report.levels]
    levels = []
    for cost, group in groupby(parts, lambda part: part.cost):
        same = list(group)
        runs = [part.run for part in same]
        levels.append(Level(cost, runs, any(part.has_goal for part in same), total_size(runs)))
    return levels
