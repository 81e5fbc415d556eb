"""A Puzzle's functions as they are now. A notebook goes on to change their variables."""

from collections.abc import Iterator, Mapping
from copy import copy as shallow_copy
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from plywave.native.references import outer_values, rebound, written_members
from plywave.puzzles.python.codec import fields_of
from plywave.puzzles.python.functions import Puzzle

_UNCHANGING = {type(None), bool, int, float, str, bytes, frozenset}
_MOST_ITEMS = 100_000  # every job would keep its own copy of a large table


class Snapshot(NamedTuple):
    names: dict[str, Any]  # as a puzzle's file would have them, with the classes of its states
    files: set[str]  # where the functions were written


def snapshot(puzzle: Puzzle, copies_data: bool = False) -> Snapshot:
    given = {name: value for name, value in vars(puzzle).items() if value is not None}
    given["start"] = puzzle.start
    scopes = [value.__globals__ for value in given.values() if isinstance(value, FunctionType)]
    copies: dict[FunctionType, FunctionType] = {}

    tables: dict[int, Any] = {}  # the copies, by the originals' identities

    def copied(value: Any) -> Any:
        if not isinstance(value, FunctionType):
            return _copy_of_data(value, tables) if copies_data else value
        if all(value.__globals__ is not scope for scope in scopes):
            return value
        if value not in copies:
            outer = outer_values(value)
            copies[value] = copy = rebound(value, outer)  # first, since it may call itself
            copy.__dict__ = value.__dict__
            cells = dict(zip(copy.__code__.co_freevars, copy.__closure__ or (), strict=True))
            for name, one in outer.items():
                if name in cells:
                    cells[name].cell_contents = copied(one)
                else:
                    copy.__globals__[name] = copied(one)
        return copies[value]

    names = {name: copied(value) for name, value in given.items()}
    used = [value for function in copies for value in outer_values(function).values()]
    classes = {kind.__name__: kind for kind in _state_classes([puzzle.start, *used])}
    return Snapshot(classes | names, {function.__code__.co_filename for function in copies})


def _copy_of_data(value: Any, copies: dict[int, Any]) -> Any:
    """A copy of the lists, dicts, sets and arrays in a value. Any other object stays itself."""
    is_array = type(value) is np.ndarray
    if not (is_array or isinstance(value, tuple | list | dict | set | bytearray)):
        return value
    if (value.size if is_array else len(value)) > _MOST_ITEMS:
        return value
    if type(value) is tuple and not set(map(type, value)) <= _UNCHANGING:
        return tuple(_copy_of_data(item, copies) for item in value)
    if isinstance(value, tuple):
        return value
    if id(value) not in copies:
        copies[id(value)] = copy = shallow_copy(value)
        if isinstance(copy, list | dict):
            for place, item in list(copy.items() if isinstance(copy, dict) else enumerate(copy)):
                if type(item) not in _UNCHANGING:
                    copy[place] = _copy_of_data(item, copies)
    return copies[id(value)]


def _state_classes(values: list[Any]) -> Iterator[type]:
    """The state classes among the values, within them, or used by such a class's methods."""
    met: dict[int, Any] = {}
    while values:
        value = values.pop()
        if id(value) in met:
            continue
        met[id(value)] = value
        if isinstance(value, type) and fields_of(value) is not None:
            yield value
            functions = (m for _, m in written_members(value) if isinstance(m, FunctionType))
            values += (one for function in functions for one in outer_values(function).values())
        elif (fields := fields_of(type(value))) is not None:
            values += (type(value), *(getattr(value, name) for name in fields))
        elif isinstance(value, tuple | list | set | frozenset | Mapping):
            items = [*value, *value.values()] if isinstance(value, Mapping) else value
            values += (item for item in items if type(item) not in (int, str))
