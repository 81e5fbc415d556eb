"""What workers tell the scheduler about a task."""

from typing import Literal

import msgspec
from msgspec import Struct

from plywave.store.errors import (
    ArchiveError,
    DamagedDataError,
    FullError,
    LostDataError,
    StoreError,
    UnavailableError,
)
from plywave.store.index import Slice, SortedRun

BALANCE_MODULUS = 2**62

Fault = Literal[
    "task",  # its own
    "data",  # stored states are missing
    "damage",  # stored states fail their checksum
    "store",  # the store is down
    "archive",  # a directory or a bucket is down or full
    "full",  # Redis is full
    "unwanted",  # it was interrupted, since its job had been paused or had ended
]


class LevelPart(Struct, frozen=True, array_like=True):
    """One key range of a level: of the states first reached at one cost."""

    cost: int
    run: SortedRun
    has_goal: bool
    met: SortedRun | None = None  # its states that are among the task's targets


class LayerPart(Struct, frozen=True, array_like=True):
    """One key range of a layer: of the states from which a solution ends after `remaining`."""

    remaining: int
    run: SortedRun
    ways_from_start: str  # hexadecimal; "0" if the start is not in this part


class Tally(Struct):
    """Counts the states that were expanded, and their moves."""

    expanded: int = 0
    moves: int = 0
    stuck: int = 0  # those with no move

    def add(self, other: "Tally") -> None:
        self.expanded += other.expanded
        self.moves += other.moves
        self.stuck += other.stuck


class PartitionMap(Struct, frozen=True):
    targets: list[list[int]]  # for each band, those that its moves lead to
    page_words: int  # about the most memory that making a band takes
    band: int  # partitions; 1 unless they are very many
    links: int  # between partitions


class BoardPage(Struct, frozen=True, array_like=True):
    cost: int
    count: int
    piece: Slice


class Findings(Struct, omit_defaults=True):
    """What a task of a census or of a pack has found."""

    positions: int = 0
    pages: list[BoardPage] = []
    piece_sets: int = 0
    components: int = 0
    hardest: dict[int, int] = {}  # the solvable components, by the cost of their farthest positions
    likeness: str | None = None  # of a designed board; equal for two that a pack must not both have
    highest_cost: int = 0  # of the boards that were tried for it
    work: int = 0  # that they took, in states


class Report(Struct, omit_defaults=True):
    """The index of a task's blob."""

    levels: list[LevelPart] = []
    waiting: dict[int, SortedRun] = {}
    move_costs: set[int] = set()
    layers: list[LayerPart] = []
    tally: Tally = msgspec.field(default_factory=Tally)
    goals: list[SortedRun] = []
    least_pruned: int | None = None  # the lowest cost plus bound that was over the limit
    balances: dict[int, int] = {}  # of the moves from each level that was expanded, by its cost
    moves: Slice | None = None  # those moves, if a recount may want them and they are slow to make
    files: dict[str, str] = {}  # that a user's rules have read, but their job does not yet name
    goal_positions: int = 0
    partition_map: PartitionMap | None = None
    refusal: str | None = None  # why a side cannot begin; only a worker can count a plug-in's goals
    findings: Findings | None = None
    work: int = 0  # of a dive, in moves tried
    visited: int = 0  # by it, within its limit
    window: int = 0  # of its descent


class BaseEvent(Struct, frozen=True, tag=True):
    job: str
    task: str


class Alive(BaseEvent, frozen=True):
    """A worker is at this task; renew its lease."""

    seconds: float = 0.0  # since it began


class Queued(BaseEvent, frozen=True):
    """The task still waits for a worker, and so is not lost. The engine itself tells this."""


class Compiling(BaseEvent, frozen=True):
    """The task must first make something that later ones reuse. This renews its lease too."""

    what: str | None = "compiling the kernels"  # None: that is made


class Done(BaseEvent, frozen=True):
    report: Report
    blob_bytes: int = 0
    seconds: float = 0.0


class Failed(BaseEvent, frozen=True):
    cause: str
    fault: Fault = "task"
    is_in_the_rules: bool = False  # the cause names the user's own line, so the task is no help


Event = Alive | Queued | Compiling | Done | Failed


_FAULTS: dict[type[StoreError], Fault] = {
    LostDataError: "data",
    DamagedDataError: "damage",
    UnavailableError: "store",
    ArchiveError: "archive",
    FullError: "full",
}


def fault_of(error: LostDataError | UnavailableError) -> Fault:
    return _FAULTS[type(error)]
