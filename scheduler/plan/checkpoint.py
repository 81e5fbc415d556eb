"""All that a plan must remember. A plan can start from any checkpoint that was committed."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct, structs

from plywave.store.errors import LostDataError
from plywave.store.index import KeyRange, Slice, SortedRun, partition_pages, slices
from plywave.worker.protocol.events import Tally
from plywave.worker.protocol.messages import LevelPages, PartitionedLevel, Partitioning
from plywave.worker.protocol.sealing import seal, unseal

OwnState = TypeVar("OwnState", bound=Struct)


class Level(Struct, frozen=True, array_like=True):
    cost: int
    runs: list[SortedRun]  # in key order, with no key in common
    has_goal: bool
    size: int
    partial: bool = False  # it may lack some of the positions at its cost
    is_partitioned: bool = False  # its pages are partitions, not sorted states
    met: list[SortedRun] = []  # its states that the other side's newest level has too

    def slices(self, keys: KeyRange) -> list[Slice]:
        """Of a sorted level. It looks only at the runs that reach into the range."""
        first = bisect_left(self.runs, keys.low or b"", key=attrgetter("last_key"))
        stop = len(self.runs)
        if keys.high is not None:
            stop = bisect_left(self.runs, keys.high, key=lambda run: run.first_keys[0])
        return slices(self.runs[first:stop], keys)


class Counting(Struct):
    """How far the backward pass, which counts the solutions, has come."""

    total: int  # the cost of the dearest solution sought
    done: int = -1  # every layer up to this remaining cost is stored
    layers: dict[int, list[SortedRun]] = {}  # those that a later layer can lead to
    goal_positions: int = 0
    layer_count: int = 0
    graph_bytes: int = 0
    pages: int = 0
    totals: list[int] = []  # the costs that solutions have


class Side(Struct):
    """A search from one end: from the start, or from the goals."""

    levels: list[Level] = []  # only those that are still needed
    waiting: dict[int, list[SortedRun]] = {}  # successors, by the cost that they reach
    # For the check of a user's `reversible`; see reversal.py. Both are by their levels' costs.
    balances: dict[int, int] = {}
    moves: dict[int, list[Slice]] = {}
    recounted_states: int = 0  # the job's, at the last recount


class Measuring(Struct):
    """How far the search for each state's distance to the goal has come."""

    is_done: bool = False


class BoardTally(Struct):
    """What the tasks of a census or a pack have found, as far as they are committed."""

    tasks: int = 0  # among which a census is shared
    tasks_done: int = 0
    piece_sets: int | None = None  # these three are counted only by a census
    components: int | None = None
    hardest: dict[int, int] = {}
    stored: dict[int, int] = {}  # boards, by cost
    likenesses: set[str] = set()  # of a pack's boards
    highest_cost: int = 0  # of any board that was tried for a pack
    fruitless: int = 0  # the work since its last new board


class Choice(Struct, frozen=True):
    """The strategy in use."""

    strategy: str = "bfs"
    symmetries: int = 1  # the most states in a class
    reason: str = ""
    may_change: bool = False  # `auto` will choose again if the search grows large
    advice: str | None = None  # a quicker way, which only the user may choose


# Change the tag when a field changes its meaning: older checkpoints then start over.
class Checkpoint(Side, tag="format-4"):
    """The search's state at the last committed level. Its own levels are those from the start."""

    seen: Literal["set", "packed"] = "packed"
    solver: str | None = None  # the checksum of the one solver that made every level
    states: int = 0
    level_count: int = 0  # of the levels that hold those states, on either side, needed or not
    move_costs: set[int] = set()
    tally: Tally = msgspec.field(default_factory=Tally)
    partitioning: Partitioning | None = None  # once a level is partitioned
    choice: Choice = Choice()
    passes: int = 1
    has_one_way_move: bool = False  # although the puzzle says otherwise; this pass will name it
    is_reversal_checked: bool = False  # so solutions may be traced by the backward kernel
    files: dict[str, str] = {}  # that a user's rules first read during the search
    found: dict[int, list[SortedRun]] = {}  # states on a solution beyond the levels, by their cost
    unsolvable_reason: str | None = None  # if a task has proved that
    goal_side: Side | None = None
    measuring: Measuring | None = None
    counting: Counting | None = None
    boards: BoardTally | None = None  # such a job has no levels, and needs no blob to go on
    # With these, a later attempt plans the same tasks, and finds those that are done.
    salt: str = ""
    workers: int = 0
    own_states: dict[str, Any] = {}  # of strategies and level formats, by class name

    def own_state(self, first: OwnState) -> OwnState:
        """The stored value of the same class as `first`, or else `first`. Changes are kept."""
        kind = type(first)
        stored = self.own_states.get(kind.__name__, first)
        state = stored if isinstance(stored, kind) else msgspec.convert(stored, kind)
        self.own_states[kind.__name__] = state
        return state

    def pages_of(self, level: Level, keys: KeyRange) -> LevelPages:
        """What a task needs to ask whether the level holds states in a range of keys."""
        if not level.is_partitioned:
            return slices(level.runs, keys)
        assert self.partitioning
        return PartitionedLevel(self.partitioning, partition_pages(level.runs))

    def start_over(self) -> None:
        self.partitioning, self.found = None, {}
        self.levels, self.waiting, self.states, self.tally = [], {}, 0, Tally()
        self.balances, self.moves, self.recounted_states, self.level_count = {}, {}, 0, 0
        self.passes += 1

    def blobs(self, oldest_level: int = 0) -> set[str]:
        """The blobs that the job needs to go on from here."""
        levels, others = [one for one in self.levels if one.cost >= oldest_level], self.waiting
        if counting := self.counting:
            levels = [level for level in levels if level.cost < counting.total - counting.done]
            others = counting.layers
        goal = self.goal_side or Side()
        runs = chain(*(one.runs for one in levels + goal.levels), *others.values())
        runs = chain(runs, *self.found.values())
        moves = chain(*self.moves.values(), *goal.moves.values())
        return {one.blob for one in chain(runs, *goal.waiting.values())} | {m.blob for m in moves}

    def head(self) -> bytes:
        """The checkpoint without its levels, which are stored once each."""
        return seal((len(self.levels), structs.replace(self, levels=[])))

    def columns(self) -> dict[str, Any]:
        """What a job's row shows of its checkpoint."""
        own = {name: getattr(self, name) for name in ("states", "seen", "passes", "solver")}
        chosen = {name: getattr(self.choice, name) for name in ("strategy", "symmetries", "reason")}
        if self.boards:
            own |= {"piece_sets": self.boards.piece_sets, "components": self.boards.components}
        return own | chosen | structs.asdict(self.tally)


_HEAD = msgspec.json.Decoder(tuple[int, Checkpoint])
_LEVEL = msgspec.json.Decoder(Level)


def restore(parts: Sequence[bytes]) -> Checkpoint | None:
    """The checkpoint of a head and its levels; None if it is absent, damaged or too old."""
    try:
        level_count, checkpoint = unseal(parts[0], _HEAD)
        checkpoint.levels = [unseal(part, _LEVEL) for part in parts[1:]]
    except (LookupError, LostDataError, msgspec.DecodeError):
        return None
    return checkpoint if len(checkpoint.levels) == level_count else None
