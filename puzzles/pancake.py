"""Pancake sorting: flip the top of a stack until it is in order."""

import math
from collections.abc import Iterator
from typing import Any, Self

from plywave.puzzles.document import Document
from plywave.puzzles.errors import PuzzleError, quote
from plywave.puzzles.grids import words
from plywave.puzzles.packing import Packing
from plywave.puzzles.protocol import Cell, Kernel, Move, Picture, Puzzle, State
from plywave.puzzles.ranking import Permutations

Stack = tuple[int, ...]  # sizes from 1, top first

MAX_PANCAKES = 256


class Pancakes(Puzzle[Stack]):
    kind = "pancake"
    keys = ("stack",)
    unit = "flip"
    reversible = True
    lookback = 2

    def __init__(self, stack: Stack) -> None:
        self.name = f"{len(stack)} pancakes"
        self.start = stack
        self.goal = tuple(sorted(stack))
        self.packing = Packing([len(stack)] * len(stack))
        self.words = self.packing.words
        self.max_moves = len(stack) - 1
        self.reachable = math.factorial(len(stack))

    @classmethod
    def read(cls, document: Document) -> Self:
        given = document.require("stack", "stack = [3, 1, 2], top first")
        if isinstance(given, str):
            given = words(given)
        if not isinstance(given, list) or not 1 <= len(given) <= MAX_PANCAKES:
            raise document.error(
                "stack", f"stack must list 1 to {MAX_PANCAKES} pancakes, not {quote(given)}"
            )
        what = f"in a stack of {len(given)}, a pancake's size"
        stack = tuple(document.whole(size, what, (1, len(given)), "stack") for size in given)
        for size in stack:
            if stack.count(size) > 1:
                raise document.error("stack", f"pancake {size} is in the stack twice")
        return cls(stack)

    @classmethod
    def sized(cls, size: str) -> dict[str, Any]:
        if not (size.isdecimal() and len(size) < 9 and 1 <= int(size) <= MAX_PANCAKES):
            raise PuzzleError(f"the size must be 1 to {MAX_PANCAKES} pancakes, as in pancake:10")
        return {"stack": list(range(1, int(size) + 1))}

    def fields(self) -> dict[str, Any]:
        return {"stack": list(self.start)}

    def moves(self, position: Stack) -> Iterator[Move[Stack]]:
        for count in range(2, len(position) + 1):
            yield Move(f"f{count}", 1, position[:count][::-1] + position[count:])

    def is_goal(self, position: Stack) -> bool:
        return position == self.goal

    def encode(self, position: Stack) -> State:
        return self.packing.pack(size - 1 for size in position)

    def draw(self, position: Stack) -> Picture:
        digits = len(str(len(position)))
        return [[Cell(f"{size:>{digits}} {'=' * min(size, 60)}", size)] for size in position]

    def permutations(self) -> Permutations:
        count = len(self.start)
        flips = [(*range(top, -1, -1), *range(top + 1, count)) for top in range(1, count)]
        return Permutations(tuple(map(self.start.index, self.goal)), [flips] * count)

    def kernel(self) -> Kernel:
        from plywave.puzzles.pancake_kernel import PancakeKernel

        return PancakeKernel(self.packing, self.encode(self.goal))
