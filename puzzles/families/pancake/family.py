"""Pancake sorting: flip the top of a stack until it is in order."""

from collections.abc import Iterator, Sequence
from math import factorial
from typing import Any, ClassVar, Self

from plywave.common.wording import quote
from plywave.native.fields import copy_state
from plywave.native.kernel import kernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.examples import HasExamples
from plywave.puzzles.families.pancake.bound import GapBound
from plywave.puzzles.model import scenes
from plywave.puzzles.model.bounds import Allowance, Bound, HasBound
from plywave.puzzles.model.briefings import Briefing, illustrated
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.orders import PermutesPieces
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_items, split_words
from plywave.puzzles.syntax.written_moves import scan

Stack = tuple[int, ...]  # sizes from 1, top first

MAX_PANCAKES = 256


class Pancakes(PermutesPieces[Stack], HasBound, HasExamples, MoveNotation):
    kind = "pancake"
    keys = start_keys = ("stack",)
    examples: ClassVar = {"pancake:10": "A sorted stack of pancakes, to explore. Any size works."}
    unit = "flip"
    reversible = True
    bound_name = "gaps"

    def __init__(self, stack: Stack) -> None:
        self.name = f"{len(stack)} pancakes"
        self.start = stack
        self.goal = tuple(sorted(stack))
        self.packing = Packing([len(stack)] * len(stack))
        self.max_moves = len(stack) - 1
        self.reachable = factorial(len(stack))

    @classmethod
    def read(cls, document: Document) -> Self:
        given = document.require("stack", "stack = [3, 1, 2], top first")
        if isinstance(given, str):
            given = split_words(given)
        if not isinstance(given, list) or not 1 <= len(given) <= MAX_PANCAKES:
            raise document.error(
                "stack", f"stack must list 1 to {MAX_PANCAKES} pancakes, not {quote(given)}"
            )
        sizes = [document.whole(size, "a pancake's size", (0, 10**9), "stack") for size in given]
        for size in sizes:
            if sizes.count(size) > 1:
                raise document.error("stack", f"pancake {size} is in the stack twice")
        in_order = sorted(sizes)
        puzzle = cls(tuple(in_order.index(size) + 1 for size in sizes))
        if list(puzzle.start) != sizes:
            puzzle.note = "The pancakes are numbered by size, from 1 for the smallest."
        return puzzle

    @classmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        if not (size.isdecimal() and len(size) < 9 and 1 <= int(size) <= MAX_PANCAKES):
            raise PuzzleError(f"the size must be 1 to {MAX_PANCAKES} pancakes, as in pancake:10")
        return {"stack": list(range(1, int(size) + 1))}

    def fields(self) -> dict[str, Any]:
        return {"stack": list(self.start)}

    def moves(self, position: Stack) -> Iterator[Move[Stack]]:
        for count in range(2, len(position) + 1):
            yield Move(f"f{count}", 1, position[:count][::-1] + position[count:])

    def encode(self, position: Stack) -> State:
        return self.packing.pack(size - 1 for size in position)

    def decode(self, state: State) -> Stack:
        return tuple(size + 1 for size in self.packing.unpack(state))

    def bound(self, allowance: Allowance) -> Bound:
        return GapBound(self.packing)

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        return {"stack": split_items(" ".join(lines).replace("=", " "))}

    def position_in(self, given: Document) -> tuple[Self, Stack]:
        stack = self.read(given).start
        if len(stack) != len(self.goal):
            raise given.error("stack", f"the job has {len(self.goal)} pancakes, not {len(stack)}")
        return self, stack

    def split(self, text: str) -> list[str]:
        flips = scan(text, r"(?:flip[\s(]*|f|(?!0\b))([0-9]{1,9})(?!\w)", "f3 or 3")
        return [f"f{int(flip[1])}" for flip in flips]

    def scene(self, position: Stack) -> scenes.Scene:
        return scenes.pile([(size, None) for size in position])

    def draw(self, position: Stack) -> Picture:
        digits = len(str(len(position)))
        return [[Cell(f"{size:>{digits}} {'=' * min(size, 60)}", size)] for size in position]

    def distinct_pieces(self) -> tuple[Sequence[int], Sequence[Sequence[int]]]:
        places = range(len(self.start))
        return places, [[n] for n in places]

    def kernel(self) -> Kernel:
        tables = [word_array(self.packing.fields)]
        return TableKernel(_flip, tables, self.max_moves, self.encode(self.goal))

    def why_refused(self, position: Stack, motion: Motion) -> str | None:
        return "A flip turns over the top of the stack. Drag the top pancake down, or another up."

    def briefing(self) -> Briefing:
        text = "Flip some pancakes from the top at a time, until they lie as in the goal."
        return illustrated(self, text, "f3 flips the top three pancakes.")


@kernel("u8[:, :], u8[:, :], u8[:, :], i8[:]")
def _flip(states: Words, fields: Words, out: Words, ends: Numbers) -> int:
    count, width = len(fields), states.shape[1]
    mask = fields[0, 2]
    made = 0
    for i in range(len(states)):
        ends[i] = (i + 1) * (count - 1)
    if width == 1:
        # The flipped top of n + 1 pancakes is that of n, shifted, plus one pancake.
        for i in range(len(states)):
            state = states[i, 0]
            top, covered = state & mask, mask
            for last in range(1, count):
                top = (top << fields[1, 1]) | ((state >> fields[last, 1]) & mask)
                covered = (covered << fields[1, 1]) | mask
                out[made, 0] = (state & ~covered) | top
                made += 1
        return made
    for i in range(len(states)):
        for last in range(1, count):
            copy_state(states, i, out, made)
            for place in range(last + 1):
                old = states[i, fields[place, 0]] >> fields[place, 1]
                new = states[i, fields[last - place, 0]] >> fields[last - place, 1]
                change = (old ^ new) & mask
                out[made, fields[place, 0]] ^= change << fields[place, 1]
            made += 1
    return made
