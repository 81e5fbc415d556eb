"""The lasting page format, for solution graphs. It needs no kernel, so a query compiles nothing.

A body is:

    the first row
    a byte for each byte of a row: 1 if that byte's plane is stored, 0 if it is all zeros
    the stored planes as one zstd frame

Plane i holds byte i of each row's difference, word by word, from the row before it. Sorted
states differ little, so most planes are zeros and the rest compress well.
"""

import numpy as np
import zstandard

from plywave.store.codecs.pages import Format, check_pages, damaged, frame
from plywave.store.codecs.zstd import zstd
from plywave.store.rows import Rows

_MOST_WORDS = 2**25  # in a page; an imported one must not be able to use up all memory


def encode_page(rows: Rows) -> bytes:
    deltas = np.subtract(rows[1:], rows[:-1], order="C")
    stored = np.bitwise_or.reduce(deltas, axis=0).view(np.uint8) != 0
    planes = deltas.view(np.uint8).T[stored]
    body: bytes = rows[0].tobytes() + stored.tobytes() + zstd.compress(planes.tobytes())
    return frame(Format.PLANES, len(rows), rows.shape[1], body)


def decode_pages(data: bytes) -> Rows:
    """The rows of one or more whole pages of one run."""
    pages = check_pages(data, Format.PLANES)
    columns = pages[0].columns
    if not all(
        page.columns == columns and 0 < page.states * columns <= _MOST_WORDS for page in pages
    ):
        raise damaged("it has the wrong shape")
    rows = np.zeros((sum(page.states for page in pages), columns), np.uint64)
    done = 0
    for count, _, body, _ in pages:
        page = rows[done : done + count]
        page[0] = np.frombuffer(body, np.uint64, columns)
        stored = np.frombuffer(body, np.bool_, 8 * columns, 8 * columns).nonzero()[0]
        if zstandard.frame_content_size(body[16 * columns :]) != len(stored) * (count - 1):
            raise damaged("it has the wrong length")
        planes = np.frombuffer(zstd.decompress(body[16 * columns :]), np.uint8)
        page_bytes = page[1:].view(np.uint8)
        for byte, plane in zip(stored, planes.reshape(len(stored), count - 1), strict=True):
            page_bytes[:, byte] = plane
        np.add.accumulate(page, axis=0, out=page)
        done += count
    return rows
