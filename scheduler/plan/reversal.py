"""Plan the check of a user's `reversible`, on every move of a search.

Expand tasks report the balance of each level's moves; see worker/tasks/claims.py. If all can be
undone, the moves among the levels up to any cost add up to 0. A search that has ended by itself
has no others. Any other needs a *recount*, which sets apart the moves that lead on from a level.
"""

from collections.abc import Iterable
from itertools import chain

from msgspec import structs

from plywave.puzzles.model.claims import is_proved
from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.splitting import chunks
from plywave.store.index import Slice, SortedRun
from plywave.worker.protocol.events import BALANCE_MODULUS, Report
from plywave.worker.protocol.messages import Graph, Recount

_BEFORE = -1  # the cost under which the balances of older levels are added up
_FEW_STATES = 10_000
_RECOUNTED_SHARE = 128  # a recount on the way expands at most one in this many states again
_KEPT_CHUNKS_A_TASK = 8


class OneWayError(Exception):
    """Some move cannot be undone. A new search that tries every way back will name it."""


def with_checks(graph: Graph, context: PlanContext, checkpoint: Checkpoint) -> Graph:
    """A search that is not checked must not rely on the claim."""
    is_claimed = not is_proved(context.puzzle) and context.puzzle.runs_backwards
    leaves_moves_out = context.spec.mode == "all" or graph.limit is not None
    if not is_claimed or leaves_moves_out or checkpoint.measuring:
        return graph
    return structs.replace(graph, reversal="each" if checkpoint.has_one_way_move else "balance")


class ReversalCheck:
    """Of one side. It does nothing unless the graph's moves are balanced."""

    def __init__(
        self, context: PlanContext, checkpoint: Checkpoint, side: Side, graph: Graph
    ) -> None:
        self._context, self._checkpoint, self._side, self._graph = context, checkpoint, side, graph

    def record(self, reports: list[Report]) -> None:
        """Take the reports of all the tasks that expanded a level, or ran ahead through some."""
        if not (costs := {cost for report in reports for cost in report.balances}):
            return
        side = self._side
        side.balances |= {cost: _total(r.balances[cost] for r in reports) for cost in costs}
        old = [cost for cost in side.balances if cost < max(costs) - 1]
        side.balances[_BEFORE] = _total([side.balances.pop(cost) for cost in old])
        side.moves = {max(costs): [report.moves for report in reports if report.moves]}

    def on_the_way(self) -> Plan[None]:
        """With a move that leads far back, a search that forgets its levels would never end."""
        side, states = self._side, self._checkpoint.states
        is_due = states >= 2 * side.recounted_states + _FEW_STATES
        is_cheap = side.levels[-1].size * _RECOUNTED_SHARE <= states - side.recounted_states
        if self._graph.reversal == "balance" and is_due and is_cheap:
            yield from self._recount(side.levels[-1], targets=[])
            side.recounted_states = states

    def at_the_end(self, targets: list[SortedRun]) -> Plan[None]:
        """`targets` are the states of the newest level from which solutions will be traced back."""
        levels, balances = self._side.levels, self._side.balances
        if self._graph.reversal == "balance" and levels:
            if levels[-1].cost not in balances and len(levels) > 1:
                yield from self._recount(levels[-2], targets)
            elif _total(balances.values()):
                yield from self._recount(levels[-1], targets=[])
        self._side.moves = {}
        self._checkpoint.is_reversal_checked = self._graph.reversal is not None

    def _recount(self, level: Level, targets: list[SortedRun]) -> Plan[None]:
        context, side, cost = self._context, self._side, level.cost
        behind = self._pieces(one.runs for one in side.levels if cost - 1 <= one.cost <= cost)
        suspects = self._pieces([targets, *(o.runs for o in side.levels if o.cost < cost - 1)])
        parts: list[tuple[list[Slice], list[Slice]]]
        if kept := side.moves.get(cost):
            tasks = max(context.workers(), -(-len(kept) // _KEPT_CHUNKS_A_TASK))
            parts = [([], kept[first::tasks]) for first in range(min(tasks, len(kept)))]
        else:
            size = context.even_share(level.size, max(1, context.chunk_size // 4), context.narrow)
            parts = [(chunk, []) for chunk in chunks(level.runs, size)]
        names = (context.name("recount", cost, number) for number in range(len(parts)))
        recounts = (
            Recount(context.token, name, cost, *part, behind, suspects, self._graph)
            for name, part in zip(names, parts, strict=True)
        )
        reports = yield from dispatch("expanding", len(parts), recounts)
        earlier = (balance for at, balance in side.balances.items() if at < cost)
        if _total(chain(earlier, (report.balances[cost] for report in reports))):
            raise OneWayError

    def _pieces(self, runs: Iterable[list[SortedRun]]) -> list[list[Slice]]:
        return list(chunks(chain(*runs), max(1, self._context.merge_size // 4)))


def _total(balances: Iterable[int]) -> int:
    return sum(balances) % BALANCE_MODULUS
