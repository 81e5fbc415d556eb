"""The part of a Sokoban level that never moves, and how a state is laid out on it."""

from collections.abc import Iterable

from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.squares import WAYS, Square, step


class Level:
    def __init__(
        self, floor: set[Square], targets: frozenset[Square], boxes: frozenset[Square]
    ) -> None:
        self.floor, self.targets = floor, targets
        self.live = set(self.pushes_to(targets))  # the squares from which a box can reach a goal
        self.cells = {square: number for number, square in enumerate(sorted(floor))}
        # Field 0 is the player's cell. Each square that can hold a box has a field of one bit.
        self.box_fields = {square: n for n, square in enumerate(sorted(self.live | boxes), 1)}
        self.packing = Packing([len(floor), *[2] * len(self.box_fields)])
        player, *fields = self.packing.fields
        self.player_mask = player.mask  # in the last word
        self.box_bits = {
            s: 64 * f.word + f.shift for s, f in zip(self.box_fields, fields, strict=True)
        }
        self._stride = 2 + max(column for _, column in floor)
        self._bit_of = {square: 1 << square[0] * self._stride + square[1] for square in floor}
        self._floor_bits = sum(self._bit_of.values())

    def pack(self, player: int, boxes: frozenset[Square]) -> State:
        state = [0] * self.packing.words
        state[-1] = player
        for box in self.box_bits.keys() & boxes:  # a dead square has no field
            word, shift = divmod(self.box_bits[box], 64)
            state[word] |= 1 << shift
        return tuple(state)

    def first_cell_in_reach(self, player: Square, boxes: frozenset[Square]) -> int:
        free = self._floor_bits - sum(map(self._bit_of.__getitem__, boxes))
        area, before, down = self._bit_of[player], 0, self._stride
        while area != before:
            area, before = area | (area << 1 | area >> 1 | area << down | area >> down) & free, area
        return (self._floor_bits & (area & -area) - 1).bit_count()

    def pushes_to(self, targets: Iterable[Square]) -> dict[Square, int]:
        """The fewest pushes that take a lone box to a target, from each square that has a way."""
        pushes = dict.fromkeys(targets, 0)
        for square in (queue := list(pushes)):
            for way in WAYS:
                before = step(square, way)
                if before not in pushes and {before, step(before, way)} <= self.floor:
                    pushes[before] = pushes[square] + 1
                    queue.append(before)
        return pushes
