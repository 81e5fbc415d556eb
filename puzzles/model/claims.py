"""Optional: rules whose claims nobody has proved, such as `reversible` or a lower bound."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Rules

Claim = Literal["reversible", "bound", "goals", "symmetry"]


class MakesClaims(ABC):
    """A search checks what such rules declare, and `auto` takes no strategy that relies on it."""

    ways_to_claim: ClassVar[Mapping[Claim, str]]  # what their author would write for each

    @abstractmethod
    def contradiction(self, problem: str, *states: State) -> PuzzleError:
        """An error whose `problem` has a `{}` for each of the states."""


def is_proved(rules: Rules[Any]) -> bool:
    """Whether a search may rely on all that the rules declare."""
    return not isinstance(rules, MakesClaims)


def way_to_claim(rules: Rules[Any], claim: Claim) -> str | None:
    """What the rules' author could do to make a claim that they lack, if anything."""
    return rules.ways_to_claim[claim] if isinstance(rules, MakesClaims) else None
