"""Optional: a plug-in, which is code that a puzzle needs but that its definition only names."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple


class Handover(NamedTuple):
    """What a command's own engine needs to run a plug-in."""

    setup: Callable[[], None] | None  # loads it in a worker process; None if none can have it
    is_tied: bool  # in this process, it works only on the thread that loaded it


class HasPlugin(ABC):
    file: str | None  # the plug-in's file name, with no folder; None for a notebook's functions
    version: str  # the checksum of its source

    @property
    @abstractmethod
    def copy_name(self) -> str:
        """The name of the plug-in's copy, in a folder of copies."""

    @abstractmethod
    def keep_copy(self, folder: Path) -> None:
        """Copy the plug-in with all that it has read so far, which the definition then names."""

    @abstractmethod
    def load_copy(self, folder: Path) -> Path | None:
        """Make the plug-in ready from its copy, and return that, if the folder has one."""

    @abstractmethod
    def handed_over(self, copy: Path | None) -> AbstractContextManager[Handover]:
        """Lend the plug-in to one search. It refuses if its rules are no longer the job's."""
