"""A plug-in as a puzzle. Planning a job needs only its definition; the code loads on first use."""

import importlib.util
import struct
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from types import GeneratorType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from plywave.common.wording import on_one_line
from plywave.puzzles.model.bounds import NEVER, Bound, Explorer, HasBound
from plywave.puzzles.model.goals import MAX_GOALS, ListsGoals
from plywave.puzzles.model.kernels import Words
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Cell, Picture, Puzzle
from plywave.puzzles.model.rules import Kernel, Move, Successors
from plywave.puzzles.model.sampling import sample
from plywave.puzzles.plugins import literals, loading
from plywave.puzzles.plugins.code import MAX_COST, PluginCode, abridged, explaining_errors
from plywave.puzzles.plugins.codec import Codec, UnfitError
from plywave.puzzles.syntax.document import Document

MAX_STATE_BYTES = 4096
_SURVEYED = 2000
_FIELDS = ("plugin", "version", "words", "max_moves", "weighted", "reversible", "effort", "unit")


class PythonPuzzle(Puzzle[Any], ListsGoals[Any], HasBound, MoveNotation):
    kind = "python"
    keys = ()
    has_free_names = True
    plugin: str
    version: str
    offers: list[str]  # the optional functions that a plan must know of
    installed_path = staticmethod(loading.installed)

    @classmethod
    def read(cls, document: Document) -> Self:
        raise document.error("kind", "a puzzle in Python is a file whose name ends in .py")

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any]) -> Self:
        puzzle = cls()
        vars(puzzle).update({key: definition[key] for key in ("name", *_FIELDS)})
        puzzle.budget, puzzle.offers = definition.get("budget"), definition.get("offers", [])
        puzzle.bound_name = "its lower_bound" if "lower_bound" in puzzle.offers else None
        puzzle.promises_few_goals = "goal_states" in puzzle.offers
        return puzzle

    @classmethod
    def from_file(cls, path: Path, name: str | None = None) -> Self:
        """Run the file, and sample its states to learn their width and how many moves they have."""
        code = loading.from_file(path, name)
        keys = ("name", "unit", "budget", "reversible", "weighted", "state_bytes")
        values = {key: vars(code.module).get(key) for key in keys}
        given = Document({k: value for k, value in values.items() if value is not None}, path.name)
        codec, most_moves, has_costs, widest = Codec(code.module), 1, False, 0

        def neighbours(state: Any) -> list[Any]:
            nonlocal most_moves, has_costs, widest
            widest = max(widest, size := len(_bytes_of(state, code, codec)))
            moves = code.moves(state) if size <= MAX_STATE_BYTES // 2 else []
            if state is code.module.start and moves and len(moves) != len(code.moves(state)):
                raise code.error(
                    f"moves is not deterministic: it differs for {abridged(state)} when asked twice"
                )
            most_moves, has_costs = max(most_moves, len(moves)), has_costs or 3 in map(len, moves)
            return [move[1] for move in moves]

        list(sample(code.module.start, neighbours, lambda s: _bytes_of(s, code, codec), _SURVEYED))
        size = given.values.get("state_bytes", min(2 * widest + 16, MAX_STATE_BYTES))
        size = given.whole(size, "state_bytes", (1, MAX_STATE_BYTES), "state_bytes")
        definition = {
            "name": given.label(given.values.get("name", code.name), "the name", "name"),
            "plugin": code.name,
            "version": code.version,
            "words": -(-(widest if code.has("encode") else size) // 8),
            "max_moves": most_moves,
            "weighted": given.flag("weighted", has_costs),
            "reversible": given.flag("reversible"),
            "effort": 1 if code.has("expand") else 64,
            "offers": list(filter(code.has, ("lower_bound", "goal_states"))),
        }
        unit = given.values.get("unit", "point" if definition["weighted"] else "move")
        definition["unit"] = given.label(unit, "the unit", "unit")
        if "budget" in given.values:
            definition["budget"] = given.budget(given.values["budget"], 0)
        return cls.from_definition(definition)

    @cached_property
    def code(self) -> PluginCode:
        return loading.find(self.plugin, self.version)

    @cached_property
    def start(self) -> Any:
        return self.code.module.start

    def fields(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in (*_FIELDS, "offers")}

    def moves(self, position: Any) -> Iterator[Move[Any]]:
        """The moves, sorted, since the order of a set differs from process to process."""
        moves = (
            Move(on_one_line(name), cost, after)
            for name, after, cost in self.priced_moves(position)
        )
        return iter(sorted(moves, key=lambda m: (m.name, m.cost, self.encode(m.position))))

    def priced_moves(self, position: Any) -> list[tuple[str, Any, int]]:
        moves = [(m[0], m[1], int(m[2]) if len(m) > 2 else 1) for m in self.code.moves(position)]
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

    def encode(self, position: Any) -> State:
        return struct.unpack(f">{self.words}Q", self.to_bytes(position))

    def to_bytes(self, position: Any) -> bytes:
        data = _bytes_of(position, self.code, self._codec)
        if self.code.has("encode") and len(data) != 8 * self.words:
            raise self.code.error(f"encode gives {abridged(position)} another number of words")
        if len(data) > 8 * self.words:
            raise self.code.error(
                f"the state {abridged(position)} takes {len(data)} bytes, more than the first ones "
                f"suggested; add state_bytes = {2 * len(data)} (at most {MAX_STATE_BYTES})"
            )
        return data.ljust(8 * self.words, b"\0")

    def positions(self, states: Words) -> Iterator[Any]:
        if self.code.has("decode"):
            codes = states[:, 0].tolist() if self.words == 1 else map(tuple, states.tolist())
            return (self.code.call("decode", encoded) for encoded in codes)
        return (self._codec.decode(row.tobytes()) for row in states.astype(">u8"))

    def decode(self, state: State) -> Any:
        return next(self.positions(np.array([state], np.uint64)))

    def goals(self) -> Iterator[Any] | None:
        if "goal_states" not in self.offers:
            return None
        with explaining_errors(self.code.path):
            listed = list(islice(self.code.module.goal_states(), MAX_GOALS + 1))
        for state in listed:
            if not self.is_goal(state):
                raise self.code.error(f"goal_states gave {abridged(state)}, which is no goal")
        return iter(listed)

    def lower_bound(self, position: Any) -> int:
        bound = self.code.call("lower_bound", position)
        if not (isinstance(bound, Real) and float(bound) >= 0):
            raise self.code.error(
                f"lower_bound gave {abridged(bound)} for the state {abridged(position)}; return a "
                "number from 0 up, or math.inf if no goal can be reached"
            )
        return int(min(float(bound), NEVER))

    def bound(self, explore: Explorer) -> Bound:
        return _PluginBound(self)

    def file_starting_at(self, position: Any) -> str:
        source = importlib.util.decode_source(self.code.source)
        return f"{source.rstrip()}\n\n\nstart = {literals.written(position)}\n"

    def position_in(self, given: Document) -> tuple[Self, Any]:
        try:
            position = literals.read(given.values["board"], self.code.module, self._codec)
        except UnfitError as error:
            example = literals.written(self.start)[:200]
            raise given.error("", f"{error}; write a state as in Python, like {example}") from None
        is_too_long = len(_bytes_of(position, self.code, self._codec)) > 8 * self.words
        return self, None if is_too_long else position

    def draw(self, position: Any) -> Picture:
        text = self.code.call("draw", position) if self.code.has("draw") else abridged(position)
        lines = str(text).splitlines() or [""]
        return [[Cell(on_one_line(line))] for line in lines]

    def kernel(self) -> Kernel:
        return _PluginKernel(self)

    @cached_property
    def _codec(self) -> Codec:
        return Codec(self.code.module)


def _bytes_of(state: Any, code: PluginCode, codec: Codec) -> bytes:
    if not code.has("encode"):
        try:
            return codec.encode(state)
        except (UnfitError, RecursionError) as error:
            cause = error if isinstance(error, UnfitError) else "is nested too deeply"
            raise code.error(f"the state {abridged(state)} {cause}") from None
    encoded = code.call("encode", state)
    words = encoded if isinstance(encoded, tuple) else (encoded,)
    if not words or not all(
        isinstance(word, Integral) and 0 <= int(word) < 2**64 for word in words
    ):
        raise code.error(
            f"encode gave {abridged(encoded)} for the state {abridged(state)}; "
            "return a whole number from 0 to 2**64 - 1, or a tuple of them"
        )
    return b"".join(int(word).to_bytes(8) for word in words)


class _PluginBound(Bound):
    def __init__(self, puzzle: PythonPuzzle) -> None:
        self._puzzle = puzzle

    def __call__(self, states: Words) -> NDArray[np.int64]:
        bounds = map(self._puzzle.lower_bound, self._puzzle.positions(states))
        return np.fromiter(bounds, np.int64, len(states))


class _PluginKernel:
    """The plug-in's own batch functions if it has them, and else its plain ones, state by state."""

    def __init__(self, puzzle: PythonPuzzle) -> None:
        self._puzzle, self._code = puzzle, puzzle.code

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        puzzle = self._puzzle
        if not self._code.has("are_goals") or not len(states):
            return np.fromiter(map(puzzle.is_goal, puzzle.positions(states)), np.bool_, len(states))
        found = np.asarray(self._code.call("are_goals", self._codes(states)), np.bool_)
        if found.shape != (len(states),):
            raise self._code.error("are_goals must return one truth value for each code")
        return found

    def expand(self, states: Words) -> Successors:
        puzzle = self._puzzle
        if self._code.has("expand") and len(states):
            return self._expand_at_once(states)
        data, costs, ends = [], [], []
        for position in puzzle.positions(states):
            for _, after, cost in puzzle.priced_moves(position):
                data.append(puzzle.to_bytes(after))
                costs.append(cost)
            ends.append(len(data))
        found = np.frombuffer(b"".join(data), ">u8").astype(np.uint64).reshape(-1, puzzle.words)
        prices = np.array(costs, np.int64) if puzzle.weighted else None
        return Successors(found, np.array(ends, np.int64), prices)

    def _expand_at_once(self, states: Words) -> Successors:
        puzzle, result = self._puzzle, self._code.call("expand", self._codes(states))
        try:
            found, parents, *costs = map(np.asarray, result)
            counts = np.bincount(parents, minlength=len(states))
            found = found.reshape(len(parents), puzzle.words)
            fits = found.dtype == np.uint64 and len(counts) == len(states)
            fits &= len(costs) == puzzle.weighted and all(
                c.dtype.kind in "iu"
                and c.shape == parents.shape
                and np.all((c > 0) & (c <= MAX_COST))
                for c in costs
            )
        except (TypeError, ValueError):
            fits = False
        if not fits:
            wanted = "the successors' codes as uint64, the index of each one's parent"
            and_costs = ", and their costs" if puzzle.weighted else ""
            raise self._code.error(f"expand must return {wanted}{and_costs}")
        order: Any = slice(None)
        if np.any(parents[1:] < parents[:-1]):
            order = np.argsort(parents, kind="stable")
        prices = costs[0][order].astype(np.int64) if costs else None
        return Successors(np.array(found[order], order="C"), counts.cumsum(), prices)

    def _codes(self, states: Words) -> Words:
        """A copy of the states as the plug-in's codes, which it may change."""
        return (states[:, 0] if self._puzzle.words == 1 else states).copy()
