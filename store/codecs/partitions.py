"""What the two page formats of partitions share. A page holds one partition of a level.

A body is a byte that aligns the rest; then as uint32 the number of rows that are not empty, those
rows, and where the entries of each start and the last ones end; then the entries.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.store.codecs.pages import Format, check_pages, damaged, frame
from plywave.store.rows import Bytes, Numbers

Indexes = NDArray[np.uint32]
Link = tuple[Indexes, Indexes, NDArray[Any], Indexes]  # as in puzzles/model/coordinates.py


class RowPage(NamedTuple):
    """A page of a partition: the rows that are not empty, where each one's entries start, and
    those.
    """

    rows: Indexes
    starts: Indexes
    entries: NDArray[Any]

    def places_of(self, rows: Numbers) -> Numbers:
        """The indices in `self.rows` of those of these sorted, distinct rows that the page has."""
        places = self.rows.searchsorted(rows)
        return places.compress(self.rows.take(places, mode="clip") == rows)


class Partition(ABC):
    """The states of one partition while a task makes them. It is empty again after `take`."""

    page_format: ClassVar[Format]
    entry: ClassVar[type[np.unsignedinteger[Any]]]

    def __init__(self, rows: int, slots: int, most_entries: int) -> None:
        self._slots = slots
        self._is_used = np.zeros(rows, np.uint8)
        self._out = RowPage(
            np.empty(rows, np.uint32),
            np.zeros(rows + 1, np.uint32),
            np.empty(most_entries, self.entry),
        )

    @abstractmethod
    def add(self, page: RowPage, link: Link) -> int:
        """Add the states that a link's moves make of a page's states, and count those moves."""

    @abstractmethod
    def count_moves(self, page: RowPage, link: Link) -> int: ...

    @abstractmethod
    def remove(self, page: RowPage) -> None: ...

    @abstractmethod
    def meets(self, page: RowPage) -> bool:
        """Whether it now holds any of a page's states."""

    @abstractmethod
    def fill(self, page: RowPage, grid: Bytes, bits: int) -> None:
        """Set `bits` in the byte that `grid` has for each of a page's states, by row and slot."""

    @abstractmethod
    def take(self, origins: Numbers | None) -> tuple[int, bytes]:
        """Empty the partition, and return the number of its states and their page."""

    @abstractmethod
    def page_of(self, rows: Numbers, slots: Numbers) -> bytes:
        """The page of these states, which are distinct, and sorted by row and then by slot."""

    @abstractmethod
    def members(self, page: RowPage, rows: Numbers) -> tuple[Numbers, Numbers]:
        """The row and slot of each state that a page has in these sorted, distinct rows."""

    @abstractmethod
    def holds(self, page: RowPage, rows: Numbers, slots: Numbers) -> NDArray[np.bool_]: ...

    def read(self, data: bytes) -> RowPage:
        body = check_pages(data, self.page_format)[0].body[1:]
        count = int.from_bytes(body[:4], "little")
        head, rest = body[: 8 * count + 8], body[8 * count + 8 :]
        if count and rest and not len(rest) % np.dtype(self.entry).itemsize:
            numbers, entries = np.frombuffer(head, np.uint32), np.frombuffer(rest, self.entry)
            page = RowPage(numbers[1 : count + 1], numbers[count + 1 :], entries)
            if page.rows.max() < len(self._is_used) and page.starts.max() <= len(entries):
                return page
        raise wrong_shape()

    def _framed(self, states: int, page: RowPage) -> bytes:
        count = len(page.rows).to_bytes(4, "little")
        return frame(
            self.page_format, states, 0, b"\0", count, *(p.view(np.uint8).data for p in page)
        )

    def _taken(self, states: int, rows: int, padding: int = 0) -> tuple[int, bytes]:
        """The result of `take`, from the page that a kernel has written to `_out`."""
        out, end = self._out, int(self._out.starts[rows]) + padding
        page = RowPage(out.rows[:rows], out.starts[: rows + 1], out.entries[:end])
        return states, self._framed(states, page)


def wrong_shape() -> Exception:
    return damaged("it has the wrong shape")
