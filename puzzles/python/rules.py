"""A plug-in's rules for one position at a time. They name moves, and check every kernel."""

from numbers import Real
from types import GeneratorType
from typing import Any

from plywave.puzzles.model.bounds import NEVER
from plywave.puzzles.python.code import PluginCode, abridged
from plywave.puzzles.python.forms import form_of


class PlainRules:
    def __init__(self, code: PluginCode, words: int, weighted: bool) -> None:
        self.code, self.form, self.words, self.weighted = code, form_of(code), words, weighted

    def moves(self, position: Any) -> list[tuple[Any, Any, int]]:
        """Each move's name or number, its next position and its cost."""
        found, plain = self.code.moves(position), self.form.plain
        moves = [(move[0], plain(move[1]), int(move[2]) if move[2:] else 1) for move in found]
        if not self.weighted and any(cost != 1 for _, _, cost in moves):
            raise self.code.error(
                f"a move from {abridged(position)} has a cost; add weighted = True"
            )
        return moves

    def is_goal(self, position: Any) -> bool:
        answer = self.code.call("is_goal", position)
        if isinstance(answer, GeneratorType):
            raise self.code.error("is_goal must return True or False, not yield")
        return bool(answer)

    def lower_bound(self, position: Any) -> int:
        bound = self.code.call("lower_bound", position)
        if not (isinstance(bound, Real) and float(bound) >= 0):
            raise self.code.error(
                f"lower_bound gave {abridged(bound)} for the state {abridged(position)}; return a "
                "number from 0 up, or math.inf if no goal can be reached"
            )
        return int(min(float(bound), NEVER))

    def canonical(self, position: Any) -> Any:
        form = self.code.call("canonical", position)
        if form is None and position is not None:
            raise self.code.error(f"canonical gave None for {abridged(position)}; return a state")
        return self.form.plain(form)
