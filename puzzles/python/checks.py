"""What must hold for a plug-in besides the usual checks: its encoding, and each of its claims."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count as counter
from typing import Any

import numpy as np

from plywave.common.wording import counted
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.checking import Checks
from plywave.puzzles.model.goals import MAX_GOALS
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.python.code import abridged
from plywave.puzzles.python.forms import Values
from plywave.puzzles.python.plain_kernel import PlainKernel
from plywave.puzzles.python.rules import PlainRules


class PluginChecks(Checks):
    def __init__(
        self,
        puzzle: Puzzle[Any],
        rules: PlainRules,
        kernel: Callable[[], PlainKernel],
        goals: Callable[[], Iterator[Any] | None],
    ) -> None:
        super().__init__(puzzle)
        self._rules, self._kernel, self._goals = rules, kernel, goals
        self._uses_codec = isinstance(rules.form, Values)
        self._seen: dict[Any, Any] = {}
        if rules.code.is_compiled:
            self.kernel_hint = " once compiled"
        elif self._uses_codec:
            self.kernel_hint = " (unpacked, True and 1.0 are 1)"

    def check_position(self, position: Any) -> None:
        super().check_position(position)
        twin = self._seen.setdefault(position, position) if self._uses_codec else position
        if twin is not position:
            raise self.fault(f"the equal state {abridged(twin)} has another type", position)

    def check_encoding(self, position: Any) -> None:
        # The successors too: one whose code is another state's would never be sampled itself.
        moves = self.puzzle.moves(position) if self._rules.code.has("encode") else ()
        for one in (position, *(move.position for move in moves)):
            if (again := self.puzzle.decode(self.puzzle.encode(one))) != one:
                raise self.fault(f"it does not round-trip: {abridged(again)} comes back", one)

    def check_claims(self, positions: list[Any], with_symmetry: bool) -> list[str]:
        code, notes = self._rules.code, []
        tested = self._check_against_goals(positions)
        if code.has("lower_bound"):
            held = f"held on the {counted(tested, 'state')} with a known way to a goal"
            untested = "is untested: no goal was found nearby"
            notes.append(f"Its lower_bound {held if tested else untested}.")
        if code.has("canonical") and with_symmetry:
            self._check_canonical(positions)
            notes.append("Its canonical keeps the moves and the goals.")
        if code.is_compiled:
            self._check_compiled(positions, with_symmetry)
        return [*notes, *self._kernel().notes]

    def fault(self, problem: str, position: Any) -> PuzzleError:
        return self._rules.code.error(f"{problem}, for the state {abridged(position)}")

    def _check_canonical(self, positions: list[Any]) -> None:
        """Raise unless each state and its canonical form have like moves, as exact counts need."""
        puzzle, canonical = self.puzzle, self._rules.canonical

        def future(position: Any) -> Counter[tuple[State, int]]:
            onward = {(puzzle.encode(p), cost): p for _, p, cost in self._rules.moves(position)}
            return Counter((puzzle.encode(canonical(p)), cost) for (_, cost), p in onward.items())

        for position in positions:
            form = canonical(position)
            gives = f"canonical gives {abridged(form)}"
            if puzzle.encode(again := canonical(form)) != puzzle.encode(form):
                raise self.fault(f"{gives}, but for that {abridged(again)}", position)
            if puzzle.is_goal(form) != puzzle.is_goal(position):
                raise self.fault(f"{gives}, but only one of the two is a goal", position)
            if future(form) != future(position):
                raise self.fault(f"{gives}, but its moves lead to other canonical forms", position)

    def _check_compiled(self, positions: list[Any], with_symmetry: bool) -> None:
        """Raise if `lower_bound` or `canonical` gives other results once compiled."""
        kernel, plain = self._kernel(), PlainKernel(self._rules)
        states = np.array(list(map(self.puzzle.encode, positions)), np.uint64)
        for name, is_wanted, compiled, expected in (
            ("lower_bound", True, kernel.lower_bounds, plain.lower_bounds),
            ("canonical", with_symmetry, kernel.canonical, plain.canonical),
        ):
            if is_wanted and self._rules.code.has(name):
                for at, *_ in np.argwhere(compiled(states) != expected(states)):
                    raise self.fault(f"{name} differs once compiled", positions[at])

    def _check_against_goals(self, sampled: list[Any]) -> int:
        """Follow lower_bound towards a goal. No way that is found may cost less than it said.

        Returns how many states had a known way to a goal.
        """
        puzzle, has_bound = self.puzzle, self._rules.code.has("lower_bound")
        goals_given = self._goals()
        listed = list(goals_given or ())
        known = {
            puzzle.encode(position): position for position in [*sampled, *listed[: len(sampled)]]
        }
        sources: dict[State, list[tuple[int, State]]] = defaultdict(list)
        order = counter()
        queue = [
            (self._rules.lower_bound(p), next(order), s) for s, p in known.items() if has_bound
        ]
        heapq.heapify(queue)
        for _ in range(3 * len(known)):
            if not queue:
                break
            state = heapq.heappop(queue)[2]
            for move in puzzle.moves(known[state]):
                sources[after := puzzle.encode(move.position)].append((move.cost, state))
                if after not in known:
                    known[after] = move.position
                    heapq.heappush(
                        queue, (self._rules.lower_bound(move.position), next(order), after)
                    )
        goals = [state for state, position in known.items() if puzzle.is_goal(position)]
        unlisted = set(goals) - set(map(puzzle.encode, listed))
        # More than MAX_GOALS are never listed whole.
        if unlisted and goals_given is not None and len(listed) <= MAX_GOALS:
            raise self.fault("goal_states lacks a goal", known[unlisted.pop()])
        costs: dict[State, int] = {}
        ways = sorted((0, state) for state in goals) if has_bound else []
        while ways:
            cost, state = heapq.heappop(ways)
            if state in costs:
                continue
            costs[state] = cost
            if self._rules.lower_bound(known[state]) > cost:
                said = abridged(self._rules.code.call("lower_bound", known[state]))
                problem = f"lower_bound says {said}, but a goal is within {cost}"
                raise self.fault(problem, known[state])
            for price, source in sources[state]:
                heapq.heappush(ways, (cost + price, source))
        return len(costs)
