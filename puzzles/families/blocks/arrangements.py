"""The goal states of sliding blocks in bulk, for a search from all of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.kernel import group_sorter
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.search import Unplaced, placing_order
from plywave.puzzles.model.goals import GOAL_PARTS
from plywave.puzzles.model.kernels import Numbers, Words, word_array

# The most arrangements that are extended at once, times the spots tried in each.
_TRIES_AT_ONCE = 2**18
# The partial arrangements to share out to each part, so that parts are about equal.
_FORKS_A_PART = 64


class _Places(NamedTuple):
    """Where one block may stand, as arrays with a row for each of its spots."""

    covers: Words  # the squares that the block covers there, as bits
    values: Words  # the bits that it then sets in a state
    follows: bool
    followers: int  # how many later blocks of its group must find spots after this one's


class _Partial(NamedTuple):
    """Arrangements of only the first few blocks, as arrays with a row for each arrangement."""

    taken: Words
    states: Words
    last: Numbers  # the newest block's spot, as a row of its `_Places`

    def rows(self, which: slice) -> "_Partial":
        return _Partial(self.taken[which], self.states[which], self.last[which])


def goal_portions(board: BlockBoard, layout: Layout, part: Sequence[int]) -> Iterator[Words]:
    """Arrays of the states that `goal_positions` lists, or of one part of them.

    `HasManyGoals.goal_portions` says what a part is.
    """
    words, sort_groups = -(-board.height * board.width // 64), group_sorter(layout)
    for number, goal in enumerate(layout.goals):
        blocks = list(_places(placing_order(board, layout, goal), layout, words))
        empty = np.zeros((1, words), np.uint64), np.zeros((1, layout.packing.words), np.uint64)
        forks, depth = _Partial(*empty, np.zeros(1, np.int64)), 0
        for choice in part:
            while depth < len(blocks) and len(forks.last) < _FORKS_A_PART * GOAL_PARTS:
                forks, depth = _with_one_more(forks, blocks[depth]), depth + 1
            forks = forks.rows(slice((choice + number) % GOAL_PARTS, None, GOAL_PARTS))
        todo = [(forks, depth)]
        while todo:
            partial, depth = todo.pop()
            if depth == len(blocks):
                sort_groups(states := np.ascontiguousarray(partial.states))
                yield states
            elif len(partial.last) > (most := 1 + _TRIES_AT_ONCE // blocks[depth].covers.size):
                todo += [(partial.rows(rows), depth) for rows in (slice(most, None), slice(most))]
            elif len(partial.last):
                todo.append((_with_one_more(partial, blocks[depth]), depth + 1))
                yield empty[1][:0]  # a chance for the caller to stop, as most arrangements fail


def _places(blocks: Sequence[Unplaced], layout: Layout, words: int) -> Iterator[_Places]:
    for number, block in enumerate(blocks):
        masks = b"".join(mask.to_bytes(8 * words, "little") for _, mask in block.places)
        word, shift, _ = layout.packing.fields[block.field]
        values = np.zeros((len(block.places), layout.packing.words), np.uint64)
        values[:, word] = word_array([block.group.spots[at] << shift for at, _ in block.places])
        followers = sum(one.follows and one.group is block.group for one in blocks[number + 1 :])
        covers = np.frombuffer(masks, np.uint64).reshape(-1, words)
        yield _Places(covers, values, block.follows, 0 if block.is_fixed else followers)


def _with_one_more(partial: _Partial, places: _Places) -> _Partial:
    """Every way to add the next block to these partial arrangements."""
    fits = np.bitwise_or.reduce(partial.taken[:, np.newaxis] & places.covers, axis=2) == 0
    if places.follows:
        fits &= np.arange(len(places.covers)) > partial.last[:, np.newaxis]
    if places.followers:  # leave room for them, or most arrangements of small blocks would fail
        fits &= fits[:, ::-1].cumsum(axis=1, dtype=np.int16)[:, ::-1] > places.followers
    rows, chosen = np.nonzero(fits)
    taken = partial.taken[rows] | places.covers[chosen]
    return _Partial(taken, partial.states[rows] | places.values[chosen], chosen)
