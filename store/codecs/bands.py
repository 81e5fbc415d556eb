"""A *band* is some neighbouring partitions. Its page only lists theirs, which lie in the same blob.

So a scheduler, which knows a level's pages, knows no more of a huge level than of a large one.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from plywave.store.backends.base import TaskStore
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.pages import Format, check_pages, frame
from plywave.store.index import PartitionPage, Slice, SortedRun, partition_key, partition_pages


def add_partitions(
    blob: BlobWriter, pages: Iterable[tuple[bytes, int, bytes]], band: int
) -> SortedRun:
    """Add partitions' pages in their order. Returns the run of their bands, of `band` each."""
    run = blob.add_pages(pages)
    if band == 1:
        return run
    lists = []
    for number, members in groupby(partition_pages([run]), lambda page: page.partition // band):
        rows = np.array([(p.partition, p.states, p.piece.start, p.piece.stop) for p in members])
        data = frame(Format.BAND, len(rows), rows.shape[1], rows.astype("<i8").tobytes())
        lists.append((partition_key(number), int(rows[:, 1].sum()), data))
    return blob.add_pages(lists)


def read_bands(store: TaskStore, pieces: Sequence[Slice]) -> dict[Slice, list[PartitionPage]]:
    """The pages that each band lists."""
    found = {}
    for piece, data in zip(pieces, store.read(pieces), strict=True):
        [page] = check_pages(data, Format.BAND)
        rows = np.frombuffer(page.body, "<i8").reshape(-1, page.columns).tolist()
        found[piece] = [PartitionPage(p, n, Slice(piece.blob, a, b)) for p, n, a, b in rows]
    return found
