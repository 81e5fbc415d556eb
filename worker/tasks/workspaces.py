"""What a worker keeps of a job's coordinates, and a task's means to read and make partitions."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from plywave.puzzles.model.coordinates import Coordinates, HasCoordinates, Needs, Patterns
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel
from plywave.store.codecs.bitmaps import BitmapPartition
from plywave.store.codecs.matrices import MatrixPartition
from plywave.store.codecs.partitions import Partition, RowPage
from plywave.store.codecs.slots import SlotPartition
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.level_loop import UNLIMITED, Until
from plywave.worker.protocol.messages import Partitioning
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.levels import levels_of

_SPACES_KEPT = 4  # coordinates are large
_PATTERNS_A_PORTION = 100  # even an empty portion takes as long as listing this many patterns


class Space(NamedTuple):
    coordinates: Coordinates
    targets: list[list[int]]
    spare: list[Partition]  # empty ones; a new one would have to fault its memory in


class Workspace(NamedTuple):
    context: Context
    coordinates: Coordinates
    targets: list[list[int]]
    partition: Partition  # empty at first, and to be left so

    def states(self, number: int, page: RowPage, rows: Numbers) -> Rows:
        """Those that a page of that partition has in these sorted, distinct rows."""
        return self.coordinates.states_at(number, *self.partition.members(page, rows))

    def goals(self, number: int, data: bytes) -> Rows:
        rows = self.coordinates.rows_with_goals(number)
        states = self.states(number, self.partition.read(data), rows)
        return states.compress(self.context.kernel.is_goal(states), axis=0)

    def empty_grid(self) -> Any:
        """A byte for each row and slot of a partition."""
        return np.zeros((self.coordinates.rows, self.coordinates.slots), np.uint8)


_one_at_a_time = threading.Lock()
_spaces: dict[tuple[Context, int, bool, bool], Space] = {}


@contextmanager
def workspace(
    context: Context, partitioning: Partitioning, backwards: bool = False
) -> Iterator[Workspace]:
    space = space_of(context, partitioning, backwards, UNLIMITED)
    assert space
    with _one_at_a_time:
        partition = space.spare.pop() if space.spare else _empty_partition(space.coordinates)
    yield Workspace(context, space.coordinates, space.targets, partition)
    space.spare.append(partition)


def space_of(
    context: Context, partitioning: Partitioning, backwards: bool, most_patterns: int
) -> Space | None:
    """None if the puzzle has no such coordinates, or none with so few patterns."""
    puzzle, size, with_goals = context.puzzle, partitioning.partition_size, partitioning.with_goals
    assert isinstance(puzzle, HasCoordinates)
    backwards = backwards and not context.puzzle.reversible
    key = context, size, with_goals, backwards
    with _one_at_a_time:
        if not (space := _spaces.pop(key, None)):
            search = partial(_patterns, context.puzzle, most_patterns)
            if not (coordinates := puzzle.coordinates(Needs(size, search, with_goals, backwards))):
                return None
            space = Space(coordinates, coordinates.targets(), [])
        _spaces[key] = space
        if len(_spaces) > _SPACES_KEPT:
            del _spaces[next(iter(_spaces))]
        return space


def spans(numbers: Numbers) -> Iterator[tuple[int, slice]]:
    """Each of these sorted numbers, and where it stands."""
    ends = (np.flatnonzero(numbers[1:] != numbers[:-1]) + 1).tolist()
    bounds = pairwise([0, *ends, len(numbers)] if len(numbers) else [])
    return ((int(numbers[start]), slice(start, stop)) for start, stop in bounds)


def _empty_partition(coordinates: Coordinates) -> Partition:
    if coordinates.moves_words:
        return BitmapPartition(coordinates.rows, coordinates.slots)
    if coordinates.is_product:
        return MatrixPartition(coordinates.rows, coordinates.slots)
    return SlotPartition(coordinates.rows, coordinates.slots, coordinates.width)


def _patterns(
    like: Puzzle[Any], most: int, rules: Kernel, firsts: Iterable[Rows], max_moves: int
) -> Patterns | None:
    portions, work = [], 0
    for number, portion in enumerate(firsts):
        portions.append(portion)
        if (work := work + len(portion)) + number * _PATTERNS_A_PORTION > most:
            return None
    first = sets.sort_unique(np.concatenate(portions))
    levels = levels_of(like, rules, first, max_moves, Until(states=most))
    states = sets.union([level for _, level in levels])
    return Patterns(states, partial(sets.find, states)) if len(states) <= most else None
