"""The geometry of a sliding-block puzzle, read and checked from its two grids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from plywave.common.wording import quote
from plywave.puzzles.model.squares import Square, flood
from plywave.puzzles.syntax.document import Row
from plywave.puzzles.syntax.grids import HOLE, WALL, letter_grid

Shape = tuple[Square, ...]  # offsets from the anchor, the block's first square in reading order


@dataclass(frozen=True)
class Block:
    label: str
    shape: Shape
    start: Square
    goal: Square | None
    ways: str  # the keys of WAYS that it may go

    def squares(self, anchor: Square) -> tuple[Square, ...]:
        return placed(self.shape, anchor)


@dataclass(frozen=True)
class BlockBoard:
    height: int
    width: int
    floor: frozenset[Square]  # every square that is no wall
    blocks: tuple[Block, ...]
    gates: frozenset[Square] = frozenset()  # squares that only blocks with a goal may enter

    def closed_to(self, block: Block) -> frozenset[Square]:
        return frozenset() if block.goal else self.gates


@lru_cache(maxsize=4096)
def placed(shape: Shape, anchor: Square) -> tuple[Square, ...]:
    return tuple((anchor[0] + row, anchor[1] + column) for row, column in shape)


def read_board(board_rows: Sequence[Row], goal_rows: Sequence[Row], rails: bool) -> BlockBoard:
    grid = letter_grid(board_rows)
    pieces = find_pieces(board_rows, grid)
    return board_of(grid, pieces, _read_goal(goal_rows, grid, pieces), rails)


def board_of(
    grid: Sequence[str], pieces: dict[str, list[Square]], goals: dict[str, Square], rails: bool
) -> BlockBoard:
    floor = frozenset(square for square, mark in _marks(grid) if mark != WALL)
    blocks = tuple(
        Block(label, shape_of(squares), squares[0], goals.get(label), _ways(squares, rails))
        for label, squares in pieces.items()
    )
    return BlockBoard(len(grid), len(grid[0]), floor, blocks)


def find_pieces(rows: Sequence[Row], grid: Sequence[str]) -> dict[str, list[Square]]:
    pieces: dict[str, list[Square]] = {}
    for square, mark in _marks(grid):
        if mark not in (HOLE, WALL):
            pieces.setdefault(mark, []).append(square)
    for label, squares in pieces.items():
        joined = _joined(tuple(squares))
        for row, column in squares:
            if (row, column) not in joined:
                raise rows[row].error(
                    f"block {quote(label)} is in two separate parts, at row {squares[0][0] + 1}, "
                    f"column {squares[0][1] + 1} and row {row + 1}, column {column + 1}; "
                    "give each block its own character"
                )
    return pieces


@lru_cache(maxsize=256)  # the boards of a batch have much in common
def _joined(squares: tuple[Square, ...]) -> set[Square]:
    """Those of the squares that hang together with the first."""
    return set(flood(squares[0], "udlr", set(squares).__contains__))


def shape_of(squares: Sequence[Square]) -> Shape:
    top, left = squares[0]
    return tuple([(row - top, column - left) for row, column in squares])


def _marks(grid: Sequence[str]) -> Iterator[tuple[Square, str]]:
    for row, line in enumerate(grid):
        for column, mark in enumerate(line):
            yield (row, column), mark


def _ways(squares: Sequence[Square], rails: bool) -> str:
    height, width = map(len, map(set, zip(*squares, strict=True)))
    if not rails or height == width:
        return "udlr"
    return "lr" if width > height else "ud"


def _read_goal(
    rows: Sequence[Row], board: Sequence[str], pieces: dict[str, list[Square]]
) -> dict[str, Square]:
    grid = letter_grid(rows)
    if (len(grid), len(grid[0])) != (len(board), len(board[0])):
        raise rows[0].error(
            f"the goal does not fit: it is {len(grid[0])} wide and {len(grid)} high, "
            f"but the board is {len(board[0])} wide and {len(board)} high"
        )
    for (row, column), mark in _marks(grid):
        if mark != HOLE and (mark == WALL) != (board[row][column] == WALL):
            clash = "a wall that the board lacks" if mark == WALL else f"{quote(mark)} on a wall"
            raise rows[row].error(f"the goal does not fit: column {column + 1} has {clash}")
    wanted = find_pieces(rows, grid)
    goals = {}
    for mark, squares in wanted.items():
        label = mark if mark in pieces or mark.swapcase() in wanted else mark.swapcase()
        if label not in pieces:
            raise rows[squares[0][0]].error(
                f"the goal names block {quote(mark)}, which is not on the board"
            )
        if shape_of(squares) != shape_of(pieces[label]):
            raise rows[squares[0][0]].error(
                f"the goal does not fit: block {quote(mark)} has another shape on the board"
            )
        goals[label] = squares[0]
    if not goals:
        raise rows[0].error("the goal shows no block; draw at least one where it must end")
    return goals
