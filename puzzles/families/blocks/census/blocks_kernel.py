"""The kernel of a census of sliding blocks. It takes one set of pieces.

A mask has a bit for each square, and a spare one after each row, so that no block wraps around. A
state is two masks of anchors: the singles and the tall dominoes in its lower half, and both kinds
of domino in the upper. The large block is two neighbours up there, which no dominoes could be.

A position's *pattern* is its state without the singles. Its rank follows from the pattern's number,
and from which of the squares that the pattern leaves free have the singles.
"""

from math import comb
from typing import Any, NamedTuple

import numpy as np

from plywave.native.bits import bit_count, trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.blocks.census.choice import hashed, take_set
from plywave.puzzles.families.blocks.census.components import Rules
from plywave.puzzles.families.blocks.census.workspace import WORK, Work

METRICS = ("step", "slide", "move")
SINGLE, WIDE, TALL, LARGE = 1, 1 << 32, 1 | 1 << 32, 3 << 32  # each, anchored at the first square
_STEP, _SLIDE = 0, 1
_HALF = 2**32 - 1
_CHOICES = np.array([[comb(n, k) for n in range(32)] for k in range(32)], np.int64)
_u = np.uint64  # an unsigned index spares Numba's test for a negative one


class Tables(NamedTuple):
    down: int  # the bits of a row
    floor: int
    goal: int  # the large block's anchor there, as a mask
    metric: int
    singles: int
    slots: int  # the positions of each pattern
    patterns: Any  # the goals last
    index: Any  # a hash table of each pattern, its first rank and its free squares


@kernel("i8, i8, i8, i8, i8, i8, i8[:], i8[:, :], " + WORK)
def take_blocks(*arguments: Any) -> int:
    """Returns 1, or 0 if it needs more room. It fills the index, which must have begun as zeros."""
    tables, goals = Tables(*arguments[:8]), 0
    for number, pattern in enumerate(tables.patterns):
        entry = tables.index[_entry_of(tables, pattern)]
        entry[0], entry[1], entry[2] = pattern, number * tables.slots, _holes(tables, pattern)
        goals += tables.slots * (_bound(tables, pattern) == 0)
    rules = Rules(_expand, _unrank, _pieces, _without, _moves, _bound)
    size = len(tables.patterns) * tables.slots
    return 1 if take_set(rules, tables, size, goals, Work(*arguments[8:])) else 0


@helper
def _entry_of(tables: Tables, pattern: Any) -> Any:
    last = len(tables.index) - 1
    at = hashed(pattern) & last
    while tables.index[_u(at), 0] != pattern and tables.index[_u(at), 0]:
        at = at + 1 & last
    return _u(at)


@helper
def _anchors(state: Any) -> tuple[Any, Any, Any, Any]:
    """Those of the singles, the wide dominoes, the tall ones and the large block."""
    lower, upper = state & _HALF, state >> 32
    rest = upper & ~lower
    pairs = rest & rest >> 1
    large = pairs & -pairs
    return lower & ~upper, rest ^ 3 * large, lower & upper, large


@helper
def _holes(tables: Tables, state: Any) -> Any:
    singles, wide, tall, large = _anchors(state)
    upright = tall | 3 * large
    return tables.floor & ~(singles | 3 * wide | upright | upright << tables.down)


@helper
def _unrank(tables: Tables, rank: int) -> Any:
    state, slot = tables.patterns[rank // tables.slots], rank % tables.slots
    free, left = _holes(tables, state), tables.singles
    for square in range(31, -1, -1):
        below = _CHOICES[left, bit_count(free & (1 << square) - 1)]
        if left and free >> square & 1 and below <= slot:
            state, slot, left = state | 1 << square, slot - below, left - 1
    return state


@helper
def _expand(tables: Tables, state: Any, rank: int, tag: int, work: Work, at: int) -> Any:
    end = _list_moves(tables, state, work.next_states, at)
    for number in range(_u(at), _u(end)):
        moved = work.next_states[number]
        singles = moved & _HALF & ~(moved >> 32)
        entry = _entry_of(tables, moved ^ singles)
        total, free = tag + tables.index[entry, 1], tables.index[entry, 2]
        for count in range(tables.singles):
            total += _CHOICES[_u(count + 1), bit_count(free & ~singles & singles - 1)]
            singles &= singles - 1
        work.next_ranks[number] = total
    return end


@helper
def _list_moves(tables: Tables, state: Any, successors: Any, at: int) -> int:
    down, holes = tables.down & 31, _holes(tables, state)
    singles, wide, tall, large = _anchors(state)
    across, along = holes & holes >> 1, holes & holes >> down
    able = singles & _beside(holes, down)
    able |= wide & (holes << 1 | holes >> 2 | across << down | across >> down)
    able |= tall & (along << 1 | along >> 1 | holes << down | holes >> 2 * down)
    able |= large & (along << 1 | along >> 2 | across << down | across >> 2 * down)
    while able:
        anchor = able & -able
        able ^= anchor
        is_wide, is_tall = (wide | large) & anchor != 0, (tall | large) & anchor != 0
        fits = holes | _squares(anchor, is_wide, is_tall * down)
        fits &= fits >> is_wide
        fits &= fits >> is_tall * down
        code = _code(state, anchor, large)
        places = _reach(anchor, fits, down, tables.metric)
        while places:
            successors[_u(at)] = state ^ code * anchor ^ code * (places & -places)
            places, at = places & places - 1, at + 1
    return at


@helper
def _beside(squares: Any, down: int) -> Any:
    return squares << 1 | squares >> 1 | squares << down | squares >> down


@helper
def _squares(anchor: Any, right: int, down: int) -> Any:
    top = anchor | anchor << right
    return top | top << down


@helper
def _code(state: Any, anchor: Any, large: Any) -> Any:
    """SINGLE, WIDE, TALL or LARGE, for the block at this anchor."""
    return state >> trailing_zeros(anchor) & TALL | LARGE * (anchor == large)


@helper
def _reach(anchor: Any, fits: Any, down: int, metric: int) -> Any:
    """The other anchors to which one move takes a block."""
    if metric == _STEP:
        return _beside(anchor, down) & fits
    before, row, column = 0, anchor, anchor
    while before != row | column:
        before = row | column
        if metric == _SLIDE:
            row |= (row << 1 | row >> 1) & fits
            column |= (column << down | column >> down) & fits
        else:
            row |= _beside(row, down) & fits
    return before ^ anchor


@helper
def _moves(tables: Tables, state: Any, successors: Any) -> int:
    return _list_moves(tables, state, successors, 0)


@helper
def _pieces(tables: Tables, state: Any, masks: Any) -> int:
    singles, wide, tall, large = _anchors(state)
    masks[0], count, rest = _squares(large, 1, tables.down), 1, singles | wide | tall
    while rest:
        anchor = rest & -rest
        masks[count] = _squares(anchor, wide & anchor != 0, (tall & anchor != 0) * tables.down)
        rest, count = rest ^ anchor, count + 1
    return count


@helper
def _without(tables: Tables, state: Any, mask: Any) -> Any:
    return state & ~(TALL * (mask & -mask))


@helper
def _bound(tables: Tables, state: Any) -> int:
    return 0 if _anchors(state)[3] == tables.goal else 1
