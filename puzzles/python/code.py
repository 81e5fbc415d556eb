"""A plug-in's own functions, with what they return checked and what they raise explained."""

import linecache
import reprlib
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from plywave.puzzles.errors import ChangedRulesError, PuzzleError
from plywave.puzzles.model.levels import Level
from plywave.puzzles.python.functions import OPTIONAL_NAMES
from plywave.puzzles.python.own_files import OwnFiles
from plywave.puzzles.python.values import values_of

MAX_COST = 10**9
MAX_MOVES = 100_000
NEEDED = {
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


class Origin(NamedTuple):
    """Where a plug-in's code is from."""

    name: str
    version: str  # a checksum of the code
    path: str | None = None  # None for functions that have no file of their own
    source: bytes = b""
    other_files: Collection[str] = ()  # those that its functions were written in
    level: Level | None = None  # for a rules file

    @property
    def label(self) -> str:
        return Path(self.path).name if self.path else "the puzzle"

    def error(self, problem: str) -> PuzzleError:
        return self._in_its_level(f"{self.label}: {problem}")

    def error_at(self, file: str, line: int | None, cause: str, end: str = "") -> PuzzleError:
        # The name of a notebook's cell would tell its user nothing.
        place = Path(file).name if self.path else self.label
        text = linecache.getline(file, line or 0).strip()[:200]
        at = f", at `{text}`" if text else ""
        return self._in_its_level(f"{place}, line {line}: {' '.join(cause.split())[:300]}{at}{end}")

    def _in_its_level(self, problem: str) -> PuzzleError:
        return PuzzleError.at(self.level.label, problem) if self.level else PuzzleError(problem)

    def explain(self, error: BaseException, state: object = _NO_STATE) -> PuzzleError:
        """An error that names the user's own line, and none of ours."""
        if isinstance(error, ChangedRulesError):
            return error
        cause, own = f"{type(error).__name__}: {error}".rstrip(": "), {self.path, *self.other_files}
        given = "" if state is _NO_STATE else f", for the state {abridged(state)}"
        if frames := [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]:
            return self.error_at(frames[-1].filename, frames[-1].lineno, cause, given)
        if isinstance(error, SyntaxError) and error.lineno:
            return self.error_at(str(error.filename), error.lineno, error.msg)
        return self.error(f"{' '.join(cause.split())[:300]}{given}")

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise self.explain(error) from None


class PluginCode:
    def __init__(self, names: dict[str, Any], origin: Origin, files: OwnFiles) -> None:
        """Check that `names`, which are all that the plug-in's file sets, make a puzzle."""
        self.names, self.origin, self.files, self.error = names, origin, files, origin.error
        self.is_compiled = names.get("compiled") is True
        for needed, example in NEEDED.items():
            if needed not in names:
                raise self.error(f"{needed!r} is missing; add {example}")
        if self.has("encode") != self.has("decode"):
            raise self.error("give both encode and decode, or neither")
        if (self.has("expand") or self.has("are_goals")) and not self.has("encode"):
            raise self.error("expand and are_goals are a batch kernel's names, and need encode too")
        if self.is_compiled and self.has("encode"):
            raise self.error("with compiled = True a state is its own code; leave out encode")
        self.is_small = False  # a sample has met all of its states
        self.values = self.values_now()  # before its functions have run, and filled their caches
        self.values_at_rest: dict[str, str] = {}  # as its last search in this process left them

    def values_now(self) -> dict[str, str]:
        given = {name: self.names.get(name) for name in (*NEEDED, *OPTIONAL_NAMES)}
        return values_of({name: one for name, one in given.items() if one is not None}, self.files)

    def has(self, function: str) -> bool:
        return callable(self.names.get(function))

    def call(self, function: str, argument: object) -> Any:
        self.files.activate()
        try:
            return self.names[function](argument)
        except (Exception, SystemExit) as error:
            is_a_state = function not in ("expand", "are_goals", "decode", "move_name")
            raise self.origin.explain(error, argument if is_a_state else _NO_STATE) from None

    def moves(self, state: object) -> list[tuple[Any, ...]]:
        """A state's moves. Each is a name or a number, a state, and perhaps a cost."""
        self.files.activate()
        try:
            moves = self.names["moves"](state)
            found = list(islice(moves.items() if isinstance(moves, dict) else moves, MAX_MOVES + 1))
        except (Exception, SystemExit) as error:
            raise self.origin.explain(error, state) from None
        if len(found) > MAX_MOVES:
            raise self.error(f"the state {abridged(state)} has more than {MAX_MOVES:,} moves")
        label = Integral if self.is_compiled else str
        for move in found:
            if not (isinstance(move, tuple) and len(move) in (2, 3) and isinstance(move[0], label)):
                first = "the move's number" if self.is_compiled else "a name as text"
                raise self.error(
                    f"moves gave {abridged(move)} for the state {abridged(state)}; "
                    f"yield {first}, the next state, and if you like a cost"
                )
            if len(move) == 3 and not _is_a_cost(move[2]):
                raise self.error(
                    f"the move {abridged(move[0])} from {abridged(state)} costs "
                    f"{abridged(move[2])}; a cost is a whole number from 1 to {MAX_COST:,}"
                )
        return found

    def move_name(self, label: Any) -> str:
        if not self.is_compiled:
            return str(label)
        return str(self.call("move_name", int(label)) if self.has("move_name") else int(label))


def _is_a_cost(cost: object) -> bool:
    return isinstance(cost, Integral) and 1 <= int(cost) <= MAX_COST
