"""Moves of a permutation puzzle, as cubers and algebraists write them: (R U2)3 or a*b^-1."""

import re
from collections.abc import Mapping
from itertools import islice

from plywave.puzzles.errors import NotationError
from plywave.puzzles.families.permutation import cube
from plywave.puzzles.families.permutation.parts import MAX_TURNS, Generator
from plywave.puzzles.syntax.written_moves import check_count, unreadable, without_headings

# After a name that ends in a digit, more digits are no power.
_POWER = r"(?:\^(?P<power>-?[0-9]{1,3}|\(-?[0-9]{1,3}\))|(?<![0-9])(?P<times>[0-9]{1,3}))?"
_COMMUTATOR = re.compile(r"""\[[^][",:]++[,:][^][",]++\]|\[[^]["]*+\[[^]["]*+\]|\[[^]["]*+:""")
_BETWEEN = re.compile(r"""[\s,;|"*.\[\]]+""")


class TurnReader:
    """Reads written moves as the names of the metric's turns. A power may become several turns."""

    def __init__(
        self, turns: Mapping[str, Generator], counts_powers_once: bool, is_cube: bool
    ) -> None:
        self._is_cube = is_cube
        self._turns, self._counts_powers_once = turns, counts_powers_once
        self._name_of = {turn: name for name, turn in reversed(list(turns.items()))}
        names = "|".join(
            map(
                re.escape,
                sorted([*turns, *(cube.OPPOSITE if is_cube else ())], key=len, reverse=True),
            )
        )
        self._token = re.compile(
            rf"(?:(?P<minus>-)??(?P<name>{names}|(?i:{names}))|\)){_POWER}(?P<back>')?"
        )

    def split(self, text: str) -> list[str]:
        text = without_headings(text.replace("\u2019", "'").replace("\u2032", "'"))
        if bracket := _COMMUTATOR.search(text):
            problem = (
                "may be a commutator, a conjugate or a list; write its moves out, with no brackets"
            )
            raise NotationError(bracket[0], problem)
        steps: list[tuple[str, int]] = []  # a turn and its power
        opened: list[int] = []  # where each open bracket's steps begin
        at = 0
        while at < len(text):
            token = self._token.match(text, at)
            if token and (token["name"] or opened):
                power = int((token["power"] or token["times"] or "1").strip("()"))
                power *= -1 if bool(token["back"]) != bool(token["minus"]) else 1
                if name := token["name"]:
                    steps.append((self._own(name), power))
                else:
                    first = opened.pop()
                    check_count(first + (len(steps) - first) * abs(power))
                    if power != 1:
                        steps[first:] = _repeated(steps[first:], power)
            elif text[at] == "(":
                opened.append(len(steps))
            elif not (token := _BETWEEN.match(text, at)):
                raise unreadable(text, at, ", ".join(islice(self._turns, 3)))
            at = token.end() if token else at + 1
        if opened:
            raise NotationError("(", "is never closed")
        if self._is_cube and any(name in cube.OPPOSITE for name, _ in steps):
            quarters = (
                (name[0], power * {"2": 2, "'": -1}.get(name[1:], 1)) for name, power in steps
            )
            steps = cube.as_solution(quarters)
        words = {step: self._words(*step) for step in set(steps)}
        check_count(sum(len(words[step]) for step in steps))
        return [word for step in steps for word in words[step]]

    def _own(self, name: str) -> str:
        if name in self._turns or (self._is_cube and name in cube.OPPOSITE):
            return name
        if name[0] in "urfldb" and self._turns.keys() & {"U", "F"}:
            raise NotationError(
                name, f"is a wide turn to cubers; for one face, write {name.upper()}"
            )
        return next(own for own in self._turns if re.fullmatch(re.escape(own), name, re.IGNORECASE))

    def _words(self, name: str, power: int) -> list[str]:
        if power == 1:
            return [name]
        turn = self._turns[name] if power > 0 else self._turns[name].inverse()
        if self._counts_powers_once:
            powers = list(islice(turn.powers(), MAX_TURNS))
            if rest := abs(power) % (len(powers) + 1):
                return [self._name_of.get(powers[rest - 1], name)]
        return [self._name_of.get(turn, f"{name}'")] * abs(power)


def _repeated(steps: list[tuple[str, int]], times: int) -> list[tuple[str, int]]:
    return (steps if times > 0 else [(name, -power) for name, power in steps[::-1]]) * abs(times)
