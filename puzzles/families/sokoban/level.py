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
        player, *boxes = self.packing.fields
        self.player_mask = player.mask  # in the last word
        self.box_bits = {
            s: 64 * f.word + f.shift for s, f in zip(self.box_fields, boxes, strict=True)
        }

    def pack(self, player: int, boxes: frozenset[Square]) -> State:
        return self.packing.pack([player, *(square in boxes for square in self.box_fields)])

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
