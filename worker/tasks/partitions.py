"""The tasks that make levels of partitions, and what the backward pass asks of such a level."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from plywave.puzzles.model.coordinates import MAX_LINKS, Coordinates, HasCoordinates, Patterns
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel
from plywave.store.codecs.bands import add_partitions, read_bands
from plywave.store.codecs.bitmaps import BitmapPartition
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.partitions import Partition, RowPage
from plywave.store.codecs.slots import SlotPartition
from plywave.store.errors import LostDataError
from plywave.store.index import PartitionPage, Slice, partition_key
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import LevelPart, PartitionMap, Report
from plywave.worker.protocol.level_loop import UNLIMITED, Until
from plywave.worker.protocol.messages import Convert, MapPartitions, Sweep, SweepPartition, Trace
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.levels import levels_of

_PAGES_KEPT = 32  # neighbouring partitions share sources
_BYTES_A_READ = 2**21
_JOBS_KEPT = 4  # coordinates are large
_PORTION = 2**13
_MOST_BAND_WORDS = 2**27  # its pages must fit one value of Redis


class _Space(NamedTuple):
    coordinates: Coordinates
    targets: list[list[int]]
    spare: list[Partition]  # empty ones; a new one would have to fault its memory in


_one_at_a_time = threading.Lock()
_spaces: dict[tuple[Context, int], _Space] = {}


def map_partitions(task: MapPartitions, context: Context, _: BlobWriter) -> Report:
    if not (space := _space(context, task.partition_size, task.most_patterns)):
        return Report()
    coordinates, targets = space.coordinates, space.targets
    words = coordinates.rows * coordinates.width // (12 if coordinates.moves_words else 1)
    band = task.band or -(-len(targets) // task.most_bands)
    while task.band or band == 1 or band * words <= _MOST_BAND_WORDS:
        members = (targets[at : at + band] for at in range(0, len(targets), band))
        banded = [sorted({to // band for own in some for to in own}) for some in members]
        if task.band or sum(map(len, banded)) <= MAX_LINKS:
            return Report(
                partition_map=PartitionMap(banded, band * words, band, sum(map(len, targets)))
            )
        band *= 2
    return Report()


def convert(task: Convert, context: Context, blob: BlobWriter) -> Report:
    with _workspace(context, task.partition_size) as (coordinates, partition):
        partitions, rows, slots = coordinates.locate(context.read(task.chunk))
        if partitions.min() < 0:
            raise LostDataError("a stored state is not one of the puzzle's")
        numbers = np.sort((partitions * coordinates.rows + rows) * coordinates.slots + slots)
        rows, slots = np.divmod(numbers, coordinates.slots)
        partitions, rows = np.divmod(rows, coordinates.rows)
        pages = [
            (partition_key(number), at.stop - at.start, partition.page_of(rows[at], slots[at]))
            for number, at in _spans(partitions)
        ]
    return Report(waiting={task.cost: add_partitions(blob, pages, task.band)})


def sweep(task: Sweep, context: Context, blob: BlobWriter) -> Report:
    spec, report, made, has_goal = context.description.spec, Report(), [], False
    is_wanted = spec.max_cost is None or task.cost <= spec.max_cost
    with _workspace(context, task.partition_size) as (coordinates, partition):
        follow = partition.add if is_wanted else partition.count_moves
        for wanted, pages in _with_pages(_partitions_of(task, context), context, partition):
            number = wanted.number
            for source in wanted.sources:
                page = pages[source.piece]
                report.tally.moves += follow(page, coordinates.link(source.partition, number))
                if source.partition == number:
                    report.tally.stuck += _count_stuck(
                        context, coordinates, partition, number, page
                    )
            for piece in wanted.seen:
                partition.remove(pages[piece])
            states, data = partition.take(coordinates.origins(number, task.cost))
            if states:
                made.append((partition_key(number), states, data))
                if spec.mode != "explore" and len(coordinates.rows_with_goals(number)):
                    has_goal |= len(_goals(context, coordinates, partition, number, data)) > 0
    if made:
        report.levels.append(LevelPart(task.cost, add_partitions(blob, made, task.band), has_goal))
        report.move_costs.add(1)
    return report


class PartitionedLevel:
    def __init__(self, context: Context, task: Trace, pages: list[PartitionPage]) -> None:
        self._context, self._size, self._band = context, task.partition_size, task.band
        self._bands = {page.partition: page.piece for page in pages}

    def goals(self) -> Rows:
        context = self._context
        with _workspace(context, self._size) as (coordinates, partition):
            space = _space(context, self._size, UNLIMITED)
            numbers = range(len(space.targets) if space else 0)
            pieces = self._pieces(n for n in numbers if len(coordinates.rows_with_goals(n)))
            found = [
                _goals(context, coordinates, partition, number, context.store.read([piece])[0])
                for number, piece in pieces.items()
            ]
        return sets.sort_unique(np.concatenate(found))

    def holding(self, states: Rows) -> Rows:
        """The given states that are in the level."""
        is_held = np.zeros(len(states), np.bool_)
        with _workspace(self._context, self._size) as (coordinates, partition):
            partitions, rows, slots = coordinates.locate(states)
            order = partitions.argsort(kind="stable")
            spans = dict(_spans(partitions[order]))
            for number, piece in self._pieces(spans).items():
                page, at = (
                    partition.read(self._context.store.read([piece])[0]),
                    order[spans[number]],
                )
                is_held[at] = partition.holds(page, rows[at], slots[at])
        return states[is_held]

    def _pieces(self, numbers: Iterable[int]) -> dict[int, Slice]:
        """Where those of these partitions are that the level has."""
        wanted = set(numbers)
        bands = {n: self._bands[n] for n in {n // self._band for n in wanted} if n in self._bands}
        if self._band == 1:
            return bands
        listed = read_bands(self._context.store, list(bands.values())).values()
        return {p.partition: p.piece for pages in listed for p in pages if p.partition in wanted}


def _spans(numbers: Numbers) -> Iterator[tuple[int, slice]]:
    """Each of these sorted numbers, and where it stands."""
    ends = (np.flatnonzero(numbers[1:] != numbers[:-1]) + 1).tolist()
    spans = pairwise([0, *ends, len(numbers)] if len(numbers) else [])
    return ((int(numbers[start]), slice(start, stop)) for start, stop in spans)


def _goals(
    context: Context, coordinates: Coordinates, partition: Partition, number: int, data: bytes
) -> Rows:
    members = partition.members(partition.read(data), coordinates.rows_with_goals(number))
    states = coordinates.states_at(number, *members)
    return states[context.kernel.is_goal(states)]


def _count_stuck(
    context: Context, coordinates: Coordinates, partition: Partition, number: int, page: RowPage
) -> int:
    if (rows := coordinates.rows_with_stuck_states(number)) is None:
        return 0
    states = coordinates.states_at(number, *partition.members(page, rows))
    portions = (states[at : at + _PORTION] for at in range(0, len(states), _PORTION))
    moves = (np.diff(context.kernel.expand(portion).ends, prepend=0) for portion in portions)
    return sum(int(np.count_nonzero(counts == 0)) for counts in moves)


def _partitions_of(task: Sweep, context: Context) -> list[SweepPartition]:
    """What the task is to make, with each band replaced by its partitions."""
    if task.band == 1:
        return task.partitions
    space = _space(context, task.partition_size, UNLIMITED)
    assert space
    pieces = {p for one in task.partitions for p in (*(s.piece for s in one.sources), *one.seen)}
    listed, found = read_bands(context.store, list(pieces)), dict[int, SweepPartition]()
    for band in task.partitions:
        for page in (page for source in band.sources for page in listed[source.piece]):
            for to in space.targets[page.partition]:
                if to // task.band == band.number:
                    found.setdefault(to, SweepPartition(to, [], [])).sources.append(page)
        for page in (page for piece in band.seen for page in listed[piece]):
            if page.partition in found:
                found[page.partition].seen.append(page.piece)
    return [found[number] for number in sorted(found)]


def _with_pages(
    partitions: list[SweepPartition], context: Context, partition: Partition
) -> Iterator[tuple[SweepPartition, dict[Slice, RowPage]]]:
    """Small pages are read many at a time. Large ones are used while the processor has them."""
    pages: dict[Slice, RowPage] = {}
    group: list[SweepPartition] = []
    wanted: set[Slice] = set()
    size = 0
    for one in partitions:
        group.append(one)
        wanted.update(pieces := [*(source.piece for source in one.sources), *one.seen])
        size += sum(piece.stop - piece.start for piece in pieces)
        if size > _BYTES_A_READ or one is partitions[-1]:
            kept = {*list(pages)[-_PAGES_KEPT:], *wanted}
            pages = {piece: page for piece, page in pages.items() if piece in kept}
            missing = sorted(wanted - pages.keys(), key=attrgetter("blob", "start"))
            pages |= zip(missing, map(partition.read, context.store.read(missing)), strict=True)
            yield from ((member, pages) for member in group)
            group, wanted, size = [], set(), 0


@contextmanager
def _workspace(context: Context, partition_size: int) -> Iterator[tuple[Coordinates, Partition]]:
    """The puzzle's coordinates, and an empty partition, which the block must leave empty."""
    space = _space(context, partition_size, UNLIMITED)
    assert space
    coordinates = space.coordinates
    with _one_at_a_time:
        partition = space.spare.pop() if space.spare else _empty_partition(coordinates)
    yield coordinates, partition
    space.spare.append(partition)


def _empty_partition(coordinates: Coordinates) -> Partition:
    if coordinates.moves_words:
        return BitmapPartition(coordinates.rows, coordinates.slots)
    return SlotPartition(coordinates.rows, coordinates.slots, coordinates.width)


def _space(context: Context, partition_size: int, most_patterns: int) -> _Space | None:
    puzzle, key = context.puzzle, (context, partition_size)
    assert isinstance(puzzle, HasCoordinates)
    with _one_at_a_time:
        if not (space := _spaces.pop(key, None)):
            search = partial(_patterns, context.puzzle, most_patterns)
            if not (coordinates := puzzle.coordinates(partition_size, search)):
                return None
            space = _Space(coordinates, coordinates.targets(), [])
        _spaces[key] = space
        if len(_spaces) > _JOBS_KEPT:
            del _spaces[next(iter(_spaces))]
        return space


def _patterns(
    like: Puzzle[Any], most: int, rules: Kernel, start: State, max_moves: int
) -> Patterns | None:
    levels = levels_of(like, rules, start, max_moves, Until(states=most))
    states = sets.union([level for _, level in levels])
    return Patterns(states, partial(sets.find, states)) if len(states) <= most else None
