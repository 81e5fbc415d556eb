"""What a level format must do, and what all of them share."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import groupby

from msgspec import structs

from plywave.puzzles.model.claims import is_proved
from plywave.scheduler.plan import limits
from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Commit, Plan, dispatch
from plywave.scheduler.plan.reversal import ReversalCheck, with_checks
from plywave.store.index import SortedRun, total_size
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.level_loop import Until, make_levels
from plywave.worker.protocol.messages import Graph, Task


class LevelFormat(ABC):
    """How levels are stored, joined and subtracted. An instance makes those of one side.

    Its `expand`, `merge` and `append` are the steps of the level loop.
    """

    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        self.context, self.checkpoint = context, checkpoint
        self.graph = with_checks(graph, context, checkpoint)
        self.side: Side = checkpoint
        if graph.backwards and not context.spec.all_starts:
            self.side = checkpoint.goal_side = checkpoint.goal_side or Side()
        self.reversal = ReversalCheck(context, checkpoint, self.side, self.graph)
        self.on_report: Callable[[Report], None] = lambda _: None  # for a strategy to set
        self.counts_states = not checkpoint.measuring  # False if they were counted before
        # Whether new levels may lack positions. Classes stand for theirs only if the user asked.
        self.is_partial = graph.limit is not None or (graph.symmetric and not context.spec.symmetry)
        self.is_partial |= any(map(self._ends_solutions, self.side.levels))
        # Solutions end at a goal, so a move into it has no way back and no lookback is safe.
        self._lookback = None if context.spec.mode == "all" else context.puzzle.lookback
        if not is_proved(context.puzzle) and not (self.graph.reversal or checkpoint.measuring):
            self._lookback = None

    @classmethod
    @abstractmethod
    def suits(cls, context: PlanContext) -> bool:
        """Whether a job should use this format."""

    @abstractmethod
    def seed(self) -> Task:
        """The task that makes the level of cost 0."""

    @abstractmethod
    def expand(self, until: Until) -> Plan[list[Level]]:
        """Add the newest level's successors to `waiting`. Returns any levels made on the way."""

    @abstractmethod
    def merge(self, cost: int, runs: list[SortedRun]) -> Plan[list[Level]]:
        """Join successors and subtract what was seen. Returns the level, unless it is empty."""

    @property
    def waiting(self) -> dict[int, list[SortedRun]]:
        return self.side.waiting

    def begin(self) -> Plan[str | None]:
        """Make the first level, unless there is one. Returns why that cannot be done."""
        if not self.side.levels:
            [report] = yield from dispatch("expanding", 1, [self.seed()])
            if report.refusal:
                return report.refusal
            yield from self.append(self.record([report]))
        return None

    def grow(self, until: Until) -> Plan[bool]:
        """Add levels. Returns False if no new state was left, and raises LimitError at a limit.

        Every search grows through here, so a limit holds for all of them.
        """
        spec, checkpoint = self.context.spec, self.checkpoint
        if not self.counts_states:  # they were within the limits when they were first found
            return (yield from make_levels(self, until))
        has_more = yield from make_levels(
            self, until.or_else(limits.until_passed(spec, checkpoint))
        )
        if has_more and not (until.goal and self.side.levels[-1].has_goal):
            limits.require_within(spec, **limits.used_by(checkpoint))
        return has_more

    def append(self, made: list[Level]) -> Iterator[Commit]:
        spec = self.context.spec
        made = list(map(self._marked, made))
        self.side.levels += made
        if self.counts_states:
            self.checkpoint.states += sum(level.size for level in made)
            self.checkpoint.level_count += len(made)
        if spec.mode == "explore" and not spec.keep:  # no later pass needs the levels
            self.side.levels = self.seen_levels(made[-1].cost + 1) or made[-1:]
        yield Commit(made if self.side is self.checkpoint else [])

    def _marked(self, level: Level) -> Level:
        marked = structs.replace(level, partial=self.is_partial and level.cost > 0)
        self.is_partial |= self._ends_solutions(level)
        return marked

    def _ends_solutions(self, level: Level) -> bool:
        """With `--all`, the positions that lie only beyond a goal are never reached."""
        return self.context.spec.mode == "all" and level.has_goal

    def task_name(self, kind: str, *numbers: int) -> str:
        direction = "b" if self.graph.backwards else "f"
        return self.context.name(kind, *numbers, f"{direction}{self.checkpoint.passes}")

    def levels_from(self, cost: int) -> list[Level]:
        levels = self.side.levels
        return levels[bisect_left(levels, cost, key=lambda level: level.cost) :]

    def seen_levels(self, cost: int) -> list[Level]:
        """The levels in which a successor that reaches `cost`, or more, may already be."""
        return (
            self.side.levels if self._lookback is None else self.levels_from(cost - self._lookback)
        )

    def to_subtract(self, cost: int) -> list[Level]:
        """Like `seen_levels`, but for that very cost and no later one."""
        return [level for level in self.seen_levels(cost) if self.may_hold(level.cost, cost)]

    def may_hold(self, level_cost: int, cost: int) -> bool:
        """Whether a successor that reaches `cost` may be in that earlier level."""
        puzzle, graph = self.context.puzzle, self.graph
        # Two goals, or two members of a class, may be an odd number of moves apart.
        if (
            puzzle.is_bipartite
            and not (graph.backwards or graph.symmetric)
            and (cost - level_cost) % 2
        ):
            return False
        return self._lookback is None or cost - level_cost <= self._lookback

    def record(self, reports: list[Report]) -> list[Level]:
        """Put what tasks have reported into the checkpoint. Returns their levels, for `append`."""
        checkpoint = self.checkpoint
        for report in reports:
            self.on_report(report)
            checkpoint.move_costs |= report.move_costs
            for cost, run in report.waiting.items():
                self.waiting.setdefault(cost, []).append(run)
            if self.counts_states and self.side is checkpoint:
                checkpoint.tally.add(report.tally)
            if report.goals:
                checkpoint.goal_side = checkpoint.goal_side or Side()
                checkpoint.goal_side.waiting.setdefault(0, []).extend(report.goals)
        levels = []
        parts = (part for report in reports for part in report.levels)
        for cost, group in groupby(parts, lambda part: part.cost):
            same = list(group)
            runs = [part.run for part in same]
            levels.append(Level(cost, runs, any(part.has_goal for part in same), total_size(runs)))
        return levels
