"""The tasks that make levels of partitions."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np

from plywave.puzzles.model.coordinates import MAX_LINKS
from plywave.store.codecs.bands import add_partitions, read_bands
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.partitions import RowPage
from plywave.store.errors import LostDataError
from plywave.store.index import Slice, partition_key
from plywave.store.ops import sets
from plywave.store.rows import Rows
from plywave.worker.protocol.events import LevelPart, PartitionMap, Report
from plywave.worker.protocol.messages import Convert, MapPartitions, Sweep, SweepPartition
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.workspaces import Workspace, space_of, spans, workspace

_PAGES_KEPT = 32  # neighbouring partitions share sources
_BYTES_A_READ = 2**21
_PORTION = 2**13
_MOST_BAND_WORDS = 2**27  # its pages must fit one value of Redis


def map_partitions(task: MapPartitions, context: Context, _: BlobWriter) -> Report:
    if not (space := space_of(context, task.partitioning, task.backwards, task.most_patterns)):
        return Report()
    coordinates, targets, is_settled = space.coordinates, space.targets, not task.most_bands
    has_bits = coordinates.moves_words or coordinates.is_product
    words = coordinates.rows * coordinates.width // (12 if has_bits else 1)
    band = -(-len(targets) // task.most_bands) if task.most_bands else task.partitioning.band
    while is_settled or band == 1 or band * words <= _MOST_BAND_WORDS:
        members = (targets[at : at + band] for at in range(0, len(targets), band))
        banded = [sorted({to // band for own in some for to in own}) for some in members]
        if is_settled or sum(map(len, banded)) <= MAX_LINKS:
            return Report(
                partition_map=PartitionMap(banded, band * words, band, sum(map(len, targets)))
            )
        band *= 2
    return Report()


def convert(task: Convert, context: Context, blob: BlobWriter) -> Report:
    report = Report()
    with workspace(context, task.partitioning) as space:
        for cost, chunk in task.chunks.items():
            pages = _pages_of(space, context.read(chunk))
            report.waiting[cost] = add_partitions(blob, pages, task.partitioning.band)
    return report


def sweep(task: Sweep, context: Context, blob: BlobWriter) -> Report:
    spec, report, made = context.description.spec, Report(), []
    goals, met = list[Rows](), list[Rows]()
    with workspace(context, task.partitioning, task.backwards) as space:
        coordinates, partition = space.coordinates, space.partition
        is_wanted = spec.max_cost is None or task.cost <= spec.max_cost
        follow = partition.add if is_wanted else partition.count_moves
        for wanted, pages in _with_pages(space, _partitions_of(task, space)):
            number = wanted.number
            for source in wanted.sources:
                page = pages[source.piece]
                report.tally.moves += follow(page, coordinates.link(source.partition, number))
                if source.partition == number:
                    report.tally.stuck += _count_stuck(space, number, page)
            for piece in wanted.seen:
                partition.remove(pages[piece])
            targets = [pages[piece] for piece in wanted.targets if partition.meets(pages[piece])]
            states, data = partition.take(coordinates.origins(number, task.cost))
            if states:
                made.append((partition_key(number), states, data))
            if states and task.finds_goals and len(coordinates.rows_with_goals(number)):
                goals += filter(len, [space.goals(number, data)])
            if targets:
                met.append(_in_common(space, number, partition.read(data), targets))
    if made:
        run = add_partitions(blob, made, task.partitioning.band)
        met_run = blob.add(sets.union_of_runs(np.concatenate(met))) if met else None
        report.levels.append(LevelPart(task.cost, run, bool(goals or met), met_run))
        report.move_costs.add(1)
    if goals and spec.keep:
        report.goals.append(blob.add(sets.union_of_runs(np.concatenate(goals))))
    return report


def _pages_of(space: Workspace, states: Rows) -> Iterator[tuple[bytes, int, bytes]]:
    coordinates = space.coordinates
    partitions, rows, slots = coordinates.locate(states)
    if partitions.min() < 0:
        raise LostDataError("a stored state is not one of the puzzle's")
    numbers = np.sort((partitions * coordinates.rows + rows) * coordinates.slots + slots)
    rows, slots = np.divmod(numbers, coordinates.slots)
    partitions, rows = np.divmod(rows, coordinates.rows)
    for number, at in spans(partitions):
        page = space.partition.page_of(rows[at], slots[at])
        yield partition_key(number), at.stop - at.start, page


def _in_common(space: Workspace, number: int, ours: RowPage, theirs: list[RowPage]) -> Rows:
    space.partition.fill(ours, grid := space.empty_grid(), 1)
    for page in theirs:
        space.partition.fill(page, grid, 2)
    places = np.flatnonzero(grid == 3)
    return space.coordinates.states_at(number, *np.divmod(places, space.coordinates.slots))


def _count_stuck(space: Workspace, number: int, page: RowPage) -> int:
    if (rows := space.coordinates.rows_with_stuck_states(number)) is None:
        return 0
    states, rules = space.states(number, page, rows), space.context.kernel
    portions = (states[at : at + _PORTION] for at in range(0, len(states), _PORTION))
    moves = (np.diff(rules.expand(portion).ends, prepend=0) for portion in portions)
    return sum(int(np.count_nonzero(counts == 0)) for counts in moves)


def _partitions_of(task: Sweep, space: Workspace) -> list[SweepPartition]:
    """What the task is to make, with each band replaced by its partitions."""
    if (size := task.partitioning.band) == 1:
        return task.partitions
    pieces = {piece for band in task.partitions for piece in band.pieces()}
    listed, found = read_bands(space.context.store, list(pieces)), dict[int, SweepPartition]()
    for band in task.partitions:
        for page in (page for source in band.sources for page in listed[source.piece]):
            for to in space.targets[page.partition]:
                if to // size == band.number:
                    found.setdefault(to, SweepPartition(to, [], [], [])).sources.append(page)
        for own in attrgetter("seen"), attrgetter("targets"):
            for page in (page for piece in own(band) for page in listed[piece]):
                if page.partition in found:
                    own(found[page.partition]).append(page.piece)
    return [found[number] for number in sorted(found)]


def _with_pages(
    space: Workspace, partitions: list[SweepPartition]
) -> Iterator[tuple[SweepPartition, dict[Slice, RowPage]]]:
    """Small pages are read many at a time. Large ones are used while the processor has them."""
    pages: dict[Slice, RowPage] = {}
    group: list[SweepPartition] = []
    wanted: set[Slice] = set()
    size = 0
    for one in partitions:
        group.append(one)
        wanted.update(pieces := one.pieces())
        size += sum(piece.stop - piece.start for piece in pieces)
        if size > _BYTES_A_READ or one is partitions[-1]:
            kept = {*list(pages)[-_PAGES_KEPT:], *wanted}
            pages = {piece: page for piece, page in pages.items() if piece in kept}
            missing = sorted(wanted - pages.keys(), key=attrgetter("blob", "start"))
            read = map(space.partition.read, space.context.store.read(missing))
            pages |= zip(missing, read, strict=True)
            yield from ((member, pages) for member in group)
            group, wanted, size = [], set(), 0
