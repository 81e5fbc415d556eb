"""How a sliding-block position is packed into a state.

Blocks that can swap places form a *group*. A state gives each group as a sorted list of *spots*,
the anchors that its shape could reach on an otherwise empty board. Nothing depends on labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from plywave.puzzles.families.blocks.board import Block, BlockBoard
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.squares import Square, flood


@dataclass
class Group:
    model: Block
    spots: dict[Square, int]  # numbered in reading order
    members: list[int] = field(default_factory=list)  # indexes into the board's blocks

    def admits(self, block: Block) -> bool:
        alike = (block.shape, block.goal) == (self.model.shape, self.model.goal)
        return alike and block.start in self.spots


class Layout:
    def __init__(self, board: BlockBoard) -> None:
        groups: list[Group] = []
        for index, block in enumerate(board.blocks):
            group = next((group for group in groups if group.admits(block)), None)
            if group is None:
                groups.append(group := Group(block, _spots(board, block)))
            group.members.append(index)
        # Small blocks move most; in the low bits they leave successors near their parent.
        self.groups = sorted(
            groups,
            key=lambda g: (len(g.model.shape), g.model.shape, min(g.spots), g.model.goal or ()),
        )
        self.packing = Packing(len(group.spots) for group in self.groups for _ in group.members)
        self.first_fields = [0, *accumulate(len(group.members) for group in self.groups)]

    def encode(self, anchors: Sequence[Square]) -> State:
        return self.packing.pack(
            spot
            for group in self.groups
            for spot in sorted([group.spots[anchors[member]] for member in group.members])
        )

    def decode(self, state: State) -> tuple[Square, ...]:
        spots = iter(self.packing.unpack(state))
        anchors = {
            n: list(group.spots)[next(spots)] for group in self.groups for n in group.members
        }
        return tuple(anchors[member] for member in range(len(anchors)))

    def match(self, pieces: Sequence[Block]) -> list[Block] | None:
        """The piece that stands for each block; None if one is where its block can never go.

        Raises LookupError, with the label of a block with a goal, if several could stand for it.
        """
        left, found = list(pieces), dict[int, Block]()
        for group in sorted(self.groups, key=lambda group: not group.model.goal):
            model = group.model
            alike = [p for p in left if p.shape == model.shape and p.start in group.spots]
            if model.goal:
                marked = [piece for piece in alike if piece.goal == model.goal]
                alike = marked or [piece for piece in alike if piece.label == model.label] or alike
                if len(alike) > 1:
                    raise LookupError(model.label)
            if len(alike) != len(group.members):
                return None
            found |= dict(zip(group.members, alike, strict=True))
            left = [piece for piece in left if piece not in alike]
        return [found[member] for member in range(len(found))]


def _spots(board: BlockBoard, block: Block) -> dict[Square, int]:
    floor = board.floor - board.closed_to(block)
    reach = flood(block.start, block.ways, lambda at: floor.issuperset(block.squares(at)))
    return {anchor: number for number, anchor in enumerate(sorted(reach))}
