"""What a plan asks to have done. Plans do no I/O themselves."""

import hashlib
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec import structs

from plywave.common.version import solver_checksum
from plywave.scheduler.plan.checkpoint import Level
from plywave.store.index import Slice
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.messages import Task

TaskPhase = Literal["expanding", "merging", "diving", "counting", "surveying"]
Onward = Callable[[int, Report], Iterable[Task]]


@dataclass
class Dispatch:
    """Run these tasks in any order. Their reports are filled in, in the tasks' order.

    Whoever runs them may tell `onward` each report as it comes, with its place. The tasks that it
    returns can begin at once. They are the next Dispatch's `early` ones, unless that has none.

    One that is `one_by_one` is yielded again for each report, while its later tasks go on.
    """

    phase: TaskPhase
    count: int
    tasks: Iterator[Task]  # made as they are sent: each may name a slice of every run
    early: int = 0  # these count too, and come before `tasks`
    onward: Onward | None = None
    one_by_one: bool = False
    reports: list[Report] = field(default_factory=list)
    among: range | None = None  # for progress: from its first task to the end of its pass


class BoardsToCopy(NamedTuple):
    cost: int
    number: int  # of the first, among the job's boards of that cost
    place: int | None  # of the first, in a pack
    piece: Slice


@dataclass
class Commit:
    """Store the checkpoint as it now stands, with what is new, and free what it does not need."""

    levels: list[Level] = field(default_factory=list)
    counts: dict[int, int] = field(default_factory=dict)  # solutions, by cost
    boards: list[BoardsToCopy] = field(default_factory=list)


class PageToCopy(NamedTuple):
    number: int
    remaining: int
    first_key: bytes
    piece: Slice


@dataclass
class CopyPages:
    """Add to the solution graph in SQL. The pages count from the next Commit on."""

    pages: list[PageToCopy]


@dataclass
class Finish:
    """The job is done."""

    goal_positions: int | None  # None if no solution was sought
    reason: str | None = None  # why there is none, if that needed no search
    distances: dict[int, int] = field(default_factory=dict)  # how many states are at each
    pages: int = 0


@dataclass
class Stop:
    """The job has passed a limit."""

    limit: str  # its measure, or CAPACITY; see limits.py
    reason: str


Instruction = Dispatch | Commit | CopyPages | Finish | Stop
Result = TypeVar("Result")
Plan = Generator[Instruction, None, Result]  # each instruction is carried out before it goes on


def dispatch(
    phase: TaskPhase,
    count: int,
    tasks: Iterable[Task],
    early: int = 0,
    onward: Onward | None = None,
    among: range | None = None,
) -> Plan[list[Report]]:
    """Have the tasks run, and return their reports in the same order."""
    instruction = Dispatch(phase, count, map(_named_by_its_input, tasks), early, among=among)
    if onward:
        instruction.onward = lambda *news: map(_named_by_its_input, onward(*news))
    yield instruction
    return instruction.reports


def one_by_one(phase: TaskPhase, tasks: Iterable[Task], count: int = sys.maxsize) -> Dispatch:
    """Tasks, by default without end. Each time that a plan yields this, it has the next report."""
    return Dispatch(phase, count, map(_named_by_its_input, tasks), one_by_one=True)


def _named_by_its_input(task: Task) -> Task:
    """Only the very same work gets this name, so a later attempt may take its blob as it is."""
    checksum = hashlib.blake2b(msgspec.json.encode((task, solver_checksum())), digest_size=8)
    return structs.replace(task, name=f"{task.name}.{checksum.hexdigest()}")
