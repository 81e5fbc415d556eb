"""Optional: rules that are a user's own code, and so are taken on trust in nothing."""

from abc import ABC, abstractmethod
from typing import Any

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.packing import State


class UsersRules(ABC):
    """Rules that a user wrote. A search checks what they declare, and that they do not change."""

    default_strategy: str | None  # the strategy that the rules' author asks for
    is_pinned: bool  # whether the job has the checksums by which a change of the rules would show

    @abstractmethod
    def require_unchanged(self) -> None:
        """Raise unless this process has the very rules that the job began with."""

    @abstractmethod
    def new_files(self) -> dict[str, str]:
        """The checksums of the files that the rules have read, but the job's definition lacks."""

    @abstractmethod
    def contradiction(self, problem: str, *states: State) -> PuzzleError:
        """The error for rules that break what they declare. `problem` has a `{}` for each state."""


def is_users_own(rules: Any) -> bool:
    return isinstance(rules, UsersRules)
