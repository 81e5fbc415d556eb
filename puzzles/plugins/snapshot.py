"""A Puzzle's functions as they are now. A notebook goes on to change their variables."""

from collections.abc import Iterator, Mapping
from types import FunctionType
from typing import Any, NamedTuple

from plywave.native.references import outer_values, rebound, written_members
from plywave.puzzles.plugins.codec import fields_of
from plywave.puzzles.plugins.functions import Puzzle


class Snapshot(NamedTuple):
    names: dict[str, Any]  # as a puzzle's file would have them, with the classes of its states
    files: set[str]  # where the functions were written


def snapshot(puzzle: Puzzle) -> Snapshot:
    given = {name: value for name, value in vars(puzzle).items() if value is not None}
    given["start"] = puzzle.start
    scopes = [value.__globals__ for value in given.values() if isinstance(value, FunctionType)]
    copies: dict[FunctionType, FunctionType] = {}

    def copied(value: Any) -> Any:
        if not isinstance(value, FunctionType) or all(value.__globals__ is not s for s in scopes):
            return value
        if value not in copies:
            outer = outer_values(value)
            copies[value] = copy = rebound(value, outer)  # first, since it may call itself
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


def _state_classes(values: list[Any]) -> Iterator[type]:
    """Those among the values, within them, or used by the methods of such a class."""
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
