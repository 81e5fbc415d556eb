"""The pieces and generators of a permutation puzzle, and how they are written."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from math import lcm
from typing import Any, NamedTuple, Self

from plywave.common.wording import quote, unknown
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.permutation import cube
from plywave.puzzles.model.puzzle import COMMON_KEYS
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import split_words

MAX_PLACES, MAX_TURNS, MAX_ORIENTATIONS = 256, 1000, 16
PLAIN_KEYS = ("metric", "orientations", "start", "goal", "scramble")  # all but the generators
CYCLES = re.compile(r"(\s*\([\d\s,]*\))+\s*")


class Piece(NamedTuple):
    colour: str
    twist: int = 0

    def __str__(self) -> str:
        return f"{self.colour}+{self.twist}" if self.twist else self.colour

    def turned(self, by: int, orientations: Mapping[str, int]) -> "Piece":
        return Piece(self.colour, (self.twist + by) % orientations[self.colour])


Pieces = tuple[Piece, ...]


class Generator(NamedTuple):
    """A move, in which place i gets the piece from place sources[i], turned by twists[i]."""

    sources: tuple[int, ...]
    twists: tuple[int, ...]
    full_turn: int  # a twist by this much changes no piece

    def of(self, pieces: Pieces, orientations: Mapping[str, int]) -> Pieces:
        moved = zip(self.sources, self.twists, strict=True)
        return tuple(pieces[at].turned(by, orientations) if by else pieces[at] for at, by in moved)

    def inverse(self) -> Self:
        back = sorted(range(len(self.sources)), key=self.sources.__getitem__)
        twists = tuple(-self.twists[at] % self.full_turn for at in back)
        return self._replace(sources=tuple(back), twists=twists)

    def powers(self) -> Iterator[Self]:
        """The generator's powers from the first, short of the one that changes nothing."""
        power = self
        while any(power.twists) or power.sources != tuple(range(len(self.sources))):
            yield power
            then = zip(self.sources, self.twists, strict=True)
            power = self._replace(
                sources=tuple(power.sources[at] for at in self.sources),
                twists=tuple((power.twists[at] + by) % self.full_turn for at, by in then),
            )

    def cycles(self) -> str:
        """The generator as cycles. In "(1,2,3)(5,6)", the piece in place 1 goes to place 2."""
        onward = {source: at for at, source in enumerate(self.sources) if source != at}
        cycles = []
        while onward:
            cycle = [min(onward)]
            while (at := onward.pop(cycle[-1])) != cycle[0]:
                cycle.append(at)
            cycles.append(",".join(str(at + 1) for at in cycle))
        return f"({')('.join(cycles)})"

    def to_json(self, as_cycles: bool = False) -> Any:
        sources = self.cycles() if as_cycles else list(self.sources)
        return {"permutation": sources, "twist": list(self.twists)} if any(self.twists) else sources


def turns(generators: Mapping[str, Generator], metric: str) -> dict[str, Generator]:
    """The moves of a metric, named as cubers do: R, R2, R'."""
    found, known = {}, set(generators.values())
    for name, generator in generators.items():
        more = {f"{name}'": generator.inverse()} if metric != "given" else {}
        if metric == "half":
            powers = list(islice(generator.powers(), MAX_TURNS + 1))
            more = {_power_name(name, n, len(powers) + 1): p for n, p in enumerate(powers, 1)}
        found[name] = generator
        for label, turn in more.items():
            if turn not in known:
                known.add(turn)
                while label in generators or label in found:
                    label += "_"
                found[label] = turn
        if len(found) > MAX_TURNS:
            raise PuzzleError(f"the metric {metric!r} gives more than {MAX_TURNS:,} moves")
    return found


def is_cube(generators: Mapping[str, Generator]) -> bool:
    return "U" in generators and cube.is_the_cube(
        {name: one.to_json() for name, one in generators.items()}
    )


def _power_name(name: str, power: int, order: int) -> str:
    if 2 * power <= order:
        return f"{name}{power}"
    return f"{name}'" if power == order - 1 else f"{name}{order - power}'"


class PermutationReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        given = self._named_generators()
        self.start, self.goal = (self._pieces(key) for key in ("start", "goal"))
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
        self.orientations = self._orientations()
        self.generators = {
            name: self._generator(name, given[name], sources[name]) for name in given
        }

    def scramble(self) -> Iterator[Generator]:
        names = [*self.generators, *(cube.OPPOSITE if is_cube(self.generators) else ())]
        text = str(self._document.values.get("scramble", "")).replace("\u2019", "'")
        turns = [self._turn(word, names) for word in split_words(text)]
        for name, power in cube.as_scramble(turns) if is_cube(self.generators) else turns:
            generator = self.generators[name]
            yield from [generator if power > 0 else generator.inverse()] * abs(power)

    def _turn(self, word: str, names: list[str]) -> tuple[str, int]:
        """The generator's name and the power that one word of a scramble stands for."""
        if word.removesuffix("'") in names or word in names:
            return (word, 1) if word in names else (word[:-1], -1)
        match = re.fullmatch(r"(.+?)([0-9]{0,2})('?)", word)
        if match and match[1] in names:
            return match[1], int(match[2] or 1) * (-1 if match[3] else 1)
        problem = unknown("move", word, names)
        if "[" in word:
            problem = f"{quote(word)} begins a commutator or a list; write its moves out"
        elif word[0] in "urfldb" and word[0].upper() in names and "U" in names:
            problem = f"{quote(word)} is a wide turn to cubers; for one face, write {word.upper()}"
        raise self._document.error("scramble", problem)

    def _error(self, name: str, problem: str) -> PuzzleError:
        return self._document.error(name, f"generator {quote(name)} {problem}", "generators")

    def _named_generators(self) -> dict[str, Any]:
        document = self._document
        given = document.require("generators", 'a [generators] table with lines like a = "(1,2,3)"')
        if isinstance(given, list):
            given = {f"g{number}": one for number, one in enumerate(given, 1)}
        if not isinstance(given, dict) or not 1 <= len(given) <= MAX_TURNS:
            raise document.error("generators", f"give 1 to {MAX_TURNS:,} generators")
        for name in given:
            if name in (*COMMON_KEYS, *PLAIN_KEYS):
                raise document.error(
                    name, f"the key {name!r} goes above [generators]", "generators"
                )
            if [document.label(name, "a generator's name", name, "generators")] != split_words(
                name
            ):
                raise self._error(name, "needs a name of one word")
        return given

    def _pieces(self, key: str) -> Pieces:
        document = self._document
        given = document.values.get(key, [])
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
        for name, pieces in (("start", self.start), ("goal", self.goal)):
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
        return Generator(tuple(sources), tuple(twist % full_turn for twist in twists), full_turn)


def _natural_order(piece: Piece) -> tuple[int, str]:
    return len(piece.colour) if piece.colour.isdecimal() else MAX_PLACES, piece.colour
