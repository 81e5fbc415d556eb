"""All that a plan must remember. A plan can start from any checkpoint that was committed."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

import msgspec
from msgspec import Struct, structs

from plywave.store.errors import LostDataError
from plywave.store.index import Run
from plywave.worker.messages import seal, unseal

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


# Change the tag when a field changes its meaning: older checkpoints then start over.
class Checkpoint(Struct, tag="format-1"):
    seen: Encoding
    states: int = 0
    levels: list[Level] = []  # those still needed
    move_costs: set[int] = set()
    waiting: dict[int, list[Run]] = {}  # successors, by the cost that they reach
    counting: Counting | None = None
    free_places: int = 0  # in a block, if the levels are ranked bitmaps

    def blobs(self, oldest_level: int = 0) -> set[str]:
        """Those that the job needs to go on from here."""
        levels, others = [one for one in self.levels if one.cost >= oldest_level], self.waiting
        if back := self.counting:
            levels = [level for level in levels if level.cost < back.total - back.done]
            others = back.layers
        return {run.blob for run in chain(*(level.runs for level in levels), *others.values())}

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
