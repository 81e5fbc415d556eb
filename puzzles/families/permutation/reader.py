"""Read the keys of a permutation puzzle."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from math import gcd, lcm
from typing import Any

from plywave.common.wording import quote, unknown
from plywave.puzzles.errors import NotationError, PuzzleError
from plywave.puzzles.families.permutation import solids
from plywave.puzzles.families.permutation.notation import read_scramble, why_not_a_face
from plywave.puzzles.families.permutation.parts import (
    MAX_ORIENTATIONS,
    MAX_PLACES,
    MAX_TURNS,
    Generator,
    Piece,
    Pieces,
)
from plywave.puzzles.families.permutation.turns import Allowed, exact
from plywave.puzzles.model.puzzle import COMMON_KEYS
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_items, split_words

MAX_GOALS = 1000
_RESERVED = ("metric", "orientations", "start", "goal", "scramble")  # no generator has these names
PLAIN_KEYS = (*_RESERVED, "goals", "moves")  # all but the generators
CYCLES = re.compile(r"(\s*\([\d\s,]*\))+\s*")
_TIPS_NOTE = "This pyraminx has no tips, so their moves were left out; turn the tips at the end."
_HELD_NOTE = "The scramble turns the whole cube; hold it as the scramble leaves it."


class PermutationReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        given = self._named_generators()
        self.start = self._pieces("start", document.values.get("start", []))
        self._goal_key = "goals" if "goals" in document.values else "goal"
        self.goal, *other_goals = self._goals()
        sources = {name: self._sources(name, one) for name, one in given.items()}
        size = len(self.goal or self.start) or max(map(len, sources.values()))
        if not 1 <= size <= MAX_PLACES:
            raise document.error("generators", f"there must be 1 to {MAX_PLACES} places")
        first = 0 if any(isinstance(one, list | dict) for one in given.values()) else 1
        in_order = sorted((Piece(piece.colour) for piece in self.start), key=_natural_order)
        self.goal = self.goal or tuple(in_order or (Piece(str(first + n)) for n in range(size)))
        self.start = self.start or self.goal
        if Counter(p.colour for p in self.start) != Counter(p.colour for p in self.goal):
            raise document.error("start", "the start and the goal must have the same pieces")
        for number, other in enumerate(other_goals, 2):
            if Counter(p.colour for p in other) != Counter(p.colour for p in self.goal):
                raise document.error("goals", f"goal {number} has other pieces than the first")
        self.goals = tuple(dict.fromkeys([self.goal, *other_goals]))
        self.orientations = self._orientations()
        self.generators = {
            name: self._generator(name, given[name], sources[name]) for name in given
        }
        self.solid = solid_of(self.generators)

    def scrambled(self) -> tuple[Pieces, str | None]:
        """The start after the scramble, and a note if that was more than turns of generators."""
        text = self._document.values.get("scramble", "")
        text = " ".join(map(str, text)) if isinstance(text, list) else str(text)
        try:
            steps, turns_the_cube, has_tips = read_scramble(text, self.generators, self.solid)
        except NotationError as error:
            raise self._document.error("scramble", self._why_unread(error)) from None
        except PuzzleError as error:
            raise self._document.error("scramble", str(error)) from None
        if turns_the_cube and {self.start, *self.goals} != {_solved(self.solid)}:
            problem = "the scramble turns the whole cube, which only a solved start and goal allow"
            faces = ", ".join(self.generators)
            raise self._document.error("scramble", f"{problem}; write it with {faces}")
        made = {step: self.generators[step[0]].power(step[1]) for step in set(steps)}
        pieces = self.start
        for step in steps:
            pieces = made[step].of(pieces, self.orientations)
        is_held_anew = turns_the_cube and self.solid == "cube3"  # most of cube2's scrambles are
        return pieces, _TIPS_NOTE if has_tips else _HELD_NOTE if is_held_anew else None

    def allowed(self, metric: str) -> Allowed:
        """What the key `moves` allows, in the order of the generators."""
        document = self._document
        given = document.values.get("moves", list(self.generators))
        if not isinstance(given, list):
            given = split_items(str(given).strip().removeprefix("<").removesuffix(">"))
        if not given:
            raise document.error("moves", f"moves names none of {', '.join(self.generators)}")
        steps: dict[str, set[int]] = {name: set() for name in self.generators}
        for word in map(str, given):
            name, step = (word, 1) if word in steps else self._power_in(word, metric)
            steps[name].add(step)
        return {name: {1} if 1 in own else own for name, own in steps.items() if own}

    def _power_in(self, word: str, metric: str) -> tuple[str, int]:
        found = re.fullmatch(r"(.*\D)([2-9]|[1-9][0-9]{1,2})", word)
        if not found or found[1] not in self.generators:
            choices = f"choose from {', '.join(self.generators)}"
            raise self._document.error("moves", f"{quote(word)} is no generator; {choices}")
        if metric != "half":
            problem = f"{quote(word)} is one move only in the metric 'half', not in {metric!r}"
            raise self._document.error("moves", problem)
        places = [[self.orientations[piece.colour]] for piece in self.goal]
        powers = exact(self.generators, places)[found[1]].powers()
        order = 1 + len(list(islice(powers, MAX_TURNS + 1)))
        if int(found[2]) % order == 0:
            raise self._document.error("moves", f"{quote(word)} moves nothing")
        return found[1], gcd(int(found[2]), order)

    def _why_unread(self, error: NotationError) -> str:
        if error.before is None:
            return f"{quote(error.word)} {error.problem}"
        if problem := why_not_a_face(error.word, self.generators, self.solid):
            return f"{quote(error.word)} {problem}"
        return unknown("move", error.word, self.generators)

    def _goals(self) -> list[Pieces]:
        document = self._document
        if "goals" not in document.values:
            return [self._pieces("goal", document.values.get("goal", []))]
        if "goal" in document.values:
            raise document.error("goals", "give either goal or goals, not both")
        given = document.items("goals", "goals = [[1, 2, 3], [3, 2, 1]]", (1, MAX_GOALS))
        goals = [self._pieces("goals", one) for one in given]
        if min(map(len, goals)) < 2:
            problem = "each of the goals must list its pieces, as in [[1, 2, 3], [3, 2, 1]]"
            raise document.error("goals", problem)
        return goals

    def _error(self, name: str, problem: str) -> PuzzleError:
        if name in PLAIN_KEYS:
            problem += f"; the key {name!r} goes above [generators]"
        return self._document.error(name, f"generator {quote(name)} {problem}", "generators")

    def _named_generators(self) -> dict[str, Any]:
        document = self._document
        given = document.require("generators", 'a [generators] table with lines like a = "(1,2,3)"')
        if isinstance(given, list):
            given = {f"g{number}": one for number, one in enumerate(given, 1)}
        if not isinstance(given, dict) or not 1 <= len(given) <= MAX_TURNS:
            raise document.error("generators", f"give 1 to {MAX_TURNS:,} generators")
        for name in given:
            if name in (*COMMON_KEYS, *_RESERVED):
                raise document.error(
                    name, f"the key {name!r} goes above [generators]", "generators"
                )
            if [document.label(name, "a generator's name", name, "generators")] != split_words(
                name
            ):
                raise self._error(name, "needs a name of one word")
        return given

    def _pieces(self, key: str, given: object) -> Pieces:
        document = self._document
        if isinstance(given, str):
            given = split_words(given) if len(split_words(given)) > 1 else list(given.strip())
        if not isinstance(given, list) or len(given) > MAX_PLACES:
            raise document.error(key, f"{key} must list up to {MAX_PLACES} pieces, as [2, 0, 1]")
        pieces = []
        for one in given:
            # A minus, as for a burnt pancake, is a twist by one.
            text = document.label(one, "a piece", key)
            match = re.fullmatch(r"(-?)([^+-]+)(?:\+([0-9]{1,2}))?", text)
            if not match or (match[1] and match[3]):
                raise document.error(key, f'{quote(one)} is not a piece like 3, -3 or "red+2"')
            pieces.append(Piece(match[2], int(match[3] or bool(match[1]))))
        return tuple(pieces)

    def _orientations(self) -> dict[str, int]:
        document, key = self._document, "orientations"
        given = document.values.get(key, 1)
        counts = given if isinstance(given, list) else [given] * len(self.goal)
        counts = [document.whole(count, key, (1, MAX_ORIENTATIONS), key) for count in counts]
        found = dict(zip((piece.colour for piece in self.goal), counts, strict=False))
        if counts != [found.get(piece.colour) for piece in self.goal]:
            problem = "one number, or one for each piece of the goal, the same for like ones"
            raise document.error(key, f"{key} must be {problem}")
        for name, pieces in (("start", self.start), *((self._goal_key, one) for one in self.goals)):
            for piece in pieces:
                if piece.twist >= found[piece.colour]:
                    problem = f"{piece} needs orientations = {piece.twist + 1} or more"
                    raise document.error(name, problem)
        return found

    def _sources(self, name: str, given: object) -> list[int]:
        if isinstance(given, dict):
            if not {"permutation"} <= given.keys() <= {"permutation", "twist"}:
                raise self._error(name, "must have the keys permutation and twist")
            given = given["permutation"]
        if isinstance(given, str) and CYCLES.fullmatch(given):
            cycles = [split_words(cycle) for cycle in re.findall(r"\((.*?)\)", given, re.DOTALL)]
            if any(len(cycle) == 1 < len(cycle[0]) for cycle in cycles):
                raise self._error(name, "has a cycle of one place; part its places with commas")
            points = [self._numbers(name, cycle, 1, MAX_PLACES) for cycle in cycles]
            sources = {b - 1: a - 1 for c in points for a, b in zip(c, c[1:] + c[:1], strict=True)}
            if len(sources) != sum(map(len, points)):
                raise self._error(name, "names a place twice; write it as disjoint cycles")
            return [sources.get(at, at) for at in range(1 + max(sources, default=-1))]
        listed = self._numbers(name, given, 0, MAX_PLACES)
        if sorted(listed) != list(range(len(listed))):
            raise self._error(name, f"must list each of 0 to {len(listed) - 1} once")
        return listed

    def _numbers(self, name: str, given: object, least: int, most: int) -> list[int]:
        if not isinstance(given, list):
            raise self._error(name, 'must be a list like [1, 2, 0], or cycles like "(1,2,3)"')
        what = f"a number in {quote(name)}"
        return [self._document.whole(n, what, (least, most), name, "generators") for n in given]

    def _generator(self, name: str, given: object, sources: list[int]) -> Generator:
        size, full_turn = len(self.goal), lcm(*self.orientations.values())
        parts = given if isinstance(given, dict) else {"permutation": given}
        if isinstance(parts["permutation"], str):  # cycles leave out the places that stay
            sources = [*sources, *range(len(sources), size)]
        twists = self._numbers(name, parts.get("twist", [0] * size), -(10**6), 10**6)
        if not len(sources) == len(twists) == size:
            raise self._error(name, f"does not have the puzzle's {size} places")
        if full_turn == 1 and any(twists):
            raise self._error(name, "twists pieces; say how many orientations they have")
        twists = [twist % full_turn for twist in twists]
        return Generator(tuple(sources), tuple(twists), (full_turn,) * size)


def solid_of(generators: Mapping[str, Generator]) -> str | None:
    """Which twisty puzzle of the catalogue has these generators, if any."""
    if "U" not in generators:
        return None
    return solids.solid_of({name: one.to_json() for name, one in generators.items()})


def _solved(solid: str | None) -> Pieces:
    return tuple(map(Piece, solids.PLACES[solid or ""]))


def _natural_order(piece: Piece) -> tuple[int, str]:
    return len(piece.colour) if piece.colour.isdecimal() else MAX_PLACES, piece.colour
