"""Compiled block slides, driven by tables so that one kernel serves every board."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from plywave.native.fields import get_field, set_field
from plywave.native.kernel import kernel
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.small_kernel import (
    MOVE,
    SLIDE,
    STEP,
    slide_small,
    small_tables,
)
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.squares import WAYS, step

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
                # Keep the group sorted: each other member that is passed moves up one field.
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
        square_bits = dict(zip(board.floor, Packing([2] * len(board.floor)).fields, strict=True))
        spots = sum(len(group.spots) for group in layout.groups)
        covers = np.zeros((spots, (len(board.floor) + 63) // 64), np.uint64)
        beside = np.full((spots, 4), -1, np.int64)
        self._attainable = True
        groups: list[tuple[int, int, int]] = []
        goal: list[int] = []
        base = 0
        for group in layout.groups:
            block, size = group.model, len(group.members)
            for anchor, number in group.spots.items():
                for word, shift, _ in map(square_bits.__getitem__, block.squares(anchor)):
                    covers[base + number, word] |= np.uint64(1 << shift)
                for column, way in enumerate(WAYS):
                    if way in block.ways and step(anchor, way) in group.spots:
                        beside[base + number, column] = base + group.spots[step(anchor, way)]
            groups += [(base, len(groups), len(groups) + size - 1)] * size
            goal += [group.spots.get(block.goal, 0) if block.goal else -1] * size
            self._attainable &= block.goal is None or block.goal in group.spots
            base += len(group.spots)

        packing, fields = layout.packing, layout.packing.fields
        wanted = packing.pack(max(spot, 0) for spot in goal)
        mask = packing.pack(f.mask if n >= 0 else 0 for f, n in zip(fields, goal, strict=True))
        if packing.words == covers.shape[1] == 1:
            tables: list[object] = [
                *small_tables(fields, groups, covers[:, 0], beside),
                _METRICS[metric],
            ]
            super().__init__(slide_small, tables, max_moves, wanted, mask, [(3, len(fields))])
        else:
            tables = [word_array(fields), np.array(groups, np.int64), covers, beside]
            tables.append(_METRICS[metric])
            super().__init__(_slide, tables, max_moves, wanted, mask, [(3, spots), covers.shape[1]])

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        return super().is_goal(states) & self._attainable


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
