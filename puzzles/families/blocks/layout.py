"""How a sliding-block position is packed into a state.

Blocks that can swap places form a *group*. A state gives each group as a sorted list of *spots*,
the anchors that its shape could reach on an otherwise empty board. Nothing depends on labels.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import sub

from plywave.puzzles.families.blocks.board import Block, BlockBoard, Role, Shape, Target, placed
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.squares import Square, flood


@dataclass
class Group:
    model: Block
    spots: dict[Square, int]  # numbered in reading order
    members: list[int] = field(default_factory=list)  # indexes into the board's blocks

    @property
    def kind(self) -> tuple[Role, Shape]:
        return self.model.role, self.model.shape

    def admits(self, block: Block) -> bool:
        return block.start in self.spots and (block.role, block.shape) == self.kind


Goal = frozenset[tuple[int, Square]]  # the number of a group, and a spot that a member must be on


class Layout:
    def __init__(self, board: BlockBoard, targets: list[frozenset[Target]] | None = None) -> None:
        """Lay a board out. `targets`, if given, are used in place of `board.targets`."""
        groups: list[Group] = []
        for index, block in enumerate(board.blocks):
            group = next((group for group in groups if group.admits(block)), None)
            if group is None:
                floor = board.floor - board.gates if board.closed_to(block) else board.floor
                find = _unconfined_spots if board.is_unconfined else _spots
                group = Group(block, find(floor, block.shape, block.ways, block.start))
                groups.append(group)
            group.members.append(index)
        # Small blocks move most. In the low bits, they make successors sort near their parent.
        self.groups = sorted(
            groups,
            key=lambda g: (len(g.model.shape), g.model.shape, min(g.spots), g.model.role),
        )
        self.packing = Packing(len(group.spots) for group in self.groups for _ in group.members)
        self.first_fields = [0, *accumulate(len(group.members) for group in self.groups)]
        # The spots of all groups are also numbered in one sequence, so that one sort sorts every
        # group.
        firsts = accumulate((len(group.spots) for group in self.groups), initial=0)
        numbering = {
            member: (group.spots, first)
            for group, first in zip(self.groups, firsts, strict=False)
            for member in group.members
        }
        # By field: its group's first spot.
        self.first_spots = [first for _, first in numbering.values()]
        self._numbering = [numbering[member] for member in range(len(numbering))]
        self._targets = board.targets if targets is None else targets

    @cached_property
    def goals(self) -> list[Goal]:
        """The goals in terms of groups and spots, without those that the blocks can never meet."""
        of_kind = defaultdict(list)
        for number, group in enumerate(self.groups):
            of_kind[group.kind].append(number)
        goals = []
        for targets in self._targets:
            goal = frozenset(
                (number, anchor)
                for role, shape, anchor in targets
                for number in of_kind[role, shape]
                if anchor in self.groups[number].spots
            )
            wanted = Counter(number for number, _ in goal)
            has_members = all(n <= len(self.groups[at].members) for at, n in wanted.items())
            if has_members and len(goal) == len(targets):
                goals.append(goal)
        return goals

    def encode(self, anchors: Sequence[Square]) -> State:
        blocks = zip(self._numbering, anchors, strict=True)
        numbers = sorted([first + spots[anchor] for (spots, first), anchor in blocks])
        return self.packing.pack(map(sub, numbers, self.first_spots))

    def decode(self, state: State) -> tuple[Square, ...]:
        spots = iter(self.packing.unpack(state))
        anchors = {
            n: list(group.spots)[next(spots)] for group in self.groups for n in group.members
        }
        return tuple(anchors[member] for member in range(len(anchors)))

    def match(self, pieces: Sequence[Block]) -> list[Block] | None:
        """For each of the board's blocks, the one of another board's `pieces` that stands for it.

        Returns None if a piece is where its block can never go. Raises LookupError, with the
        block's label, if several pieces could stand for a block that has a role.
        """
        left, found = list(pieces), dict[int, Block]()
        for group in sorted(self.groups, key=lambda group: not group.model.role):
            model = group.model
            alike = [p for p in left if p.shape == model.shape and p.start in group.spots]
            if model.role:
                marked = [piece for piece in alike if piece.role == model.role]
                alike = marked or [piece for piece in alike if piece.label == model.label] or alike
                if len(alike) > 1:
                    raise LookupError(model.label)
            if len(alike) != len(group.members):
                return None
            found |= dict(zip(group.members, alike, strict=True))
            left = [piece for piece in left if piece not in alike]
        return [found[member] for member in range(len(found))]


@lru_cache(maxsize=256)  # the boards of a batch have much in common
def _spots(floor: frozenset[Square], shape: Shape, ways: str, start: Square) -> dict[Square, int]:
    reach = flood(start, ways, lambda at: floor.issuperset(placed(shape, at)))
    return {anchor: number for number, anchor in enumerate(sorted(reach))}


def _unconfined_spots(
    floor: frozenset[Square], shape: Shape, ways: str, start: Square
) -> dict[Square, int]:
    """The anchors of every place where the shape fits; on rails, only within its row or column."""
    in_line = {"lr": slice(1), "ud": slice(1, 2)}.get(ways, slice(0))
    anchors = (at for at in sorted(floor) if at[in_line] == start[in_line])
    fitting = (at for at in anchors if floor.issuperset(placed(shape, at)))
    return {anchor: number for number, anchor in enumerate(fitting)}
