"""Why a block cannot go where a player has sent it."""

from collections.abc import Sequence

from plywave.puzzles.families.blocks.board import Block, BlockBoard
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.squares import WAYS, Square, step


def why_block_stays(board: BlockBoard, anchors: Sequence[Square], motion: Motion) -> str | None:
    standing = dict(zip(board.blocks, anchors, strict=True))
    block = next(one for one in standing if one.label == motion.piece.name)
    start, way, (down, across) = standing.pop(block), motion.way, motion.squares
    others = {square: one.label for one, at in standing.items() for square in one.squares(at)}

    def obstacle(anchor: Square) -> str | None:
        reasons = (_obstacle(board, block, others, square) for square in block.squares(anchor))
        return next(filter(None, reasons), None)

    if not (down or across):
        is_stuck = all(obstacle(step(start, one)) for one in block.ways)
        return f"{block.label} has no room to move." if is_stuck else None
    has_lane = len(block.ways) < len(WAYS)
    out_of_lane = f"{block.label} moves only along its length."
    if has_lane and (not way or way not in block.ways):
        return out_of_lane
    places = [(start[0] + down, start[1] + across)]
    if way and (has_lane or not (down and across)):  # a straight line has a first obstacle
        steps = range(1, 1 + min(max(abs(down), abs(across)), board.height + board.width))
        places = [(start[0] + n * WAYS[way][0], start[1] + n * WAYS[way][1]) for n in steps]
    otherwise = out_of_lane if has_lane else f"{block.label} has no free path to that place."
    return next(filter(None, map(obstacle, places)), otherwise)


def _obstacle(board: BlockBoard, block: Block, others: dict[Square, str], at: Square) -> str | None:
    if at in others:
        return f"{others[at]} is in the way."
    if at in board.closed_to(block):
        return f"{block.label} may not pass a gate."
    if not board.holds(at):
        return f"{block.label} cannot leave the board there."
    return None if at in board.floor else "A wall is in the way."
