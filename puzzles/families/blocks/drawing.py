"""Sliding blocks as shapes, with their goal on the board or beside it."""

from collections.abc import Iterator, Sequence

from plywave.puzzles.families.blocks.board import Block, BlockBoard, Outlines, Role
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.model import scenes
from plywave.puzzles.model.scenes import Box, Scene, Sprite
from plywave.puzzles.model.squares import Square

_SMALL = 0.4  # the scale of a goal that is drawn beside the board
_CAPTION = 0.45
_MOST_BESIDE = 4


def board_scene(
    board: BlockBoard, layout: Layout, anchors: Sequence[Square], shows_goal: bool = True
) -> Scene:
    on_board = board.goals[0] if shows_goal and board.has_plain_goal else ()
    targets = [set(outline.squares(outline.start)) for outline in on_board]
    backdrop = _walls(board) + scenes.tiled(board.floor.difference(*targets), scenes.FLOOR)
    labels = _labels(board) if len(on_board) > 1 else {}  # which goal is whose
    for outline, squares in zip(on_board, targets, strict=True):
        backdrop += scenes.target(squares, labels.get(outline.role, ""))
    backdrop += (scenes.bar("", c, r + 0.35, 1, 0.3, scenes.RED) for r, c in sorted(board.gates))
    if shows_goal and not on_board:
        backdrop += _goals_beside(board, layout)
    pieces = [
        scenes.block(block.label, set(block.squares(at)), _paint(block, layout), block.label)
        for block, at in zip(board.blocks, anchors, strict=True)
    ]
    return Scene(backdrop, pieces)


def goal_scene(board: BlockBoard, layout: Layout, goal: Outlines) -> Scene:
    """A picture of one goal. A block shows its letter only if the goal asks for that very one."""
    height, width = board.extent_of(goal)
    if board.anywhere:
        floor = ((row, column) for row in range(height) for column in range(width))
        backdrop = scenes.tiled(floor, scenes.FLOOR)
    else:
        backdrop = _walls(board) + scenes.tiled(board.floor, scenes.FLOOR)
    labels = _labels(board)
    pieces = [
        scenes.block("", set(one.squares(one.start)), _paint(one, layout), labels.get(one.role, ""))
        for one in goal
    ]
    return Scene(backdrop, pieces)


def _labels(board: BlockBoard) -> dict[Role, str]:
    """The letter of each block that a goal asks for, by its role."""
    return {block.role: block.label for block in board.blocks if block.role}


def _walls(board: BlockBoard) -> list[Sprite]:
    everywhere = {(row, column) for row in range(board.height) for column in range(board.width)}
    return scenes.tiled(everywhere - board.floor, scenes.WALL)


def _paint(block: Block, layout: Layout) -> str:
    if block.role:
        return scenes.RED
    alike = [n for n, one in enumerate(layout.groups) if one.kind == (block.role, block.shape)]
    return scenes.colour(next((n for n in alike if layout.groups[n].admits(block)), alike[0]))


def _goals_beside(board: BlockBoard, layout: Layout) -> Iterator[Sprite]:
    captions = ["goal, anywhere" if board.anywhere else "goal", *["or"] * (_MOST_BESIDE - 1)]
    if (more := len(board.goals) - _MOST_BESIDE) > 0:
        captions[-1] = f"or {more} more, or"
    width, height = max(1.6, _SMALL * board.width), _SMALL * board.height + _CAPTION + 0.1
    for number, (caption, goal) in enumerate(zip(captions, board.goals, strict=False)):
        left, top = board.width + 0.4 + number // 2 * (width + 0.2), number % 2 * height
        yield scenes.bar("", left, top, width, _CAPTION, scenes.FLOOR, caption)
        scene = goal_scene(board, layout, goal)
        for _, x, y, look in (*scene.backdrop, *scene.pieces):
            boxes = tuple(Box(*(_SMALL * length for length in box)) for box in look.boxes)
            small = look._replace(boxes=boxes)
            yield Sprite("", left + _SMALL * x, top + _CAPTION + _SMALL * y, small)
