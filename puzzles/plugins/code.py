"""A plug-in's own functions, with what they return checked and what they raise explained."""

import reprlib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import Any

from plywave.puzzles.errors import PuzzleError

MAX_COST = 10**9
MAX_MOVES = 100_000
_NEEDED = {
    "start": "start = ...",
    "moves": "def moves(state): yield name, next_state",
    "is_goal": "def is_goal(state): ...",
}
_NO_STATE = object()
_brief = reprlib.Repr()
_brief.maxtuple = _brief.maxfrozenset = _brief.maxlist = _brief.maxset = 30
_brief.maxother = _brief.maxstring = 200


def abridged(value: object) -> str:
    return _brief.repr(value)[:400]


def _explain(error: BaseException, path: str, state: object = _NO_STATE) -> PuzzleError:
    """An error that names the user's own line, and none of ours."""
    place, text, cause = Path(path).name, "", f"{type(error).__name__}: {error}".rstrip(": ")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    if frames:
        place, text = f"{place}, line {frames[-1].lineno}", frames[-1].line or ""
    elif isinstance(error, SyntaxError):
        place, text, cause = f"{place}, line {error.lineno}", error.text or "", error.msg
    line = f", at `{text.strip()[:200]}`" if text else ""
    given = "" if state is _NO_STATE else f", for the state {abridged(state)}"
    return PuzzleError(f"{place}: {' '.join(cause.split())[:300]}{line}{given}")


@contextmanager
def explaining_errors(path: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise _explain(error, path) from None


class PluginCode:
    def __init__(
        self, module: ModuleType, name: str, version: str, path: str, source: bytes
    ) -> None:
        self.module: Any = module
        self.name, self.version, self.path, self.source = name, version, path, source
        for needed, example in _NEEDED.items():
            if not hasattr(module, needed):
                raise self.error(f"{needed!r} is missing; add {example}")
        if self.has("encode") != self.has("decode"):
            raise self.error("give both encode and decode, or neither")
        if (self.has("expand") or self.has("are_goals")) and not self.has("encode"):
            raise self.error("expand and are_goals are a batch kernel's names, and need encode too")

    def has(self, function: str) -> bool:
        return callable(getattr(self.module, function, None))

    def error(self, problem: str) -> PuzzleError:
        return PuzzleError(f"{Path(self.path).name}: {problem}")

    def call(self, function: str, argument: object) -> Any:
        try:
            return getattr(self.module, function)(argument)
        except (Exception, SystemExit) as error:
            state = _NO_STATE if function in ("expand", "are_goals", "decode") else argument
            raise _explain(error, self.path, state) from None

    def moves(self, state: object) -> list[tuple[Any, ...]]:
        """A state's moves. Each is a name and a state, and perhaps a cost."""
        found = []
        try:
            moves = self.module.moves(state)
            for move in moves.items() if isinstance(moves, dict) else moves:
                found.append(move)
                if len(found) > MAX_MOVES:
                    break
        except (Exception, SystemExit) as error:
            raise _explain(error, self.path, state) from None
        if len(found) > MAX_MOVES:
            raise self.error(f"the state {abridged(state)} has more than {MAX_MOVES:,} moves")
        for move in found:
            if not (isinstance(move, tuple) and len(move) in (2, 3) and isinstance(move[0], str)):
                raise self.error(
                    f"moves gave {abridged(move)} for the state {abridged(state)}; "
                    "yield a name as text, the next state, and if you like a cost"
                )
            if len(move) == 3 and not _is_a_cost(move[2]):
                raise self.error(
                    f"the move {abridged(move[0])} from {abridged(state)} costs "
                    f"{abridged(move[2])}; a cost is a whole number from 1 to {MAX_COST:,}"
                )
        return found


def _is_a_cost(cost: object) -> bool:
    return isinstance(cost, Integral) and 1 <= int(cost) <= MAX_COST
