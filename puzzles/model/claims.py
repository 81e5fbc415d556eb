"""Optional: rules that are a user's own code, and so are taken on trust in nothing."""

from abc import ABC, abstractmethod
from typing import Any

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.packing import State


class UsersRules(ABC):
    """A search checks what they declare, and that they stay the same while it runs."""

    default_strategy: str | None  # the one that their author asks for
    is_pinned: bool  # their job has the checksums by which a change would show

    @abstractmethod
    def require_unchanged(self) -> None:
        """Raise unless this process has the very rules that the job began with."""

    @abstractmethod
    def new_files(self) -> dict[str, str]:
        """The checksums of the files that they have read, but their definition does not name."""

    @abstractmethod
    def contradiction(self, problem: str, *states: State) -> PuzzleError:
        """An error whose `problem` has a `{}` for each of the states."""


def is_users_own(rules: Any) -> bool:
    return isinstance(rules, UsersRules)
