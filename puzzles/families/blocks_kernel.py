"""Compiled block slides, driven by tables so that one kernel serves every board."""

import numpy as np
from numpy.typing import NDArray

from plywave.native.kernel import kernel
from plywave.puzzles.families.blocks_board import Board
from plywave.puzzles.families.blocks_layout import Layout
from plywave.puzzles.families.blocks_small_kernel import MOVE, SLIDE, STEP, SmallBoard
from plywave.puzzles.grids import WAYS, step
from plywave.puzzles.model.kernel_base import MaskedGoal, Numbers, Words, words
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import Successors

_METRICS = {"step": STEP, "slide": SLIDE, "move": MOVE}


@kernel("u8[:, :], u8[:, :], i8[:, :], u8[:, :], i8[:, :], i8, i8[:, :], u8[:], u8[:, :], i8[:]")
def _slide(
    states: Words,
    fields: Words,
    teams: Numbers,  # for each field: its team's first spot, first field and last field
    covers: Words,  # for each spot: the squares that a block there covers, as bits
    beside: Numbers,  # for each spot and way: the next spot, or -1
    metric: int,
    scratch: Numbers,  # three rows of zeros, each as long as `covers`
    taken: Words,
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
            at[block] = teams[block, 0] + np.int64(number)
            for word in range(board_words):
                taken[word] |= covers[at[block], word]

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
                            clash |= covers[spot, word] & (taken[word] ^ covers[home, word])
                        if clash:
                            break
                        visited[spot] = visit
                        reached[found] = spot
                        found += 1
                        spot = beside[spot, way] if metric == SLIDE else -1
                done += 1

            base, first, last = teams[block, 0], teams[block, 1], teams[block, 2]
            for target in range(1, found):
                for word in range(width):
                    out[made, word] = states[i, word]
                # Keep the team sorted: each mate that is passed moves up one field.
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


class BlocksKernel(MaskedGoal):
    def __init__(self, board: Board, layout: Layout, metric: str, max_moves: int) -> None:
        square_bits = dict(zip(board.floor, Packing([2] * len(board.floor)).fields, strict=True))
        spots = sum(len(team.spots) for team in layout.teams)
        self._covers = np.zeros((spots, (len(board.floor) + 63) // 64), np.uint64)
        self._beside = np.full((spots, 4), -1, np.int64)
        self._attainable = True
        teams: list[tuple[int, int, int]] = []
        goal: list[int] = []
        base = 0
        for team in layout.teams:
            block, size = team.model, len(team.members)
            for anchor, number in team.spots.items():
                for word, shift, _ in map(square_bits.__getitem__, block.squares(anchor)):
                    self._covers[base + number, word] |= np.uint64(1 << shift)
                for column, way in enumerate(WAYS):
                    if way in block.ways and step(anchor, way) in team.spots:
                        self._beside[base + number, column] = base + team.spots[step(anchor, way)]
            teams += [(base, len(teams), len(teams) + size - 1)] * size
            goal += [team.spots.get(block.goal, 0) if block.goal else -1] * size
            self._attainable &= block.goal is None or block.goal in team.spots
            base += len(team.spots)

        packing = layout.packing
        named = (f.mask * (spot >= 0) for f, spot in zip(packing.fields, goal, strict=True))
        super().__init__(max_moves, packing.pack(max(n, 0) for n in goal), packing.pack(named))
        self._fields = words(packing.fields)
        self._teams = np.array(teams, np.int64)
        self._metric = _METRICS[metric]
        self._small = None
        if packing.words == self._covers.shape[1] == 1:
            self._small = SmallBoard(packing.fields, teams, self._covers[:, 0], self._beside)

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        return super().is_goal(states) & self._attainable

    def expand(self, states: Words) -> Successors:
        out, ends = self._room_for(states)
        if self._small:
            return Successors(out[: self._small.slide(states, self._metric, out, ends)], ends)
        tables = self._fields, self._teams, self._covers, self._beside
        scratch = np.zeros((3, len(self._covers)), np.int64)
        taken = np.empty(self._covers.shape[1], np.uint64)
        made = _slide(states, *tables, self._metric, scratch, taken, out, ends)
        return Successors(out[:made], ends)
