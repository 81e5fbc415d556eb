"""The tasks that join the levels from the goal into one table of distances."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from plywave.puzzles.model.coordinates import HasSplitter
from plywave.store.codecs import distances, grids
from plywave.store.codecs.bands import unbanded
from plywave.store.codecs.blobs import BlobWriter, read_groups
from plywave.store.codecs.deltas import decode_pages
from plywave.store.errors import LostDataError
from plywave.store.index import DEAD_END, DISTANCE_TABLE, Slice
from plywave.store.ops import sets
from plywave.worker.protocol.events import LayerPart, Report
from plywave.worker.protocol.messages import Tabulate, TabulatePartitions
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.workspaces import Workspace, workspace

_GRID_PAGE = 4  # holds this many times the states of a sorted page, as each takes less to read


def tabulate(task: Tabulate, context: Context, blob: BlobWriter) -> Report:
    levels = {
        distance: sets.keep_within(decode_pages(data, context.puzzle.words), task.keys)
        for distance, data in read_groups(context.store, task.levels).items()
    }
    reached = sets.keep_within(context.read(task.reached), task.keys)
    states = sets.sort_unique(
        reached if task.reached else np.concatenate([reached, *levels.values()])
    )
    if not len(states):
        return Report()
    found = np.full(len(states), DEAD_END, np.int64)
    for distance, level in levels.items():
        if (places := sets.find(states, level, is_sorted=True)).min(initial=0) < 0:
            raise LostDataError("a state that leads to the goal is missing from the levels")
        found[places] = distance
    table = distances.to_rows(states, found, context.description.page_size)
    report = Report(layers=[LayerPart(DISTANCE_TABLE, blob.add_lasting(table), "0")])
    if len(farthest := levels.get(task.farthest, reached[:0])):
        report.layers.append(LayerPart(task.farthest, blob.add_lasting(farthest), "0"))
    return report


def tabulate_partitions(task: TabulatePartitions, context: Context, blob: BlobWriter) -> Report:
    pieces: dict[int, list[tuple[int, Slice]]] = defaultdict(list)  # by partition
    for distance, pages in task.levels.items():
        for page in unbanded(context.store, pages, task.partitioning.band):
            pieces[page.partition].append((distance, page.piece))
    report = Report()
    with workspace(context, task.partitioning) as space:
        table = _Grids(space, task.farthest or 0)
        whole = (page for number in sorted(pieces) for page in table.pages(number, pieces[number]))
        report.layers.append(LayerPart(DISTANCE_TABLE, blob.add_pages(whole), "0"))
        if task.farthest in task.levels:
            last = {n: [one for one in pieces[n] if one[0] == task.farthest] for n in pieces}
            part = (page for n in sorted(last) if last[n] for page in table.pages(n, last[n]))
            report.layers.append(LayerPart(task.farthest, blob.add_pages(part), "0"))
    return report


class _Grids:
    """Makes the table's pages, one partition at a time."""

    def __init__(self, space: Workspace, farthest: int) -> None:
        puzzle = space.context.puzzle
        assert isinstance(puzzle, HasSplitter)
        self._space, self._farthest = space, farthest
        splitter = puzzle.splitter(space.coordinates.slots)
        assert splitter
        self._splitter = splitter
        self._grids = [space.empty_grid() for _ in grids.digits_of(farthest, farthest)]

    def pages(
        self, number: int, pieces: list[tuple[int, Slice]]
    ) -> Iterator[tuple[bytes, int, bytes]]:
        """`pieces` are the partition's pages in the levels, each with its level's distance."""
        context, coordinates, _, partition = self._space
        stored = context.store.read([piece for _, piece in pieces])
        for (distance, _), page in zip(pieces, map(partition.read, stored), strict=True):
            digits = grids.digits_of(distance, self._farthest)
            for grid, digit in zip(self._grids, digits, strict=True):
                partition.fill(page, grid, digit)
        rows = np.arange(coordinates.rows_in(number))
        patterns, _ = self._splitter.split(coordinates.states_at(number, rows, rows * 0))
        return grids.encode_pages(self._grids, patterns, _GRID_PAGE * context.description.page_size)
