"""Compiled block slides, driven by tables so that one kernel serves every board."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.native.fields import get_field, set_field
from plywave.native.kernel import kernel
from plywave.puzzles.families.blocks.board import BlockBoard, Shape, placed
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.rail_kernel import AT_ONCE, drive, is_car, rail_table
from plywave.puzzles.families.blocks.small_kernel import (
    MOVE,
    SLIDE,
    STEP,
    block_table,
    slide_small,
    spot_table,
)
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.squares import WAYS, Square, step

_METRICS = {"step": STEP, "slide": SLIDE, "move": MOVE}


@kernel("u8[:, :], u8[:, :], i8[:, :], u8[:, :], i8[:, :], i8, i8[:, :], i8[:], u8[:, :], i8[:]")
def _slide(
    states: Words,
    fields: Words,
    groups: Numbers,  # for each field: its group's first spot, first field and last field
    covers: Words,  # for each spot: the squares that a block there covers, as bits
    beside: Numbers,  # for each spot and way: the next spot, or -1
    metric: int,
    scratch: Numbers,  # three rows of zeros, each as long as `covers`
    taken: Numbers,  # room for the squares that a state's blocks cover, as bits
    out: Words,
    ends: Numbers,
) -> int:
    """Write the successors of `states` to `out`, and return their number; see `TableKernel`.

    Each block's spots are searched from its own, as far as one move of the metric goes. Here the
    spots of all groups are numbered in one sequence.
    """
    width, blocks, board_words = states.shape[1], len(fields), covers.shape[1]
    at, reached, visited = scratch[0], scratch[1], scratch[2]
    visit = made = 0
    for i in range(len(states)):
        for word in range(board_words):
            taken[word] = 0
        for block in range(blocks):
            number = (states[i, fields[block, 0]] >> fields[block, 1]) & fields[block, 2]
            at[block] = groups[block, 0] + np.int64(number)
            for word in range(board_words):
                taken[word] |= np.int64(covers[at[block], word])

        for block in range(blocks):
            home = at[block]
            visit += 1
            visited[home] = visit
            reached[0] = home
            done, found = 0, 1
            while done < (found if metric == MOVE else 1):
                for way in range(4):
                    spot = beside[reached[done], way]
                    while spot >= 0 and visited[spot] != visit:
                        clash = np.uint64(0)
                        for word in range(board_words):
                            others = np.uint64(taken[word]) ^ covers[home, word]
                            clash |= covers[spot, word] & others
                        if clash:
                            break
                        visited[spot] = visit
                        reached[found] = spot
                        found += 1
                        spot = beside[spot, way] if metric == SLIDE else -1
                done += 1

            base, first, last = groups[block, 0], groups[block, 1], groups[block, 2]
            for target in range(1, found):
                for word in range(width):  # measurably faster here than copy_state
                    out[made, word] = states[i, word]
                # Keep the group sorted: each member that the block passes shifts by one field
                # towards the block's old field.
                spot, place = reached[target], block
                while True:
                    if place < last and at[place + 1] < spot and place >= block:
                        source = place + 1
                    elif place > first and at[place - 1] > spot and place <= block:
                        source = place - 1
                    else:
                        source = place
                    value = spot if source == place else at[source]
                    change = np.uint64((at[place] - base) ^ (value - base))
                    out[made, fields[place, 0]] ^= change << fields[place, 1]
                    if source == place:
                        break
                    place = source
                made += 1
        ends[i] = made
    return made


class BlocksKernel(TableKernel):
    def __init__(self, board: BlockBoard, layout: Layout, metric: str, max_moves: int) -> None:
        packing, fields, firsts = layout.packing, layout.packing.fields, layout.first_fields
        by_group = [
            _spot_tables(board.floor, group.model.shape, group.model.ways, tuple(group.spots))
            for group in layout.groups
        ]
        groups = [
            (layout.first_spots[first], first, stop - 1)
            for first, stop in pairwise(firsts)
            for _ in range(first, stop)
        ]
        goal, mask = _goal_bits(layout)
        self._goal_tables = None if _bits_suffice(layout) else _goal_tables(layout)
        tables: list[object]
        is_small = packing.words == 1 and len(board.floor) <= 64
        if is_small and all(map(is_car, board.blocks)):
            cars = [(one.shift, one.mask, layout.first_spots[n]) for n, one in enumerate(fields)]
            spots = np.concatenate([one.rails[metric == "step"] for one in by_group])
            tables = [word_array(cars), spots]
            super().__init__(drive, tables, max_moves + AT_ONCE, goal, mask, [len(fields)])
            return
        if is_small:
            spots = np.concatenate([one.small for one in by_group])
            tables = [block_table(fields, groups), spots, _METRICS[metric]]
            super().__init__(slide_small, tables, max_moves, goal, mask, [(3, len(fields))])
            return
        covers = np.concatenate([one.covers for one in by_group])
        beside = np.concatenate(
            [
                np.where(one.beside < 0, -1, one.beside + layout.first_spots[first])
                for one, first in zip(by_group, firsts, strict=False)
            ]
        )
        tables = [word_array(fields), np.array(groups, np.int64), covers, beside, _METRICS[metric]]
        super().__init__(_slide, tables, max_moves, goal, mask, [(3, len(covers)), covers.shape[1]])

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        if not self._goal_tables:
            return super().is_goal(states)
        fields, first_spots, wanted, spot_count = self._goal_tables
        found, stamps = np.zeros(len(states), np.int64), np.zeros(spot_count, np.int64)
        _meet_goals(np.ascontiguousarray(states), fields, first_spots, wanted, stamps, found)
        return found > 0


class _SpotTables(NamedTuple):
    covers: Words
    beside: Numbers  # as `_slide` takes it, but with the spots numbered within the group
    small: Numbers  # `covers` and `beside` together, as the small kernel takes them
    rails: list[Words]  # the same for cars: by slides, and by steps


@lru_cache(maxsize=256)  # the boards of a batch have much in common
def _spot_tables(
    floor: frozenset[Square], shape: Shape, ways: str, spots: tuple[Square, ...]
) -> _SpotTables:
    bits = {square: 1 << number for number, square in enumerate(sorted(floor))}
    numbers = {anchor: number for number, anchor in enumerate(spots)}
    size = (len(floor) + 63) // 64 * 8
    masks = (sum(map(bits.__getitem__, placed(shape, at))).to_bytes(size, "little") for at in spots)
    covers = np.frombuffer(b"".join(masks), np.uint64).reshape(len(spots), -1)
    steps = [[numbers.get(step(at, w), -1) if w in ways else -1 for w in WAYS] for at in spots]
    beside = np.array(steps, np.int64)
    rails = [rail_table(covers[:, 0], beside, by_steps) for by_steps in (False, True)]
    return _SpotTables(covers, beside, spot_table(covers[:, 0], beside), rails)


def _bits_suffice(layout: Layout) -> bool:
    """Whether a mask and a value can test for the goal.

    They can if there is at most one goal, and it places either all of a group's members or none.
    """
    if len(layout.goals) != 1:
        return not layout.goals
    wanted = Counter(number for number, _ in layout.goals[0])
    return all(n == len(layout.groups[number].members) for number, n in wanted.items())


def _goal_bits(layout: Layout) -> tuple[State, State]:
    """The first goal as a state, and the mask of the bits that it fixes."""
    packing = layout.packing
    if not layout.goals:  # no state has a 1 under a mask of 0
        return (1,) * packing.words, (0,) * packing.words
    goal, mask = [0] * len(packing.fields), [0] * len(packing.fields)
    for number, wanted in groupby(sorted(layout.goals[0]), itemgetter(0)):
        for field, (_, spot) in enumerate(wanted, layout.first_fields[number]):
            goal[field], mask[field] = layout.groups[number].spots[spot], packing.fields[field].mask
    return packing.pack(goal), packing.pack(mask)


def _goal_tables(layout: Layout) -> tuple[Words, Numbers, Numbers, int]:
    firsts = [layout.first_spots[field] for field in layout.first_fields[:-1]]
    goals = [
        sorted((firsts[n] + layout.groups[n].spots[spot] for n, spot in goal), reverse=True)
        for goal in layout.goals
    ]
    longest = max(map(len, goals))
    wanted = np.array([goal + [-1] * (longest + 1 - len(goal)) for goal in goals], np.int64)
    spot_count = sum(len(group.spots) for group in layout.groups)
    first_spots = np.array(layout.first_spots, np.int64)
    return word_array(layout.packing.fields), first_spots, wanted, spot_count


@kernel("u8[:, :], u8[:, :], i8[:], i8[:, :], i8[:], i8[:]")
def _meet_goals(
    states: Words,
    fields: Words,
    first_spots: Numbers,  # for each field: its group's first spot
    wanted: Numbers,  # for each goal: the spots that must be taken, and then -1
    stamps: Numbers,  # a zero for each spot
    found: Numbers,
) -> None:
    """Set `found` to 1 for each state that meets one of the goals."""
    for i in range(len(states)):
        for field in range(len(fields)):
            stamps[first_spots[field] + get_field(states, i, fields, field)] = i + 1
        for goal in range(len(wanted)):
            met = 0
            while wanted[goal, met] >= 0 and stamps[wanted[goal, met]] == i + 1:
                met += 1
            if wanted[goal, met] < 0:
                found[i] = 1
                break


def group_sorter(layout: Layout) -> Callable[[Words], object]:
    fields, firsts = word_array(layout.packing.fields), np.array(layout.first_fields, np.int64)
    return lambda states: _sort_groups(states, fields, firsts)


@kernel("u8[:, :], u8[:, :], i8[:]")
def _sort_groups(states: Words, fields: Words, firsts: Numbers) -> None:
    for i in range(len(states)):
        for group in range(len(firsts) - 1):
            for field in range(firsts[group] + 1, firsts[group + 1]):
                spot, at = get_field(states, i, fields, field), field
                while at > firsts[group] and get_field(states, i, fields, at - 1) > spot:
                    set_field(states, i, fields, at, get_field(states, i, fields, at - 1))
                    at -= 1
                set_field(states, i, fields, at, spot)
