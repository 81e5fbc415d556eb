"""Plan the forward pass: a level for each cost, cheapest first."""

from bisect import bisect_left
from collections.abc import Generator, Iterator
from itertools import chain, groupby

from plywave.scheduler.brief import Brief
from plywave.scheduler.cutting import chunks, key_ranges
from plywave.scheduler.instructions import (
    CommitLevels,
    Dispatch,
    DropSeenSet,
    Instruction,
    KeepOnly,
    Level,
)
from plywave.store.index import EVERYTHING, KeyRange, Run, slices, total_size
from plywave.worker.messages import Ahead, Expand, Merge, Report, Seed, Seen

NewLevels = Generator[Instruction, None, list[Level]]


class Forward:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self.levels: list[Level] = []  # those still needed
        self.move_costs: set[int] = set()
        self.states = 0
        self._waiting: dict[int, list[Run]] = {}  # successors, by the cost that they reach
        self._seen = brief.first_encoding
        self._not_in_set: list[Run] = []

    def run(self) -> Generator[Instruction, None, bool]:
        """Returns False if it stopped at the limit on states."""
        brief = self._brief
        yield (seed := Dispatch([Seed(brief.job, "seed")]))
        made = _levels_in(seed.reports)
        while made:
            yield from self._commit(made)
            if brief.mode == "solve" and self.levels[-1].has_goal:
                break
            if self._over_the_limit():
                return False
            made = yield from self._expand(self.levels[-1])
            while self._waiting and not made:
                made = yield from self._merge(min(self._waiting))
        return True

    def _over_the_limit(self) -> bool:
        return self._brief.max_states is not None and self.states > self._brief.max_states

    def _commit(self, made: list[Level]) -> Iterator[Instruction]:
        # A task that ran ahead may have gone past the limit; the job ends at the same level anyway.
        kept = []
        for level in made:
            if not self._over_the_limit():
                kept.append(level)
                self.states += level.size
        self.levels += kept
        outgrown = self._brief.seen == "auto" and self.states > self._brief.tuning.set_states
        if outgrown and self._seen == "set":
            self._seen, self._not_in_set = "packed", []
            yield DropSeenSet()
        if self._seen == "set":
            self._not_in_set += (run for level in kept for run in level.runs)
        yield CommitLevels(kept, self._seen)

        if self._brief.mode == "explore":  # there is no backward pass to keep levels for
            last = self.levels[-1]
            self.levels = self._looked_back_to(last.cost + 1) or [last]
        runs = chain(*(level.runs for level in self.levels), *self._waiting.values())
        yield KeepOnly({run.blob for run in chain(runs, self._not_in_set)})

    def _expand(self, level: Level) -> NewLevels:
        brief = self._brief
        # Each task adds its own chunk to the set, and the first adds what a run ahead left out.
        backlog = slices(self._not_in_set[: -len(level.runs)])
        ahead = self._leave_to_run_ahead(level)
        size = level.size if ahead else brief.share(level.size, brief.chunk_size)
        tasks = []
        for number, chunk in enumerate(chunks(level.runs, size)):
            remember = [*chunk, *(() if number else backlog)] if self._seen == "set" else []
            name = f"expand-{level.cost}-{number}"
            tasks.append(Expand(brief.job, name, level.cost, chunk, remember, ahead))
        yield (dispatch := Dispatch(tasks))

        self._not_in_set = []
        if ahead:
            self._waiting = {}
        for report in dispatch.reports:
            self.move_costs |= report.move_costs
            for cost, run in report.waiting.items():
                self._waiting.setdefault(cost, []).append(run)
        return _levels_in(dispatch.reports)

    def _leave_to_run_ahead(self, level: Level) -> Ahead | None:
        brief = self._brief
        if level.size > brief.narrow or not brief.tuning.levels_ahead:
            return None
        packed = self._packed(level.cost + 1)
        inputs = [*packed, *chain(*self._waiting.values())]
        if total_size(inputs) > brief.merge_size:
            return None
        return Ahead(
            waiting={cost: slices(runs) for cost, runs in self._waiting.items()},
            seen=self._seen_in(packed, EVERYTHING),
            # With a level for each run read, reading costs no more than the search itself.
            max_levels=max(brief.tuning.levels_ahead, len(inputs)),
            max_width=brief.narrow,
            max_states=brief.chunk_size,
        )

    def _merge(self, cost: int) -> NewLevels:
        brief = self._brief
        runs, packed = self._waiting.pop(cost), self._packed(cost)
        size = brief.share(total_size(runs + packed), brief.merge_size)
        tasks = [
            Merge(brief.job, f"merge-{cost}-{n}", cost, keys, mine, self._seen_in(packed, keys))
            for n, keys in enumerate(key_ranges(runs + packed, size))
            if (mine := slices(runs, keys))
        ]
        yield (dispatch := Dispatch(tasks))
        return _levels_in(dispatch.reports)

    def _looked_back_to(self, cost: int) -> list[Level]:
        """The levels in which a successor that reaches `cost` may already be."""
        # Plans stop at a goal, so a move into it has no way back and no lookback is safe.
        if self._brief.lookback is None or self._brief.mode == "all":
            return self.levels
        oldest = cost - self._brief.lookback
        return self.levels[bisect_left(self.levels, oldest, key=lambda level: level.cost) :]

    def _packed(self, cost: int) -> list[Run]:
        levels = self._looked_back_to(cost) if self._seen == "packed" else []
        return [run for level in levels for run in level.runs]

    def _seen_in(self, packed: list[Run], keys: KeyRange) -> Seen:
        return Seen(slices(packed, keys), self.states if self._seen == "set" else 0)


def _levels_in(reports: list[Report]) -> list[Level]:
    parts = [part for report in reports for part in report.levels]
    levels = []
    for cost, group in groupby(parts, lambda part: part.cost):
        same = list(group)
        levels.append(Level(cost, [part.run for part in same], any(p.has_goal for p in same)))
    return levels
