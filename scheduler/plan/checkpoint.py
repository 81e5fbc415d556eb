"""All that a plan must remember. A plan can start from any checkpoint that was committed."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

import msgspec
from msgspec import Struct, structs

from plywave.store.errors import LostDataError
from plywave.store.index import Run
from plywave.worker.protocol.messages import Tally, seal, unseal

Encoding = Literal["set", "packed"]


class Level(Struct, frozen=True, array_like=True):
    cost: int
    runs: list[Run]  # in key order, with no key in common
    has_goal: bool
    size: int


class Counting(Struct):
    """How far the backward pass is."""

    total: int  # the cost of the dearest solution sought
    done: int = -1  # every layer up to this remaining cost is stored
    layers: dict[int, list[Run]] = {}  # those that a later layer can lead to
    goal_positions: int = 0
    layer_count: int = 0
    graph_bytes: int = 0
    pages: int = 0
    totals: list[int] = []  # the costs that solutions have


class Side(Struct):
    levels: list[Level] = []  # those still needed
    waiting: dict[int, list[Run]] = {}  # successors, by the cost that they reach


class Choice(Struct, frozen=True):
    strategy: str = "bfs"
    symmetries: int = 1  # the most states in a class
    reason: str = ""


class Limit(Struct):
    """That of one pass of a bounded search."""

    cost: int  # -1 while the start's own bound is being found
    stride: int = 0
    states_before: int = 0  # in the pass before
    least_dropped: int | None = None

    @property
    def is_set(self) -> bool:
        return self.cost >= 0


# Change the tag when a field changes its meaning: older checkpoints then start over.
class Checkpoint(Side, tag="format-2"):
    """It is itself the start's side of the search."""

    seen: Encoding = "packed"
    solver: str | None = None  # the checksum of the one solver that made every level
    states: int = 0
    move_costs: set[int] = set()
    tally: Tally = msgspec.field(default_factory=Tally)
    free_places: int = 0  # in a block, if the levels are ranked bitmaps
    choice: Choice = Choice()
    is_large: bool = False  # `auto` has made its second choice
    passes: int = 1
    limit: Limit | None = None
    goal_side: Side | None = None
    met_at: int | None = None  # the cost of the solutions, once the two sides have met
    is_measuring: bool = False
    is_measured: bool = False
    counting: Counting | None = None

    def start_over(self) -> None:
        self.levels, self.waiting, self.states, self.tally = [], {}, 0, Tally()
        self.passes += 1

    def blobs(self, oldest_level: int = 0) -> set[str]:
        """Those that the job needs to go on from here."""
        levels, others = [one for one in self.levels if one.cost >= oldest_level], self.waiting
        if back := self.counting:
            levels = [level for level in levels if level.cost < back.total - back.done]
            others = back.layers
        goal = self.goal_side or Side()
        runs = chain(*(one.runs for one in levels + goal.levels), *others.values())
        return {run.blob for run in chain(runs, *goal.waiting.values())}

    def head(self) -> bytes:
        """Without the levels, which are stored once each."""
        return seal((len(self.levels), structs.replace(self, levels=[])))


_HEAD = msgspec.json.Decoder(tuple[int, Checkpoint])
_LEVEL = msgspec.json.Decoder(Level)


def restore(parts: Sequence[bytes]) -> Checkpoint | None:
    """From a head and its levels. None if there is none, or it is damaged or of another format."""
    try:
        level_count, checkpoint = unseal(parts[0], _HEAD)
        checkpoint.levels = [unseal(part, _LEVEL) for part in parts[1:]]
    except (IndexError, LostDataError, msgspec.DecodeError):
        return None
    return checkpoint if len(checkpoint.levels) == level_count else None
