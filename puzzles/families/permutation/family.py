"""Permutation puzzles: generators move pieces among places, and may twist them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from math import factorial, lcm, prod
from typing import Any, ClassVar, Self

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.examples import HasExamples
from plywave.puzzles.families.permutation import drawing, nets, presets
from plywave.puzzles.families.permutation.bound.lookup import ProjectionBound
from plywave.puzzles.families.permutation.bound.mechanics import Mechanics
from plywave.puzzles.families.permutation.bound.projections import can_know_enough
from plywave.puzzles.families.permutation.factors import (
    MOST_SLOTS,
    Digit,
    FactorSplitter,
    factor_coordinates,
    factor_splitter,
)
from plywave.puzzles.families.permutation.kernel import turning_kernel
from plywave.puzzles.families.permutation.notation import TurnReader, read_scramble
from plywave.puzzles.families.permutation.parts import Generator, Piece, Pieces
from plywave.puzzles.families.permutation.reader import PLAIN_KEYS, PermutationReader, solid_of
from plywave.puzzles.families.permutation.reduction import TurnReducer
from plywave.puzzles.families.permutation.turns import Allowed, exact, orbits, turns
from plywave.puzzles.model import scenes
from plywave.puzzles.model.bounds import Allowance, Bound, HasBound
from plywave.puzzles.model.briefings import Briefing, illustrated, listed
from plywave.puzzles.model.coordinates import Coordinates, Needs, Splitter
from plywave.puzzles.model.groups import Action, HasGroup
from plywave.puzzles.model.kernels import word_array
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.orders import WORD_PIECES, PermutesPieces
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.reductions import Reducer
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.symmetries import Image
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_items

_MOST_LISTED = 10_000
_MOST_GOALS_SHOWN = 8
_MOST_WEIGHTS = 2**20  # a bound has one for each move, place and piece, in each view
_WORTH_OF_A_BIT = 16  # in slots of factors, since orders move many bits at once


class PermutationPuzzle(PermutesPieces[Pieces], HasGroup, HasBound, HasExamples, MoveNotation):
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
    runs_backwards = is_bound_loose = True

    def __init__(
        self,
        generators: dict[str, Generator],
        metric: str,
        start: Pieces,
        goals: Sequence[Pieces],
        orientations: dict[str, int],
        allowed: Allowed,
        is_revised: bool = True,
    ) -> None:
        """Unless it `is_revised`, its turns are those of a job stored before twists were exact."""
        self.goal, self._goals = goals[0], dict.fromkeys(goals)
        self.name = f"Permutation of {len(self.goal)}"
        self.generators, self.metric, self.start = generators, metric, start
        self.orientations, self._allowed = orientations, allowed  # the first, of each colour
        self._exact = exact(generators, self._orientations_by_place())
        self.turns = turns(self._exact if is_revised else generators, metric, allowed)
        self.revision = int(is_revised and self._had_other_turns())
        self.max_moves = len(self.turns)
        listed = set(self.turns.values())
        self.reversible = all(turn.inverse() in listed for turn in listed)
        # Places that no move connects never share a piece, so each orbit numbers its own.
        self._values: dict[int, dict[Piece, int]] = {}
        lacking: dict[Pieces, str] = {}  # for a goal, a colour that cannot get where it must
        for orbit in self._orbits():
            colours = here = Counter(start[at].colour for at in orbit)
            for goal in goals:
                if (wanted := Counter(goal[at].colour for at in orbit)) != here:
                    lacking[goal], colours = next(iter(wanted - here)), colours | wanted
            pieces = (Piece(c, t) for c in sorted(colours) for t in range(orientations[c]))
            numbers = {piece: number for number, piece in enumerate(pieces)}
            self._values |= dict.fromkeys(orbit, numbers)
        self.has_foreign_goal = bool(lacking)
        if len(lacking) == len(goals):
            self.unsolvable_reason = self._why_unsolvable(lacking[self.goal])
        self.packing = Packing(len(self._values[at]) for at in range(len(self.goal)))
        self._own_goals = [goal for goal in goals if goal not in lacking] or [start]
        weights = len(self.turns) * len(start) * max(map(len, self._values.values()))
        self.bound_name = "a pattern database" if 0 < weights <= _MOST_WEIGHTS else None

    @classmethod
    def read(cls, document: Document) -> Self:
        read = PermutationReader(document)
        metric = document.choice("metric", cls.metrics, "given")
        (start, note), allowed = read.scrambled(), read.allowed(metric)
        try:
            puzzle = cls(read.generators, metric, start, read.goals, read.orientations, allowed)
        except PuzzleError as error:
            raise document.error("metric", str(error)) from None
        puzzle.note = note
        return puzzle

    def unrevised(self) -> Self:
        ends = self.start, list(self._goals), self.orientations
        old = type(self)(self.generators, str(self.metric), *ends, self._allowed, is_revised=False)
        old.name, old.budget, old.note = self.name, self.budget, self.note
        return old

    def _orientations_by_place(self) -> list[set[int]]:
        columns = zip(self.start, *self._goals, strict=True)
        return [{self.orientations[piece.colour] for piece in column} for column in columns]

    def _had_other_turns(self) -> bool:
        """Whether twists that show on no piece would add turns, as F3 and F4 beside F'."""
        if self._exact == self.generators:
            return False
        with suppress(PuzzleError):
            return list(turns(self.generators, str(self.metric), self._allowed)) != list(self.turns)
        return True

    def _why_unsolvable(self, colour: str) -> str:
        moves = f"moves by {listed(self._moves, 'and')}" if self._is_restricted else "generators"
        if len(self._goals) > 1:
            return f"no {moves} lead all pieces to where one of the goals has them"
        return f"no {moves} lead a piece {colour} to where the goal has it"

    @property
    def _moves(self) -> list[str]:
        """The generators that solutions may use, as the key `moves` lists them."""
        steps = ((name, step) for name, own in self._allowed.items() for step in sorted(own))
        return [f"{name}{step}" if step > 1 else name for name, step in steps]

    @property
    def _is_restricted(self) -> bool:
        return self._moves != list(self.generators)

    @cached_property
    def _solid(self) -> str | None:
        return solid_of(self.generators)

    def is_goal(self, position: Pieces) -> bool:
        return position in self._goals

    def goals(self) -> Iterator[Pieces]:
        return iter(self._goals)

    @classmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        return presets.fields(name, size)

    def fields(self) -> dict[str, Any]:
        # As lists, many generators that each move a few pieces would be too large for a file.
        as_cycles = len(self.generators) * len(self.goal) > _MOST_LISTED
        goals = [list(map(str, goal)) for goal in self._goals]
        return {
            "metric": self.metric,
            **({"moves": self._moves} if self._is_restricted else {}),
            "orientations": [self.orientations[piece.colour] for piece in self.goal],
            "start": list(map(str, self.start)),
            **({"goals": goals} if goals[1:] else {"goal": goals[0]}),
            "generators": {name: one.to_json(as_cycles) for name, one in self.generators.items()},
        }

    def moves(self, position: Pieces) -> Iterator[Move[Pieces]]:
        for name, turn in self.turns.items():
            yield Move(name, 1, turn.of(position, self.orientations))

    def split(self, text: str) -> list[str]:
        return TurnReader(self.turns, self._exact, self.metric == "half", self._solid).split(text)

    def reducer(self) -> Reducer:
        return TurnReducer(exact(self.turns, self._orientations_by_place()))

    def encode(self, position: Pieces) -> State:
        return self.packing.pack(self._values[at][piece] for at, piece in enumerate(position))

    def decode(self, state: State) -> Pieces:
        return tuple(list(self._values[at])[n] for at, n in enumerate(self.packing.unpack(state)))

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        """The keys for a position that is written as a cube's net, a scramble or its pieces."""
        text = " ".join(lines)
        if self._solid and (in_net := nets.pieces_in(self._solid, text)):
            return {"start": in_net}
        pieces = split_items(text)
        if pieces and self._is_scramble(pieces):
            return {"start": list(map(str, self.goal)), "scramble": "\n".join(lines)}
        return {"start": list(pieces[0]) if len(pieces) == 1 else pieces}

    def _is_scramble(self, words: list[str]) -> bool:
        """Whether the words begin with a move, and are not pieces, as URF or "aab" could be."""
        pieces = [word for word in words if word.partition("+")[0] in self.orientations]
        are_letters = Counter(words[0]) == Counter(piece.colour for piece in self.goal)
        if are_letters or pieces == words or set(pieces) - {*self.generators, *self.turns}:
            return False
        with suppress(PuzzleError):
            return bool(read_scramble(words[0], self.generators, self._solid))
        return False

    def position_in(self, given: Document) -> tuple[Self, Pieces | None]:
        own = {key: given.values[key] for key in ("start", "scramble") if key in given.values}
        pieces = self.read(given.with_only(self.fields() | own)).start
        return self, pieces if all(p in self._values[at] for at, p in enumerate(pieces)) else None

    def scene(self, position: Pieces) -> scenes.Scene:
        return drawing.scene(self._solid, self.generators, self.goal, position)

    def draw(self, position: Pieces) -> Picture:
        colours = list(self.orientations)
        return [[Cell(str(piece), colours.index(piece.colour)) for piece in position]]

    def display(self, position: Pieces) -> Picture:
        if self._solid and nets.can_draw(self._solid, position):
            return nets.picture(self._solid, position)
        return self.draw(position)

    def splitter(self, slots: int) -> Splitter | None:
        return self._factors or super().splitter(slots)

    def coordinates(self, needs: Needs) -> Coordinates | None:
        if not self._factors:
            return super().coordinates(needs)
        return factor_coordinates(self._factors, word_array(self._goal_states()), needs)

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
                self.generators[name].twists[at] for name in self._allowed for at in orbit
            ):
                return None
            each = twists.pop() if len(twists) == 1 else 1
            digits += [Digit(orbit, each, len(values) // each, False), Digit(orbit, 1, each, True)]
        ends = word_array([self.encode(self.start), *self._goal_states()])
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
        points, turns = self._points, Counter(at for at, _ in self._points)
        generators = [
            [points[one.sources[at], (by + one.twists[at]) % turns[at]] for at, by in points]
            for one in self._usable()
        ]
        return Action(generators, self._colours(self.start))

    def goal_colours(self) -> list[list[str]]:
        return list(map(self._colours, self._own_goals))

    def _colours(self, position: Pieces) -> list[str]:
        return [str(position[at].turned(by, self.orientations)) for at, by in self._points]

    @cached_property
    def _points(self) -> dict[tuple[int, int], int]:
        """Each place, with each twist that a piece can have there."""
        every = (
            (at, twist)
            for orbit in map(sorted, self._orbits())
            for full in [lcm(*(self.orientations[self.start[at].colour] for at in orbit))]
            for at, twist in product(orbit, range(full))
        )
        return {point: number for number, point in enumerate(every)}

    @cached_property
    def arrangements(self) -> int:
        moved = {at for turn in self._usable() for at, by in enumerate(turn.twists) if by}
        count = 1
        for orbit in self._orbits():
            colours = Counter(self.start[at].colour for at in orbit)
            count *= factorial(len(orbit)) // prod(map(factorial, colours.values()))
            if not moved.isdisjoint(orbit):
                count *= prod(self.orientations[colour] ** n for colour, n in colours.items())
        return count

    @cached_property
    def has_descent(self) -> bool:  # type: ignore[override]
        counts = (
            (len(orbit), pieces)
            for orbit in self._orbits()
            for pieces in Counter(self.start[at].colour for at in orbit).values()
        )
        return can_know_enough(counts)

    def bound(self, allowance: Allowance) -> Bound:
        pieces = [list(self._values[at]) for at in range(len(self.start))]
        places = sorted(map(sorted, self._orbits()))
        mechanics = Mechanics(
            list(self.turns.values()), places, pieces, self.orientations, self._own_goals
        )
        return ProjectionBound(mechanics, self.packing, allowance)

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
        return turning_kernel(self.packing, moves, self._goal_states())

    def _goal_states(self) -> list[State]:
        return list(map(self.encode, self._goals))

    def _usable(self) -> list[Generator]:
        """The generators of the group that solutions stay in."""
        allowed = self._allowed.items()
        return [self._exact[name].power(step) for name, own in allowed for step in sorted(own)]

    def _orbits(self) -> Iterator[list[int]]:
        return orbits(self._usable(), len(self.goal))

    def why_refused(self, position: Pieces, motion: Motion) -> str | None:
        what = "takes that piece there" if motion.across or motion.down else "shifts that piece"
        return f"No one move by {listed(self._moves, 'or')} {what}."

    def briefing(self) -> Briefing:
        moves, count = f"by the moves {listed(self._moves, 'and')}", len(self._goals)
        if count == 1:
            return illustrated(self, f"Reach the goal {moves}.")
        shown = [self.scene(goal) for goal in islice(self._goals, _MOST_GOALS_SHOWN)]
        text = f"Reach any of the {count:,} goals {moves}."
        text += f" The first {len(shown)} are shown." if len(shown) < count else ""
        return Briefing(text, "", self.scene(self.start), shown)
