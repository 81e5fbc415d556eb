"""Cut work into tasks, from page indexes alone."""

from collections.abc import Iterable, Iterator

from plywave.store.index import KeyRange, Slice, SortedRun


def chunks(runs: Iterable[SortedRun], size: int) -> Iterator[list[Slice]]:
    """Consecutive whole pages, each chunk ending with the page that brings it to `size`."""
    chunk: list[Slice] = []
    held = 0
    for run in runs:
        first = 0
        for stop, page_size in enumerate(run.page_sizes, 1):
            held += page_size
            if held >= size:
                yield [*chunk, run.pages(first, stop)]
                chunk, held, first = [], 0, stop
        if first < len(run.page_sizes):
            chunk.append(run.pages(first, len(run.page_sizes)))
    if chunk:
        yield chunk


def key_ranges(runs: Iterable[SortedRun], size: int) -> Iterator[KeyRange]:
    """Ranges that cover every key, in which pages of about `size` states in all begin."""
    pages = sorted(
        page for run in runs for page in zip(run.first_keys, run.page_sizes, strict=True)
    )
    low = previous = None
    held = 0
    for key, page_size in pages:
        if held >= size and key != previous:
            yield KeyRange(low, key)
            low, held = key, 0
        held += page_size
        previous = key
    yield KeyRange(low, None)
