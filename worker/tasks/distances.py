"""The task that joins the levels from the goal into one table of distances."""

import numpy as np

from plywave.store.codecs import distances
from plywave.store.codecs.blobs import BlobWriter, read_groups
from plywave.store.codecs.deltas import decode_pages
from plywave.store.errors import LostDataError
from plywave.store.index import DEAD_END, DISTANCE_TABLE
from plywave.store.ops import sets
from plywave.worker.protocol.events import LayerPart, Report
from plywave.worker.protocol.messages import Tabulate
from plywave.worker.tasks.context import Context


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
