"""What a plan knows of one side's levels, whichever format their pages have."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from itertools import groupby

from msgspec import structs

from plywave.puzzles.model.claims import is_proved
from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.reversal import ReversalCheck, with_checks
from plywave.store.index import SortedRun, total_size
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.messages import Graph


class LevelRecord:
    """It keeps the checkpoint's side up to date, and says which levels a new one depends on."""

    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        self.context, self.checkpoint = context, checkpoint
        self.graph = with_checks(graph, context, checkpoint)
        self.side: Side = checkpoint
        if graph.backwards and not context.spec.all_starts:
            self.side = checkpoint.goal_side = checkpoint.goal_side or Side()
        self.reversal = ReversalCheck(context, checkpoint, self.side, self.graph)
        self.on_report: Callable[[Report], None] = lambda _: None  # for a strategy to set
        # A strategy may set these. `among` has all that a level of a cost, or ANY_COST, may hold.
        self.among: Mapping[int, Level] = {}
        self.targets: Level | None = None  # its states count as the goals
        self.subtracts_seen = True
        self.counts_states = not checkpoint.measuring  # False if they were counted before
        # Whether new levels may lack positions. Classes stand for theirs only if the user asked.
        self.is_partial = graph.limit is not None or (graph.symmetric and not context.spec.symmetry)
        self.is_partial |= any(map(self._ends_solutions, self.side.levels))
        # Solutions end at a goal, so a move into it has no way back and no lookback is safe.
        self._lookback = None if context.spec.mode == "all" else context.puzzle.lookback
        if not is_proved(context.puzzle) and not (self.graph.reversal or checkpoint.measuring):
            self._lookback = None

    @property
    def waiting(self) -> dict[int, list[SortedRun]]:
        return self.side.waiting

    @property
    def is_tallied(self) -> bool:
        """Whether its moves count towards the job's figures."""
        return self.counts_states and self.side is self.checkpoint

    def add(self, made: list[Level]) -> list[Level]:
        """Take these as the newest levels. Returns them as they are recorded."""
        spec, made = self.context.spec, list(map(self._marked, made))
        self.side.levels += made
        if self.counts_states:
            self.checkpoint.states += sum(level.size for level in made)
            self.checkpoint.level_count += len(made)
        if spec.mode == "explore" and not spec.keep:  # no later pass needs the levels
            self.side.levels = self.seen_levels(made[-1].cost + 1) or made[-1:]
        return made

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

    def record(self, reports: list[Report], is_partitioned: bool = False) -> list[Level]:
        """Put what tasks have reported into the checkpoint. Returns their levels, for `add`."""
        checkpoint = self.checkpoint
        for report in reports:
            self.on_report(report)
            checkpoint.move_costs |= report.move_costs
            for cost, run in report.waiting.items():
                self.waiting.setdefault(cost, []).append(run)
            if self.is_tallied:
                checkpoint.tally.add(report.tally)
            if report.goals:
                checkpoint.goal_side = checkpoint.goal_side or Side()
                checkpoint.goal_side.waiting.setdefault(0, []).extend(report.goals)
        levels = []
        parts = (part for report in reports for part in report.levels)
        for cost, group in groupby(parts, lambda part: part.cost):
            same = list(group)
            runs = [part.run for part in same]
            has_goal, met = any(one.has_goal for one in same), [o.met for o in same if o.met]
            levels.append(
                Level(
                    cost, runs, has_goal, total_size(runs), is_partitioned=is_partitioned, met=met
                )
            )
        return levels
