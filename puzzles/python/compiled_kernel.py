"""The kernel of a plug-in that says `compiled = True`."""

import linecache
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.checked.errors import (
    INVERTED_TRUTH,
    NOT_WORDS,
    RAISED,
    TYPE_TEST,
    UserCodeError,
)
from plywave.native.checked.kernel import CheckedKernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.rules import Successors
from plywave.puzzles.python import compiled_loops
from plywave.puzzles.python.code import MAX_MOVES, abridged
from plywave.puzzles.python.plain_kernel import PlainKernel
from plywave.puzzles.python.rules import PlainRules

# What to write instead, by the first pattern that fits Numba's cause or the user's line.
_ADVICE = {
    "calls itself": "write a loop instead",
    "try or with": "test with `if` instead",
    r"yield from": "write `for move in ...: yield move`",
    "yield in a closure": "write a `for` loop or a list in [ ], instead of a generator expression",
    r"reflected|<class '(list|set|frozenset|dict)'>": (
        "make that table a tuple or a NumPy array of numbers"
    ),
    "Unknown attribute .* of type Module": "write that function in the file, with loops",
    "STORE_GLOBAL|STORE_DEREF|readonly": "change only local variables; tables are constants",
    INVERTED_TRUTH: "write `not`",
    TYPE_TEST: "test the value, such as with `== math.inf`",
    ":=": "assign on a line of its own",
    "Cannot unify": "give a variable one type throughout, and use // for /",
    NOT_WORDS: "use // for /, and int() round anything else",
    r"\bslice|\[[^]]*:": "write `after = list(state)`, change that, and yield `tuple(after)`",
    "": "use whole numbers, tuples, NumPy arrays, loops and your own such functions",
}


class CompiledKernel(PlainKernel):
    def __init__(self, rules: PlainRules, max_moves: int) -> None:
        super().__init__(rules)
        self._names, self._start, self._room = (
            rules.code.names,
            rules.code.names["start"],
            max_moves,
        )

    def expand(self, states: Words) -> Successors:
        rules, ends = self.rules, np.empty(len(states), np.int64)
        while True:
            progress = np.zeros(2, np.int64)
            out = np.empty((len(states) * self._room, rules.words), np.int64)
            costs = np.empty(len(out) * rules.weighted, np.int64)
            if self._expansion(states.view(np.int64), progress, out, costs, ends) != RAISED:
                break
            at, made = progress.tolist()
            if made < len(out) or made - (ends[at - 1] if at else 0) > MAX_MOVES:
                scratch = np.zeros(2, np.int64), out, costs, ends
                raise self._fault(self._expansion, rules.moves, states[at : at + 1], scratch)
            self._room *= 2  # the sample had fewer moves
        made = progress[1]
        return Successors(
            out[:made].view(np.uint64), ends, costs[:made] if rules.weighted else None
        )

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        return self._map(self._goal_test, self.rules.is_goal, states, 1)[:, 0].astype(np.bool_)

    def lower_bounds(self, states: Words) -> Numbers:
        if not self._bounding:
            return super().lower_bounds(states)
        return self._map(self._bounding, self.rules.lower_bound, states, 1)[:, 0]

    def canonical(self, states: Words) -> Words:
        if not (kernel := self._canonicalising):
            return super().canonical(states)
        return self._map(kernel, self.rules.canonical, states, self.rules.words).view(np.uint64)

    @cached_property
    def _expansion(self) -> CheckedKernel:
        return self._compiled("moves", compiled_loops.expansion, self.rules.weighted)

    @cached_property
    def _goal_test(self) -> CheckedKernel:
        return self._compiled("is_goal", compiled_loops.goal_test)

    @cached_property
    def _bounding(self) -> CheckedKernel | None:
        return self._compiled_if_it_can_be("lower_bound", compiled_loops.bounding)

    @cached_property
    def _canonicalising(self) -> CheckedKernel | None:
        return self._compiled_if_it_can_be("canonical", compiled_loops.canonicalising)

    def _compiled(self, name: str, loop: Callable[..., CheckedKernel], *more: Any) -> CheckedKernel:
        kernel = loop(self._names[name], self._start, *more)
        try:
            kernel.c_function  # noqa: B018
        except UserCodeError as error:
            about = f"{error.cause} {linecache.getline(error.file or '', error.line or 0)}"
            advice = next(words for pattern, words in _ADVICE.items() if re.search(pattern, about))
            cause = re.sub(r"<(built-in|function|class) ([^>]*?)( at 0x\w+)?>", r"\2", error.cause)
            problem = f"{name} cannot be compiled ({cause[:200].rstrip('.: ')})"
            raise self._error(error, problem, f"; {advice}") from None
        return kernel

    def _compiled_if_it_can_be(
        self, name: str, loop: Callable[..., CheckedKernel]
    ) -> CheckedKernel | None:
        try:
            return self._compiled(name, loop)
        except PuzzleError as error:
            self.notes.append(f"Its {name} runs as plain Python, which is slower: {error}.")
            return None

    def _map(
        self, kernel: CheckedKernel, plain: Callable[[Any], object], states: Words, width: int
    ) -> Numbers:
        progress, out = np.zeros(1, np.int64), np.empty((len(states), width), np.int64)
        if kernel(states.view(np.int64), progress, out) == RAISED:
            raise self._fault(kernel, plain, states[progress], (progress, out))
        return out

    def _fault(
        self,
        kernel: CheckedKernel,
        plain: Callable[[Any], object],
        state: Words,
        scratch: tuple[Numbers, ...],
    ) -> PuzzleError:
        """Why a kernel raised at a state. Python says it best, if it fails there too."""
        name = plain.__name__
        [position] = self.rules.form.positions(state)
        fault = kernel.fault(state.view(np.int64), *scratch) or UserCodeError("it fails")
        end = f", for the state {abridged(position)}"
        if fault.is_check:  # it may have ended an endless loop
            return self._error(fault, fault.cause, end)
        plain(position)
        return self._error(
            fault, f"{name} fails only once compiled: {fault.cause}".rstrip(": "), end
        )

    def _error(self, error: UserCodeError, problem: str, end: str) -> PuzzleError:
        origin = self.rules.code.origin
        if error.file is None or error.file == compiled_loops.__file__:
            return origin.error(problem + end)
        return origin.error_at(error.file, error.line, problem, end)
