"""Permutation puzzles: generators move pieces among places, and may twist them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from math import factorial, lcm
from typing import Any, ClassVar, Self

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.examples import HasExamples
from plywave.puzzles.families.permutation import cube, drawing, presets
from plywave.puzzles.families.permutation.factors import (
    MOST_SLOTS,
    Digit,
    FactorSplitter,
    factor_coordinates,
    factor_splitter,
)
from plywave.puzzles.families.permutation.kernel import turning_kernel
from plywave.puzzles.families.permutation.notation import TurnReader
from plywave.puzzles.families.permutation.parts import (
    PLAIN_KEYS,
    Generator,
    PermutationReader,
    Piece,
    Pieces,
    is_cube,
    turns,
)
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing, illustrated, listed
from plywave.puzzles.model.coordinates import Coordinates, Needs, Splitter
from plywave.puzzles.model.groups import Action, HasGroup
from plywave.puzzles.model.kernels import word_array
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.orders import WORD_PIECES, PermutesPieces
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.symmetries import Image
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_items

_MOST_LISTED = 10_000
_WORTH_OF_A_BIT = 16  # in slots of factors, since orders move many bits at once


class PermutationPuzzle(PermutesPieces[Pieces], HasGroup, HasExamples, MoveNotation):
    kind = "permutation"
    keys = (*PLAIN_KEYS, "generators")
    start_keys = ("start",)
    metrics: ClassVar = {
        "given": "a generator as it is given",
        "quarter": "a generator or its inverse",
        "half": "any power of a generator",
    }
    examples = presets.EXAMPLES
    unit = "move"
    runs_backwards = True

    def __init__(
        self,
        generators: dict[str, Generator],
        metric: str,
        start: Pieces,
        goal: Pieces,
        orientations: dict[str, int],
    ) -> None:
        self.name = f"Permutation of {len(goal)}"
        self.generators, self.metric, self.start, self.goal = generators, metric, start, goal
        self.orientations = orientations  # of each colour
        self.turns = turns(generators, metric)
        self.max_moves = len(self.turns)
        listed = set(self.turns.values())
        self.reversible = all(turn.inverse() in listed for turn in listed)
        # Places that no generator connects never share a piece, so each orbit numbers its own.
        self._values: dict[int, dict[Piece, int]] = {}
        for orbit in self._orbits():
            here, wanted = (Counter(pieces[at].colour for at in orbit) for pieces in (start, goal))
            if here != wanted:
                colour = next(iter(wanted - here))
                self.unsolvable_reason = (
                    f"no generators lead a piece {colour} to where the goal has it"
                )
            pieces = (Piece(c, t) for c in sorted(here | wanted) for t in range(orientations[c]))
            numbers = {piece: number for number, piece in enumerate(pieces)}
            self._values |= dict.fromkeys(orbit, numbers)
        self.packing = Packing(len(self._values[at]) for at in range(len(goal)))

    @classmethod
    def read(cls, document: Document) -> Self:
        read = PermutationReader(document)
        metric = document.choice("metric", cls.metrics, "given")
        start = reduce(lambda p, turn: turn.of(p, read.orientations), read.scramble(), read.start)
        try:
            return cls(read.generators, metric, start, read.goal, read.orientations)
        except PuzzleError as error:
            raise document.error("metric", str(error)) from None

    @classmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        return presets.fields(name, size)

    def fields(self) -> dict[str, Any]:
        # As lists, many generators that each move a few pieces would be too large for a file.
        as_cycles = len(self.generators) * len(self.goal) > _MOST_LISTED
        return {
            "metric": self.metric,
            "orientations": [self.orientations[piece.colour] for piece in self.goal],
            "start": list(map(str, self.start)),
            "goal": list(map(str, self.goal)),
            "generators": {name: one.to_json(as_cycles) for name, one in self.generators.items()},
        }

    def moves(self, position: Pieces) -> Iterator[Move[Pieces]]:
        for name, turn in self.turns.items():
            yield Move(name, 1, turn.of(position, self.orientations))

    def split(self, text: str) -> list[str]:
        return TurnReader(self.turns, self.metric == "half", is_cube(self.generators)).split(text)

    def encode(self, position: Pieces) -> State:
        return self.packing.pack(self._values[at][piece] for at, piece in enumerate(position))

    def decode(self, state: State) -> Pieces:
        return tuple(list(self._values[at])[n] for at, n in enumerate(self.packing.unpack(state)))

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        """The keys for a position that is written as its pieces, or else as a scramble."""
        text = " ".join(lines)
        if len(pieces := split_items(text)) == 1 and pieces[0][0] not in self.turns:
            pieces = list(pieces[0])
        names = [*self.generators, *(cube.OPPOSITE if is_cube(self.generators) else ())]
        is_moves = all(piece.rstrip("0123456789'\u2019") in names for piece in pieces)
        are_pieces = all(piece.partition("+")[0] in self.orientations for piece in pieces)
        if (is_moves or all(piece in self.turns for piece in pieces)) and not are_pieces:
            return {"start": list(map(str, self.goal)), "scramble": text}
        return {"start": pieces}

    def position_in(self, given: Document) -> tuple[Self, Pieces | None]:
        own = {key: given.values[key] for key in ("start", "scramble") if key in given.values}
        pieces = self.read(given.with_only(self.fields() | own)).start
        return self, pieces if all(p in self._values[at] for at, p in enumerate(pieces)) else None

    def scene(self, position: Pieces) -> scenes.Scene:
        return drawing.scene(self.generators, self.goal, position)

    def draw(self, position: Pieces) -> Picture:
        colours = list(self.orientations)
        return [[Cell(str(piece), colours.index(piece.colour)) for piece in position]]

    def splitter(self, slots: int) -> Splitter | None:
        return self._factors or super().splitter(slots)

    def coordinates(self, needs: Needs) -> Coordinates | None:
        if not self._factors:
            return super().coordinates(needs)
        return factor_coordinates(self._factors, word_array([self.encode(self.goal)]), needs)

    @cached_property
    def _factors(self) -> FactorSplitter | None:
        """None unless they give far longer rows than the orders of its distinct pieces do.

        Stored tables of distances depend on this choice, so it must never change.
        """
        distinct = len(self.distinct_pieces()[1])
        least_slots = _WORTH_OF_A_BIT * factorial(distinct) if distinct >= WORD_PIECES else 0
        if least_slots > MOST_SLOTS:
            return None
        digits = []
        for orbit in sorted(map(sorted, self._orbits())):
            values = self._values[orbit[0]]
            twists = {self.orientations[piece.colour] for piece in values}
            if len(twists) > 1 and any(
                one.twists[at] for one in self.turns.values() for at in orbit
            ):
                return None
            each = twists.pop() if len(twists) == 1 else 1
            digits += [Digit(orbit, each, len(values) // each, False), Digit(orbit, 1, each, True)]
        ends = word_array([self.encode(self.start), self.encode(self.goal)])
        found = factor_splitter(digits, self.packing, list(self.turns.values()), ends)
        return found if found and found.slots > least_slots else None

    def distinct_pieces(self) -> tuple[Sequence[int], Sequence[Sequence[int]]]:
        """As many pieces as can be free.

        Such pieces are in one orbit, share their colour with no other there, and have equally many
        twists.
        """
        choices = []
        for orbit in map(sorted, self._orbits()):
            values, by_twists = self._values[orbit[0]], dict[int, list[list[int]]]()
            for colour, count in sorted(Counter(self.start[at].colour for at in orbit).items()):
                if count == 1:
                    own = [values[Piece(colour, n)] for n in range(self.orientations[colour])]
                    by_twists.setdefault(len(own), []).append(own)
            choices += [(len(pieces), orbit, pieces) for pieces in by_twists.values()]
        _, places, pieces = max(choices, default=(0, [], []))
        return places, pieces

    def action(self) -> Action:
        """The puzzle's group. Each point is a place with a twist, like a sticker on a cube."""
        points: dict[tuple[int, int], int] = {}
        turns = [1] * len(self.start)  # for each place, the twist that changes no piece there
        for orbit in map(sorted, self._orbits()):
            full = lcm(*(self.orientations[self.start[at].colour] for at in orbit))
            for at in orbit:
                turns[at] = full
                points |= {(at, twist): len(points) + twist for twist in range(full)}
        generators = [
            [points[one.sources[at], (by + one.twists[at]) % turns[at]] for at, by in points]
            for one in self.generators.values()
        ]
        colours = [str(self.start[at].turned(by, self.orientations)) for at, by in points]
        return Action(generators, colours)

    def kernel(self) -> Kernel:
        return self._kernel(self.turns.values())

    def backward_kernel(self) -> Kernel:
        return self._kernel(turn.inverse() for turn in self.turns.values())

    def _kernel(self, turns: Iterable[Generator]) -> Kernel:
        # What a twist makes of an orbit's values, by the id of those values and the twist.
        twisted: dict[tuple[int, int], list[int]] = {}
        moves = []
        for turn in turns:
            move: Image = [(0, ())] * len(self.goal)
            for at, (source, twist) in enumerate(zip(turn.sources, turn.twists, strict=True)):
                values = self._values[at]
                if (key := (id(values), twist)) not in twisted:
                    twisted[key] = [values[one.turned(twist, self.orientations)] for one in values]
                move[source] = at, twisted[key]
            moves.append(move)
        return turning_kernel(self.packing, moves, self.encode(self.goal))

    def _orbits(self) -> Iterator[list[int]]:
        left = set(range(len(self.goal)))
        while left:
            orbit = [left.pop()]
            for at in orbit:
                orbit += (fresh := left & {one.sources[at] for one in self.generators.values()})
                left -= fresh
            yield orbit

    def why_refused(self, position: Pieces, motion: Motion) -> str | None:
        what = "takes that piece there" if motion.across or motion.down else "shifts that piece"
        return f"No one move by {listed(self.generators, 'or')} {what}."

    def briefing(self) -> Briefing:
        return illustrated(self, f"Reach the goal by the moves {listed(self.generators, 'and')}.")
