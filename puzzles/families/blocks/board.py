"""The geometry of a sliding-block puzzle, read and checked from its grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

from plywave.common.wording import quote
from plywave.puzzles.model.squares import Square, flood
from plywave.puzzles.syntax.grids import HOLE, WALL, letter_grid
from plywave.puzzles.syntax.rows import Row

Shape = tuple[Square, ...]  # offsets from the anchor, the block's first square in reading order
# What tells apart the blocks that goals name by letter: a block's anchor in each goal, or ABSENT in
# a goal that does not name it.
Role = tuple[Square, ...]
Target = tuple[Role, Shape, Square]  # a block of that role and shape must have that anchor
ABSENT = (-1, -1)


@dataclass(frozen=True)
class Block:
    label: str
    shape: Shape
    start: Square
    role: Role  # empty if no goal names it
    ways: str  # the keys of WAYS that it may go

    def squares(self, anchor: Square) -> tuple[Square, ...]:
        return placed(self.shape, anchor)


Outlines = tuple[Block, ...]  # one goal, as blocks whose `start` is where a block must end


@dataclass(frozen=True)
class BlockBoard:
    height: int
    width: int
    floor: frozenset[Square]  # every square that is no wall
    blocks: tuple[Block, ...]
    goals: tuple[Outlines, ...]  # meeting any one of them solves the puzzle
    anywhere: bool = False  # whether a goal may be met at any shift across the board
    gates: frozenset[Square] = frozenset()  # squares that only blocks with a role may enter
    is_unconfined: bool = False  # whether a block may also stand where walls stop it from going

    @property
    def has_plain_goal(self) -> bool:
        """Whether there is one goal, which names its blocks by letter and may not be shifted."""
        return len(self.goals) == 1 and not self.anywhere and bool(self.goals[0][0].role)

    @cached_property
    def targets(self) -> list[frozenset[Target]]:
        """The sets of targets that solve the puzzle: one for each goal at each allowed shift."""
        return list(dict.fromkeys(one for goal in self.goals for one in self.shifts_of(goal)))

    def shifts_of(self, goal: Outlines) -> Iterator[frozenset[Target]]:
        height, width = self.extent_of(goal)
        for down, right in product(range(self.height - height + 1), range(self.width - width + 1)):
            moved = [(o.role, o.shape, (o.start[0] + down, o.start[1] + right)) for o in goal]
            if all(self.floor.issuperset(placed(shape, at)) for _, shape, at in moved):
                yield frozenset(moved)

    def extent_of(self, goal: Outlines) -> tuple[int, int]:
        """The height and width of a goal's grid."""
        if not self.anywhere:
            return self.height, self.width
        squares = (at for outline in goal for at in outline.squares(outline.start))
        bottom, right = map(max, zip(*squares, strict=True))
        return bottom + 1, right + 1

    def holds(self, square: Square) -> bool:
        return 0 <= square[0] < self.height and 0 <= square[1] < self.width

    def closed_to(self, block: Block) -> frozenset[Square]:
        return frozenset() if block.role else self.gates


@lru_cache(maxsize=4096)
def placed(shape: Shape, anchor: Square) -> tuple[Square, ...]:
    return tuple((anchor[0] + row, anchor[1] + column) for row, column in shape)


def read_board(rows: Sequence[Row], rails: bool) -> BlockBoard:
    """The board that the rows of a grid show, with its blocks but with no goals yet."""
    return board_of(grid := letter_grid(rows), find_pieces(rows, grid), {}, rails)


def board_of(
    grid: Sequence[str], pieces: dict[str, list[Square]], goals: dict[str, Square], rails: bool
) -> BlockBoard:
    """The board with these pieces. `goals` has the final anchor of each block that has a goal."""
    floor = frozenset(square for square, mark in marks(grid) if mark != WALL)
    roles: dict[str, Role] = {label: (anchor,) for label, anchor in goals.items()}
    blocks = tuple(
        Block(label, shape_of(squares), squares[0], roles.get(label, ()), _ways(squares, rails))
        for label, squares in pieces.items()
    )
    goal = tuple(replace(block, start=block.role[0]) for block in blocks if block.role)
    return BlockBoard(len(grid), len(grid[0]), floor, blocks, (goal,) if goal else ())


def find_pieces(rows: Sequence[Row], grid: Sequence[str]) -> dict[str, list[Square]]:
    pieces: dict[str, list[Square]] = {}
    for square, mark in marks(grid):
        if mark not in (HOLE, WALL):
            pieces.setdefault(mark, []).append(square)
    for label, squares in pieces.items():
        joined = _joined(tuple(squares))
        for row, column in squares:
            if (row, column) not in joined:
                # The row may have separators between its cells, or spaces that are cells.
                written = [at for at, mark in enumerate(rows[row].text) if mark == label]
                raise rows[row].error(
                    f"block {quote(label)} is in two separate parts, at row {squares[0][0] + 1}, "
                    f"column {squares[0][1] + 1} and row {row + 1}, column {column + 1}; "
                    "give each block its own character",
                    written[grid[row][:column].count(label)],
                )
    return pieces


@lru_cache(maxsize=256)  # the boards of a batch have much in common
def _joined(squares: tuple[Square, ...]) -> set[Square]:
    """The squares that are connected with the first one, through others of `squares`."""
    return set(flood(squares[0], "udlr", set(squares).__contains__))


def shape_of(squares: Sequence[Square]) -> Shape:
    top, left = squares[0]
    return tuple([(row - top, column - left) for row, column in squares])


def marks(grid: Sequence[str]) -> Iterator[tuple[Square, str]]:
    for row, line in enumerate(grid):
        for column, mark in enumerate(line):
            yield (row, column), mark


def _ways(squares: Sequence[Square], rails: bool) -> str:
    height, width = map(len, map(set, zip(*squares, strict=True)))
    if not rails or height == width:
        return "udlr"
    return "lr" if width > height else "ud"
