"""A job's figures, for designers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from plywave.common.costs import Cost, as_number
from plywave.db.results import LevelCount
from plywave.queries.boards import Census, census_counts
from plywave.queries.hints import distance_counts
from plywave.queries.stored import StoredJob


class Level(NamedTuple):
    cost: Cost
    states: int

    @property
    def partial(self) -> bool:
        """Whether it may lack some of the positions at its cost."""
        return isinstance(self, PartialLevel)


class PartialLevel(Level):
    """A level that may lack some of the positions at its cost.

    It is a class and not a third field, so that every level is a pair, as `dict(job.levels)` needs.
    """

    __slots__ = ()


def level_of(stored: StoredJob, count: LevelCount) -> Level:
    return (PartialLevel if count.partial else Level)(stored.in_units(count.cost), count.states)


def level_json(level: Level) -> dict[str, Any]:
    mark = {"partial": True} if level.partial else {}
    return {"cost": as_number(level.cost), "states": level.states, **mark}


@dataclass(frozen=True)
class Stats:
    states: int
    levels: list[Level]  # the job's own: by cost from the start, or with all starts to the goal
    distances: list[Level]  # by cost to the goal, if the job keeps them; or its stored boards
    expanded: int  # the positions whose moves were counted
    branching: float | None  # their mean number of moves
    stuck: int | None  # those of them with no move
    dead_ends: int | None  # positions from which no goal can be reached
    census: Census | None = None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "levels": list(map(level_json, self.levels)),
            "distances": [{"distance": as_number(far), "states": n} for far, n in self.distances],
            "census": self.census and self.census.to_json(),
        }


def stats(stored: StoredJob, levels: list[Level]) -> Stats:
    job, counts, dead_ends = stored.record, {}, None
    # A search from the goals counts moves into positions, and never meets a dead end.
    expanded = job.expanded if not job.spec.all_starts or stored.puzzle.reversible else 0
    if job.spec.wish:
        counts = {one.cost: one.boards for one in stored.board_counts if one.boards}
    elif job.spec.keep and job.status == "done":
        counts = distance_counts(stored)
        dead_ends = None if job.spec.all_starts else job.states - sum(counts.values())
    elif job.solved and stored.puzzle.reversible:
        dead_ends = 0
    elif job.solved is False and job.spec.budget is None and job.strategy == "bfs":
        dead_ends = job.states
    return Stats(
        states=job.states,
        levels=levels,
        distances=[Level(stored.in_units(far), states) for far, states in counts.items()],
        expanded=expanded,
        branching=job.moves / expanded if expanded else None,
        stuck=job.stuck if expanded else None,
        dead_ends=dead_ends,
        census=census_counts(stored) if job.spec.mode == "census" else None,
    )
