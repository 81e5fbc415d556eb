"""The Tower of Hanoi, with any number of pegs."""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any, ClassVar, Self

from plywave.native.fields import copy_state, get_field, set_field
from plywave.native.kernel import kernel
from plywave.puzzles.errors import IllegalMoveError, PuzzleError
from plywave.puzzles.families.examples import HasExamples, size_pair
from plywave.puzzles.families.hanoi import notation
from plywave.puzzles.families.hanoi.coordinates import DiscSplitter, disc_coordinates
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing, illustrated
from plywave.puzzles.model.coordinates import Coordinates, HasSplitter, Needs, Splitter
from plywave.puzzles.model.gestures import Area, Gesture, gestures_to_places
from plywave.puzzles.model.goals import SingleGoal
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.move_notation import MoveNotation, PlaysMoves, WrittenMoves, listed_move
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import Cell, Picture, Puzzle
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.routes import Route
from plywave.puzzles.model.rules import Kernel, Move, TupleRules
from plywave.puzzles.model.symmetries import HasSymmetries, Image, swaps
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_words

Towers = tuple[int, ...]  # the peg of each disc, the smallest first

MAX_PEGS, MAX_DISCS = 26, 64


class Hanoi(
    Puzzle[Towers],
    PlaysMoves[Towers],
    SingleGoal[Towers],
    TupleRules,
    HasSymmetries,
    HasSplitter,
    HasExamples,
    MoveNotation,
):
    kind = "hanoi"
    keys = ("pegs", "discs", "start", "goal")
    start_keys = ("start",)
    examples: ClassVar = {"hanoi:4x8": "The Tower of Hanoi. Any PEGSxDISCS works."}
    unit = "move"
    reversible = True

    def __init__(self, pegs: int, start: Towers, goal: Towers) -> None:
        self.name = f"Hanoi, {pegs} pegs and {len(start)} discs"
        self.pegs, self.start, self.goal = pegs, start, goal
        self.packing = Packing([pegs] * len(start))
        self.max_moves = pegs * (pegs - 1) // 2
        self.reachable = pegs ** len(start)

    @classmethod
    def read(cls, document: Document) -> Self:
        given = {key: document.lists(key) for key in ("start", "goal") if key in document.values}
        drawn = next(iter(given.values()), None)
        pegs = document.values.get("pegs", len(drawn) if drawn else 3)
        pegs = document.whole(pegs, "the number of pegs", (3, MAX_PEGS), "pegs")
        discs = document.values.get("discs", sum(map(len, drawn)) if drawn else None)
        discs = document.require("discs", "discs = 8") if discs is None else discs
        discs = document.whole(discs, "the number of discs", (1, MAX_DISCS), "discs")
        start, goal = (
            _read_towers(document, key, pegs, discs) if key in given else (peg,) * discs
            for key, peg in (("start", 0), ("goal", pegs - 1))
        )
        return cls(pegs, start, goal)

    @classmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        if not (pair := size_pair(size)):
            raise PuzzleError("the size must be PEGSxDISCS, as in hanoi:4x8")
        return {"pegs": pair[0], "discs": pair[1]}

    def fields(self) -> dict[str, Any]:
        return {"start": self._stacks(self.start), "goal": self._stacks(self.goal)}

    def moves(self, position: Towers) -> Iterator[Move[Towers]]:
        for disc, source in enumerate(position):
            covered = position[:disc]
            if source in covered:
                continue
            for target in range(self.pegs):
                if target != source and target not in covered:
                    name = f"{ascii_uppercase[source]}-{ascii_uppercase[target]}"
                    yield Move(name, 1, (*covered, target, *position[disc + 1 :]))

    def symmetries(self) -> list[Image]:
        """The permutations of the pegs that are empty in the goal."""
        orders = swaps([peg if peg in self.goal else None for peg in range(self.pegs)])
        return [[(disc, order) for disc in range(len(self.goal))] for order in orders]

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        pegs = re.findall(r"\[([^][]*)\]", " ".join(lines))
        pegs = pegs or [re.sub(r"^\s*[A-Za-z]\s*[|:]", "", line) for line in lines]
        return {"start": list(map(split_words, pegs))}

    def count_of(self, things: str) -> int | None:
        return len(self.start) if things in ("disc", "discs", "disk", "disks") else None

    def readings(self, text: str) -> list[WrittenMoves]:
        return notation.readings(text, self.pegs)

    def play(self, position: Towers, word: str) -> list[Move[Towers]]:
        """Play a move.

        If it names its disc, where 1 is the smallest, that must be the one on top.
        """
        disc, _, name = word.rpartition(" ")
        move = listed_move(self, position, name)
        top = 1 + position.index(ascii_uppercase.index(move.name[0]))
        if disc and int(disc) != top:
            raise IllegalMoveError(
                f"names disc {disc}, but disc {top} is on top of peg {move.name[0]}"
            )
        return [move]

    def gestures(self, position: Towers) -> Iterator[Gesture]:
        """Let a disc be dropped anywhere over a peg. An arrow key takes it only to the next peg."""
        scene = self.scene(position)
        feet = [Area.of(sprite) for sprite in scene.backdrop if sprite.look.text]
        for gesture in gestures_to_places(self, position):
            source, target = map(ascii_uppercase.index, gesture.moves[0].split("-"))
            yield gesture._replace(
                area=feet[target]._replace(top=-2, bottom=feet[target].bottom + 1),
                arrow={-1: "l", 1: "r"}.get(target - source),
                tap=False,
                by_pointer=True,
            )

    def why_refused(self, position: Towers, motion: Motion) -> str | None:
        disc = int(motion.piece.name)
        source, smaller = position[disc - 1], position[: disc - 1]
        if source in smaller:
            return f"Only the top disc of a peg moves, and that is {smaller.index(source) + 1}."
        target = motion.column(source, _peg_width(len(position)))
        if target in smaller:
            return f"Disc {disc} may not lie on the smaller disc {smaller.index(target) + 1}."
        if len(set(smaller)) == self.pegs - 1:
            return "Every other peg has a smaller disc."
        return "A disc must go onto another peg."

    def scene(self, position: Towers) -> scenes.Scene:
        width, top = _peg_width(len(position)), 0.55 * len(position) + 0.5
        backdrop, discs = [], []
        for peg, stack in enumerate(self._stacks(position)):
            middle = width * (peg + 0.5)
            backdrop.append(scenes.bar("", middle - 0.13, 0, 0.26, top + 0.2, scenes.FLOOR))
            backdrop.append(
                scenes.bar("", width * peg, top, width, 0.6, scenes.FLOOR, chr(65 + peg))
            )
            for height, disc in enumerate(stack, 1):
                own, text = 0.7 + (width - 0.9) * disc / len(position), str(disc)
                place = middle - own / 2, top - 0.55 * height
                discs.append(scenes.bar(text, *place, own, 0.55, scenes.colour(disc), text))
        return scenes.Scene(backdrop, discs)

    def route(self, position: Towers, move: Move[Towers]) -> Route:
        """A disc goes up its peg, across above all the pegs, and down the other."""
        before, after = (self.scene(one).pieces for one in (position, move.position))
        (start,), (end,) = set(before) - set(after), set(after) - set(before)
        rise = -start.y - 0.55
        return Route(start.name, [(0, rise), (end.x - start.x, rise)])

    def draw(self, position: Towers) -> Picture:
        return [
            [Cell(f"{letter}|"), *(Cell(str(disc), disc) for disc in stack)]
            for letter, stack in zip(ascii_uppercase, self._stacks(position), strict=False)
        ]

    def kernel(self) -> Kernel:
        tables = word_array(self.packing.fields), self.pegs
        return TableKernel(_lift, tables, self.max_moves, self.encode(self.goal))

    def coordinates(self, needs: Needs) -> Coordinates | None:
        goal = self.encode(self.goal)
        return disc_coordinates(self.pegs, self.packing, goal, needs.partition_size)

    def splitter(self, slots: int) -> Splitter:
        return DiscSplitter(self.pegs, self.packing, slots)

    def _stacks(self, position: Towers) -> list[list[int]]:
        discs = range(len(position), 0, -1)
        return [[disc for disc in discs if position[disc - 1] == peg] for peg in range(self.pegs)]

    def briefing(self) -> Briefing:
        text = "Move one disc at a time, never onto a smaller one, until they lie as in the goal."
        return illustrated(self, text, "A-C takes the top disc from peg A to peg C.")


def _peg_width(discs: int) -> float:
    return 1.2 + 0.17 * min(discs, 12)


def _read_towers(document: Document, key: str, pegs: int, discs: int) -> Towers:
    stacks = [
        [document.whole(disc, "a disc", (1, discs), key) for disc in stack]
        for stack in document.lists(key)
    ]
    peg_of = {disc: peg for peg, stack in enumerate(stacks) for disc in stack}
    if len(stacks) != pegs or not len(peg_of) == sum(map(len, stacks)) == discs:
        raise document.error(key, f"{key} must have {pegs} lists, and each of 1 to {discs} once")
    if any(stack != sorted(stack, reverse=True) for stack in stacks):
        raise document.error(key, "a disc lies on a smaller one; list each peg from the bottom up")
    return tuple(peg_of[disc] for disc in range(1, discs + 1))


@kernel("u8[:, :], u8[:, :], i8, u8[:, :], i8[:]")
def _lift(states: Words, fields: Words, pegs: int, out: Words, ends: Numbers) -> int:
    made = 0
    for i in range(len(states)):
        open_pegs = (1 << pegs) - 1  # the pegs with no smaller disc
        for disc in range(len(fields)):
            source = 1 << get_field(states, i, fields, disc)
            if not open_pegs & source:
                continue
            open_pegs ^= source
            for target in range(pegs):
                if open_pegs >> target & 1:
                    copy_state(states, i, out, made)
                    set_field(out, made, fields, disc, target)
                    made += 1
            if not open_pegs & (open_pegs - 1):
                break
        ends[i] = made
    return made
