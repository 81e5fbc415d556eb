"""How a sliding-block position is packed into a state.

Blocks that can swap places form a *team*. A state gives each team as a sorted list of *spots*,
the anchors that its shape could reach on an otherwise empty board. Nothing depends on labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from plywave.puzzles.families.blocks_board import Block, Board
from plywave.puzzles.grids import Square, flood
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import State


@dataclass
class Team:
    model: Block
    spots: dict[Square, int]  # numbered in reading order
    members: list[int] = field(default_factory=list)  # indexes into the board's blocks

    def admits(self, block: Block) -> bool:
        alike = (block.shape, block.goal) == (self.model.shape, self.model.goal)
        return alike and block.start in self.spots


class Layout:
    def __init__(self, board: Board) -> None:
        teams: list[Team] = []
        for index, block in enumerate(board.blocks):
            team = next((team for team in teams if team.admits(block)), None)
            if team is None:
                teams.append(team := Team(block, _spots(board, block)))
            team.members.append(index)
        # Small blocks move most; in the low bits they leave successors near their parent.
        self.teams = sorted(
            teams,
            key=lambda t: (len(t.model.shape), t.model.shape, min(t.spots), t.model.goal or ()),
        )
        self.packing = Packing(len(team.spots) for team in self.teams for _ in team.members)

    def encode(self, anchors: Sequence[Square]) -> State:
        return self.packing.pack(
            spot
            for team in self.teams
            for spot in sorted([team.spots[anchors[member]] for member in team.members])
        )

    def decode(self, state: State) -> tuple[Square, ...]:
        spots = iter(self.packing.unpack(state))
        anchors = {n: list(team.spots)[next(spots)] for team in self.teams for n in team.members}
        return tuple(anchors[member] for member in range(len(anchors)))

    def match(self, pieces: Sequence[Block]) -> list[Block] | None:
        """The piece that stands for each block; None if one is where its block can never go.

        Raises LookupError, with the label of a block with a goal, if several could stand for it.
        """
        left, found = list(pieces), dict[int, Block]()
        for team in sorted(self.teams, key=lambda team: not team.model.goal):
            model = team.model
            alike = [p for p in left if p.shape == model.shape and p.start in team.spots]
            if model.goal:
                marked = [piece for piece in alike if piece.goal == model.goal]
                alike = marked or [piece for piece in alike if piece.label == model.label] or alike
                if len(alike) > 1:
                    raise LookupError(model.label)
            if len(alike) != len(team.members):
                return None
            found |= dict(zip(team.members, alike, strict=True))
            left = [piece for piece in left if piece not in alike]
        return [found[member] for member in range(len(found))]


def _spots(board: Board, block: Block) -> dict[Square, int]:
    floor = board.floor - board.closed_to(block)
    reach = flood(block.start, block.ways, lambda at: floor.issuperset(block.squares(at)))
    return {anchor: number for number, anchor in enumerate(sorted(reach))}
