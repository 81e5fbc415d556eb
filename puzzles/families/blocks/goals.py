"""The goal of a sliding-block puzzle: its keys, and the grids that outline it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from plywave.common.wording import counted, quote
from plywave.puzzles.families.blocks.board import (
    ABSENT,
    Block,
    BlockBoard,
    Outlines,
    board_of,
    find_pieces,
    marks,
)
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE, WALL, cell_error, letter_grid
from plywave.puzzles.syntax.rows import Row

GOAL_KEYS = ("match", "anywhere", "goal", "goals")
MAX_GOAL_GRIDS = 64


def with_goals(board: BlockBoard, document: Document) -> BlockBoard:
    by_shape = document.choice("match", ("letter", "shape"), "letter") == "shape"
    board = replace(board, anywhere=document.flag("anywhere"))
    goals = [_read_goal(rows, board, by_shape) for rows in _grids(document)]
    if by_shape:
        return replace(board, goals=tuple(goals))
    anchors = [{outline.label: outline.start for outline in goal} for goal in goals]
    roles = {
        label: tuple(goal.get(label, ABSENT) for goal in anchors) for label in set().union(*anchors)
    }

    def named(blocks: Sequence[Block]) -> tuple[Block, ...]:
        return tuple(replace(block, role=roles.get(block.label, ())) for block in blocks)

    return replace(board, blocks=named(board.blocks), goals=tuple(map(named, goals)))


def goal_fields(board: BlockBoard) -> dict[str, Any]:
    """The keys from which `with_goals` reads the same goal."""
    grids = [_grid_of(goal, board) for goal in board.goals]
    fields: dict[str, Any] = {} if board.goals[0][0].role else {"match": "shape"}
    if board.anywhere:
        fields["anywhere"] = True
    if len(grids) > 1:
        return fields | {"goals": grids}
    return fields | {"goal": "".join(f"{row}\n" for row in grids[0])}


def _grids(document: Document) -> list[list[Row]]:
    if "goals" not in document.values:
        return [document.rows("goal")]
    if "goal" in document.values:
        raise document.error("goals", "give either 'goal' or 'goals', not both")
    listed = document.items("goals", "goals = [GRID, GRID]", (1, MAX_GOAL_GRIDS))
    grids = [document.with_only({"goals": grid}).rows("goals") for grid in listed]
    # Read all the grids again as one, so that a row which several have is found at its own line.
    texts = [row.text for grid in grids for row in grid]
    rows = iter(document.with_only({"goals": texts}).rows("goals"))
    return [list(islice(rows, len(grid))) for grid in grids]


def _read_goal(rows: Sequence[Row], board: BlockBoard, by_shape: bool) -> Outlines:
    grid = letter_grid(rows)
    if not board.anywhere:
        _check_fit(rows, grid, board)
    outlines = board_of(grid, find_pieces(rows, grid), {}, rails=False).blocks
    if not outlines:
        raise rows[0].error("the goal shows no block; draw at least one where it must end")
    if by_shape:
        _check_shapes(rows, outlines, board)
    else:
        outlines = tuple(_by_letter(rows, outlines, board))
    if not board.anywhere:
        return outlines
    top, left = map(
        min, zip(*(at for one in outlines for at in one.squares(one.start)), strict=True)
    )
    outlines = tuple(replace(o, start=(o.start[0] - top, o.start[1] - left)) for o in outlines)
    if not any(board.shifts_of(outlines)):
        raise rows[0].error("the goal does not fit anywhere between the board's walls")
    return outlines


def _check_fit(rows: Sequence[Row], grid: Sequence[str], board: BlockBoard) -> None:
    if (len(grid), len(grid[0])) != (board.height, board.width):
        raise rows[0].error(
            f"the goal does not fit: it is {len(grid[0])} wide and {len(grid)} high, "
            f"but the board is {board.width} wide and {board.height} high"
        )
    for (row, column), mark in marks(grid):
        if mark != HOLE and (mark == WALL) == ((row, column) in board.floor):
            clash = "a wall that the board lacks" if mark == WALL else f"{quote(mark)} on a wall"
            raise cell_error(rows[row], column, f"the goal does not fit: it has {clash}")


def _by_letter(rows: Sequence[Row], outlines: Outlines, board: BlockBoard) -> Iterator[Block]:
    blocks, drawn = {block.label: block for block in board.blocks}, {o.label for o in outlines}
    for outline in outlines:
        mark, row, column = outline.label, rows[outline.start[0]], outline.start[1]
        label = mark if mark in blocks or mark.swapcase() in drawn else mark.swapcase()
        could_match = any(block.shape == outline.shape for block in board.blocks)
        advice = '; with match = "shape" any block of its shape will do' if could_match else ""
        if label not in blocks:
            problem = f"the goal names block {quote(mark)}, which is not on the board"
            raise cell_error(row, column, problem + advice)
        if outline.shape != blocks[label].shape:
            problem = f"the goal does not fit: block {quote(mark)} has another shape on the board"
            raise cell_error(row, column, problem + advice)
        yield replace(outline, label=label)


def _check_shapes(rows: Sequence[Row], outlines: Outlines, board: BlockBoard) -> None:
    for outline in outlines:
        wanted = sum(other.shape == outline.shape for other in outlines)
        there = sum(block.shape == outline.shape for block in board.blocks)
        if wanted > there:
            raise rows[outline.start[0]].error(
                f"the goal has {counted(wanted, 'block')} of the shape of {quote(outline.label)}, "
                f"but the board has {there or 'none'}"
            )


def _grid_of(goal: Outlines, board: BlockBoard) -> list[str]:
    labels = {block.role: block.label for block in board.blocks if block.role}
    drawn = {at: labels.get(one.role, one.label) for one in goal for at in one.squares(one.start)}
    height, width = board.extent_of(goal)
    return [
        "".join(
            drawn.get(
                (row, column), HOLE if board.anywhere or (row, column) in board.floor else WALL
            )
            for column in range(width)
        )
        for row in range(height)
    ]
