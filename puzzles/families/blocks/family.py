"""Sliding blocks of any shape, on any board: Klotski and its kin."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, ClassVar, Self

from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.families.blocks.board import Block, BlockBoard, Shape, placed, read_board
from plywave.puzzles.families.blocks.doubts import refuse_doubtful_marks
from plywave.puzzles.families.blocks.drawing import board_scene, goal_scene
from plywave.puzzles.families.blocks.goals import GOAL_KEYS, goal_fields, with_goals
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.marked_board import marked_blocks
from plywave.puzzles.families.blocks.notation import block_moves
from plywave.puzzles.families.blocks.refusals import why_block_stays
from plywave.puzzles.families.blocks.search import goal_positions, mirror_images
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing
from plywave.puzzles.model.coordinates import Coordinates, HasSplitter, Needs, Splitter
from plywave.puzzles.model.gestures import Area, Gesture, on_squares
from plywave.puzzles.model.goals import HasManyGoals
from plywave.puzzles.model.marked_boards import MarkedBoard
from plywave.puzzles.model.move_notation import MoveNotation, PlaysMoves
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import UNCONFINED, Cell, Picture, Puzzle, picture_text
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.routes import Route, along_squares
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.squares import WAYS, Square, flood, step
from plywave.puzzles.model.symmetries import HasSymmetries, Image
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE, WALL, letter_grid

Anchors = tuple[Square, ...]  # a position: the anchor of each of the board's blocks


class Blocks(
    Puzzle[Anchors],
    PlaysMoves[Anchors],
    HasManyGoals[Anchors],
    HasSymmetries,
    HasSplitter,
    MoveNotation,
):
    kind = "blocks"
    keys: ClassVar[tuple[str, ...]] = ("metric", "rails", "board", *GOAL_KEYS)
    metrics: ClassVar = {
        "step": "one square",
        "slide": "a straight line",
        "move": "one block, any way",
    }
    reversible = True

    def __init__(self, board: BlockBoard, metric: str, rails: bool) -> None:
        self.name = "Sliding blocks"
        self.rails = rails
        self.metric = self.unit = metric
        self.is_bipartite = metric == "step"
        self.start = tuple(block.start for block in board.blocks)
        self._lay_out(board)

    def _lay_out(self, board: BlockBoard) -> None:
        self.board, self.layout, metric = board, Layout(board), self.metric
        self.packing = self.layout.packing
        self.words = self.packing.words
        # A moved block's foremost square lands on a hole. In a straight line, that hole and the
        # direction tell which move it was; on any path, its first or its last square does.
        holes = len(board.floor) - sum(len(block.shape) for block in board.blocks)
        if metric == "move":
            groups = self.layout.groups
            self.max_moves = sum(len(g.members) * min(len(g.spots) - 1, 2 * holes) for g in groups)
        else:
            self.max_moves = 4 * (min(holes, len(board.blocks)) if metric == "step" else holes)

    @classmethod
    def read(cls, document: Document) -> Self:
        metric = document.choice("metric", cls.metrics, "step")
        rails = document.flag("rails")
        puzzle = cls(with_goals(read_board(document.rows("board"), rails), document), metric, rails)
        puzzle.note = _note_on_twins(puzzle.layout)
        return puzzle

    def refuse_doubts(self, document: Document) -> None:
        rows = document.rows("board")
        refuse_doubtful_marks(rows, letter_grid(rows))

    def fields(self) -> dict[str, Any]:
        fields = {"metric": self.metric, "rails": self.rails}
        return fields | {"board": picture_text(self._draw(self.start))} | goal_fields(self.board)

    def definition(self) -> dict[str, Any]:
        return super().definition() | ({UNCONFINED: True} if self.board.is_unconfined else {})

    def unconfined(self) -> Self:
        free = copy(self)
        free._lay_out(replace(self.board, is_unconfined=True))
        spots = [[group.spots for group in one.layout.groups] for one in (self, free)]
        return self if spots[0] == spots[1] else free

    def moves(self, position: Anchors) -> Iterator[Move[Anchors]]:
        blocks = self.board.blocks
        outlines = [_outline(block.shape, at) for block, at in zip(blocks, position, strict=True)]
        holes = self.board.floor.difference(*(covered for covered, _ in outlines))
        for index in sorted(range(len(blocks)), key=position.__getitem__):
            block, (covered, beside) = blocks[index], outlines[index]
            if holes.isdisjoint(beside):
                continue
            free = holes - self.board.closed_to(block) | covered
            for anchor, path in self._paths(block, position[index], free):
                if path:
                    after = (*position[:index], anchor, *position[index + 1 :])
                    yield Move(block.label + path, 1, after)

    def _paths(
        self, block: Block, start: Square, free: frozenset[Square]
    ) -> Iterator[tuple[Square, str]]:
        def fits(anchor: Square) -> bool:
            return anchor in free and free.issuperset(block.squares(anchor))

        if self.metric == "step":
            yield from ((at, way) for way in block.ways if fits(at := step(start, way)))
            return
        for ways in block.ways if self.metric == "slide" else [block.ways]:
            yield from flood(start, ways, fits).items()

    def is_goal(self, position: Anchors) -> bool:
        blocks = zip(self.board.blocks, position, strict=True)
        standing = {(block.role, block.shape, anchor) for block, anchor in blocks}
        return any(map(standing.issuperset, self.board.targets))

    def encode(self, position: Anchors) -> State:
        return self.layout.encode(position)

    def decode(self, state: State) -> Anchors:
        return self.layout.decode(state)

    def draw(self, position: Anchors) -> Picture:
        return self._draw(position)

    def _draw(self, anchors: Anchors) -> Picture:
        board = self.board
        picture = [
            [Cell(HOLE if (row, column) in board.floor else WALL) for column in range(board.width)]
            for row in range(board.height)
        ]
        for index, (block, anchor) in enumerate(zip(board.blocks, anchors, strict=True)):
            for row, column in block.squares(anchor):
                picture[row][column] = Cell(block.label, index)
        return picture

    def kernel(self) -> Kernel:
        # Imported late, so that reading a board or a stored result loads no compiled code.
        from plywave.puzzles.families.blocks.kernel import BlocksKernel

        return BlocksKernel(self.board, self.layout, str(self.metric), self.max_moves)

    def coordinates(self, needs: Needs) -> Coordinates | None:
        from plywave.puzzles.families.blocks.coordinates import single_coordinates

        return single_coordinates(self.board, self.layout, str(self.metric), needs)

    def splitter(self, slots: int) -> Splitter | None:
        from plywave.puzzles.families.blocks.singles import single_splitter

        return single_splitter(self.board, self.layout)

    def goals(self) -> Iterator[Anchors]:
        return goal_positions(self.board, self.layout)

    def goal_portions(self, part: Sequence[int]) -> Iterator[Any]:
        from plywave.puzzles.families.blocks.arrangements import goal_portions

        return goal_portions(self.board, self.layout, part)

    def symmetries(self) -> list[Image]:
        return list(mirror_images(self.board, self.layout))

    def normaliser(self) -> Callable[[Any], object]:
        from plywave.puzzles.families.blocks.kernel import group_sorter

        return group_sorter(self.layout)

    def identity(self) -> object:
        board = self.board
        groups = [
            (
                g.model.shape,
                next(iter(g.model.role), None),
                g.model.ways,
                min(g.spots),
                len(g.members),
            )
            for g in self.layout.groups
        ]
        start = self.encode(self.start)
        identity = self.metric, sorted(board.floor), sorted(board.gates), groups, start
        if board.has_plain_goal and not board.is_unconfined:  # the groups then include the goal
            return identity
        return identity, sorted(map(sorted, self.layout.goals)), board.is_unconfined

    def position_in(self, given: Document) -> tuple[Self, Anchors | None]:
        other = self._board_in(given)
        if other.floor != self.board.floor:
            raise given.error("board", "this board does not have the size and walls of the job's")
        if sorted(b.shape for b in other.blocks) != sorted(b.shape for b in self.board.blocks):
            raise given.error("board", "this board does not have blocks of the job's shapes")
        try:
            pieces = self.layout.match(other.blocks)
        except LookupError as unclear:
            problem = f"call the block that has a goal {quote(unclear.args[0])}, as the job does"
            raise given.error("board", problem) from None
        if pieces is None:
            return self, None
        ours = zip(self.board.blocks, pieces, strict=True)
        blocks = tuple(replace(block, label=piece.label) for block, piece in ours)
        lettered = copy(self)
        lettered.board = replace(self.board, blocks=blocks)
        return lettered, tuple(piece.start for piece in pieces)

    def _board_in(self, given: Document) -> BlockBoard:
        board = read_board(given.rows("board"), self.rails)
        return with_goals(board, given) if given.values.keys() & {"goal", "goals"} else board

    def marked_board(self) -> MarkedBoard:
        return marked_blocks(self, self.board, HOLE)

    def split(self, text: str) -> list[str]:
        return block_moves(text, (block.label for block in self.board.blocks))

    def play(self, position: Anchors, word: str) -> list[Move[Anchors]]:
        """Play any legal path, which the metric may count as several moves."""
        blocks, path = self.board.blocks, word[1:]
        labels = [block.label for block in blocks]
        label = word[0] if word[0] in labels else word[0].swapcase()
        if label not in labels:
            raise IllegalMoveError("is not a block's letter and a path of u, d, l and r")
        block, moves = blocks[index := labels.index(label)], []
        others = (b.squares(at) for b, at in zip(blocks, position, strict=True) if b is not block)
        free = self.board.floor.difference(self.board.closed_to(block), *others)
        straight = ["".join(ways) for _, ways in groupby(path)]
        for part in {"step": list(path), "slide": straight, "move": [path]}[str(self.metric)]:
            for way in part:
                anchor = step(position[index], way)
                if way not in block.ways or not free.issuperset(block.squares(anchor)):
                    why = "is blocked" if way in block.ways else "leaves the block's lane"
                    raise IllegalMoveError(why)
                position = (*position[:index], anchor, *position[index + 1 :])
            moves.append(Move(label + part, 1, position))
        return moves

    def gestures(self, position: Anchors) -> Iterator[Gesture]:
        """Let a block be dragged to any place that it can reach by steps of one square."""
        blocks, sprites = self.board.blocks, self.scene(position).pieces
        holes = self.board.floor.difference(*map(Block.squares, blocks, position))
        for index, (block, start, sprite) in enumerate(zip(blocks, position, sprites, strict=True)):
            free = (holes - self.board.closed_to(block)).union(block.squares(start))
            places = {at for at in free if free.issuperset(block.squares(at))}
            for (row, column), path in flood(start, block.ways, places.__contains__).items():
                if steps := tuple(block.label + way for way in path):
                    gesture = on_squares(steps, sprite, row - start[0], column - start[1])
                    after = (*position[:index], (row, column), *position[index + 1 :])
                    if block.role and self.is_goal(after):
                        area = self._with_way_out(gesture.area, block, after[index])
                        gesture = gesture._replace(area=area)
                    yield gesture._replace(tap=True)

    def _with_way_out(self, area: Area, block: Block, anchor: Square) -> Area:
        """A winning place's area, and all beyond any edge that the block could drive out by."""
        board = self.board
        beyond = dict.fromkeys(WAYS, 0) | {
            way: board.height + board.width
            for way in block.ways
            if not all(map(board.holds, block.squares(step(anchor, way))))
        }
        left, top, right, bottom = area
        return Area(
            left - beyond["l"], top - beyond["u"], right + beyond["r"], bottom + beyond["d"]
        )

    def why_refused(self, position: Anchors, motion: Motion) -> str | None:
        has_role = any(one.role and one.label == motion.piece.name for one in self.board.blocks)
        if has_role and self.is_goal(position):
            return f"{motion.piece.name} has already reached its goal."
        return why_block_stays(self.board, position, motion)

    def scene(self, position: Anchors) -> scenes.Scene:
        return board_scene(self.board, self.layout, position)

    def route(self, position: Anchors, move: Move[Anchors]) -> Route | None:
        return along_squares(move.name[0], move.name[1:]) if self.metric == "move" else None

    def briefing(self) -> Briefing:
        keys = self.fields()
        how = ", each only along its length," if self.rails else ""
        which = "one of the goals" if "goals" in keys else "the goal"
        where = ", anywhere on the board" if "anywhere" in keys else ""
        rest = " Any block of the right shape will do." if "match" in keys else ""
        return self._briefing(f"Slide the blocks{how} until they stand as in {which}{where}.{rest}")

    def _briefing(self, text: str) -> Briefing:
        return Briefing(
            text,
            "A move is a block's letter, then its path: u is up, d down, l left and r right.",
            board_scene(self.board, self.layout, self.start, shows_goal=False),
            [goal_scene(self.board, self.layout, goal) for goal in self.board.goals],
            scene_shows_goal=True,
        )


def _note_on_twins(layout: Layout) -> str | None:
    """A note if the goal names a block by letter, and another of its shape could replace it."""
    for group in layout.groups:
        for other in layout.groups if group.model.role else ():
            ours, theirs = group.model, other.model
            if other is not group and ours.shape == theirs.shape and ours.start in other.spots:
                return (
                    f"The goal asks for block {ours.label} itself, and not for {theirs.label}, "
                    'which has its shape; with match = "shape" any block of a shape will do.'
                )
    return None


@lru_cache(maxsize=4096)
def _outline(shape: Shape, anchor: Square) -> tuple[frozenset[Square], frozenset[Square]]:
    """The squares that a block covers, and those beside them."""
    covered = frozenset(placed(shape, anchor))
    return covered, frozenset(step(square, way) for square in covered for way in WAYS) - covered
