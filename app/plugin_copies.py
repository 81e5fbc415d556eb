"""The user's own copies of the Python puzzles that they have run. No service reads them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plywave.common.errors import InputError
from plywave.common.settings import read_settings
from plywave.home import create_home
from plywave.puzzles.families import python_family
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.plugins import loading

_STATES_CHECKED = 200


def admit(puzzle: Puzzle[Any]) -> None:
    """Refuse a plug-in that a short check finds fault with, and keep a copy of any other."""
    if puzzle.kind != "python":
        return
    from plywave.puzzles.checking import check

    assert isinstance(puzzle, python_family())
    if problem := check(puzzle, _STATES_CHECKED).problem:
        raise InputError(problem)
    create_home(settings := read_settings())
    loading.keep_copy(puzzle.code, settings.plugin_folder)


def load_copy(definition: Mapping[str, Any]) -> Path | None:
    """Make a job's code ready for this process, if this user has run it before."""
    if definition["kind"] != "python":
        return None
    folder = read_settings().plugin_folder
    return loading.load_copy(definition["plugin"], definition["version"], folder)
