"""Moves of a permutation puzzle, as cubers and algebraists write them: (R U2)3 or a*b^-1."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from plywave.puzzles.errors import NotationError
from plywave.puzzles.families.permutation import cube
from plywave.puzzles.families.permutation.cube import Step
from plywave.puzzles.families.permutation.parts import MAX_TURNS, Generator, power_name
from plywave.puzzles.syntax.written_moves import check_count, unreadable, without_headings

# After a name that ends in a digit, more digits are no power.
_POWER = r"(?:\^(?P<power>-?[0-9]{1,3}|\(-?[0-9]{1,3}\))|(?<![0-9])(?P<times>[0-9]{1,3}))?"
_COMMUTATOR = re.compile(r"""\[[^][",:]++[,:][^][",]++\]|\[[^]["]*+\[[^]["]*+\]|\[[^]["]*+:""")
_BETWEEN = re.compile(r"""[\s,;|"*.\[\]]+""")
_PRIMES = str.maketrans("\u2019\u2032", "''")
_REMARK = re.compile(r"(?<!\S)//.*")
_TIPS = ("u", "l", "r", "b")
_LONGEST_SCRAMBLE = 200_000


class Scramble(NamedTuple):
    steps: list[Step]  # of generators
    turns_the_cube: bool  # it ends with the cube held in another way
    has_tips: bool


def read_scramble(text: str, generators: Iterable[str], solid: str | None) -> Scramble:
    """Names must be exact here, since no goal will tell whether a scramble was read as meant."""
    names, text = [*generators, *_other_moves(solid)], _plain(text)
    if "[" in text and not any("[" in name for name in names):
        word = text[text.index("[") :].split()[0]
        raise NotationError(word, "begins a commutator or a list; write its moves out")
    # Among longer names, "FL" is more likely one that is missing than F and L.
    are_apart = not solid and not all(len(name) == 1 and name.isalpha() for name in names)
    steps = _steps(text, _any_of(names), names[0], are_apart)
    if len(steps) > _LONGEST_SCRAMBLE:
        raise NotationError(text, f"is too long; the limit is {_LONGEST_SCRAMBLE:,} moves")
    if solid in cube.MOVES:
        return Scramble(*cube.as_scramble(solid, steps), False)
    turns = _without_tips(steps, solid)
    return Scramble(turns, False, len(turns) < len(steps))


def why_not_a_face(word: str, generators: Iterable[str], solid: str | None) -> str | None:
    """What to say of a move that cubers would not take for the generator of the same letter."""
    names = {*generators, *_other_moves(solid)}
    if word[0] not in "urfldb" or word[0] in names or word[0].upper() not in names:
        return None
    if solid == "skewb":
        return "is not in the WCA's notation for the skewb, which has U, L, R and B"
    is_cubers = names & {"U", "F"}
    return f"is a wide turn to cubers; for one face, write {word.upper()}" if is_cubers else None


class TurnReader:
    """Reads written moves as the names of the metric's turns. A power may become several turns."""

    def __init__(
        self,
        turns: Mapping[str, Generator],
        generators: Mapping[str, Generator],
        counts_powers_once: bool,
        solid: str | None,
    ) -> None:
        """A generator that is no turn is read too, to be refused when it is played."""
        self._solid, self._counts_powers_once = solid, counts_powers_once
        self._turns = {**turns, **{n: one for n, one in generators.items() if n not in turns}}
        self._name_of = {turn: name for name, turn in reversed(list(self._turns.items()))}

    def split(self, text: str) -> list[str]:
        text = without_headings(_plain(text))
        if bracket := _COMMUTATOR.search(text):
            problem = (
                "may be a commutator, a conjugate or a list; write its moves out, with no brackets"
            )
            raise NotationError(bracket[0], problem)
        names = f"{_any_of([*self._turns, *_other_moves(self._solid)])}|(?i:{_any_of(self._turns)})"
        steps = _steps(text, names, ", ".join(islice(self._turns, 3)))
        own = {name: self._own(name) for name in dict(steps)}
        steps = _without_tips([(own[name], power) for name, power in steps], self._solid)
        if self._solid in cube.MOVES and any(name not in self._turns for name, _ in steps):
            steps = cube.as_solution(self._solid, map(_in_quarters, steps))
        words = {step: self._words(*step) for step in set(steps)}
        check_count(sum(len(words[step]) for step in steps))
        return [word for step in steps for word in words[step]]

    def _own(self, name: str) -> str:
        if name in self._turns or name in _other_moves(self._solid):
            return name
        if problem := why_not_a_face(name, self._turns, self._solid):
            raise NotationError(name, problem)
        return next(own for own in self._turns if re.fullmatch(re.escape(own), name, re.IGNORECASE))

    def _words(self, name: str, power: int) -> list[str]:
        if power == 1:
            return [name]
        turn = self._turns[name]
        if self._counts_powers_once:
            powers = list(islice(turn.powers(), MAX_TURNS))
            if rest := power % (order := len(powers) + 1):
                return [self._name_of.get(powers[rest - 1], power_name(name, rest, order))]
        return [self._name_of.get(turn if power > 0 else turn.inverse(), f"{name}'")] * abs(power)


def _plain(text: str) -> str:
    return _REMARK.sub("", text.translate(_PRIMES))


def _other_moves(solid: str | None) -> Iterable[str]:
    """What cubers write for a puzzle, besides its generators."""
    return _TIPS if solid == "pyraminx" else cube.MOVES.get(solid or "", ())


def _without_tips(steps: list[Step], solid: str | None) -> list[Step]:
    return [step for step in steps if solid != "pyraminx" or step[0] not in _TIPS]


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def _steps(text: str, names: str, example: str, are_apart: bool = False) -> list[Step]:
    """The moves of a text, with its brackets multiplied out. `names` is a pattern."""
    end = r"(?(name)(?!\w))" if are_apart else ""
    form = re.compile(rf"(?:(?P<minus>-)??(?P<name>{names})|\)){_POWER}(?P<back>')?{end}")
    steps: list[Step] = []
    opened: list[int] = []  # where each open bracket's steps begin
    at = 0
    while at < len(text):
        token = form.match(text, at)
        if token and (token["name"] or opened):
            power = int((token["power"] or token["times"] or "1").strip("()"))
            power *= -1 if bool(token["back"]) != bool(token["minus"]) else 1
            if name := token["name"]:
                steps.append((name, power))
            else:
                first = opened.pop()
                check_count(first + (len(steps) - first) * abs(power))
                if power != 1:
                    inner = steps[first:]
                    steps[first:] = (inner if power > 0 else cube.undone(inner)) * abs(power)
        elif text[at] == "(":
            opened.append(len(steps))
        elif not (token := _BETWEEN.match(text, at)):
            raise unreadable(text, at, example)
        at = token.end() if token else at + 1
    if opened:
        raise NotationError("(", "is never closed")
    return steps


def _in_quarters(step: Step) -> Step:
    """A step of a cube's turn, such as R2 or R', as one of its face."""
    name, power = step
    face = name.rstrip("0123456789'")
    times = int(name[len(face) :].rstrip("'") or 1)
    return face, power * times * (-1 if name.endswith("'") else 1)
