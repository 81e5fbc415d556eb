"""The pages of *bands*, which are groups of neighbouring partitions.

A band's page only lists the pages of its partitions, which lie in the same blob. The scheduler
knows only the bands' pages, so its index of a level does not grow with the number of partitions.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby

import numpy as np

from plywave.store.backends.base import TaskStore
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.codecs.pages import Format, check_pages, frame
from plywave.store.index import PartitionPage, Slice, SortedRun, partition_key, partition_pages


def add_partitions(
    blob: BlobWriter, pages: Iterable[tuple[bytes, int, bytes]], band: int
) -> SortedRun:
    """Add partitions' pages to a blob, in order, and return the index of their bands' pages.

    A band has `band` partitions. If that is 1, the partitions' own pages serve.
    """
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
    """For each of these bands' pages, the partitions' pages that it lists."""
    found = {}
    for piece, data in zip(pieces, store.read(pieces), strict=True):
        [page] = check_pages(data, Format.BAND)
        rows = np.frombuffer(page.body, "<i8").reshape(-1, page.columns).tolist()
        found[piece] = [PartitionPage(p, n, Slice(piece.blob, a, b)) for p, n, a, b in rows]
    return found


def unbanded(store: TaskStore, pages: list[PartitionPage], band: int) -> list[PartitionPage]:
    """The pages of the partitions that these bands have."""
    if band == 1:
        return pages
    return list(chain(*read_bands(store, [page.piece for page in pages]).values()))
