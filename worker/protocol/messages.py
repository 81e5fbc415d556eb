"""What the scheduler asks of workers, as JSON. A task names states, and never holds them."""

from typing import Literal

from msgspec import Struct

from plywave.common.job_spec import JobSpec
from plywave.store.index import KeyRange, PartitionPage, Slice
from plywave.worker.protocol.level_loop import Until

ANY_COST = -1
# Which pattern databases a bound has: small ones, large ones if they are cached, or large ones.
Tables = Literal["small", "cached", "large"]
LARGE_TABLES = 2**31  # in bytes, unless the job or the machine allows less


class Description(Struct, frozen=True):
    """What stays the same for all of a job's tasks. Workers read it from the job's store."""

    spec: JobSpec
    chunk_size: int  # the most states to expand at once
    page_size: int
    compresses: bool = False  # the runs of successors, which are most of what a job writes


class Graph(Struct, frozen=True, omit_defaults=True):
    """The graph that a task searches: the puzzle's own, or one that is derived from it."""

    backwards: bool = False  # every move is reversed, and the search starts from the goals
    symmetric: bool = False  # a state stands for all of its images
    limit: int | None = None  # a state is pruned if its cost plus its lower bound is higher
    tables: Tables = "small"
    reached: list[Slice] = []  # every state, if moves must be reversed by a table
    reversal: Literal["balance", "each"] | None = None  # how to check that moves can be undone


class Seen(Struct, frozen=True):
    """The states to drop: those in `packed`, and those in the seen set if it has any."""

    packed: list[Slice]
    set_name: str = ""
    set_size: int = 0


class Partitioning(Struct, frozen=True):
    """How a job's states are shared out among partitions. Both of its sides go by the same."""

    partition_size: int
    with_goals: bool = False  # see `Needs`
    band: int = 1  # if more, a level's page only lists those of this many partitions


class PartitionedLevel(Struct, frozen=True):
    partitioning: Partitioning
    pages: list[PartitionPage]


LevelPages = list[Slice] | PartitionedLevel  # a level, or at least its part in a range of keys


class RunAhead(Struct, frozen=True):
    """Lets an expand task go on through narrow levels, and names all that their merges need."""

    until: Until
    waiting: dict[int, list[Slice]]
    seen: Seen
    among: dict[int, list[Slice]] = {}  # as in Merge, by cost or for ANY_COST
    targets: list[Slice] | None = None  # as in Merge


class Screen(Struct, frozen=True):
    """All the states seen so far, if they are so few that each worker can hold them."""

    levels: list[Slice]
    size: int
    most: int | None  # that a screen of this job will have; None if every state can have a bit


class BaseTask(Struct, frozen=True, tag=True):
    job: str
    name: str  # also the name of the blob that it publishes


class Seed(BaseTask, frozen=True):
    """Publish the start, or the goals, as the level of cost 0."""

    graph: Graph = Graph()


class ListGoals(BaseTask, frozen=True):
    """Publish a part of the goals, to wait at cost 0; or refuse, if it is too large."""

    part: list[int]  # see `HasManyGoals`
    most: int
    graph: Graph


class Expand(BaseTask, frozen=True):
    """Turn a chunk of a level into one run of successors for each cost that they reach."""

    cost: int
    chunk: list[Slice]
    remember: list[Slice]  # committed states to add to the seen set
    set_name: str
    ahead: RunAhead | None = None
    graph: Graph = Graph()
    screen: Screen | None = None  # drop these states; the merges then need not


class Merge(BaseTask, frozen=True):
    """Make one key range of a level: the waiting runs, less what has been seen."""

    cost: int
    keys: KeyRange
    runs: list[Slice]
    seen: Seen | None = None  # None: only join the runs, into one that still waits
    among: LevelPages | None = None  # keep only these states
    targets: list[Slice] | None = None  # these states count as the goals
    graph: Graph = Graph()


class Recount(BaseTask, frozen=True):
    """Report the balance of the moves that lead from a part of a level to `behind`."""

    cost: int
    chunk: list[Slice]
    moves: list[Slice]  # in place of a chunk, what Expand tasks have kept
    behind: list[list[Slice]]  # chunks of that level and the one before
    suspects: list[list[Slice]]  # for a move to one of these, the way back itself is sought
    graph: Graph


class RuleOut(BaseTask, frozen=True):
    """Refuse if the puzzle's group shows that no moves lead from the start to a goal."""


class Dive(BaseTask, frozen=True):
    """Search depth first from a part of the frontier, and publish the states on a solution."""

    graph: Graph
    levels: dict[int, list[Slice]]  # by cost; the last is the frontier
    waiting: dict[int, list[Slice]]  # where moves differ in cost, these belong to it too
    part: int  # it takes this state, and every one that is `parts` further on
    parts: int


class Collect(BaseTask, frozen=True):
    """Make the levels beyond the frontier out of what the dives have found."""

    graph: Graph
    levels: dict[int, list[Slice]]
    found: dict[int, list[Slice]]
    window: int  # see `Descent`


class MapPartitions(BaseTask, frozen=True):
    """Find out whether the puzzle has coordinates, and how its partitions are linked."""

    partitioning: Partitioning
    backwards: bool
    most_patterns: int
    most_bands: int | None  # None if the band is settled


class Convert(BaseTask, frozen=True):
    """Turn chunks of sorted levels into pages of partitions."""

    partitioning: Partitioning
    chunks: dict[int, list[Slice]]  # by cost


class SweepPartition(Struct, frozen=True, array_like=True):
    """A partition to make; or a band, and then all its pages are those of bands."""

    number: int
    sources: list[PartitionPage]  # the frontier's pages with moves that lead here
    seen: list[Slice]  # its own pages in earlier levels
    targets: list[Slice]  # its own pages in the other side's newest level

    def pieces(self) -> list[Slice]:
        return [*(source.piece for source in self.sources), *self.seen, *self.targets]


class Sweep(BaseTask, frozen=True):
    """Make partitions of a level. Past the budget, only count the moves that lead to them."""

    partitioning: Partitioning
    cost: int
    partitions: list[SweepPartition]
    backwards: bool
    finds_goals: bool


class LayerSearch(Struct, frozen=True, array_like=True):
    """Find one layer among the levels that cost from `lowest` to `highest`."""

    remaining: int
    lowest: int
    highest: int


class Spread(BaseTask, frozen=True):
    """Go back from one chunk of a layer: each predecessor, with its ways through that chunk."""

    chunk: list[Slice]
    price: int  # of the moves into it
    symmetric: bool = False


class Trace(BaseTask, frozen=True):
    """Make layers. A task with several steps covers every key, as each builds on the last."""

    steps: list[LayerSearch]
    keys: KeyRange
    levels: dict[int, list[Slice]]
    layers: dict[int, list[Slice]]
    large_layers: dict[int, list[list[Slice]]]  # these are read a chunk at a time
    move_costs: list[int]
    symmetric: bool = False
    partitioned_levels: dict[int, LevelPages] = {}
    shares: list[Slice] | None = None  # what Spread tasks made, in place of the layers
    goes_back: bool = True  # by the backward kernel, if there is one


class CountGoals(BaseTask, frozen=True):
    """Count the real goals that a solution graph of classes leads to from the real start."""

    totals: list[int]  # the costs that solutions have
    layers: dict[int, list[Slice]]


class Tabulate(BaseTask, frozen=True):
    """Make one key range of a table of distances, and of its farthest level."""

    keys: KeyRange
    reached: list[Slice]  # every state, unless the levels hold them all
    levels: dict[int, list[Slice]]  # by distance
    farthest: int


class TabulatePartitions(BaseTask, frozen=True):
    """Make some partitions of a table of distances, and of its farthest level."""

    partitioning: Partitioning
    levels: dict[int, list[PartitionPage]]  # by distance
    farthest: int | None  # None if no goal can be reached


class Survey(BaseTask, frozen=True):
    """Take every `step`-th part of a census, from the `first` on."""

    first: int
    step: int
    every: bool  # for a pack: list all the hardest positions of a component, and not just one


class Draw(BaseTask, frozen=True):
    """Choose a pack among the boards that Survey tasks have found."""

    lists: list[dict[int, list[Slice]]]  # each by cost; a later one only fills the pack up


class Design(BaseTask, frozen=True):
    """Seek a new board, by random numbers that follow from the seed and the task's number."""

    number: int


Task = (
    Seed
    | ListGoals
    | Expand
    | Merge
    | Recount
    | RuleOut
    | Dive
    | Collect
    | MapPartitions
    | Convert
    | Sweep
    | Spread
    | Trace
    | CountGoals
    | Tabulate
    | TabulatePartitions
    | Survey
    | Draw
    | Design
)


class Envelope(Struct, frozen=True):
    """A task as it travels through Celery."""

    task: Task
    job_id: int  # for logs
    scheduler: str  # names the list that its events go to
