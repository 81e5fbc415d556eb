"""What the scheduler and the workers tell each other, as JSON. It names states, never holds them.

A *level* holds the states first reached at one cost. A *layer* holds the states from which a
solution ends after exactly `remaining` more cost, each with the number of ways to do so.
"""

import zlib
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from plywave.store.errors import LostDataError
from plywave.store.index import KeyRange, Run, Slice

Mode = Literal["solve", "all", "explore"]
Message = TypeVar("Message")
ANY_COST = -1


def seal(message: object) -> bytes:
    """JSON behind its CRC-32: one changed digit could otherwise name other, valid states."""
    text = msgspec.json.encode(message)
    return b"%08x%b" % (zlib.crc32(text), text)


def unseal(data: bytes, decoder: msgspec.json.Decoder[Message]) -> Message:
    if data[:8] != b"%08x" % zlib.crc32(data[8:]):
        raise LostDataError("a stored message is damaged: its checksum is wrong")
    return decoder.decode(data[8:])


class Search(Struct, frozen=True):
    """What stays the same for all of a job's tasks. It is the description in the job's store."""

    puzzle: dict[str, Any]
    mode: Mode
    budget: int | None
    chunk_size: int  # the most states to expand at once
    page_size: int
    free_places: int  # in a block, if the levels are ranked bitmaps; else 0
    keep: bool = False  # an exploration also reports its goals


class Course(Struct, frozen=True, omit_defaults=True):
    """Which way levels are made."""

    backwards: bool = False  # from the goals
    symmetric: bool = False  # a state stands for all of its images
    limit: int | None = None  # on a state's cost plus its lower bound
    reached: list[Slice] = []  # every state, if moves must be run backwards by a table


class Seen(Struct, frozen=True):
    """The states to drop: those in `packed`, and those in the seen set if it has any."""

    packed: list[Slice]
    set_name: str = ""
    set_size: int = 0
    meets: list[Slice] | None = None  # the other side's frontier, which stands for the goal


class Ahead(Struct, frozen=True):
    """Leave to go on through narrow levels, with all that their merges need."""

    waiting: dict[int, list[Slice]]
    seen: Seen
    max_levels: int
    max_width: int
    max_states: int
    among: dict[
        int, list[Slice]
    ] = {}  # if any: all that a level of that cost, or ANY_COST, may hold


class BaseTask(Struct, frozen=True, tag=True):
    job: str
    name: str  # also the name of the blob that it publishes


class Seed(BaseTask, frozen=True):
    """Publish the start, or the goals, as the level of cost 0."""

    course: Course = Course()


class Expand(BaseTask, frozen=True):
    """Turn a chunk of a level into one run of successors for each cost that they reach."""

    cost: int
    chunk: list[Slice]
    remember: list[Slice]  # committed states to add to the seen set
    set_name: str
    ahead: Ahead | None = None
    course: Course = Course()


class Merge(BaseTask, frozen=True):
    """Make one key range of a level: the waiting runs, less what has been seen."""

    cost: int
    keys: KeyRange
    runs: list[Slice]
    seen: Seen | None  # None: only join the runs, into one that still waits
    among: list[Slice] | None = None  # keep only these
    course: Course = Course()


# A block's number, the frontier's page of each of its neighbours, and its own seen pages.
Target = tuple[int, list[Slice | None], list[Slice]]


class Sweep(BaseTask, frozen=True):
    """Make blocks of a ranked level."""

    cost: int
    targets: list[Target]


class Step(Struct, frozen=True, array_like=True):
    """Find one layer among the levels that cost from `lowest` to `highest`."""

    remaining: int
    lowest: int
    highest: int


class Trace(BaseTask, frozen=True):
    """Make layers. A task with several steps covers every key, as each builds on the last."""

    steps: list[Step]
    keys: KeyRange
    levels: dict[int, list[Slice]]
    layers: dict[int, list[Slice]]
    large_layers: dict[int, list[list[Slice]]]  # these are read a chunk at a time
    move_costs: list[int]
    symmetric: bool = False


class Reach(BaseTask, frozen=True):
    """Count the real goals that a graph of classes leads to from the real start."""

    totals: list[int]
    layers: dict[int, list[Slice]]


class Tabulate(BaseTask, frozen=True):
    """Make one key range of a table of distances, and of its farthest level."""

    keys: KeyRange
    reached: list[Slice]  # every state, unless the levels hold them all
    levels: dict[int, list[Slice]]  # by distance
    farthest: int


Task = Seed | Expand | Merge | Sweep | Trace | Reach | Tabulate


class Order(Struct, frozen=True):
    """A task as it travels through Celery."""

    task: Task
    job_id: int  # for logs
    scheduler: str  # names the list that its events go to


class LevelPart(Struct, frozen=True, array_like=True):
    cost: int
    run: Run
    has_goal: bool


class LayerPart(Struct, frozen=True, array_like=True):
    remaining: int
    run: Run
    ways_from_start: str  # hexadecimal; "0" if the start is not in this part


class Tally(Struct):
    """Of the states that were expanded."""

    expanded: int = 0
    moves: int = 0
    stuck: int = 0  # those with no move

    def add(self, other: "Tally") -> None:
        self.expanded += other.expanded
        self.moves += other.moves
        self.stuck += other.stuck


class Report(Struct, omit_defaults=True):
    """The index of a task's blob."""

    levels: list[LevelPart] = []
    waiting: dict[int, Run] = {}
    move_costs: set[int] = set()
    layers: list[LayerPart] = []
    tally: Tally = msgspec.field(default_factory=Tally)
    goals: list[Run] = []
    least_dropped: int | None = None  # the lowest cost plus bound that was over the limit
    goal_positions: int = 0
    refusal: str | None = None  # why a side cannot begin; only a worker can count a plug-in's goals


class BaseEvent(Struct, frozen=True, tag=True):
    job: str
    task: str


class Alive(BaseEvent, frozen=True):
    """A worker is at this task; renew its lease."""

    seconds: float = 0.0  # since it began


class Queued(BaseEvent, frozen=True):
    """The task still waits for a worker, and so is not lost. The engine itself tells this."""


class Compiling(BaseEvent, frozen=True):
    """Like Alive, and the task must first make something that later ones reuse."""

    what: str | None = "compiling the kernels"  # None: that is made


class Done(BaseEvent, frozen=True):
    report: Report
    blob_bytes: int = 0
    seconds: float = 0.0


class Failed(BaseEvent, frozen=True):
    cause: str
    # Whose fault it is: the task's own, that of stored data, or of a store that is down or full.
    fault: Literal["task", "data", "store", "full"] = "task"


Event = Alive | Queued | Compiling | Done | Failed
