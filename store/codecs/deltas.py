"""The quick page format, for the sorted states of a job under way.

Each word is stored as its difference from the same word of the state before, in as few bytes as
hold it. A page's body is those lengths, two to a byte, then the differences, then padding for
8-byte loads. Zstandard may then compress the body.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from plywave.native.bits import bit_length, load_word, store_word
from plywave.native.kernel import kernel
from plywave.store.codecs.pages import Format, Page, check_pages, damaged, frame
from plywave.store.codecs.zstd import zstd
from plywave.store.rows import Bytes, Numbers, Rows

_PADDING = 8
_MASKS = np.array([2 ** (8 * min(length, 8)) - 1 for length in range(16)], np.uint64)
_PAGES_A_CALL = 16  # few enough for their bytes to stay in the processor's cache


@kernel("u8[:], i8, i8, u1[:], i8[:]")
def _encode(words: Rows, columns: int, page_words: int, out: Bytes, ends: Numbers) -> None:
    """Write the body of each page to `out`, and where it ends to `ends`."""
    at = 0
    for number in range(len(ends)):
        page = words[number * page_words : (number + 1) * page_words]
        lengths = out[at:]
        at += (len(page) + 1) >> 1
        pair = 0
        for i in range(len(page)):
            difference = page[i] - page[i - columns] if i >= columns else page[i]
            length = (bit_length(difference) + 7) >> 3
            store_word(out, at, difference)
            at += length
            pair = pair >> 4 | length << 4
            lengths[i >> 1] = pair
        if len(page) & 1:
            lengths[len(page) >> 1] = pair >> 4
        store_word(out, at, 0)
        ends[number] = at = at + _PADDING


@kernel("u1[:], i8[:, :], i8, u8[:], u8[:]")
def _decode(data: Bytes, pages: Numbers, columns: int, masks: Rows, out: Rows) -> None:
    """Decode the bodies in `data` to `out`. `pages` has each one's numbers of bytes and states."""
    start = made = 0
    for number in range(len(pages)):
        body = data[start : start + pages[number, 0]]
        page = out[made : made + pages[number, 1] * columns]
        at, last = (len(page) + 1) >> 1, len(body) - _PADDING
        word = np.uint64(0)
        for i in range(len(page)):
            length = body[i >> 1] >> 4 * (i & 1) & 15
            if columns > 1:
                word = page[i - columns] if i >= columns else np.uint64(0)
            page[i] = word = word + (load_word(body, min(at, last)) & masks[length])
            at += length
        start += len(body)
        made += len(page)


def encode_pages(rows: Rows, page_size: int, compress: bool = False) -> Iterator[bytes]:
    columns, step = rows.shape[1], page_size * _PAGES_A_CALL
    out = np.empty(9 * columns * min(len(rows), step) + _PADDING * (_PAGES_A_CALL + 1), np.uint8)
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        ends = np.empty(-(-len(some) // page_size), np.int64)
        _encode(some.reshape(-1), columns, page_size * columns, out, ends)
        for number, (start, stop) in enumerate(pairwise([0, *ends.tolist()])):
            states = min(page_size, len(some) - number * page_size)
            body = out.data[start:stop]
            if compress:
                yield frame(Format.ZSTD_DELTAS, states, columns, zstd.compress(body))
            else:
                yield frame(Format.DELTAS, states, columns, body)


def decode_pages(pieces: Sequence[bytes], columns: int) -> Rows:
    """The states in these pieces, each of which is one or more whole pages, in order."""
    kinds = Format.DELTAS, Format.ZSTD_DELTAS
    pages = [page for piece in pieces for page in check_pages(piece, *kinds)]
    rows = np.empty((sum(page.states for page in pages), columns), np.uint64)
    done = 0
    for first in range(0, len(pages), _PAGES_A_CALL):
        some = pages[first : first + _PAGES_A_CALL]
        bodies = [_body_of(page, columns) for page in some]
        data = np.frombuffer(b"".join(bodies), np.uint8)
        shapes = np.array([(len(b), p.states) for b, p in zip(bodies, some, strict=True)], np.int64)
        _decode(data, shapes, columns, _MASKS, rows[done:].reshape(-1))
        done += sum(page.states for page in some)
    return rows


def _body_of(page: Page, columns: int) -> bytes | memoryview:
    body = zstd.decompress(page.body) if page.format == Format.ZSTD_DELTAS else page.body
    if page.columns != columns or len(body) < page.states * columns / 2 + _PADDING:
        raise damaged("it has the wrong shape")
    return body
