"""What the families' compiled kernels share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.rules import Successors

Words = NDArray[np.uint64]
Numbers = NDArray[np.int64]


def word_array(rows: Sequence[object]) -> Words:
    return np.array(rows, dtype=np.uint64)


def unpack_columns(packing: Packing, states: Words) -> Iterator[Numbers]:
    """For each field, its value in every state."""
    for word, shift, mask in packing.fields:
        yield (states[:, word] >> np.uint64(shift) & np.uint64(mask)).view(np.int64)


def pack_columns(packing: Packing, columns: Iterable[NDArray[Any]]) -> Words:
    words: dict[int, Words] = {}
    for (word, shift, _), values in zip(packing.fields, columns, strict=True):
        words[word] = words.get(word, np.uint64(0)) | values.astype(np.uint64) << np.uint64(shift)
    return np.stack([words[word] for word in sorted(words)], axis=1)


class TableKernel:
    """A `Kernel` made of a family's compiled function and the tables that describe one board.

    It calls `function(states, *tables, out, ends)`, which returns how many successors it wrote.
    After the tables comes a fresh array of zeros for each shape in `scratch`. With `weighted`, an
    array for the costs follows `ends`. A state is a goal if it equals `goal` in the bits of `mask`,
    or with no mask in all bits.
    """

    def __init__(
        self,
        function: Callable[..., int],
        tables: Iterable[object],
        max_moves: int,
        goal: State,
        mask: State | None = None,
        scratch: Sequence[int | tuple[int, int]] = (),
        weighted: bool = False,
    ) -> None:
        self._function, self._tables, self._scratch = function, list(tables), scratch
        self._max_moves, self._weighted = max_moves, weighted
        masks = mask or [2**64 - 1] * len(goal)
        self._goal = list(zip(map(np.uint64, masks), map(np.uint64, goal), strict=True))

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        by_word = [states[:, word] & mask == goal for word, (mask, goal) in enumerate(self._goal)]
        found: NDArray[np.bool_] = reduce(and_, by_word)
        return found

    def expand(self, states: Words) -> Successors:
        count, width = states.shape
        out, ends = np.empty((count * self._max_moves, width), np.uint64), np.empty(count, np.int64)
        scratch = [np.zeros(shape, np.int64) for shape in self._scratch]
        costs = [np.empty(len(out), np.int64)] if self._weighted else []
        made = self._function(states, *self._tables, *scratch, out, ends, *costs)
        return Successors(out[:made], ends, costs[0][:made] if costs else None)
